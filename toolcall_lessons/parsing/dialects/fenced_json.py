"""JSON between two lines of three backticks."""

import re

from ..json_calls import read_calls
from ..reader import SPACE, Reader, Reading
from ..scan import Dialect, Scan

FENCE = "```"
_LABEL = re.compile(r"[a-z_JSON]*")


def open_fence(reader: Reader) -> Reading[bool]:
    """Read an opening fence and its label, if one comes next."""
    if not (yield from reader.accept(FENCE)):
        return False
    yield from reader.take(_LABEL, limit=20)
    yield from reader.take(SPACE)
    return True


def accept_closer(reader: Reader, closer: str) -> Reading[bool]:
    """Read a closing marker and the space before it, or read nothing."""
    start = reader.position
    yield from reader.take(SPACE)
    if (yield from reader.accept(closer)):
        return True
    reader.seek(start)
    return False


def read(scan: Scan) -> Reading[bool]:
    reader = scan.reader
    yield from open_fence(reader)
    if not (yield from read_calls(scan, marked=False)):
        return False
    while not (yield from accept_closer(reader, FENCE)):
        end = reader.position
        yield from reader.take(SPACE)
        if not (yield from read_calls(scan, marked=False)):
            reader.seek(end)
            break
    return True


DIALECT = Dialect("fenced_json", (FENCE,), read)
