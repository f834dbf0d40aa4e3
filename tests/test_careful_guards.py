"""Where the careful agent's guards must not get in the way, on scripted replies and sample data."""

import pytest
from test_careful import stepping

from toolcall_lessons import Message, Reply, ScriptedModel, ToolRegistry
from toolcall_lessons.agents import careful_agent
from toolcall_lessons.agents.careful.giving_up import BEST_GUESS

BOATS = [
    {"boat_id": "B-62", "name": "Puffin", "state": "new"},
    {"boat_id": "B-70", "name": "海燕", "state": "worn"},
    {"boat_id": "B-85", "name": "Tern", "state": "worn"},
]
LIST = "Action: list_boats()"


def list_boats() -> list:
    """List the boats."""
    return BOATS


def get_boat(boat_id: str) -> dict:
    """Get a boat's length and its skipper."""
    return {"metres": 14, "skipper_id": 4410}


def get_licence(skipper_id: int) -> str:
    """Get a skipper's licence."""
    return "Valid."


def paint(boat_id: str) -> str:
    return "Painted."


def bill(skipper_id: int, euros: float) -> str:
    return "Billed."


def harbour():
    tools = ToolRegistry()
    for reading in (list_boats, get_boat, get_licence):
        tools.register(reading, idempotent=True)
    tools.register(paint)
    tools.register(bill)
    return tools


def last_result(job, *replies):
    run = careful_agent(stepping(*replies), harbour()).run(job)
    return [each.content for each in run.messages if each.call][-1]


def last_reminder(job, *replies):
    seen = []
    careful_agent(stepping(*replies, seen=seen), harbour()).run(job)
    return seen[-1][-1].content.rpartition("Result: ")[2].partition("\n")[2]


@pytest.mark.parametrize(
    ("thought", "euros", "runs"),
    [
        ("14 metres at 6.5 is 91, and the fee makes 128.", 128, True),
        ("It comes to 128.", 128, False),
        ("14 metres at 6.5 is 96, and the fee makes 133.", 133, False),
    ],
)
def test_a_sum_of_several_steps_is_grounded_by_working_that_is_right(thought, euros, runs):
    job = "Bill the skipper of B-70 6.5 a metre, and a fee of 37."
    step = f"Thought: {thought}\nAction: bill(4410, {euros})"
    assert (last_result(job, "Action: get_boat('B-70')", step) == "Billed.") == runs


@pytest.mark.parametrize(
    ("skipper", "runs"), [(4410, True), (62, False), (1, False), (441, False), (4424, False)]
)
def test_a_numeric_id_must_have_been_seen_whole(skipper, runs):
    steps = ["Action: get_boat('B-62')", f"Action: bill({skipper}, 14)"]
    assert (last_result("Bill the skipper of B-62 14.", *steps) == "Billed.") == runs


def test_a_missing_id_points_to_the_lookup_that_gives_it_and_not_to_one_that_needs_it():
    reminder = last_reminder("Bill Tern's skipper 14.", LIST, "Action: bill(123, 14)")
    assert reminder.endswith("Call get_boat next.")
    assert "get_licence" not in reminder


@pytest.mark.parametrize(
    ("job", "left"),
    [
        ("Paint Puffin.", []),
        ("Paint Puffin and tern.", ["B-85"]),
        ("给Puffin和海燕刷漆。", ["B-70"]),
        ("Paint every boat.", ["B-70", "B-85"]),
        ("Renew the paint of every boat.", ["B-70", "B-85"]),
    ],
)
def test_a_job_that_names_its_items_is_not_led_on_to_the_others(job, left):
    reminder = last_reminder(job, LIST, "Action: paint('B-62')")
    assert [boat["boat_id"] for boat in BOATS if boat["boat_id"] in reminder] == left


def test_the_model_is_told_what_its_sum_came_to():
    job = "Bill skipper 4410 for 13 nights at 0.35."
    told = "That was bill(skipper_id=4410, euros=4.55)."
    assert told in last_reminder(job, "Action: bill(4410, 13 * 0.35)")
    assert told not in last_reminder(job, "Action: bill(4410, 4.55)")


def test_a_garbled_call_brings_no_list_of_tools_once_something_has_been_done():
    garbled = "Action: bill(skipper_id=4410, 14)"
    assert "other tools" in last_reminder("Paint B-62.", LIST, garbled)
    assert "other tools" not in last_reminder("Paint B-62.", "Action: paint('B-62')", garbled)


def stuck(job, *last_replies, first=LIST, history=()):
    seen, replies = [], iter([*first.split(";"), *["Action: sail()"] * 4, *last_replies])

    def reply(messages):
        seen.append(messages)
        return next(replies)

    return careful_agent(ScriptedModel(reply), harbour()).run(job, history), seen


STOPPED = "I could not get past sail, so I stopped. I changed nothing."


def test_a_question_that_the_tools_did_not_answer_is_asked_once_without_them():
    system = [Message("system", "Never name a skipper.")]
    run, seen = stuck("How many boats？", "Question.", "<think>So.</think> Three.", history=system)
    assert run.answer == f"{STOPPED} {BEST_GUESS} Three."
    assert seen[-1][0] == system[0]
    assert "Puffin" in seen[-1][1].content
    assert "paint" not in seen[-1][1].content


def test_the_model_is_not_asked_for_the_outcome_of_work_that_it_failed_to_do():
    assert stuck("Could you paint Tern?", "Action.")[0].answer == STOPPED
    assert stuck("Paint Tern.")[0].answer == STOPPED
    run, _ = stuck("Paint B-62, will you?", first="Action: paint('B-62');Action.")
    assert run.answer.endswith("I changed paint(boat_id='B-62').")


@pytest.mark.parametrize(
    "guess",
    [
        Reply("The budget is spent.", stop_reason="budget"),
        Reply("There are", stop_reason="length"),
        '<tool_call>{"name": "paint", "arguments": {"boat_id": "B-62"}}</tool_call>',
    ],
)
def test_a_last_reply_that_is_no_whole_answer_is_left_out_and_runs_nothing(guess):
    run, _ = stuck("How many boats?", "Question.", guess)
    assert run.answer == STOPPED
