"""Marking by hand, apart from its widgets. Every change is on the disk before a call returns."""

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..._support.errors import CourseError
from ..assignment import Assignment
from ..handout import secret_lines
from ..notebooks import write_notebook, write_whole
from .columns import Names, Table
from .marked_work import MarkedWork, work_behind
from .marks import COLUMNS, mark_in, turn_to_write
from .records import Result, dumps, load_file
from .rubric import (
    Entry,
    Item,
    Rubric,
    follow_rubric,
    is_lost,
    read_entry,
    read_rubric,
    rubric_path,
    write_entry,
    write_rubric,
)
from .submissions import Submission
from .tables import as_text
from .written import as_markdown

NOTEBOOK = "marking.ipynb"
_INTRODUCTION = """# Marking

Run the next cell. Every tick and every word is saved to `marks.csv` as you go. When you have \
finished, run `grade` again to bring the scores and the feedback pages up to date."""
_CELL = "from toolcall_lessons.widgets.marking import marking_desk\n\nmarking_desk()"


@dataclass
class Paper:
    """One question, and who has an answer to it."""

    id: str
    points: float
    prompt: str
    model_answer: str
    pictures: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # a digest of each, by student
    blank: int = 0


@dataclass
class _Papers:
    papers: list[Paper]


def prepare_marking(
    out: Path, master: NotebookNode, assignment: Assignment, results: dict[str, Result]
) -> None:
    papers = []
    for question in assignment.questions:
        paper = Paper(question.id, question.points, question.prompt, "")
        for cell in master.cells:
            ids = cell.get("id"), cell.metadata.get("nbgrader", {}).get("grade_id")
            if question.cell_id in ids or question.id == ids[1]:
                source = None if cell.cell_type == "code" else secret_lines(cell.source)
                paper.model_answer = as_markdown(cell, paper.pictures, source)
        for student, result in results.items():
            if result.written.get(question.id) == "":
                paper.blank += 1
            elif not result.refusal:
                paper.answers[student] = _work(question.id, result)
        papers.append(paper)
    write_whole(out / ".marking.json", dumps(_Papers(papers)))
    if papers and not (out / NOTEBOOK).exists():
        cells = [new_markdown_cell(_INTRODUCTION), new_code_cell(_CELL)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        write_notebook(new_notebook(cells=cells, metadata={"kernelspec": kernel}), out / NOTEBOOK)


def follow_rubrics(out: Path, points: dict[str, float]) -> None:
    """After a rubric's file was edited, or a kernel died between writing it and the marks."""
    if (out / "rubrics").exists():
        with turn_to_write(out / "marks.csv"):
            marks = Table(out / "marks.csv", COLUMNS)
            changed = [
                follow_rubric(marks, id, rubric_path(out, id), n) for id, n in points.items()
            ]
            if any(changed):
                marks.save()


def _work(question: str, result: Result) -> str:
    return f"w{work_behind(question, result)}"  # with a letter, so Excel takes it for no number


class Marking:
    def __init__(self, out: Path) -> None:
        self.out = out
        if not (out / ".marking.json").exists():
            raise CourseError(f"{out.resolve()} holds no results to mark. Run `grade` first.")
        self.papers = {each.id: each for each in load_file(_Papers, out / ".marking.json").papers}
        if not self.papers:
            raise CourseError("This assignment has no question to be marked by hand.")
        follow_rubrics(out, {id: paper.points for id, paper in self.papers.items()})

    def answer(self, question: str, student: str) -> tuple[str | None, dict[str, str]]:
        """Its Markdown, and its pictures."""
        result = load_file(Result, self.out / ".results" / f"{Submission(student).stem}.json")
        if _work(question, result) != self.papers[question].answers[student]:
            raise CourseError("A newer answer has been graded since. Run this cell again.")
        return result.written.get(question), result.pictures

    def entries(self, question: str) -> dict[str, Entry]:
        """An entry's `work` differs from the paper's if the answer has changed since."""
        marks, paper = Table(self.out / "marks.csv", COLUMNS), self.papers[question]
        remembered, entries = MarkedWork(self.out), {}
        for student, index in self._rows(marks, question).items():
            entry = entries[student] = read_entry(marks, index, paper.points)
            mark = mark_in(marks, index, entry.points(paper.points) or 0.0, paper.points)
            if work := remembered.work_of(student, question, mark):
                entry.work = f"w{work}"
            entry.work = entry.work or paper.answers[student]
        return entries

    def change(self, question: str, student: str, **changes: Any) -> None:
        """Set an entry's `extra` or `comment`. With neither, confirm it for the present answer."""
        with self._entry(question, student) as entry:
            vars(entry).update(vars(dataclasses.replace(entry, **changes)))

    def tick(self, question: str, student: str, item: int, is_ticked: bool) -> None:
        with self._entry(question, student) as entry:
            entry.ticks.pop(item, None)
            if is_ticked:
                entry.ticks[item] = 0  # it gets the rubric's points as it is written

    def rubric(self, question: str) -> Rubric:
        return read_rubric(rubric_path(self.out, question))

    def set_item(self, question: str, number: int | None, item: Item | None) -> None:
        """With no number, add the item. With no item, remove that number."""
        path = rubric_path(self.out, question)
        with turn_to_write(self.out / "marks.csv"):
            marks, rubric = Table(self.out / "marks.csv", COLUMNS), self.rubric(question)
            if is_lost(path) and any(entry.ticks for entry in self.entries(question).values()):
                raise self._lost_rubric(question)
            follow_rubric(marks, question, path, self.papers[question].points)
            if item:
                rubric[number or max(rubric, default=0) + 1] = item
            elif number:
                rubric.pop(number, None)
            write_rubric(path, rubric)
            follow_rubric(marks, question, path, self.papers[question].points)
            marks.save()

    @contextlib.contextmanager
    def _entry(self, question: str, student: str) -> Iterator[Entry]:
        """The file is read afresh, so that nothing which another marker wrote is lost."""
        self.answer(question, student)  # which refuses if it is no longer the one that was shown
        paper = self.papers[question]
        with turn_to_write(self.out / "marks.csv"):
            marks = Table(self.out / "marks.csv", COLUMNS)
            index = self._rows(marks, question).get(student)
            if index is None:
                index = marks.add(student=as_text(student), exercise=question)
            entry, rubric = read_entry(marks, index, paper.points), self.rubric(question)
            if entry.ticks and not rubric:
                raise self._lost_rubric(question)
            yield entry
            entry.work = paper.answers[student]
            write_entry(marks, index, entry, rubric, paper.points)
            marks.save()

    def _lost_rubric(self, question: str) -> CourseError:
        path = rubric_path(self.out, question)
        return CourseError(f"{path} is missing or empty, and marks depend on it. Put it back.")

    def _rows(self, marks: Table, question: str) -> dict[str, int]:
        names, rows = Names(self.papers[question].answers), dict[str, int]()
        for index in marks.indexes():
            exercise = marks.get(index, "exercise")
            student = names.find(marks.get(index, "student"))
            is_for_it = student and question in (exercise, exercise.lower())
            if student and is_for_it and (student not in rows or marks.get(index, "points")):
                rows[student] = index
        return rows
