"""Mistral: `[TOOL_CALLS]`, then a JSON list (old) or `NAME[ARGS]{...}` (new). Nothing closes it."""

from ..dialect import Dialect
from ..json_calls import read_calls, to_json
from ..named_calls import read_named
from ..reader import NAME, SPACE, Reading
from ..scan import Scan
from ..values import expect

_OPEN, _ID, _ARGUMENTS = "[TOOL_CALLS]", "[CALL_ID]", "[ARGS]"


def read(scan: Scan) -> Reading[bool]:
    reader = scan.reader
    start = reader.position
    yield from reader.accept(_OPEN)
    yield from reader.take(SPACE)
    name, call_id = (yield from reader.take(NAME, limit=200)), ""
    if not name:
        return (yield from scan.within(("</s>",), read_calls(scan, marked=True)))
    if (yield from reader.accept(_ID)):
        call_id = yield from reader.take(NAME, limit=200)
    if (yield from reader.peek()) != "{":
        yield from scan.within(("</s>",), expect(reader, _ARGUMENTS))
    yield from read_named(scan, name, start, call_id=call_id)
    return True


DIALECT = Dialect(
    "mistral",
    (_OPEN,),
    read,
    lambda call: f"{_OPEN}{call.name}{_ARGUMENTS}{to_json(call.arguments)}",
)
