"""The careful agent's mechanisms and the scoring of jobs, on scripted replies."""

import asyncio
import re
from typing import Literal

import pytest
from click.testing import CliRunner
from pydantic import BaseModel
from scripted_provider import Turn

from toolcall_lessons import Message, Reply, ScriptedModel, ToolCall, ToolRegistry
from toolcall_lessons.agents import TokenBudget, careful_agent
from toolcall_lessons.agents.careful.intent import ONLY_A_QUESTION, QUESTION
from toolcall_lessons.agents.careful.steps import read_step
from toolcall_lessons.agents.tool_lines import signature_line
from toolcall_lessons.cli import commands
from toolcall_lessons.evaluation import Job
from toolcall_lessons.evaluation.worlds.closed_jobs import CLOSED_JOBS
from toolcall_lessons.evaluation.worlds.fresh_jobs import FRESH_JOBS
from toolcall_lessons.evaluation.worlds.hard_jobs import HARD_JOBS
from toolcall_lessons.evaluation.worlds.library import library
from toolcall_lessons.evaluation.worlds.open_jobs import OPEN_JOBS
from toolcall_lessons.evaluation.worlds.shop import shop


def stepping(*replies, verdict="Action.", seen=None):
    """A model that takes these steps, and has one reply to the question about the user's wish."""
    steps = iter([*replies, "Answer: Done."])

    def reply(messages):
        if seen is not None:
            seen.append(messages)
        return verdict if messages[0].content.startswith(QUESTION) else next(steps)

    return ScriptedModel(reply)


def results(question, *replies, verdict="Action."):
    run = careful_agent(stepping(*replies, verdict=verdict), shop()).run(question)
    return [each.content for each in run.messages if each.call]


@pytest.mark.parametrize(
    "text",
    [
        'Thought: Pay.\nAction: refund(order_id="A1", amount=3 * 1.1)',
        "Action: refund('A1', 3.3)  # I hope (so)\n\nResult: ok\nAction: refund('A2', 1)\nAnswer: Done.",
        '**Action:** `refund(\n  order_id="A1",\n  amount=(7 - 0.4) / 2,\n)`\r\n',
        "Action: refund(f'A{1}', 3.3)  (Assuming that is the id)",
        'I will pay. Action: refund(**{"order_id": "A1", "amount": 3.3}).',
        "<think>\nAction: refund('A9', 9)\n</think>\nAction: refund('A1', 3.3)",
    ],
)
def test_a_step_is_its_first_call_with_any_sum_worked_out(text):
    step = read_step(text, shop().schemas())
    assert step.call == ToolCall("refund", {"order_id": "A1", "amount": 3.3})
    assert "Result" not in step.said


@pytest.mark.parametrize(
    "inside",
    ["'A1', 9**9**9)", "'A1', 1/0)", "'A1', price)", "'A' * 3, 1)", "'A1', 1, 2)", "'A1', 3"]
    + ["'A1', order_id='A2')", "'A1', print(1))", "'A1', 1)(2)", "'A1', 1e999)", "[" * 999 + ")"],
)
def test_anything_but_values_and_sums_is_sent_back(inside):
    assert read_step(f"Action: refund({inside}", shop().schemas()).call.problem


def test_an_action_that_is_none_gives_way_to_the_answer_after_it():
    assert (
        read_step("Thought: Done.\nAction: None\n\nAnswer: It is sent.", []).answer == "It is sent."
    )


def test_a_repeat_is_held_back_but_a_read_may_follow_a_change():
    read, buy = "Action: get_stock('mug')", "Action: buy_stock('mug', 5)"
    told = results("Buy 5 mugs.", read, read, buy, buy, read)
    assert ["already done" in each for each in told] == [False, True, False, True, False]


def test_an_invented_value_is_sent_back_twice_and_a_sum_of_known_ones_is_not():
    guess = "Action: refund('A301', 55)"
    told = results("Refund A301.", guess, guess, guess)
    assert ["do not know the `amount`" in each for each in told] == [True, True, False]
    assert "`order_id`" in results("Refund Ada 55.", guess)[0]
    for amount, runs in [("3 * 18.5", True), ("55.5", True), ("56.5", False), ("3 * 19", False)]:
        looked_up = ["Action: get_order('A301')", f"Action: refund('A301', {amount})"]
        assert (results("Refund A301.", *looked_up)[1] == "Refunded.") == runs


def test_a_call_of_unknown_outcome_is_never_repeated_and_the_answer_owns_up_to_it():
    call = ToolCall("buy_stock", {"item": "mug", "quantity": 5}, "c1")
    cut = [Message("user", "Buy 5 mugs."), Message("assistant", "", [call])]
    run = careful_agent(ScriptedModel(["Action: buy_stock('mug', 5)"] * 9), shop()).resume(cut)
    assert [each.is_error for each in run.messages if each.call] == [True] * 4
    assert run.answer.endswith("But buy_stock(item='mug', quantity=5) may have taken effect.")


def test_a_failure_may_be_tried_again_only_after_a_change():
    cancel, buy = "Action: cancel_order('A314')", "Action: buy_stock('mug', 5)"
    told = results("Cancel A314, and buy 5 mugs.", cancel, cancel, buy, cancel)
    assert ["left the warehouse" in each for each in told] == [True, False, False, True]


def last_request(question, *replies):
    seen = []
    careful_agent(stepping(*replies, seen=seen), shop()).run(question)
    return seen[-1]


def test_an_effect_is_held_back_twice_when_the_user_only_asked_a_question():
    read, buy = "Action: get_stock('mug')", "Action: buy_stock('mug', 5)"
    told = results("Are there 5 mugs?", read, buy, buy, buy, verdict="**Question.**")
    assert told == ["3", *[f"Error: {ONLY_A_QUESTION}"] * 2, "Bought."]


def test_the_wish_is_asked_about_once_and_with_what_the_user_was_replying_to():
    seen, history = [], [Message("user", "Hi."), Message("assistant", "Shall I buy 2 of each?")]
    model = stepping("Action: buy_stock('mug', 2)", "Action: buy_stock('tray', 2)", seen=seen)
    careful_agent(model, shop()).run("Yes.", history)
    [question] = [chat[1].content for chat in seen if chat[0].content.startswith(QUESTION)]
    assert "Shall I buy" in question and "Message: Yes." in question


def test_an_invented_tool_is_not_corrected_into_one_with_an_effect():
    [named] = results("What is A301 worth?", "Action: refunds(order_id='A301')")
    assert "does not exist" in named and "refund" not in named


def test_records_are_shown_as_json_and_the_rest_of_them_is_named():
    seen = []
    model = stepping("Action: list_loans(2077)", "Action: renew_loan(L9)", seen=seen)
    careful_agent(model, library()).run("Renew the loans of 2077.")
    assert 'renewed.\nLeft to check: [{"loan_id": "L12", "title": "Kim"' in seen[-1][-1].content


def test_a_call_that_was_held_is_not_shown_again_and_the_untried_lookups_are():
    chat = last_request("Mail Cy.", "Action: get_stock('mug')", "Action: send_email('cy@x', 'Hi')")
    assert "cy@x" not in "".join(each.content for each in chat)
    assert "find_customer(name" in chat[-1].content and "get_stock(" not in chat[-1].content


def test_the_reminder_names_the_rest_of_a_list_once_its_walk_has_begun():
    steps = ["Action: list_orders('C42')", "Action: get_order('A310')", "Action: get_stock('mug')"]
    assert "Left to check" not in last_request("See C42.", steps[0])[-1].content
    assert 'Left to check: ["A314", "A322"]' in last_request("See C42.", *steps)[-1].content


def test_a_call_inside_an_argument_is_the_step():
    nested = "Action: send_email(to=find_customer('Cy')['email'], body='Hi')"
    assert "cyrus@example.com" in results("Mail Cy.", nested)[0]


def test_a_call_that_follows_the_answer_does_not_run_and_one_inside_it_is_looked_at():
    assert results("Buy 5 mugs.", "Answer: No.\nAction: buy_stock('mug', 5)") == []
    inside = (
        'Answer: <tool_call>{"name": "cancel_order", "arguments": {"order_id": "A310"}}</tool_call>'
    )
    assert "do not know" in results("Cancel it.", inside)[0]


def test_guessing_ends_after_four_failures():
    guesses = [f"Action: find_customer('{name}')" for name in ("Z", "Y", "X", "W", "Ada")]
    run = careful_agent(ScriptedModel(guesses), shop()).run("Mail Zed.")
    assert sum(bool(each.call) for each in run.messages) == 4
    assert run.answer == "I could not get past find_customer, so I stopped. I changed nothing."


@pytest.mark.parametrize(
    "reply",
    [
        Reply(calls=[ToolCall("get_stock", {"item": "mug"})] * 2, native=True),
        '<tool_call>{"name": "get_stock", "arguments": {"item": "mug"}}</tool_call>',
        'Action: get_stock\nAction Input: {"item": "mug"}',
    ],
)
def test_a_model_may_call_in_its_own_way(reply):
    assert results("How many mugs?", reply) == ["3"]


def test_turns_alternate_and_a_system_message_and_a_history_are_kept():
    seen = []

    class Model:
        async def reply(self, messages, tools=(), on_chunk=None):
            seen.append(messages)
            return Reply("Thought: Easy.\nAnswer: 三", tokens=(9, 2))

    history = [
        Message("system", "Speak Chinese."),
        Message("user", "Hi"),
        Message("assistant", "好"),
    ]
    run = asyncio.run(careful_agent(Model(), shop()).arun("1 + 2?", history))
    assert (run.answer, run.tokens) == ("三", (9, 2))
    assert re.fullmatch("s(ua)+u", "".join(each.role[0] for each in seen[0]))
    assert "Speak Chinese." in seen[0][0].content and seen[0][-2].content == "Answer: 好"


def test_the_model_s_own_reason_for_stopping_is_the_run_s():
    cut = ScriptedModel([Reply("Answer: It is", stop_reason="length")])
    assert careful_agent(cut, shop()).run("Go.").stop_reason == "length"
    assert careful_agent(TokenBudget(cut, 9), shop()).run("Go.").stop_reason == "budget"


class Part(BaseModel):
    name: str
    inside: list["Part"] = []


def test_a_line_shows_choices_defaults_and_nested_fields():
    def build(part: Part, size: Literal["S", "L"] = "S", note: str | None = None):
        """Build it."""

    (tools := ToolRegistry()).register(build)
    line = signature_line(tools.schemas()[0])
    assert line.startswith('build(part: {"name": str, "inside": list[')
    assert line.endswith("""size: "S" | "L" = 'S', note: str | None = None): Build it.""")


def test_effects_pair_up_in_any_order_and_a_repeat_is_a_fault():
    any_mail, to_bo = ToolCall("mail", {"to": re.compile("@")}), ToolCall("mail", {"to": "bo@x"})
    job = Job("two", "Mail Bo and one more.", shop, [any_mail, to_bo], says="sent")
    done = [ToolCall("mail", {"to": to, "body": "Hi"}) for to in ("BO@x", "cy@x")]
    assert job.faults(done, "Both are sent.") == []
    assert job.faults(done + done[1:], "Sent.") == ["Nobody asked for mail(to='cy@x', body='Hi')."]
    assert job.faults(done[1:], None) == ["It never did mail(to='bo@x').", "It gave no answer."]


def test_each_job_wants_only_what_its_tools_offer_and_few_pass_by_doing_nothing():
    jobs = OPEN_JOBS + HARD_JOBS + CLOSED_JOBS + FRESH_JOBS
    assert len({job.id for job in jobs}) == 82
    for job in jobs:
        tools = job.tools()
        for effect in job.effects:
            assert not tools.is_idempotent(effect.name)
            assert effect.arguments.keys() <= tools[effect.name].parameters["properties"].keys()
    assert sum(not job.faults([], "Done!") for job in jobs) < len(jobs) / 4


MY_JOBS = [
    Job("buy", "Buy 5 mugs.", shop, [ToolCall("buy_stock", {"quantity": 5})]),
    Job("cancel", "Cancel A310.", shop, [ToolCall("cancel_order")]),
]


def test_eval_scores_a_user_s_jobs_and_asks_nothing_twice(provider, tmp_path):
    provider.script = [
        *map(Turn, ["Action: buy_stock('mug', 5)", "Action.", "Answer: Done.", "Done."])
    ]
    words = ["eval", "--model=openai:m", "--job-set=test_careful:MY_JOBS", "--out", str(tmp_path)]
    for _ in range(2):
        said = CliRunner().invoke(commands, words).output
        assert "finished buy\nfailed   cancel It never did cancel_order().\nFinished: 1/2" in said
    assert len(provider.requests) == 4
    assert "tool: Bought." in (tmp_path / "jobs-careful.txt").read_text(encoding="utf-8")


def test_ask_can_be_careful(provider):
    provider.script = [Turn("Action: calculator('6 * 7')"), Turn("Thought: So.\nAnswer: 42")]
    said = CliRunner().invoke(commands, ["ask", "6 * 7?", "--model=openai:m", "--careful"]).output
    assert said.endswith("-> 42\nAnswer: 42\n")


@pytest.mark.parametrize(
    "line", ["Action: The user ordered 3.", "Action: None. Done.", "Action: None (Done.)"]
)
def test_an_action_that_calls_nothing_is_sent_back_in_the_terms_of_a_step(line):
    seen = []
    model = stepping(f"Thought: I know.\n{line}", seen=seen)
    assert careful_agent(model, shop()).run("How many?").answer == "Done."
    told = seen[-1][-1].content
    assert "write Answer:" in told
    assert "Action Input" not in told
    assert "other tools" not in told


def test_a_model_that_never_writes_a_call_or_an_answer_is_stopped():
    run = careful_agent(stepping(*["Thought: So.\nAction: It is 3."] * 20), shop()).run("How many?")
    assert run.answer == "I could not get past unreadable_step, so I stopped. I changed nothing."
