"""Reading one JSON value, with only those repairs that cannot change its meaning."""

import json
import math
import re
from typing import Any

from .markers import END_OF_REASONING
from .reader import SPACE, Reader, Reading
from .results import Unreadable
from .scanner import JsonScanner

CUT_OFF = "the reply ends before the call is complete. Write the whole call again"

SCALAR = re.compile(r"-?[0-9][0-9.eE+\-]*|[Tt]rue|[Ff]alse|None|null")

_WORDS = {"True": "true", "False": "false", "None": "null"}
STRING = r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'"""
_REPAIRABLE = re.compile(STRING + r"|\b(?:True|False|None)\b|,(?=\s*[}\]])", re.DOTALL)
_ESCAPE_OR_QUOTE = re.compile(r'\\.|"', re.DOTALL)
_REQUOTED = {"\\'": "'", '"': '\\"'}
_BRACKETS_OR_BOUNDARY = (
    *"{[}]",
    *("\n```", "\nObservation", "</tool_call>", "</function>", "[TOOL_CALLS]", "<|", "<｜"),
    *END_OF_REASONING,
)
_PIECE = 256  # a whole reply is scanned in pieces, so that a short value never copies all the rest


def expect(reader: Reader, *options: str) -> Reading[str]:
    """Read one of the options, after any white space, or raise `Unreadable`."""
    yield from reader.take(SPACE)
    if found := (yield from reader.accept(*options)):
        return found
    ahead = reader.buffer[reader.index : reader.index + 40]
    cut_off = reader.closed and any(option.startswith(ahead) for option in options)
    raise Unreadable(
        CUT_OFF if cut_off else f"{' or '.join(options)} must come next", reader.position
    )


def read_value(reader: Reader, scanner: JsonScanner) -> Reading[Any]:
    """Read the object, list or string at the cursor, or raise `Unreadable`."""
    start, end = reader.position, None
    try:  # most values are short and flawless, and json finds the end of those faster than we can
        value, size = _DECODER.raw_decode(reader.buffer[reader.index : reader.index + _PIECE])
    except ValueError:
        pass
    else:
        reader.index += size
        return value
    while end is None and (piece := reader.buffer[reader.index : reader.index + _PIECE]):
        end = scanner.advance(piece)
        reader.index += len(piece) if end is None else end
    if end is None and not reader.closed:
        reader.scanner = (
            scanner  # the stream feeds it, and wakes us when the value or the reply ends
        )
        yield
        reader.scanner = None
    if scanner.problem or scanner.depth or scanner.quote:
        raise Unreadable(scanner.problem or CUT_OFF, reader.position)
    return decode(reader.since(start), start)


def read_whole(text: str) -> Any:
    """Read text that must be one object or list, and nothing more."""
    scanner = JsonScanner()
    end = scanner.advance(text)
    if scanner.problem or end != len(text):
        raise Unreadable(scanner.problem or "its brackets do not pair up", 0)
    return decode(text, 0)


def skip_broken(reader: Reader, depth: int) -> Reading[None]:
    """Pass the rest of a broken value, so that nothing quoted inside it is taken for a call."""
    while depth > 0 and len(marker := (yield from reader.find(_BRACKETS_OR_BOUNDARY))) == 1:
        depth += 1 if marker in "{[" else -1
        reader.index += 1


def decode(text: str, position: int) -> Any:
    """Decode a value whose brackets and quotes balance. `position` is where it began."""
    try:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError:
            return _DECODER.decode(_REPAIRABLE.sub(_repair, text))
    except json.JSONDecodeError as error:
        cause = f"it is not valid JSON ({error.msg})"
        raise Unreadable(cause, position + min(error.pos, len(text))) from None
    except ValueError as error:
        raise Unreadable(str(error), position) from None


def _repair(match: re.Match[str]) -> str:
    token = match[0]
    if token[0] in "\"'":
        body = _ESCAPE_OR_QUOTE.sub(lambda part: _REQUOTED.get(part[0], part[0]), token[1:-1])
        return f'"{body}"'
    return _WORDS.get(token, " ")  # a trailing comma becomes a space, which keeps positions true


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    for key, value in pairs if len(result) < len(pairs) else ():
        if result[key] != value:
            raise ValueError(f"the key {key[:40]!r} is given twice, with different values")
    return result


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:40]} is not a finite number")
    return number


# strict=False allows a raw newline inside a string.
_DECODER = json.JSONDecoder(
    strict=False, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
)
