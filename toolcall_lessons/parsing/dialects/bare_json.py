"""JSON standing in the prose: `{"name": "roll_dice", "arguments": {"sides": 20}}`."""

import re

from ..dialect import Dialect
from ..json_calls import read_calls, write_call
from ..reader import Reading
from ..scan import Scan

_RUNS = {"{": re.compile(r"\{*"), "[": re.compile(r"\[*")}


def read(scan: Scan) -> Reading[bool]:
    reader = scan.reader
    run = yield from reader.take(_RUNS[(yield from reader.peek())])
    reader.seek(reader.position - 1)
    # Of many like brackets only the last can open a call, so the others are passed in one step.
    return len(run) == 1 and (yield from read_calls(scan, marked=False))


DIALECT = Dialect("bare_json", tuple(_RUNS), read, write_call)
