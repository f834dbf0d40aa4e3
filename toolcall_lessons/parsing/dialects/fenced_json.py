"""JSON between two lines of three backticks."""

from ..dialect import Dialect
from ..json_calls import read_calls, write_call
from ..markers import FENCE
from ..named_calls import open_fence
from ..reader import SPACE, Reading
from ..scan import Scan


def read(scan: Scan) -> Reading[bool | None]:
    reader = scan.reader
    yield from open_fence(reader)
    if (yield from reader.peek()) != "{" and not (yield from _opens_a_list_of_objects(scan)):
        return False
    if not (yield from read_calls(scan, marked=False)):
        return False
    while not (yield from reader.accept_closer(FENCE)):
        end = reader.position
        yield from reader.take(SPACE)
        if not (yield from read_calls(scan, marked=False)):
            reader.seek(end)
            break
    return True


def _opens_a_list_of_objects(scan: Scan) -> Reading[bool]:
    """Any other `[` may open another dialect, so it has to stay unread."""
    start = scan.reader.position
    is_list = yield from scan.reader.accept("[")
    yield from scan.reader.take(SPACE)
    following = yield from scan.reader.peek()
    scan.reader.seek(start)
    return bool(is_list) and following == "{"


DIALECT = Dialect(
    "fenced_json", (FENCE,), read, lambda call: f"{FENCE}json\n{write_call(call)}\n{FENCE}"
)
