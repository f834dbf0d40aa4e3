"""The one parser. Whole text is a stream with a single chunk."""

from ..messages import ToolCall, Tools, parameters_by_name
from .dialects import DIALECTS
from .reader import Reading
from .results import ParseError, ParseResult, Unreadable
from .scan import Findings, Scan

MAX_CHARACTERS = 16_000_000

_THINK, _END_THINK = "<think>", "</think>"
_DIALECT_OF = {marker: dialect for dialect in DIALECTS for marker in dialect.markers}
_MARKERS = (_THINK, _END_THINK, *_DIALECT_OF)


def parse_tool_calls(text: str, tools: Tools | None = None) -> ParseResult:
    """Find every call in a reply. A broken call is reported in `errors`, and never guessed at.

    >>> parse_tool_calls('Sure. {"name": "roll", "arguments": {"sides": 6}}').calls
    [ToolCall('roll', {'sides': 6}, id='call_1')]
    """
    stream = ToolCallStream(tools)
    stream.feed(text)
    return stream.close()


class ToolCallStream:
    """Parses a reply while it arrives.

    >>> stream = ToolCallStream()
    >>> stream.feed('{"name": "roll", "argum')
    []
    >>> stream.feed('ents": {}}')
    [ToolCall('roll', {}, id='call_1')]
    """

    def __init__(self, tools: Tools | None = None) -> None:
        self._scan = Scan(parameters_by_name(tools))
        self._reading = _read_reply(self._scan)
        self._size = 0

    def feed(self, chunk: str) -> list[ToolCall]:
        """Take the next piece of the reply, and return the calls that it completed."""
        if not isinstance(chunk, str):
            raise TypeError(f"A reply is text, but this is {type(chunk).__name__}.")
        if self._scan.reader.closed:
            raise ValueError("This stream is closed. Use a new ToolCallStream for each reply.")
        self._size += len(chunk)
        if self._size <= MAX_CHARACTERS:
            self._scan.reader.append(chunk)
            next(self._reading)
        completed, self._scan.unreported = self._scan.unreported, []
        return completed

    def close(self) -> ParseResult:
        """End the reply, and return what `parse_tool_calls` would for the whole of it."""
        self._scan.reader.closed = True
        if self._size > MAX_CHARACTERS:
            cause = f"the reply is longer than {MAX_CHARACTERS:,} characters"
            return ParseResult([], [ParseError(MAX_CHARACTERS, "", cause)], "", "", 0, [])
        next(self._reading, None)
        return _summarise(self._scan.reader.since(0), self._scan.found)


def _read_reply(scan: Scan) -> Reading[None]:
    """Go from marker to marker, and let the dialect that owns each one read on from it."""
    reader, previous = scan.reader, 0
    while marker := (
        yield from reader.find((_END_THINK,) if scan.found.turn_is_over else _MARKERS)
    ):
        start = reader.position
        _, newline, line = reader.since(previous).rpartition("\n")
        scan.at_line_start = (bool(newline) or scan.at_line_start) and not line.strip(" \t\ufeff")
        previous = start
        if marker in (_THINK, _END_THINK):
            yield from _skip_reasoning(scan, marker)
            previous, scan.at_line_start = reader.position, True
            continue
        try:
            is_markup = yield from _DIALECT_OF[marker].read(scan)
        except Unreadable as error:
            scan.found.errors.append(error.with_traceback(None))
            is_markup = True
        reader.seek(max(reader.position, start + 1))
        if is_markup:
            scan.found.hidden.append((start, reader.position))


def _skip_reasoning(scan: Scan, marker: str) -> Reading[None]:
    """Reasoning holds drafts, never calls. A lone `</think>` makes all before it reasoning."""
    start = scan.reader.position
    if marker == _END_THINK:
        start, scan.found, scan.unreported = 0, Findings(), []
    yield from scan.reader.find((_END_THINK,))
    yield from scan.reader.accept(_END_THINK)
    scan.found.hidden.append((start, scan.reader.position))


def _summarise(reply: str, found: Findings) -> ParseResult:
    end = len(reply) if found.invented_at is None else found.invented_at
    pieces, position = [], 0
    for start, stop in [*found.hidden, (end, end)]:
        pieces.append(reply[position:start])
        position = stop
    text = "".join(pieces).strip()
    answer = text if found.answer_at is None else reply[found.answer_at :].strip()
    errors = [
        ParseError(at := error.position, reply[max(at - 30, 0) : at + 20], error.cause)
        for error in found.errors
    ]
    return ParseResult(list(found.calls), errors, text, answer, end, list(found.spans))
