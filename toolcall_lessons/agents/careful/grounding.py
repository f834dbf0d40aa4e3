"""Values that come from neither the job nor a result. Each function gives a reason, or ""."""

import re

from ...messages import ToolCall
from .progress import Progress
from .steps import Step

MAX_FIGURES = 30  # of a Thought's working, that are followed

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_PLAIN_NUMBERS = {0, 1, 2, 100}  # "double", "half" and "per cent" are not written in digits
_LIKE_AN_ID = re.compile(r"[\d@<{_]")


def invented_value(step: Step, progress: Progress) -> str:
    assert step.call is not None
    return (
        invented_id(step.call, progress)
        or invented_numeric_id(step.call, progress)
        or invented_number(step, progress)
    )


def invented_numeric_id(call: ToolCall, progress: Progress) -> str:
    """No sum gives an id. Nor is 62 known because "F-62" is."""
    for name, value in call.arguments.items():
        if type(value) is not int or not (name == "id" or name.endswith(("_id", "Id"))):
            continue
        if not re.search(rf"(?<![a-z0-9])(?<![a-z]-){value}(?![0-9])", progress.told):
            return _look_it_up(name, call)
    return ""


def invented_id(call: ToolCall, progress: Progress) -> str:
    for name, value in call.arguments.items():
        if not isinstance(value, str) or " " in value or not _LIKE_AN_ID.search(value):
            continue
        if value.casefold() not in progress.told:
            return _look_it_up(name, call)
    return ""


def invented_number(step: Step, progress: Progress) -> str:
    assert step.call is not None
    known = {float(each) for each in _NUMBER.findall(progress.told)}
    # The Thought may show its working. Each figure that follows from known ones is known too.
    thought = step.said.partition("Action")[0]
    for figure in map(float, _NUMBER.findall(thought)[:MAX_FIGURES]):
        if _is_a_sum_of(figure, known):
            known.add(figure)
    for number in step.numbers:
        if number in known or number in _PLAIN_NUMBERS or _is_a_sum_of(number, known):
            continue
        for name, value in step.call.arguments.items():
            if value == number:
                return (
                    f"You do not know the `{name}` for {step.call.name} yet. Look it up first, "
                    "or write its sum in the Action."
                )
        return f"Your sum for {step.call.name} has a number that you have not looked up."
    return ""


def _look_it_up(name: str, call: ToolCall) -> str:
    """The reminder finds `name` again by its backticks."""
    return f"You do not know the `{name}` for {call.name} yet. Look it up first."


def _is_a_sum_of(number: float, known: set[float]) -> bool:
    """Whether two known numbers give it, so that a sum which was done rightly is not sent back."""
    if round(number / 2, 6) in known or round(number * 2, 6) in known:
        return True
    for first in known - {0}:
        for second in (number - first, number + first, number / first):
            if round(second, 6) in known:
                return True
    return False
