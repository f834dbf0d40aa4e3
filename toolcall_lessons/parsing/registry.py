"""The dialects that a parser knows."""

from collections.abc import Iterator
from typing import Any

from ..messages import ToolCall, Tools
from .dialect import Dialect
from .dialects import DIALECTS
from .results import ParseResult
from .stream import ToolCallStream
from .xml_values import kind_of


class ParserRegistry:
    """The built-in dialects, and any that you add. Adding one changes no other registry.

    >>> parsers = ParserRegistry()
    >>> text = parsers.write(ToolCall("roll", {"sides": 6}), "mistral")
    >>> text, parsers.detect(text)
    ('[TOOL_CALLS]roll[ARGS]{"sides": 6}', 'mistral')
    """

    def __init__(self) -> None:
        self._dialects = {dialect.name: dialect for dialect in DIALECTS}

    def __iter__(self) -> Iterator[Dialect]:
        return iter(self._dialects.values())

    @property
    def names(self) -> list[str]:
        return list(self._dialects)

    def register(self, dialect: Dialect) -> None:
        """Add a dialect, or replace the one of that name. Where markers clash, it is tried first."""
        self._dialects.pop(dialect.name, None)
        self._dialects = {dialect.name: dialect, **self._dialects}

    def stream(self, tools: Tools | None = None, **options: Any) -> ToolCallStream:
        """A `ToolCallStream` that knows these dialects."""
        return ToolCallStream(tools, dialects=self, **options)

    def parse(self, text: str, tools: Tools | None = None, **options: Any) -> ParseResult:
        """`parse_tool_calls`, with these dialects."""
        stream = self.stream(tools, **options)
        stream.feed(text)
        return stream.close()

    def detect(self, text: str) -> str | None:
        """The dialect of the first call, whole or broken. None if the text holds no call."""
        return self.parse(text).dialect

    def write(self, call: ToolCall, dialect: str) -> str:
        """The call in a dialect, or `ValueError` if that dialect would change it."""
        if dialect not in self._dialects:
            raise ValueError(f"No dialect {dialect!r}. Choose from: {', '.join(self.names)}.")
        text = self._dialects[dialect].write(call)
        rules = {key: {"type": kind_of(v)} for key, v in call.arguments.items()}
        tools = [{"name": call.name, "parameters": {"type": "object", "properties": rules}}]
        if self.parse(text, tools, dialect=dialect).calls != [call]:
            raise ValueError(f"The dialect {dialect} cannot write this call so that it reads back.")
        return text
