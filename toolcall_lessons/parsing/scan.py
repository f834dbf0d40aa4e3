"""What a dialect is, and what it has to work with while it reads one reply."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..messages import Schema, ToolCall
from .reader import Reader, Reading
from .results import Unreadable


@dataclass
class Findings:
    calls: list[ToolCall] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)
    errors: list[Unreadable] = field(default_factory=list)
    hidden: list[tuple[int, int]] = field(default_factory=list)  # what is not prose
    thinking_aloud: bool = False  # a ReAct `Thought:` has been seen
    answer_at: int | None = None
    invented_at: int | None = None

    @property
    def turn_is_over(self) -> bool:
        return self.answer_at is not None or self.invented_at is not None


@dataclass
class Scan:
    schemas: dict[str, Schema]
    reader: Reader = field(default_factory=Reader)
    found: Findings = field(default_factory=Findings)
    unreported: list[ToolCall] = field(default_factory=list)
    at_line_start: bool = True  # whether the current marker is the first thing on its line

    def add_call(self, name: str, arguments: dict[str, Any], start: int, call_id: str = "") -> None:
        """Report a call that began at `start` and ends at the cursor."""
        call = ToolCall(name, arguments, call_id or f"call_{len(self.found.calls) + 1}")
        self.found.calls.append(call)
        self.found.spans.append((start, self.reader.position))
        self.unreported.append(call)


@dataclass(frozen=True)
class Dialect:
    """One way of writing a call.

    `read` starts with the cursor on one of the `markers`. It returns True if what it read was
    markup, and False if it was prose. It raises `Unreadable` for a broken call.
    """

    name: str
    markers: tuple[str, ...]
    read: Callable[[Scan], Reading[bool]]
