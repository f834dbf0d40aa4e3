"""Calls whose name stands in the markup, and whose arguments alone are JSON."""

import re
from collections.abc import Callable

from .json_calls import decode_twice
from .markers import FENCE
from .reader import SPACE, Reader, Reading
from .results import Unreadable
from .scan import Scan
from .scanner import JsonScanner
from .values import CUT_OFF, expect, read_value, skip_broken

NOT_AN_OBJECT = 'the arguments must be a JSON object, such as {"parameter": "value"}'

_LABEL = re.compile(r"[a-z_JSON]*")


def open_fence(reader: Reader) -> Reading[bool]:
    """Read an opening fence and its label, if one comes next."""
    if not (yield from reader.accept(FENCE)):
        return False
    yield from reader.take(_LABEL, limit=20)
    yield from reader.take(SPACE)
    return True


def read_named(
    scan: Scan, name: str, start: int, closer: str = "", call_id: str = ""
) -> Reading[None]:
    """Read the arguments, fenced or not, and report the call. The `closer` may be missing."""
    reader, scanner = scan.reader, JsonScanner()
    yield from reader.take(SPACE)
    fenced = yield from open_fence(reader)
    body = reader.position
    if (first := (yield from reader.peek())) not in ("{", "[", '"'):
        raise Unreadable(NOT_AN_OBJECT if first else CUT_OFF, body)
    try:
        arguments = yield from read_value(reader, scanner)
    except Unreadable:
        yield from skip_broken(reader, scanner.depth)
        raise
    if isinstance(arguments, str):
        arguments = decode_twice(arguments, body)
    if not name or not isinstance(arguments, dict):
        raise Unreadable(NOT_AN_OBJECT if name else "the tool's name is missing", body)
    scan.add_call(name, arguments, start, call_id)
    for marker in filter(None, (FENCE * fenced, closer)):
        yield from reader.accept_closer(marker)


def read_section(
    scan: Scan,
    section: tuple[str, str],
    call: tuple[str, str],
    read_call: Callable[[Scan, int], Reading[None]],
) -> Reading[bool]:
    """Read one marker of a section of calls, and the call that it may open. Pairs open and close."""
    reader = scan.reader
    start = reader.position
    marker = yield from reader.accept(*section, call[0])
    if marker != section[1]:
        yield from reader.take(SPACE)
    if marker == call[0]:
        yield from scan.within((call[1], section[1]), read_call(scan, start))
    elif marker == section[0] and not (yield from reader.accept(section[1])):
        start = reader.position
        yield from scan.within((section[1],), expect(reader, call[0]))
        reader.seek(start)
    return True
