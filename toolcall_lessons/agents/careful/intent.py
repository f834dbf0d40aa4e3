"""One narrow question before a job's first effect: did the user ask for anything to be done?

In the middle of a job, a small model loses sight of that. Asked about the message alone, it knows.
"""

from dataclasses import dataclass

from ...messages import Message, ToolCall
from .checks import MAX_HOLDS
from .progress import Progress
from .steps import after_thinking

ONLY_A_QUESTION = "The user only asked a question, so change nothing."
QUESTION = (
    "Say whether a message to an assistant asks it to do something (such as send, change, buy or "
    "save), even on a condition, or only asks for information or chats."
)


def is_worth_asking(call: ToolCall, progress: Progress) -> bool:
    if progress.only_reads(call.name) or progress.effects():
        return False
    if not any(progress.only_reads(tool["name"]) for tool in progress.tools):
        return False  # nobody has said which tools only read, and a question may need this one
    return [each.problem for each in progress.just_held()].count(ONLY_A_QUESTION) < MAX_HOLDS


@dataclass(frozen=True)
class Intent:
    """The question, with the two words that the model may choose from."""

    to_act: str = "action"  # with "do" and "tell", it takes "Can you tell Bo..." for a question
    to_answer: str = "question"

    def request(self, progress: Progress) -> list[Message]:
        text = f"Message: {progress.job}\n\n{self.to_act.capitalize()} or {self.to_answer}?"
        if progress.said_before:  # without which "Yes, please" asks for nothing
            text = f"The assistant had said: {progress.said_before}\n{text}"
        rule = f"{QUESTION} Reply with one word: {self.to_act}, or {self.to_answer}."
        return [Message("system", rule), Message("user", text)]

    def is_only_a_question(self, reply: str) -> bool:
        word = after_thinking(reply).strip(" \n*\"'").casefold()
        return word.startswith(self.to_answer)
