"""Lesson 22: a chat with the support desk, and what it does to the database."""

from collections.abc import Sequence

from ..agents.careful.giving_up import GAVE_UP
from ..messages import Message, Reply
from ..models import GRANITE, NotRecordedError, recorded_model
from ..models.protocol import Definitions, OnChunk
from ..models.recorded import RecordingModel
from ..project.desk.assistant import Assistant
from ..project.desk.database import SAMPLE_ORDERS, transaction
from ..project.desk.stand_in import LABEL, stand_in_reply
from ..project.desk.tools import Desk, sample_desk
from .drawing import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    PURPLE,
    RED,
    Html,
    card,
    code,
    element,
    heading,
    join,
    mark,
    note,
    table,
)
from .frame import Demo, checkbox, editable_examples

_MAX_MESSAGES = 10
_CHATS = {
    "Broken teapots": "Have my teapots been delivered?\nTwo of them arrived broken. Please refund those two.",
    "A new address": "I have moved. Please send my kettle to 9 Elm Road, Leeds.",
    "Another customer's order": "Refund 1 of order A335.",
}


class _RecordedOrRules:
    """The recorded step where there is one, and otherwise the rules'. It remembers which.

    It goes round the careful model, since the rules read the conversation and not a prompt.
    """

    def __init__(self, assistant: Assistant) -> None:
        self.recorded = assistant.agent.model
        self.sources: list[str] = []

    def reply(
        self, messages: Sequence[Message], tools: Definitions = (), on_chunk: OnChunk = None
    ) -> Reply:
        try:
            reply = self.recorded.reply(messages, tools)
        except NotRecordedError:
            self.sources.append(LABEL)
            return Reply(stand_in_reply(list(messages)))
        assert isinstance(reply, Reply)
        if reply.text.startswith(GAVE_UP):
            self.sources.append("written by the loop, which gave up")
        else:
            self.sources.append(f"recorded from {GRANITE}")
        return reply


def desk_demo() -> Demo:
    """Be the customer. Each line is a message, and each picture starts from a new database."""
    recorded = recorded_model(model=GRANITE)
    choice, box = editable_examples("Ada says", _CHATS, rows=3)
    approves = checkbox("The supervisor approves refunds", True)

    def converse(text: str, approved: bool) -> Html:
        desk = sample_desk()
        assistant = Assistant(recorded, desk.tools(), approve=lambda call: approved)
        assistant.agent.model = model = _RecordedOrRules(assistant)
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        parts = [note(f"Write each message on a new line. The chat takes up to {_MAX_MESSAGES}.")]
        for line in lines[:_MAX_MESSAGES]:
            start = len(assistant.history)
            model.sources.clear()
            run = assistant.run(line)
            parts += [card("Ada", BLUE, line), _steps(run.messages[start:], model.sources)]
            if run.answer is None:
                parts.append(card("No answer", AMBER, f"The run ended with {run.stop_reason}."))
            else:
                answer = element("white-space:pre-wrap", run.answer)
                parts.append(card(f"The desk · {model.sources[-1]}", PURPLE, answer))
        verdict = "approves" if approved else "refuses"
        title = heading(f"The database afterwards, with a supervisor who {verdict}")
        return join([*parts, title, _orders(desk)])

    if isinstance(recorded, RecordingModel):  # `toolcall-lessons record` learns of them this way
        for example in _CHATS.values():
            converse(example, True)
            converse(example, False)

    return Demo(
        "The support desk", [choice, box, approves], lambda: converse(box.value, approves.value)
    )


def _steps(messages: Sequence[Message], sources: Sequence[str]) -> Html:
    """The calls and their results, which a customer would not be shown."""
    cards, replies, source = [], iter(sources), ""
    for message in messages:
        if message.role == "assistant":
            source = next(replies)
        elif call := message.call:
            arguments = ", ".join(f"{name}={value!r}" for name, value in call.arguments.items())
            title, colour = ("Refused", RED) if message.is_error else ("Ran", GREY)
            written = code(f"{call.name}({arguments})")
            result = element("opacity:.8", code(message.content))
            cards.append(card(f"{title} · {source}", colour, written, result))
    return element("margin-left:28px", *cards)


def _orders(desk: Desk) -> Html:
    with transaction(desk.path) as db:
        orders = db.execute("SELECT * FROM orders").fetchall()
    rows = []
    for order, before in zip(orders, SAMPLE_ORDERS, strict=True):
        pairs = zip(order, before, strict=True)
        rows.append(
            [now if now == was else mark(f"\xa0{now}\xa0", GREEN, 0.45) for now, was in pairs]
        )
    grid = element("font-size:12.5px", table(orders[0].keys(), rows))
    return join(
        [grid, note("Sample data. What the chat has changed is ", mark("green", GREEN, 0.45), ".")]
    )
