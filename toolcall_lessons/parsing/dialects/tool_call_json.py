"""A JSON call (Hermes, Qwen) or a list of them (SmolLM2) between `<tool_call>` tags."""

from ..json_calls import read_calls
from ..reader import SPACE, Reading
from ..results import Unreadable
from ..scan import Dialect, Scan
from .fenced_json import FENCE, accept_closer, open_fence

OPEN, CLOSE = "<tool_call>", "</tool_call>"


def read(scan: Scan) -> Reading[bool]:
    reader = scan.reader
    yield from reader.accept(OPEN)
    if (yield from reader.peek()) == "`" and not (yield from open_fence(reader)):
        return False  # prose that mentions `<tool_call>`
    yield from reader.take(SPACE)
    fenced = yield from open_fence(reader)
    try:
        while True:
            yield from read_calls(scan, marked=True)
            end = reader.position
            yield from reader.take(SPACE)
            if (yield from reader.peek()) != "{":
                reader.seek(end)
                break
    except Unreadable:
        yield from reader.find((CLOSE,))
        yield from reader.accept(CLOSE)
        raise
    if fenced:
        yield from accept_closer(reader, FENCE)
    yield from accept_closer(reader, CLOSE)
    return True


DIALECT = Dialect("tool_call_json", (OPEN,), read)
