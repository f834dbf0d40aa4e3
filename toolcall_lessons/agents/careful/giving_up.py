"""What the user is told when the model cannot get on."""

from collections.abc import Sequence

from ...messages import Message
from ..tool_lines import written
from .progress import Progress

MAX_NOTE = 500  # characters of a result
GAVE_UP = "I could not get past"
BEST_GUESS = "This may still help, but it has not been checked:"
_ANSWER_PLAINLY = (
    "Answer in one or two sentences. If that needs a fact which you do not have, "
    "say so, and do not guess."
)


def giving_up(progress: Progress) -> str:
    """Our code writes this answer. Asked for it, the model tends to report a success."""
    changes = ", ".join(written(call) for call in progress.effects()) or "nothing"
    last_call, _ = progress.results[-1]
    answer = f"{GAVE_UP} {last_call.name}, so I stopped. I changed {changes}."
    for call in progress.unknown():
        answer += f" But {written(call)} may have taken effect."
    return answer


def may_need_no_tool(progress: Progress) -> bool:
    """A model that is stuck on a question has often reached for a tool that it did not need."""
    has_asked = "?" in progress.job or "？" in progress.job
    return has_asked and not progress.effects() and not progress.unknown()


def without_tools(messages: Sequence[Message], progress: Progress) -> list[Message]:
    """The user's question again, with whatever was found, and nothing to call."""
    lines = [_ANSWER_PLAINLY]
    for call, result in progress.results:
        if not result.is_error:
            lines.append(f"{written(call)} gave: {result.content[:MAX_NOTE]}")
    system = [each for each in messages if each.role == "system"]
    return [*system, Message("user", "\n".join([*lines, "", progress.job]))]
