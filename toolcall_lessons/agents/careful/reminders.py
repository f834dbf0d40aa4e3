"""The last thing that the model reads. Only the latest turn has one. Recordings are keyed by these words."""

import json
import re
from typing import Any

from ...messages import ToolCall
from ...models.protocol import Definitions
from ..tool_lines import signature_line, written
from .lists import rest_of_list, rest_that_is_wanted
from .progress import Progress
from .steps import HOW_TO_CALL, NOT_A_CALL

MAX_LISTED = 6  # tools, or items of a list
_SUM = re.compile(r"[\d)] ?[*/+] ?[\d(]|[\d)] - [\d(]")

# It must ask for the Thought by name. Asked only for a step, the model acts without one.
_FIRST_STEP = "Write one Thought, and then one Action or the Answer. Stop there."
_NEXT_STEP = (
    "Begin with Thought: say what this result means for the job. "
    "Then write one Action, or the Answer if nothing is left to do."
)


def job_reminder(progress: Progress) -> str:
    """The job again, and how to reply."""
    if held := progress.just_held():
        reasons = " ".join(call.problem for call in held)
        return f"(The job is: {progress.job} {reasons} {_FIRST_STEP})"
    if not progress.results:
        return f"({_FIRST_STEP})"
    if progress.results[-1][1].is_error and not progress.unknown():
        return f"(The job is: {progress.job} Your last Action did not happen. {_NEXT_STEP})"
    return f"(The job is: {progress.job} {_NEXT_STEP})"


def pointing_reminder(progress: Progress) -> str:
    """`job_reminder`, after the way on: the lookups that are untried, or the rest of a list."""
    return _point(progress, rest_of_list(progress), progress.unused_lookups())


def narrow_reminder(progress: Progress) -> str:
    """`pointing_reminder`, without the items and the lookups that would lead the model astray."""
    if not progress.results:
        return job_reminder(progress)
    call, result = progress.results[-1]
    if likely := _likely_lookups(progress):
        names = " or ".join(tool["name"] for tool in likely[:MAX_LISTED])
        return f"{_point(progress, [], likely)}\nCall {names} next."
    lookups = progress.unused_lookups()
    if call.problem == HOW_TO_CALL and _has_acted(progress):
        lookups = []  # the job may well be over, and it would try any tool that we named
    reminder = _point(progress, rest_that_is_wanted(progress), lookups)
    if not result.is_error and _had_a_sum(call, progress):
        return f"That was {written(call)}.\n{reminder}"
    return reminder


def _point(progress: Progress, rest: list[Any], lookups: Definitions) -> str:
    if not progress.results:
        return job_reminder(progress)
    notes = []
    call, result = progress.results[-1]
    if call.problem == NOT_A_CALL.problem:  # it has finished, and would try any tool that we named
        return job_reminder(progress)
    is_lost = call.problem or (result.is_error and progress.only_reads(call.name))
    if is_lost and not call.problem and _has_invented_text(call, progress):
        notes.append("You made that value up. Use only the exact words of the job or a result.")
    if rest:
        items = json.dumps(rest[:MAX_LISTED], ensure_ascii=False)
        notes.append(f"Left to check: {items}")
    elif is_lost and lookups:
        notes.append("One of these other tools may find what you need:")
        notes += [signature_line(tool) for tool in lookups[:MAX_LISTED]]
    return "\n".join([*notes, job_reminder(progress)])


def _has_invented_text(call: ToolCall, progress: Progress) -> bool:
    texts = [value for value in call.arguments.values() if isinstance(value, str)]
    return any(text.casefold() not in progress.told for text in texts)


def _likely_lookups(progress: Progress) -> Definitions:
    """The unused lookups that mention what was missing: "manager", for want of a `manager_id`."""
    problems = " ".join(call.problem for call in progress.just_held())
    words = re.findall(r"`(\w{3,})_id`", problems.casefold())
    likely = []
    for tool in progress.unused_lookups():
        about = f"{tool['name']} {tool.get('description', '')}".casefold()
        takes = tool["parameters"].get("required", ())
        if any(word in about and f"{word}_id" not in takes for word in words):
            likely.append(tool)
    return likely


def _had_a_sum(call: ToolCall, progress: Progress) -> bool:
    """If so, the model has not seen what the sum came to, and would report a guess."""
    has_a_number = any(type(value) in (int, float) for value in call.arguments.values())
    return has_a_number and _SUM.search(progress.last_step.partition("Action")[2]) is not None


def _has_acted(progress: Progress) -> bool:
    """Whether a tool with an effect has run, even if it refused."""
    ran = [call for call, _ in progress.results if not call.problem]
    return any(not progress.only_reads(call.name) for call in ran)
