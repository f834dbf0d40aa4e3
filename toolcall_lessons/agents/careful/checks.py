"""Reasons to hold a call back, which need no model to see."""

from collections.abc import Callable

from ...messages import ToolCall
from ..tool_lines import written
from .grounding import invented_value
from .progress import Progress
from .steps import Step

MAX_HOLDS = 2  # in a row, for a value that was written nowhere

# The registry would suggest a name, and offer charge_fine to a model that wanted calculate_fine.
_NO_SUCH_TOOL = (
    "That tool does not exist. Use only your own tools, and do sums yourself, in the Thought."
)


def reason_to_hold(
    step: Step, progress: Progress, invented: Callable[[Step, Progress], str] = invented_value
) -> str:
    """What to tell the model in place of running its call, or "" to let it run.

    No reason quotes an invented value, since a small model copies whatever it has just read.
    """
    assert step.call is not None
    if all(step.call.name != tool["name"] for tool in progress.tools):
        return _NO_SUCH_TOOL
    if reason := _repeated(step.call, progress):
        return reason
    reason = invented(step, progress)
    # A value may be sound and yet be written nowhere, such as tomorrow's date. So the model may insist.
    times_held = [call.problem for call in progress.just_held()].count(reason)
    return reason if times_held < MAX_HOLDS else ""


def _repeated(call: ToolCall, progress: Progress) -> str:
    """An effect is never had twice. A read, or a failure, is worth repeating after a change."""
    if call in progress.unknown():
        return f"{call.name} may have happened already, so it must not be done again."
    has_changed = False
    for earlier, result in reversed(progress.results):
        if earlier == call:
            if has_changed and (result.is_error or progress.only_reads(call.name)):
                return ""
            if result.is_error:
                return f"{call.name} has already failed with those values."
            return f"You have already done {written(call)}, and got: {result.content[:200]}"
        if not result.is_error and not progress.only_reads(earlier.name):
            has_changed = True
    return ""
