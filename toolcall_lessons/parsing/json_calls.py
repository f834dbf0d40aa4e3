"""Calls written as JSON objects, which several dialects wrap in their own markers."""

import json
import re
from typing import Any

from ..messages import ToolCall
from .reader import SPACE, Reader, Reading
from .results import Unreadable
from .scan import Scan
from .scanner import MAX_DEPTH, JsonScanner
from .values import CUT_OFF, read_value, read_whole, skip_broken

NAME_KEYS = ("name", "tool", "tool_name", "function")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "params", "input")
SHAPE = 'a call must look like {"name": "tool_name", "arguments": {...}}'

_NAME, _ARGUMENTS = "|".join(NAME_KEYS), "|".join(ARGUMENT_KEYS)
_HAS_NAME = re.compile(rf"""\b(?:{_NAME})["']?\s*:""")
_HAS_ARGUMENTS = re.compile(rf"""\b(?:{_ARGUMENTS})["']?\s*:""")
# A reply that stops before it shows any key that a call would not have.
_CUT_OFF_EARLY = re.compile(
    rf"""\{{\s*["'](?:(?:{_ARGUMENTS})["']|(?:{_NAME})["'][^,]*(?:,\s*(?:["']\w*["']?\s*)?)?\Z)"""
)
_KEY = re.compile(r"""[^"'{}\[\]:<`\n]*""")
_UP_TO_NEXT_OPENING = re.compile(r"[^{}<(`]*")


def read_calls(scan: Scan, *, marked: bool) -> Reading[bool]:
    """Read a call, or a list of calls, and report each as it closes. False if it was only data.

    `marked` means that a marker has promised a call, so anything else is an error.
    """
    reader = scan.reader
    in_list = yield from reader.accept("[")
    yield from reader.take(SPACE)
    if marked and in_list and (yield from reader.accept("]")):
        return True
    if not (yield from _read_call(scan, marked)):
        return False
    while in_list:
        end = reader.position
        yield from reader.take(SPACE)
        comma = yield from reader.accept(",")
        yield from reader.take(SPACE)
        if (yield from reader.accept("]")):
            break
        following = yield from reader.peek()
        if comma and not following:
            raise Unreadable(CUT_OFF, reader.position)
        if not (following == "{" or (marked and comma)) or not (
            yield from _read_call(scan, marked)
        ):
            reader.seek(end)
            break
    return True


def _read_call(scan: Scan, marked: bool) -> Reading[bool]:
    reader, scanner = scan.reader, JsonScanner()
    start = reader.position
    first = yield from reader.peek()
    if marked and first != "{":
        raise Unreadable(SHAPE if first else CUT_OFF, start)
    if not marked and (first != "{" or not (yield from opens_an_object(reader))):
        return False
    try:
        value = yield from read_value(reader, scanner)
    except Unreadable:
        if marked or (yield from _began_as_a_call(reader, scanner, start)):
            yield from skip_broken(reader, scanner.depth)
            raise
        return False

    wrapped = isinstance(value.get("function"), dict)  # OpenAI's spelling
    fields = value["function"] if wrapped else value
    if not marked and not _is_a_call(fields):
        return False
    name, arguments = _name_and_arguments(fields, start)
    call_id = value.get("id")
    scan.add_call(name, arguments, start, str(call_id) if type(call_id) in (str, int) else "")
    return True


def opens_an_object(reader: Reader) -> Reading[bool]:
    """Tell `{"key":` from a brace in prose, without moving the cursor."""
    start = reader.position
    reader.index += 1
    yield from reader.take(SPACE)
    quote = yield from reader.accept('"', "'")
    key = yield from reader.take(_KEY, limit=100)
    is_key = bool((yield from reader.accept(quote))) or key.strip() in NAME_KEYS + ARGUMENT_KEYS
    yield from reader.take(SPACE)
    following = yield from reader.peek()
    reader.seek(start)
    return is_key and following in (":", "")


def _began_as_a_call(reader: Reader, scanner: JsonScanner, start: int) -> Reading[bool]:
    """Tell a broken call from broken data, by the keys that it got as far as writing."""
    stopped = reader.position
    if scanner.problem:
        yield from reader.take(_UP_TO_NEXT_OPENING, limit=200)
    fragment = reader.since(start)
    reader.seek(stopped)
    if scanner.depth > MAX_DEPTH or (
        _HAS_NAME.search(fragment) and _HAS_ARGUMENTS.search(fragment)
    ):
        return True
    return scanner.depth > 0 and not scanner.problem and bool(_CUT_OFF_EARLY.match(fragment))


def _is_a_call(fields: dict[str, Any]) -> bool:
    """Tell an unmarked call from a record that happens to have a name."""
    if not any(isinstance(fields.get(key), str) for key in NAME_KEYS):
        return False
    parameters = fields.get("parameters")
    if isinstance(parameters, dict):
        is_schema = parameters.get("type") == "object" and "properties" in parameters
        return not is_schema and "description" not in fields  # or else it defines a tool
    return "arguments" in fields or any(
        isinstance(value, dict) or (isinstance(value, str) and value.startswith("{"))
        for value in map(fields.get, ARGUMENT_KEYS)
    )


def _name_and_arguments(fields: dict[str, Any], start: int) -> tuple[str, dict[str, Any]]:
    names = {fields[key] for key in NAME_KEYS if isinstance(fields.get(key), str)}
    given = [fields[key] for key in ARGUMENT_KEYS if key in fields]
    # Other keys with no arguments key are arguments in the wrong place. Dropping them is a guess.
    misplaced = not given and fields.keys() - {*NAME_KEYS, "id", "type"}
    if len(names) != 1 or "" in names or len(given) > 1 or misplaced:
        raise Unreadable(SHAPE, start)
    arguments = given[0] if given else {}
    if isinstance(arguments, str):
        arguments = decode_twice(arguments, start)
    if not isinstance(arguments, dict):
        raise Unreadable(f"the arguments are not an object: {SHAPE}", start)
    return names.pop(), arguments


def decode_twice(text: str, position: int) -> Any:
    """Read arguments that were encoded twice. Text that is no object comes back as it is."""
    if not text.lstrip().startswith("{"):
        return text
    try:
        return read_whole(text.strip())
    except Unreadable as error:
        cause = f"the arguments inside the string cannot be read: {error.cause}"
        raise Unreadable(cause, position) from None


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def write_call(call: ToolCall) -> str:
    return to_json({"name": call.name, "arguments": call.arguments})
