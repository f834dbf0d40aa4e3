"""From results and marks to grades, and what changed since the last run."""

import datetime
import json
from dataclasses import dataclass, field
from pathlib import Path

from ..assignment import Assignment
from ..notebooks import write_whole
from .lateness import Lateness
from .marked_work import MarkedWork
from .marks import LATENESS, PENALTY, TOTAL, Mark, Marks
from .records import FORMAT_VERSION, Result
from .submissions import Submission
from .tables import as_text, read_table, show_number, write_table

MAX_CELLS_NAMED = 5


@dataclass
class Grade:
    submission: Submission
    result: Result
    marks: dict[str, Mark]
    scores: dict[str, float | None] = field(default_factory=dict)  # None: there is no score yet
    awaited: list[tuple[str, str]] = field(default_factory=list)  # what needs a mark, and why
    lateness: Lateness = Lateness()
    carried: float = 0  # how far the score under a `total` penalty has moved since it was given
    source: str = ""  # the name of the submission, which for a group is not the student's

    @property
    def student(self) -> str:
        return self.submission.student

    @property
    def sum(self) -> float | None:
        if self.result.refusal and None in self.scores.values():
            return None
        return round(sum(each or 0 for each in self.scores.values()), 2)

    @property
    def earned(self) -> float | None:
        """Before anything is taken off."""
        return self.marks[TOTAL].points + self.carried if TOTAL in self.marks else self.sum

    @property
    def deductions(self) -> dict[str, Mark]:
        found = {LATENESS: Mark(self.lateness.points, self.lateness.note)}
        for what in (LATENESS, PENALTY):
            if what in self.marks and what not in self.scores:  # an exercise may have that name
                found[what] = self.marks[what]
        return {what: mark for what, mark in found.items() if mark.reason}

    @property
    def score(self) -> float | None:
        if self.earned is None:
            return None
        return round(max(0, self.earned - sum(m.points for m in self.deductions.values())), 2)

    @property
    def status(self) -> str:
        return "not_graded" if self.score is None else "review" if self.awaited else "graded"

    @property
    def reason(self) -> str:
        result = self.result
        parts = [result.refusal] if result.refusal else []
        parts += [why if what == TOTAL else f"{what}: {why}" for what, why in self.awaited]
        lost_points = any(each.share < 1 for each in result.exercises.values())
        parts += [
            f"Cell {cell.number}: {cell.error}"
            for cell in result.cells
            if cell.error and (lost_points or cell.error.startswith("Stopped"))
        ][:MAX_CELLS_NAMED]
        parts += [
            f"{id}: {r.whole.problem}" for id, r in result.exercises.items() if r.whole.problem
        ]
        parts += [f"{what} marked by hand: {mark.reason}" for what, mark in self.marks.items()]
        parts += [self.lateness.note] if self.lateness.note and LATENESS not in self.marks else []
        return " ".join(" | ".join(parts + result.notes).splitlines())


def make_grade(
    submission: Submission, result: Result, marks: dict[str, Mark], assignment: Assignment
) -> Grade:
    grade, doubts = Grade(submission, result, marks), list(result.doubts)
    for id, points in assignment.points.items():
        score: float | None = None
        if id in result.exercises:
            score = round(points * result.exercises[id].share, 2)
        elif result.written.get(id) == "" and not result.refusal:
            score = 0
        elif not result.refusal:
            why = "It awaits a mark." if result.written.get(id) else "No answer found."
            doubts.append((id, why))
        grade.scores[id] = marks[id].points if id in marks else score
    if TOTAL not in marks:
        grade.awaited = [(what, why) for what, why in doubts if what not in marks]
    return grade


def settle(
    grade: Grade, owners: Marks, before: Result | None, memory: MarkedWork, assignment: Assignment
) -> None:
    """Reopen what a mark no longer settles. `owners` has a student's marks, and their group's."""
    for name, marks in owners.items():
        for what, mark in marks.items():
            is_for_the_work = what == TOTAL or what in grade.scores
            if is_for_the_work and memory.has_changed(name, what, mark, before, grade.result):
                why = (
                    "The work has changed since your mark. Edit the mark or its reason to keep it."
                )
                grade.awaited.append((what, why))
    if grade.lateness.doubt and LATENESS not in grade.marks:
        grade.awaited.append((LATENESS, grade.lateness.doubt))
    if not (total := grade.marks.get(TOTAL)):
        return
    earlier = make_grade(grade.submission, before or grade.result, grade.marks, assignment)
    then, now = memory.sum_behind(grade.student, total, earlier.sum), grade.sum
    if then is None or now is None or now == then or now == total.points > then:
        return
    why = f"Your total of {total.points:g} was for a score of {then:g}, which is now {now:g}."
    if total.points == then or 0 < total.points < then:
        grade.carried = now - then
        why += f" The same {then - total.points:g} are taken off here."
    grade.awaited.append((TOTAL, f"{why} Enter the total anew, or a `penalty` in its place."))


def write_grades(path: Path, grades: list[Grade], assignment: Assignment) -> None:
    points = assignment.points
    rows = [["student", "status", "score", "max_score", *map(as_text, points), "reason"]]
    for grade in grades:
        numbers = map(show_number, [grade.score, sum(points.values()), *grade.scores.values()])
        rows.append([as_text(grade.student), grade.status, *numbers, as_text(grade.reason)])
    write_table(path, rows)


def read_scores(path: Path) -> dict[str, str]:
    """The scores of the last run, which are kept apart from a grades.csv that may get edited."""
    try:
        return dict(json.loads(path.read_bytes())["scores"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def log_changes(grades: list[Grade], scores_path: Path, log: Path) -> list[tuple[str, str, str]]:
    """Each student whose score differs from the last run's, with the old and the new one."""
    before = read_scores(scores_path)
    now = {grade.student: show_number(grade.score) for grade in grades}
    was = dict(before)
    for grade in grades:
        # A group that was graded under its own name has passed its score on, and not lost it.
        if grade.source not in now and before.get(grade.source):
            was.pop(grade.source, None)
            was.setdefault(grade.student, before[grade.source])
    changes = [
        (name, old, now.get(name, "")) for name, old in was.items() if old != now.get(name, "")
    ]
    if changes:
        time = datetime.datetime.now().isoformat(" ", "seconds")
        rows = read_table(log) if log.exists() else [["time", "student", "old_score", "new_score"]]
        write_table(log, rows + [[time, as_text(name), old, new] for name, old, new in changes])
    # A student who is missing from this run is still known, so that their marks stay valid.
    scores = dict.fromkeys(before, "") | now
    write_whole(scores_path, json.dumps({"version": FORMAT_VERSION, "scores": scores}).encode())
    return changes
