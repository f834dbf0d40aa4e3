"""Lesson 00: one round trip, a message at a time."""

from collections.abc import Callable
from typing import Any

from ..agents import AgentLoop, AgentRun
from ..messages import ToolCall, ToolResult
from ..toolbox import sample_tools
from .drawing import Html, join, note
from .frame import Demo, editable_examples, slider
from .transcript import DemoModel, message_cards

QUESTIONS = {
    "One call": "What is the weather in Oslo?",
    "A tool without arguments": "What time is it?",
    "Two calls": "How much warmer is it in Lima than in Oslo?",
    "In Chinese": "北京今天天气怎么样？",
    "A wrong call that runs perfectly": "What is 15% of 240?",
}
_NEXT = {
    "assistant": "Next, your code sends the whole list to the model.",
    "tool": "So far that is only text. Next, your code runs what it asks for.",
}


def round_trip_demo(execute_call: Callable[..., ToolResult] | None = None) -> Demo:
    """Step through a conversation. Pass your own `execute_call` to have it run the tools."""
    tools = sample_tools()
    functions: dict[str, Any] = {tool.name: tool.function for tool in tools}

    def run_calls(calls: list[ToolCall]) -> list[ToolResult]:
        return [
            execute_call(call, functions) if execute_call else tools.execute(call) for call in calls
        ]

    def converse(question: str, model: DemoModel) -> AgentRun:
        return AgentLoop(model, tools, max_steps=3, run_calls=run_calls).run(question)

    for example in QUESTIONS.values():  # `toolcall-lessons record` learns of them this way
        AgentLoop(DemoModel(), tools, max_steps=3).run(example)
    choice, question = editable_examples("Question", QUESTIONS, rows=1)
    shown = slider("Messages", 4, 1, 6)

    def draw() -> Html:
        messages = converse(question.value, model := DemoModel()).messages
        if shown.value < len(messages):
            comment = _NEXT.get(messages[shown.value].role, "")
        else:
            comment = "That is the whole conversation."
        return join([message_cards(messages[: shown.value], model.sources), note(comment)])

    return Demo("One round trip", [choice, question, shown], draw)
