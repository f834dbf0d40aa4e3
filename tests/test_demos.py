import inspect

import ipywidgets
import pytest

from toolcall_lessons import widgets
from toolcall_lessons.widgets import frame

DEMOS = [getattr(widgets, name) for name in widgets.__all__ if name.endswith("_demo")]
TAKE_AN_ANSWER = [
    demo
    for demo in DEMOS
    if inspect.signature(demo).parameters
    and demo not in (widgets.dialects_demo, widgets.chat_demo, widgets.scoreboard_demo)
]
HOSTILE = '<img src=x onerror="alert(1)">'


@pytest.mark.parametrize("make", DEMOS)
def test_every_choice_and_both_ends_of_every_slider_draw(make):
    demo, pictures = make(), set()
    for control in demo.controls:
        if isinstance(control, ipywidgets.Textarea):
            continue
        ends = [getattr(control, "min", False), getattr(control, "max", True)]
        for value in getattr(control, "options", ends):
            control.value = value
            pictures.add(demo.view.value)
            assert ">Raised<" not in demo.view.value or make is widgets.extraction_demo
            assert "rule-based" not in demo.view.value
    assert len(pictures) > 1


@pytest.mark.parametrize("make", DEMOS)
def test_typed_text_and_errors_stay_text(make):
    demo = make()
    for box in (each for each in demo.controls if isinstance(each, ipywidgets.Textarea)):
        for text in ("", HOSTILE, f'{{"name": {HOSTILE!r}, "arguments": {{}}}}', f"f(): {HOSTILE}"):
            box.value = text
            assert "<img" not in demo.view.value
    assert demo.view.value.startswith("<div")


@pytest.mark.parametrize("make", TAKE_AN_ANSWER)
def test_a_learners_error_is_shown_in_place(make):
    def answer(*args, **kwargs):
        raise KeyError(HOSTILE)

    assert "KeyError: &#x27;&lt;img" in make(answer).view.value


def test_a_learners_endless_loop_is_stopped(monkeypatch):
    def answer(text):
        while True:
            pass

    monkeypatch.setattr(frame, "DRAW_SECONDS", 0.2)
    assert "endless loop" in widgets.extraction_demo(answer).view.value


@pytest.mark.parametrize("make", [widgets.round_trip_demo, widgets.agent_demo])
def test_a_typed_question_gets_a_labelled_stand_in(make):
    demo = make()
    demo.controls[1].value = "Is it cold in Tokyo?"
    assert "rule-based" in demo.view.value
    assert "17" in demo.view.value


def press(demo, label):
    next(each for each in demo.controls if getattr(each, "description", "") == label).click()
    return demo.view.value


def test_a_dangerous_call_waits_for_its_button():
    demo = widgets.approval_demo()
    assert "Waiting for you" in demo.view.value
    assert "Files: diary.txt" in press(demo, "Deny")
    press(demo, "Start again")
    assert "Files: draft.txt" in press(demo, "Approve")


def test_a_tool_with_effects_runs_only_on_its_button():
    demo = widgets.toolbox_demo()
    demo.controls[0].value = "write_file"
    assert "waits for you" in demo.view.value
    assert "characters" in press(demo, "Run") and "exists already" in press(demo, "Run")
