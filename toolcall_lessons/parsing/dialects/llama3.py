"""Llama 3: JSON after `<|python_tag|>`, or `<function=NAME>{...}</function>`."""

from ...messages import ToolCall
from ..call_syntax import read_arguments
from ..dialect import Dialect
from ..json_calls import read_calls, to_json
from ..markers import END_OF_TURN
from ..named_calls import read_named
from ..reader import NAME, SPACE, Reading
from ..results import Unreadable
from ..scan import Scan
from ..values import expect
from .pythonic import read_list
from .qwen3_coder import END_FUNCTION, FUNCTION

_TAG = "<|python_tag|>"


def read(scan: Scan) -> Reading[bool]:
    reader = scan.reader
    start = reader.position
    opener = yield from reader.accept(_TAG, FUNCTION)
    if not opener:  # the tag is often left out
        return (yield from read_calls(scan, marked=False))
    if opener == _TAG:
        yield from scan.within(END_OF_TURN, _read_after_tag(scan, start))
        return True
    name = yield from reader.take(NAME, limit=200)
    yield from scan.within((END_FUNCTION,), expect(reader, ">"))
    yield from scan.within((END_FUNCTION,), read_named(scan, name, start, END_FUNCTION))
    return True


def _read_after_tag(scan: Scan, start: int) -> Reading[None]:
    reader = scan.reader
    yield from reader.take(SPACE)
    in_list = yield from reader.accept("[")
    yield from reader.take(SPACE)
    if (yield from reader.peek()) in ("{", ""):
        reader.seek(start + len(_TAG))
        yield from reader.take(SPACE)
        yield from read_calls(scan, marked=True)
        while (yield from reader.skip_to_next("{", separator=";")):
            yield from read_calls(scan, marked=True)
    elif in_list:
        yield from read_list(scan)
    else:
        name, _, method = (yield from reader.take(NAME, limit=200)).rpartition(".")
        if not name or method != "call" or (yield from reader.peek()) != "(":
            raise Unreadable("Python code is not run here. Call a tool, in JSON", reader.position)
        scan.add_call(name, (yield from read_arguments(reader, scan.schemas.get(name))), start)


def write(call: ToolCall) -> str:
    return _TAG + to_json({"name": call.name, "parameters": call.arguments})


DIALECT = Dialect("llama3", (_TAG, FUNCTION, "{"), read, write)
