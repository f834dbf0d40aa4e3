"""What the parser reports."""

from dataclasses import dataclass

from ..messages import ToolCall


@dataclass(frozen=True)
class ParseError:
    """Something that began as a call and could not be read. `str(error)` is worded for the model."""

    position: int
    excerpt: str
    cause: str

    def __str__(self) -> str:
        return f"Unreadable tool call at character {self.position}, near {self.excerpt!r}: {self.cause}."


@dataclass(frozen=True)
class ParseResult:
    """A reply, taken apart.

    Attributes:
        calls: The complete calls, in order.
        errors: What began as a call and could not be read.
        text: The prose around them, without reasoning or invented observations.
        answer: What follows `Final Answer:`, or else `text`.
        end: Where the model's own turn ends. Anything later in the reply was invented.
        spans: Where in the reply each call stands, as (start, end).
        dialect: That of the first call, whole or broken.
    """

    calls: list[ToolCall]
    errors: list[ParseError]
    text: str
    answer: str
    end: int
    spans: list[tuple[int, int]]
    dialect: str | None


class Unreadable(Exception):
    """Raised inside the parser. The stream turns it into a `ParseError`."""

    def __init__(self, cause: str, position: int) -> None:
        super().__init__(cause)
        self.cause = cause
        self.position = position
