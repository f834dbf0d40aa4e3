"""GLM: a bare name, then `<arg_key>` and `<arg_value>` for each argument."""

from typing import Any

from ...messages import ToolCall
from ..dialect import Dialect
from ..reader import NAME, SPACE, Reading
from ..scan import Scan
from ..values import expect
from ..xml_values import CLOSE, OPEN, add_argument, read_text, write_value

KEY, END_KEY, VALUE, END_VALUE = "<arg_key>", "</arg_key>", "<arg_value>", "</arg_value>"


def read(scan: Scan) -> Reading[bool | None]:
    reader = scan.reader
    start = reader.position
    yield from reader.accept(OPEN)
    yield from reader.take(SPACE)
    name = yield from reader.take(NAME, limit=200)
    yield from reader.take(SPACE)
    if not name or (yield from reader.peek()) not in ("<", ""):
        return None
    scan.add_call(name, (yield from scan.within((CLOSE,), _read_arguments(scan, name))), start)
    return True


def _read_arguments(scan: Scan, name: str) -> Reading[dict[str, Any]]:
    reader = scan.reader
    arguments: dict[str, Any] = {}
    while (yield from expect(reader, KEY, CLOSE)) == KEY:
        key = yield from read_text(reader, END_KEY, VALUE)
        yield from expect(reader, VALUE)
        text = yield from read_text(reader, END_VALUE, END_KEY)
        add_argument(arguments, key.strip(), text, scan.schemas.get(name), reader.position)
    return arguments


def write(call: ToolCall) -> str:
    pairs = (
        f"{KEY}{key}{END_KEY}\n{VALUE}{write_value(v)}{END_VALUE}\n"
        for key, v in call.arguments.items()
    )
    return f"{OPEN}{call.name}\n{''.join(pairs)}{CLOSE}"


DIALECT = Dialect("glm", (OPEN,), read, write)
