"""Lesson 18's experiment: one model and the same jobs, with one more change on each rung."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..agents import AgentLoop, careful_agent
from ..agents.careful.checks import reason_to_hold
from ..agents.careful.grounding import invented_id, invented_number
from ..agents.careful.intent import Intent
from ..agents.careful.model import CarefulModel
from ..agents.careful.progress import Progress
from ..agents.careful.prompt import as_records
from ..agents.careful.reminders import job_reminder, pointing_reminder
from ..agents.careful.steps import Step, read_step
from ..messages import Message, Reply, add_tokens
from ..models import GRANITE, Model
from ..models.protocol import Definitions, OnChunk
from ..tools import ToolRegistry
from .jobs import Job, JobResult, try_job
from .stored import StoredReplies

MAX_STEPS = 15
REPLIES = Path(__file__).with_name("data") / "job_replies.jsonl"
SETTINGS = {"temperature": 0, "max_tokens": 200}
_ARE_YOU_SURE = (
    "Check your work. Is any part of the job still not done? Write one Thought. "
    "Then write the Action that is missing, or else your Answer again."
)


@dataclass
class SecondThoughts:
    """When the model answers, ask it whether it has really finished, and take what it says then."""

    model: Model

    def reply(
        self, messages: Sequence[Message], tools: Definitions = (), on_chunk: OnChunk = None
    ) -> Reply:
        first = self.model.reply(messages, tools)
        if read_step(first.text, tools).answer is None:
            return first
        chat = [*messages, Message("assistant", first.text), Message("user", _ARE_YOU_SURE)]
        second = self.model.reply(chat, tools, on_chunk)
        return replace(second, tokens=add_tokens(first.tokens, second.tokens))


def _rough_grounding(step: Step, progress: Progress) -> str:
    """Grounding that is blind to the Thought's working, and takes an id for any other number."""
    assert step.call is not None
    return invented_id(step.call, progress) or invented_number(replace(step, said=""), progress)


def _careful_but(model: Model, tools: ToolRegistry, **parts: Any) -> AgentLoop:
    """The rung *point the way*, with these parts in place of its own."""
    usual: dict[str, Any] = {
        "remind": pointing_reminder,
        "hold": partial(reason_to_hold, invented=_rough_grounding),
        "asks_first": False,
        "intent": Intent("do", "tell"),
        "tries_without_tools": False,
    }
    careful = CarefulModel(model, tools.is_idempotent, **(usual | parts))
    return AgentLoop(careful, tools, MAX_STEPS, serialize=as_records)


def plain(model: Model, tools: ToolRegistry) -> AgentLoop:
    """Lesson 07's loop and prompt, with a stop to the same calls a third time in a row."""
    return AgentLoop(model, tools, MAX_STEPS, max_repeats=2)


def small_steps(model: Model, tools: ToolRegistry) -> AgentLoop:
    """One thought and one call a step, worked examples, and the job again after each result."""
    return _careful_but(model, tools, remind=job_reminder, hold=lambda step, progress: "")


def hold_back(model: Model, tools: ToolRegistry) -> AgentLoop:
    """Also hold back a repeat, and an id or a number that comes from nowhere."""
    return _careful_but(model, tools, remind=job_reminder)


def point_the_way(model: Model, tools: ToolRegistry) -> AgentLoop:
    """Also name the untried lookups, or the rest of a list."""
    return _careful_but(model, tools)


def ask_first(model: Model, tools: ToolRegistry) -> AgentLoop:
    """Also ask whether the user wanted anything done at all."""
    return _careful_but(model, tools, asks_first=True)


def second_thoughts(model: Model, tools: ToolRegistry) -> AgentLoop:
    """Also ask the model to check its work before each answer."""
    return ask_first(SecondThoughts(model), tools)


def mended(model: Model, tools: ToolRegistry) -> AgentLoop:
    """*Ask first*, with the mistakes that its own guards made mended. This is careful_agent."""
    return careful_agent(model, tools, MAX_STEPS)


RUNGS: dict[str, Callable[[Model, ToolRegistry], AgentLoop]] = {
    "plain": plain,
    "small steps": small_steps,
    "hold back": hold_back,
    "point the way": point_the_way,
    "ask first": ask_first,
    "second thoughts": second_thoughts,
    "mended": mended,
}
FIRST_RUNGS = tuple(name for name in RUNGS if name != "mended")  # not tuned on the closed jobs
RECORDED_RUNGS = {
    "open": tuple(RUNGS),
    "closed": tuple(RUNGS),
    "hard": ("ask first", "mended"),
    "fresh": ("ask first", "mended"),
}


def recorded_replies(live: Model | None = None) -> StoredReplies:
    """What Granite said on every rung. With `live`, whatever is missing is asked for and kept."""
    labels = {"model": GRANITE, "quantisation": "Q8_0", "settings": SETTINGS}
    return StoredReplies(REPLIES, labels, live)


def climb(
    jobs: Sequence[Job], model: Model | None = None, rungs: Sequence[str] = FIRST_RUNGS
) -> dict[str, list[JobResult]]:
    """Every job on each rung. The tools really run, and the model's replies are the recorded ones."""
    model = model or recorded_replies()
    return {name: [try_rung(name, job, model) for job in jobs] for name in rungs}


def try_rung(name: str, job: Job, model: Model) -> JobResult:
    return try_job(lambda tools: RUNGS[name](model, tools), job)
