"""Lesson 18's figures and "Try it" prompts, on the recorded replies."""

import html
import re
from pathlib import Path

import pytest

from toolcall_lessons.cli.evaluate_jobs import load_jobs
from toolcall_lessons.evaluation.ladder import FIRST_RUNGS, RECORDED_RUNGS, climb
from toolcall_lessons.evaluation.report import in_words
from toolcall_lessons.evaluation.worlds.closed_jobs import CLOSED_JOBS
from toolcall_lessons.evaluation.worlds.open_jobs import OPEN_JOBS
from toolcall_lessons.widgets import ladder_demo

MANUAL = Path(__file__).parent.parent / "docs" / "evaluation.md"
OPEN, CLOSED = "Open: tuned on", "Closed: only mended was tuned on"
FRESH = "Fresh: never tuned on"


@pytest.fixture(scope="module")
def show():
    demo = ladder_demo()

    def show(*choices):
        for control, choice in zip(demo.controls, choices, strict=True):
            control.value = choice
        return html.unescape(re.sub("(<[^>]*>)+", "|", demo.view.value))

    return show


def test_the_manual_gives_the_scores_and_tokens_that_the_recordings_give():
    ladders = [climb(OPEN_JOBS), climb(CLOSED_JOBS)]
    for rung in FIRST_RUNGS:
        cells = [rung]
        for results in (ladder[rung] for ladder in ladders):
            cells.append(in_words(sum(each.finished for each in results), len(results)))
        closed = ladders[1][rung]
        cells.append(f"{sum(sum(each.run.tokens) for each in closed) // len(closed):,}")
        assert f"| {' | '.join(cells)} |" in MANUAL.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", RECORDED_RUNGS)
def test_the_manual_gives_each_set_s_scores_before_and_after_the_mends(name):
    ladder = climb(load_jobs(name), rungs=["ask first", "mended"])
    cells = [name]
    for results in ladder.values():
        cells.append(in_words(sum(each.finished for each in results), len(results)))
    mended = ladder["mended"]
    cells.append(f"{sum(sum(each.run.tokens) for each in mended) // len(mended):,}")
    assert f"| {' | '.join(cells)} |" in MANUAL.read_text(encoding="utf-8")


def test_the_demo_says_which_rungs_the_fresh_jobs_were_run_on(show):
    assert "run only on ask first and mended" in show(FRESH, "plain", "vet-book")
    assert "|Failed|" in show(FRESH, "ask first", "music-not-yet")
    mended = show(FRESH, "mended", "music-not-yet")
    assert "the model tries without tools" in mended
    assert "|Finished|" in mended


def test_second_thoughts_replace_a_right_answer_with_an_empty_one(show):
    assert "|Finished|" in show(OPEN, "ask first", "is-it-down")
    second = show(OPEN, "second thoughts", "is-it-down")
    assert "|Failed|" in second
    assert 'The job "Is oak down?" is complete.' in second


def test_grounding_holds_back_a_sum_of_two_steps_that_was_right(show):
    assert "|Finished|" in show(CLOSED, "small steps", "translation-arithmetic")
    held = show(CLOSED, "hold back", "translation-arithmetic")
    assert "euros=405" in held
    assert "invoice_client is held back" in held
    assert "|Failed|" in held


def test_the_narrow_question_wins_a_job_by_being_wrong(show):
    assert "|Failed|" in show(CLOSED, "point the way", "farm-chain")
    asked = show(CLOSED, "ask first", "farm-chain")
    assert "The user only asked a question" in asked
    assert "|Finished|" in asked
