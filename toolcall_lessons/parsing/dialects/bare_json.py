"""JSON standing in the prose: `{"name": "roll_dice", "arguments": {"sides": 20}}`."""

from functools import partial

from ..dialect import Dialect
from ..json_calls import read_calls, write_call

DIALECT = Dialect("bare_json", ("{", "["), partial(read_calls, marked=False), write_call)
