"""What a tool is, and how one call to it is checked and run."""

from .extraction import ParamExtractor, entity_rule
from .names import correct_tool_name
from .registry import Tool, ToolRegistry
from .schema import schema_from_function
from .selection import EmbeddingToolSelector, KeywordToolSelector
from .signatures import parse_tool_description
from .validation import fill_default_arguments, validate_tool_call

__all__ = [
    "EmbeddingToolSelector",
    "KeywordToolSelector",
    "ParamExtractor",
    "Tool",
    "ToolRegistry",
    "correct_tool_name",
    "entity_rule",
    "fill_default_arguments",
    "parse_tool_description",
    "schema_from_function",
    "validate_tool_call",
]
