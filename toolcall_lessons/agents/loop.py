"""Ask the model, run its calls, tell it what happened, and ask again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ..messages import Message, Reply, ToolCall, ToolResult
from ..models import Model
from ..parsing import ParseResult, parse_tool_calls
from ..tools import ToolRegistry
from ..tools.threads import off_the_loop
from .history import trim_history
from .serialization import serialize_tool_result

RunCalls = Callable[[list[ToolCall]], list[ToolResult]]

_CUT_SHORT = "Your reply reached the length limit, so no call in it was run. Write a shorter one."
_EMPTY = "Your reply was empty. Call a tool, or answer in plain words."


@dataclass
class AgentRun:
    """How a run ended. `answer` is None unless the model gave a whole one.

    `stop_reason` is "answer", "max_steps", "parse_error" (the steps ran out on a reply that could
    not be read), "repeated", or the model's own reason for stopping short, such as "length".
    """

    answer: str | None
    stop_reason: str
    messages: list[Message] = field(repr=False)


class AgentLoop:
    """An agent. Each step is one reply from the model, and the calls in it.

    `run_calls` replaces the plain one-by-one running of calls, and is where policies go.
    `parse` can be a `ParserRegistry`'s, to read a dialect of your own.
    `max_messages` trims what the model is sent. `max_repeats` ends a run in which the model
    asks for the same calls more than that many times in a row.

    >>> from toolcall_lessons import ScriptedModel
    >>> AgentLoop(ScriptedModel(["Final Answer: Rain."]), ToolRegistry()).run("Weather?").answer
    'Rain.'
    """

    def __init__(
        self,
        model: Model,
        tools: ToolRegistry,
        max_steps: int = 10,
        *,
        run_calls: RunCalls | None = None,
        serialize: Callable[[ToolResult], str] = serialize_tool_result,
        parse: Callable[[str, ToolRegistry], ParseResult] = parse_tool_calls,
        max_messages: int | None = None,
        max_repeats: int | None = None,
    ) -> None:
        if max_steps < 1:
            raise ValueError(f"max_steps must be at least 1, not {max_steps}.")
        self.model = model
        self.tools = tools
        self.max_steps = max_steps
        self.run_calls = run_calls
        self.serialize = serialize
        self.parse = parse
        self.max_messages = max_messages
        self.max_repeats = max_repeats

    def run(self, question: str, history: Sequence[Message] = ()) -> AgentRun:
        """Work on a question. `history` is a system message, or the messages of an earlier run."""
        state = _Conversation(self, [*history, Message("user", question)])
        while state.outcome is None:
            calls = state.hear(self._ask(state.messages))
            if self.run_calls and calls:
                state.report(self.run_calls(calls))
            else:
                state.report([self.tools.execute(call) for call in calls])
        return state.outcome

    async def arun(self, question: str, history: Sequence[Message] = ()) -> AgentRun:
        """`run`, awaited. The event loop is never blocked, and async tools run on it."""
        state = _Conversation(self, [*history, Message("user", question)])
        while state.outcome is None:
            calls = state.hear(await off_the_loop(partial(self._ask, state.messages)))
            if self.run_calls and calls:
                state.report(await off_the_loop(partial(self.run_calls, calls)))
            else:
                state.report([await self.tools.aexecute(call) for call in calls])
        return state.outcome

    def _ask(self, messages: list[Message]) -> Reply:
        if self.max_messages is not None:
            messages = trim_history(messages, self.max_messages)
        return self.model.reply(messages, self.tools.schemas())


class _Conversation:
    """Every decision in a run. It waits for nothing, so `run` and `arun` can share it."""

    def __init__(self, agent: AgentLoop, messages: list[Message]) -> None:
        self.agent = agent
        self.messages = messages
        self.outcome: AgentRun | None = None
        self.steps = 0
        self.repeats = 0
        self.calls: list[ToolCall] = []
        self.problems: list[str] = []
        self.ids = {call.id for message in messages for call in message.calls}

    def hear(self, reply: Reply) -> list[ToolCall]:
        """Add a reply to the transcript, and return the calls to run."""
        self.steps += 1
        parsed = self.agent.parse("" if reply.calls else reply.text, self.agent.tools)
        said = reply.text if reply.calls else reply.text[: parsed.end].rstrip()
        calls = reply.calls or parsed.calls
        self.problems = [str(error) for error in parsed.errors[:3]]
        if not calls and not self.problems:
            if reply.stop_reason != "end":
                self._stop(reply.stop_reason)
            elif parsed.answer:
                self._stop("answer", parsed.answer)
            else:
                self.problems = [_EMPTY]
        elif reply.stop_reason == "length" and said == reply.text.rstrip():
            # `Action Input: build` looks complete, but it may have been going to be `build/cache`.
            calls, self.problems = [], [_CUT_SHORT]

        self.repeats = self.repeats + 1 if calls == self.calls else 1
        self.calls = [replace(call, id=self._unused(call.id)) for call in calls]
        self.messages.append(
            Message("assistant", said, self.calls, provider_data=reply.provider_data)
        )
        if calls and self.repeats > (self.agent.max_repeats or self.repeats):
            self.report(
                [ToolResult(call, error="Not run: the call is a repeat.") for call in calls]
            )
            self._stop("repeated")
            return []
        return list(calls)

    def report(self, results: list[ToolResult]) -> None:
        """Tell the model what came of its reply."""
        if self.outcome is not None:
            return
        for call, result in zip(self.calls, results, strict=True):
            text = self.agent.serialize(result)
            self.messages.append(Message("tool", text, call=call, is_error=not result.ok))
        if self.problems:
            self.messages.append(Message("user", "\n".join(self.problems), is_error=True))
        if self.steps >= self.agent.max_steps:
            self._stop("parse_error" if self.problems else "max_steps")

    def _stop(self, reason: str, answer: str | None = None) -> None:
        self.outcome = AgentRun(answer, reason, self.messages)

    def _unused(self, call_id: str) -> str:
        number = len(self.ids)
        while not call_id or call_id in self.ids:
            number += 1
            call_id = f"call_{number}"
        self.ids.add(call_id)
        return call_id
