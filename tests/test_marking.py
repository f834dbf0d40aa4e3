"""Marking by hand: the files behind the desk, and the desk in a real JupyterLab."""

import re
import shutil
import subprocess
import sys
import time

import pytest
from builders import PICTURE, command, grades, save, written_master
from playwright.sync_api import expect

from toolcall_lessons._support.errors import CourseError
from toolcall_lessons.classroom.grading.marking import Marking
from toolcall_lessons.classroom.grading.marks import read_marks
from toolcall_lessons.classroom.grading.rubric import Item, read_rubric
from toolcall_lessons.classroom.handout import BLANK, make_handout

pytestmark = pytest.mark.xdist_group("browser")

ANSWERS = {
    "ada": "It is $x^2$. ![](attachment:p.png)",
    "bo": "<img src=x onerror=\"document.title='ran'\"> **Bold**",
    "王小明": "因为超时。",
    "blank": BLANK,
}
POINTS = {"f": 1, "why": 2, "how": 2}
MARKER = """import sys, pathlib, itertools
from toolcall_lessons.classroom.grading.marking import Marking
marking = Marking(pathlib.Path("out"))
for turn in itertools.count():
    for student in ("ada", "bo", "王小明"):
        marking.change(sys.argv[1], student, extra=1, comment=f"Turn {turn}")
    print(turn, flush=True)
"""


def hand_in(folder, name, text):
    notebook = make_handout(written_master("why", "how"))
    for cell in notebook.cells:
        if BLANK in cell.source:
            cell.source = cell.source.replace(BLANK, text)
            cell.attachments = {"p.png": {"image/png": PICTURE}}
    save(notebook, folder / f"pile/{name}.ipynb")


def grade(folder):
    done = command("grade", "m.ipynb", "pile", "--out=out", cwd=folder)
    assert done.returncode == 0, done.stderr
    return grades(folder / "out")


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking")
    save(written_master("why", "how"), folder / "m.ipynb")
    for name, text in ANSWERS.items():
        hand_in(folder, name, text)
    grade(folder)
    return folder


@pytest.fixture
def folder(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "class")


def marks(out):
    found = read_marks(out / "marks.csv", list(ANSWERS), POINTS)
    return {
        (student, id): (mark.points, mark.reason)
        for student, theirs in found.items()
        for id, mark in theirs.items()
    }


def test_a_changed_rubric_reaches_every_answer_that_has_the_item(folder):
    marking = Marking(folder / "out")
    marking.set_item("why", None, Item(1, "Names the risk"))
    marking.set_item("why", None, Item(1, "Names a remedy"))
    for student, item in (("ada", 1), ("ada", 2), ("bo", 1)):
        marking.tick("why", student, item, True)
    marking.change("why", "bo", extra=0.25, comment="✓ Good; -1 for:\n- this\n=1+1")
    marking.set_item("why", 1, Item(0.5, "说明风险"))
    assert marks(folder / "out") == {
        ("ada", "why"): (1.5, "✓ 说明风险 (+0.5)\n✓ Names a remedy (+1)"),
        ("bo", "why"): (0.75, "✓ 说明风险 (+0.5)\n✓ Good; -1 for:\n- this\n=1+1"),
    }
    assert "\n'=1+1" in (folder / "out/marks.csv").read_text("utf-8")

    (folder / "out/rubrics/why.csv").write_text(
        "item;points;text\r\n2;0,25;Remedy\r\n", "utf-8-sig"
    )
    rows = grade(folder)
    assert (rows["ada"]["why"], rows["bo"]["why"]) == ("0.25", "0.25")
    assert "✓ Remedy (+0.25)" in (folder / "out/feedback/ada.html").read_text("utf-8")


@pytest.mark.parametrize("left", [None, "", "\ufeff,,\r\n"])
def test_a_lost_or_blank_rubric_takes_no_marks_with_it(folder, left):
    marking, path = Marking(folder / "out"), folder / "out/rubrics/why.csv"
    marking.set_item("why", None, Item(1.5, "Names the risk"))
    marking.tick("why", "ada", 1, True)
    path.unlink()
    if left is not None:
        path.write_text(left, "utf-8")
    assert grade(folder)["ada"]["why"] == "1.5"
    with pytest.raises(CourseError, match="missing or empty"):
        marking.set_item("why", None, Item(0.25, "It would be item 1 too"))
    assert marks(folder / "out") == {("ada", "why"): (1.5, "✓ Names the risk (+1.5)")}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2,Again", "item 1 is there twice"),
        ("2b,2,Clear", "a whole number such as 1, and not '2b'"),
        ("2.5,2,Clear", "a whole number such as 1, and not '2.5'"),
        ("2,(0.5),Long", "-0.5, and not '(0.5)'"),
    ],
)
def test_a_bad_row_of_a_rubric_is_refused_with_its_cause(tmp_path, row, cause):
    (tmp_path / "why.csv").write_text(f"item,points,text\n1.0,1,Right\n{row}\n", "utf-8")
    with pytest.raises(CourseError, match=f"row 3: .*{re.escape(cause)}"):
        read_rubric(tmp_path / "why.csv")


def test_a_comment_alone_is_kept_but_is_no_mark(folder):
    Marking(folder / "out").change("why", "ada", comment="Come back to this.")
    assert grade(folder)["ada"]["why"] == ""
    assert Marking(folder / "out").entries("why")["ada"].comment == "Come back to this."


def test_two_markers_who_are_killed_lose_nothing(folder):
    markers = {
        question: subprocess.Popen(
            [sys.executable, "-c", MARKER, question], cwd=folder, stdout=subprocess.PIPE
        )
        for question in ("why", "how")
    }
    for marker in markers.values():
        for _ in range(10):
            assert marker.stdout.readline()
    last_turn = {}
    for question, marker in markers.items():
        marker.kill()
        last_turn[question] = max([9, *map(int, marker.communicate()[0].split())])
    found = marks(folder / "out")
    assert len(found) == 6
    for (_, question), (points, reason) in found.items():
        assert points == 1 and int(reason.split()[1]) - last_turn[question] in (0, 1)
    Marking(folder / "out").change("why", "ada", extra=2)  # the dead hold no lock


def test_a_mark_is_not_final_for_an_answer_that_its_marker_never_saw(folder):
    marking = Marking(folder / "out")
    for question in ("why", "how"):
        marking.change(question, "ada", extra=2)
    assert grade(folder)["ada"]["status"] == "graded"
    hand_in(folder, "ada", "Another answer.")
    assert grade(folder)["ada"]["status"] == "review"
    with pytest.raises(CourseError, match="newer answer"):
        marking.change("why", "ada", extra=1)
    for question in ("why", "how"):
        Marking(folder / "out").change(question, "ada")
    assert grade(folder)["ada"]["status"] == "graded"


def test_a_folder_without_results_is_refused(tmp_path):
    done = command("mark", tmp_path)
    assert done.returncode == 1 and "Run `grade` first" in done.stderr


def test_the_desk_saves_each_step_and_outlives_its_kernel(folder, lab):
    out, page = shutil.copytree(folder / "out", lab.folder / "marked"), lab.page

    def open_desk():
        lab.open("marked/marking.ipynb")
        lab.command("notebook:run-all-cells")
        return page.locator(".marking-desk")

    desk = open_desk()
    expect(desk).to_contain_text("0 of 3 marked. 1 left it blank", timeout=60_000)
    expect(desk.locator("math msup")).to_be_visible()
    assert desk.locator("img").evaluate("picture => picture.naturalWidth") == 1
    desk.get_by_text("Edit the rubric").click()
    desk.get_by_placeholder("What earns these points").fill("Names the <b>risk</b>")
    desk.get_by_role("button", name="Add").click()
    desk.get_by_label("+1 · Names the <b>risk</b>").click()
    expect(desk).to_contain_text("Saved: 1 of 2", timeout=30_000)

    desk.get_by_role("button", name="Next to mark").click()
    expect(desk).to_contain_text("Answer 2 of 3: bo", timeout=30_000)
    expect(desk).to_contain_text("<img src=x")
    desk.get_by_label("Other points").fill("9")
    expect(desk).to_contain_text("Not saved", timeout=30_000)
    desk.get_by_label("Other points").fill("0,5")
    desk.get_by_label("Comment").fill("Half of it.")
    deadline = time.monotonic() + 30
    while "Half of it." not in (out / "marks.csv").read_text("utf-8"):
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)
    lab.close_notebook()
    assert marks(out) == {
        ("ada", "why"): (1, "✓ Names the <b>risk</b> (+1)"),
        ("bo", "why"): (0.5, "Half of it."),
    }

    desk = open_desk()
    expect(desk).to_contain_text("Answer 3 of 3: 王小明", timeout=60_000)
    desk.get_by_label("Hide names").click()
    expect(desk).not_to_contain_text("王小明", timeout=30_000)
    expect(desk).to_contain_text("因为超时。")
    lab.close_notebook()
