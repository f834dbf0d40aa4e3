"""Arguments written as in Python: `(city="Oslo", days=2)`. They are read, and never run."""

import re
from typing import Any

from ..messages import Schema
from .reader import SPACE, Reader, Reading
from .results import Unreadable
from .values import CUT_OFF, decode, read_value

_WORD = re.compile(r"[\w.+\-]*")
_SCALAR = re.compile(r"-?[0-9][0-9.eE+\-]*|[Tt]rue|[Ff]alse|None|null")
_SHAPE = 'write the arguments as plain values with names, such as (city="Oslo", days=2)'


def read_arguments(reader: Reader, schema: Schema | None) -> Reading[dict[str, Any]]:
    """Read from `(` to `)`. Only a schema can say which parameter an unnamed value is for."""
    unnamed = iter((schema or {}).get("properties", ()))
    arguments: dict[str, Any] = {}
    try:
        yield from reader.accept("(")
        while True:
            yield from reader.take(SPACE)
            if (yield from reader.accept(")")):
                return arguments
            start = reader.position
            name: str | None = yield from reader.take(_WORD)
            yield from reader.take(SPACE)
            if name and (yield from reader.accept("=")):
                unnamed = iter(())
            else:
                reader.seek(start)
                name = next(unnamed, None)
            value = yield from _read_literal(reader)
            yield from reader.take(SPACE)
            following = yield from reader.peek()
            if name is None or name in arguments or following not in (",", ")"):
                raise Unreadable(_SHAPE if following else CUT_OFF, reader.position)
            arguments[name] = value
            yield from reader.accept(",")
    except Unreadable:
        yield from reader.find(("\n",))  # what is left of the arguments must not be read as a call
        raise


def _read_literal(reader: Reader) -> Reading[Any]:
    yield from reader.take(SPACE)
    start = reader.position
    if (yield from reader.peek()) in ("{", "[", '"', "'"):
        return (yield from read_value(reader))
    word = yield from reader.take(_WORD)
    if not _SCALAR.fullmatch(word):
        raise Unreadable(_SHAPE if (yield from reader.peek()) else CUT_OFF, start)
    return decode(word, start)
