"""From a model's text to calls. Start reading at `stream.py`."""

from .results import ParseError, ParseResult
from .stream import ToolCallStream, parse_tool_calls

__all__ = ["ParseError", "ParseResult", "ToolCallStream", "parse_tool_calls"]
