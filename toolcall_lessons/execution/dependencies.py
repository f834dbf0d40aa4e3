"""Calls that use the results of other calls, through templates such as `{{a.result.count}}`."""

import copy
import json
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from ..messages import ToolCall, ToolResult

_TEMPLATE = re.compile(r"\{\{\s*([\w\-]+)\.([^{}]*)\}\}")


def resolve_parameter_dependencies(arguments: Any, results: Mapping[str, ToolResult]) -> Any:
    """A copy of the arguments with each template filled in, or `ValueError` if one cannot be.

    A string that is only a template becomes the value itself, with its type. A path steps through
    dict keys and list positions, and never through attributes.

    >>> results = {"a": ToolResult(ToolCall("count"), {"n": 3})}
    >>> resolve_parameter_dependencies({"n": "{{a.result.n}}", "s": "{{a.result.n}} cats"}, results)
    {'n': 3, 's': '3 cats'}
    """

    def fill_in(match: re.Match[str]) -> str:
        if not _is_reference(match, results):
            return match[0]
        value = _look_up(match, results)
        return (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        )

    if isinstance(arguments, dict):
        return {
            key: resolve_parameter_dependencies(item, results) for key, item in arguments.items()
        }
    if isinstance(arguments, list):
        return [resolve_parameter_dependencies(item, results) for item in arguments]
    if not isinstance(arguments, str):
        return arguments
    if (whole := _TEMPLATE.fullmatch(arguments)) and _is_reference(whole, results):
        return copy.deepcopy(_look_up(whole, results))
    return _TEMPLATE.sub(fill_in, arguments)


def plan_waves(calls: Sequence[ToolCall]) -> list[list[ToolCall]]:
    """Group calls so that each needs only earlier groups. `ValueError` if there is no such order.

    >>> calls = [ToolCall("f", {"x": "{{b.result}}"}, "a"), ToolCall("g", {}, "b")]
    >>> [[call.id for call in wave] for wave in plan_waves(calls)]
    [['b'], ['a']]
    """
    waves, refused = order_by_need(calls)
    if refused:
        raise ValueError(next(iter(refused.values())))
    return [[calls[index] for index in wave] for wave in waves]


def order_by_need(calls: Sequence[ToolCall]) -> tuple[list[list[int]], dict[int, str]]:
    """The waves as positions in `calls`, and the reason for each call that fits in none."""
    places: dict[str, list[int]] = {}
    for index, call in enumerate(calls):
        places.setdefault(call.id, []).append(index)
    waiting = [set(needs(call.arguments, places)) for call in calls]
    needed_by: dict[str, list[int]] = {}
    refused = {}
    for index, needed in enumerate(waiting):
        for need in sorted(needed):
            if len(places.get(need, ())) == 1:
                needed_by.setdefault(need, []).append(index)
            else:
                how_many = "several calls have" if need in places else "no call has"
                refused[index] = f"{calls[index].name} needs {need!r}, but {how_many} that id."

    waves = []
    wave = [index for index, needed in enumerate(waiting) if not needed]
    while wave:
        waves.append(wave)
        wave = []
        for finished in waves[-1]:
            for index in needed_by.get(calls[finished].id, ()):
                waiting[index].remove(calls[finished].id)
                if not waiting[index]:
                    wave.append(index)
        wave.sort()
    for index, needed in enumerate(waiting):
        if needed:
            reason = "which is in a cycle or cannot run"
            refused.setdefault(index, f"{calls[index].id!r} waits for {min(needed)!r}, {reason}.")
    return waves, refused


def _is_reference(match: re.Match[str], ids: Container[str]) -> bool:
    """`{{user.name}}` in a web page that the model is writing is not meant for us."""
    return match[1] in ids or re.match(r"result\b", match[2]) is not None


def needs(value: Any, ids: Container[str]) -> Iterator[str]:
    if isinstance(value, str):
        yield from (match[1] for match in _TEMPLATE.finditer(value) if _is_reference(match, ids))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from needs(item, ids)


def _look_up(match: re.Match[str], results: Mapping[str, ToolResult]) -> Any:
    template, call_id = match[0], match[1]
    if call_id not in results:
        raise ValueError(
            f"{template} cannot be filled in: no finished call has the id {call_id!r}."
        )
    if not results[call_id].ok:
        raise ValueError(f"{template} cannot be filled in: the call {call_id!r} failed.")
    value: Any = {"result": results[call_id].value}
    for step in match[2].strip().split("."):
        if isinstance(value, Mapping) and step in value:
            value = value[step]
        elif isinstance(value, list | tuple) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            raise ValueError(f"{template} cannot be filled in: there is no {step!r} there.")
    return value
