"""From a model's text to calls. Start reading at `stream.py`."""

from .dialect import Dialect
from .registry import ParserRegistry
from .results import ParseError, ParseResult
from .stream import ToolCallStream, parse_tool_calls

__all__ = [
    "Dialect",
    "ParseError",
    "ParseResult",
    "ParserRegistry",
    "ToolCallStream",
    "parse_tool_calls",
]
