"""JSON standing in the prose: `{"name": "roll_dice", "arguments": {"sides": 20}}`."""

from ..json_calls import read_calls
from ..reader import Reading
from ..scan import Dialect, Scan


def read(scan: Scan) -> Reading[bool]:
    return read_calls(scan, marked=False)


DIALECT = Dialect("bare_json", ("{", "["), read)
