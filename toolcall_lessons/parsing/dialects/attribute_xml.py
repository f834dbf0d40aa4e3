"""`<tool_call name="search"><arg key="query">text</arg></tool_call>`.

Nothing settles what entities or spaces at a value's edges mean, so both stay as written.
"""

import re
from typing import Any

from ...messages import ToolCall
from ..dialect import Dialect
from ..named_calls import read_named
from ..reader import SPACE, Reading
from ..results import Unreadable
from ..scan import Scan
from ..values import expect
from ..xml_values import CLOSE, add_argument, read_text, write_value

_OPEN = "<tool_call name="
_ARGUMENTS = {"<arg key=": "</arg>", "<param name=": "</param>"}
_ATTRIBUTE = re.compile(r"""[^"'<>\n]*""")


def read(scan: Scan) -> Reading[bool]:
    yield from scan.within((CLOSE,), _read_element(scan))
    return True


def _read_element(scan: Scan) -> Reading[None]:
    reader = scan.reader
    start = reader.position
    yield from reader.accept(_OPEN)
    name = yield from _read_attribute(scan)
    arguments: dict[str, Any] = {}
    if (yield from expect(reader, ">", "/>")) == ">":
        yield from reader.take(SPACE)
        if (yield from reader.peek()) == "{":
            yield from read_named(scan, name, start, CLOSE)
            return
        while (opener := (yield from expect(reader, *_ARGUMENTS, CLOSE))) != CLOSE:
            key = yield from _read_attribute(scan)
            yield from expect(reader, ">")
            text = yield from read_text(reader, _ARGUMENTS[opener], opener)
            add_argument(arguments, key, text, scan.schemas.get(name), reader.position)
    scan.add_call(name, arguments, start)


def _read_attribute(scan: Scan) -> Reading[str]:
    quote = yield from expect(scan.reader, '"', "'")
    value = (yield from scan.reader.take(_ATTRIBUTE, limit=200)).strip()
    yield from expect(scan.reader, quote)
    if not value:
        raise Unreadable("a name must stand between the quotes", scan.reader.position)
    return value


def write(call: ToolCall) -> str:
    values = (
        f'<arg key="{key}">{write_value(value)}</arg>' for key, value in call.arguments.items()
    )
    return f'{_OPEN}"{call.name}">{"".join(values)}{CLOSE}'


DIALECT = Dialect("attribute_xml", (_OPEN,), read, write)
