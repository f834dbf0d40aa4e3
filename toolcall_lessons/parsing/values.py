"""Reading one JSON value, with only those repairs that cannot change its meaning."""

import json
import math
import re
from typing import Any

from .reader import Reader, Reading
from .results import Unreadable
from .scanner import JsonScanner

CUT_OFF = "the reply ends before the call is complete. Write the whole call again"

_WORDS = {"True": "true", "False": "false", "None": "null"}
STRING = r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'"""
_REPAIRABLE = re.compile(STRING + r"|\b(?:True|False|None)\b|,(?=\s*[}\]])", re.DOTALL)
_ESCAPE_OR_QUOTE = re.compile(r'\\.|"', re.DOTALL)
_REQUOTED = {"\\'": "'", '"': '\\"'}
_BRACKETS_OR_BOUNDARY = ("{", "[", "}", "]", "\n```", "</tool_call>", "\nObservation")


def read_value(reader: Reader, scanner: JsonScanner | None = None) -> Reading[Any]:
    """Read the object, list or string at the cursor, or raise `Unreadable`."""
    start, scanner = reader.position, scanner or JsonScanner()
    while True:
        reader.index = scanner.advance(reader.buffer, reader.index)
        if scanner.done:
            return decode(reader.since(start), start)
        if scanner.problem or reader.closed:
            raise Unreadable(scanner.problem or CUT_OFF, reader.position)
        yield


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
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result and result[key] != value:
            raise ValueError(f"the key {key[:40]!r} is given twice, with different values")
        result[key] = value
    return result


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:40]} is not a finite number")
    return number


# strict=False allows a raw newline inside a string.
_DECODER = json.JSONDecoder(
    strict=False, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
)
