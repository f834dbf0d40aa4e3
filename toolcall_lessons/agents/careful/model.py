"""A wrapper round a model, which asks it for one step at a time and looks at each before it runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..._support.waiting import call_plainly
from ...messages import Message, Reply, add_tokens
from ...models.protocol import AsyncModel, Definitions, Model, OnChunk
from ..replies import read_reply, read_text
from .checks import reason_to_hold
from .giving_up import BEST_GUESS, giving_up, may_need_no_tool, without_tools
from .intent import ONLY_A_QUESTION, Intent, is_worth_asking
from .progress import Progress
from .prompt import render, with_note
from .reminders import narrow_reminder
from .steps import NOT_A_CALL, Step, after_thinking, has_an_action, read_step


@dataclass
class CarefulModel:
    """It keeps nothing between requests, so a run can be resumed, or carry a history.

    `remind` and `hold` can be replaced, to measure an idea of your own.
    """

    model: Model | AsyncModel
    only_reads: Callable[[str], bool]
    remind: Callable[[Progress], str] = narrow_reminder
    hold: Callable[[Step, Progress], str] = reason_to_hold
    asks_first: bool = True
    intent: Intent = Intent()
    tries_without_tools: bool = True

    def reply(
        self, messages: Sequence[Message], tools: Definitions = (), on_chunk: OnChunk = None
    ) -> Reply:
        progress = Progress(messages, tools, self.only_reads)
        if progress.must_stop:
            return self._give_up(messages, progress)
        chat = with_note(render(messages, tools, self.only_reads), self.remind(progress))
        reply: Reply = call_plainly(self.model.reply, chat, (), on_chunk)
        if reply.stop_reason not in ("end", "length"):
            return reply
        step = read_step(reply.text, tools)
        if step.answer is not None and not reply.calls:
            reply = replace(reply, text=step.answer, chunks=[], native=True)
            calls = read_reply(reply, tools).calls  # even a call inside an answer is looked at
        elif step.call is None:  # plain words, or a call in the way that the model was trained to
            calls = read_text(reply, tools).calls
            if not calls and has_an_action(reply.text):
                return Reply(reply.text, [NOT_A_CALL], tokens=reply.tokens)
        else:
            calls = [step.call]
        if not calls:
            return replace(reply, provider_data=None)
        if step.call is None:
            step = Step("", calls[0])
        problem = calls[0].problem or self.hold(step, progress)
        tokens = reply.tokens
        if not problem and self.asks_first and is_worth_asking(calls[0], progress):
            verdict: Reply = call_plainly(self.model.reply, self.intent.request(progress), ())
            tokens = add_tokens(tokens, verdict.tokens)
            if self.intent.is_only_a_question(verdict.text):
                problem = ONLY_A_QUESTION
        return Reply(step.said, [replace(calls[0], problem=problem)], tokens=tokens)

    def _give_up(self, messages: Sequence[Message], progress: Progress) -> Reply:
        answer = giving_up(progress)
        if not self.tries_without_tools or not may_need_no_tool(progress):
            return Reply(answer, native=True)
        verdict: Reply = call_plainly(self.model.reply, self.intent.request(progress), ())
        if not self.intent.is_only_a_question(verdict.text):
            return Reply(answer, native=True, tokens=verdict.tokens)
        guess: Reply = call_plainly(self.model.reply, without_tools(messages, progress), ())
        words = after_thinking(guess.text).strip()
        if words and guess.stop_reason == "end" and not read_text(guess, progress.tools).calls:
            answer += f" {BEST_GUESS} {words}"
        return Reply(answer, native=True, tokens=add_tokens(verdict.tokens, guess.tokens))
