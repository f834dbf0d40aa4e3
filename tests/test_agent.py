import asyncio
from datetime import date
from random import Random

import pytest

from toolcall_lessons import AgentLoop, Message, Reply, ScriptedModel, ToolCall, ToolResult
from toolcall_lessons.agents import serialize_tool_result, trim_history
from toolcall_lessons.execution import ParallelToolScheduler
from toolcall_lessons.toolbox import sample_tools

OSLO = 'Action: get_weather\nAction Input: {"city": "Oslo"}'
CUT = OSLO[:-4]


@pytest.fixture(params=["run", "arun", "scheduler"])
def converse(request):
    def converse(replies, **options):
        tools = sample_tools()
        if request.param == "scheduler":
            options["run_calls"] = ParallelToolScheduler(tools.execute).run
        agent = AgentLoop(ScriptedModel(replies), tools, **options)
        return asyncio.run(agent.arun("Go.")) if request.param == "arun" else agent.run("Go.")

    return converse


def test_the_loop_goes_round_until_there_is_an_answer(converse):
    run = converse([OSLO, "Action: get_time()", "Thought: Done.\nFinal Answer: Rain."])
    assert (run.answer, run.stop_reason) == ("Rain.", "answer")
    results = [message for message in run.messages if message.role == "tool"]
    assert [each.content for each in results] == [
        '{"city": "Oslo", "temp_c": 4, "sky": "rain"}',
        "14:05",
    ]
    asked = [call.id for message in run.messages for call in message.calls]
    assert [each.call.id for each in results] == asked == ["call_1", "call_2"]


@pytest.mark.parametrize(
    "invention", ["Observation: sunny\nFinal Answer: sunny", "Final Answer: sunny"]
)
def test_an_invention_is_neither_believed_nor_kept(converse, invention):
    run = converse([f"{OSLO}\n{invention}", "Rain."])
    assert run.answer == "Rain."
    assert "sunny" not in str(run.messages)


def test_errors_go_back_to_the_model(converse):
    run = converse([CUT, OSLO.replace("Oslo", "Atlantis"), "", "Sorry."])
    errors = [message.content for message in run.messages if message.is_error]
    for error, words in zip(errors, ["ends before", "Atlantis", "empty"], strict=True):
        assert words in error
    assert run.answer == "Sorry."


@pytest.mark.parametrize(
    ("replies", "options", "reason"),
    [
        ([CUT, OSLO], {"max_steps": 2}, "max_steps"),
        ([OSLO, CUT], {"max_steps": 2}, "parse_error"),
        ([OSLO] * 3, {"max_repeats": 2}, "repeated"),
        ([Reply("It is", stop_reason="length")], {}, "length"),
    ],
)
def test_the_stop_reason_is_true_and_every_call_has_a_result(converse, replies, options, reason):
    run = converse(replies, **options)
    assert (run.answer, run.stop_reason) == (None, reason)
    assert sum(len(each.calls) for each in run.messages) == sum(
        each.role == "tool" for each in run.messages
    )


def test_a_call_that_the_token_limit_may_have_shortened_does_not_run(converse):
    run = converse([Reply("Action: calculator\nAction Input: 12 * 1", stop_reason="length"), "Hm."])
    assert [message.role for message in run.messages] == ["user", "assistant", "user", "assistant"]


def test_native_calls_and_provider_data_are_kept(converse):
    run = converse([Reply(OSLO, [ToolCall("get_time", id="x1")], provider_data="opaque"), "Now."])
    assert run.messages[1].provider_data == "opaque"
    assert [(each.call.id, each.content) for each in run.messages if each.call] == [("x1", "14:05")]


def test_trimming_changes_what_is_sent_and_not_the_transcript(converse):
    sent = []
    run = converse(lambda messages: sent.append(len(messages)) or OSLO, max_steps=4, max_messages=4)
    assert (sent, len(run.messages)) == ([1, 3, 3, 3], 9)


def test_trimming_keeps_the_question_and_never_parts_a_call_from_its_results():
    random = Random(0)
    for _ in range(100):
        messages = [Message("system", "s"), Message("user", "q")]
        for step in range(random.randint(1, 6)):
            calls = [ToolCall(f"f{step}{i}") for i in range(random.randint(1, 3))]
            messages += [
                Message("assistant", "", calls),
                *(Message("tool", "", call=each) for each in calls),
            ]
        limit = random.randint(6, 12)
        kept = trim_history(messages, limit)
        assert kept[:2] == messages[:2] and kept[-1] == messages[-1] and len(kept) <= limit
        assert [call for each in kept for call in each.calls] == [
            each.call for each in kept if each.call
        ]


@pytest.mark.parametrize(
    ("value", "options", "text"),
    [
        ({date(2031, 3, 8): {"北京"}}, {}, '{"2031-03-08": ["北京"]}'),
        (
            [{"a": "x|y\nz", "b": 1}, {"b": None, "a": 2}],
            {},
            "| a | b |\n| --- | --- |\n| x\\|y z | 1 |\n| 2 | null |",
        ),
        ([date(2031, 3, 8)], {"serializers": {date: lambda day: day.year}}, "[2031]"),
        ("abcde", {"max_chars": 2}, "ab\n[truncated: 3 more characters]"),
        (b"\x89PNG", {}, "<4 bytes>"),
        ("half \ud83d", {}, "half ?"),
    ],
)
def test_a_result_becomes_text(value, options, text):
    assert serialize_tool_result(ToolResult(ToolCall("f"), value), **options) == text


def test_a_result_that_contains_itself_does_not_crash():
    value = []
    value.append(value)
    assert "cannot be shown" in serialize_tool_result(ToolResult(ToolCall("f"), value))
