"""Where a job stands. All of it is worked out from the transcript."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...messages import Message, ToolCall
from ...models.protocol import Definitions
from ..resuming import UNKNOWN_OUTCOME

MAX_FAILURES = 4  # in a row


def was_held(call: ToolCall) -> bool:
    """Whether the call certainly never ran."""
    return call.problem not in ("", UNKNOWN_OUTCOME)


class Progress:
    """What has happened since the latest question, and all that the model has been told."""

    def __init__(
        self, messages: Sequence[Message], tools: Definitions, only_reads: Callable[[str], bool]
    ) -> None:
        self.tools = tools
        self.only_reads = only_reads
        self.job = self.said_before = ""
        self.results: list[tuple[ToolCall, Message]] = []
        told, said = [], ""
        for message in messages:
            if message.role == "user" and not message.is_error:
                self.job, self.said_before, self.results = message.content, said, []
            if message.role == "assistant":
                said = message.content
            if message.call:
                self.results.append((message.call, message))
            if message.role != "assistant" and not message.is_error:  # errors quote the guesses
                told.append(message.content)
        self.last_step = said
        self.told = "\n".join(told).casefold()

    @property
    def must_stop(self) -> bool:
        latest = self.results[-MAX_FAILURES:]
        return sum(result.is_error for _, result in latest) == MAX_FAILURES

    def just_held(self) -> list[ToolCall]:
        """The calls that were held back since one last ran."""
        held: list[ToolCall] = []
        for call, _ in self.results:
            if was_held(call):
                held.append(call)
            else:
                held = []
        return held

    def effects(self) -> list[ToolCall]:
        worked = [call for call, result in self.results if not result.is_error]
        return [call for call in worked if not self.only_reads(call.name)]

    def unknown(self) -> list[ToolCall]:
        """The calls that were interrupted, and may have taken effect."""
        failed = [(call, result) for call, result in self.results if result.is_error]
        return [
            replace(call, problem="")
            for call, result in failed
            if UNKNOWN_OUTCOME in result.content
        ]

    def unused_lookups(self) -> Definitions:
        used = {call.name for call, _ in self.results if not call.problem}
        unused = [tool for tool in self.tools if tool["name"] not in used]
        return [tool for tool in unused if self.only_reads(tool["name"])]
