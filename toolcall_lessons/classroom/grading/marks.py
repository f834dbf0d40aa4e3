"""marks.csv: the instructor's own marks and overrides. Once it holds one, it is only ever read."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from ..notebooks import CourseError
from .tables import as_text, read_number, read_table, same_id, write_table

COLUMNS = ("student", "exercise", "points", "reason")
TOTAL = "total"


@dataclass(frozen=True)
class Mark:
    points: float
    reason: str


Marks = dict[str, dict[str, Mark]]  # by student, then by exercise or TOTAL


def read_marks(path: Path, students: list[str], points: dict[str, float]) -> Marks:
    marks: Marks = {}
    by_id: dict[str, list[str]] = {}
    for student in students:
        by_id.setdefault(same_id(student), []).append(student)
    most = points | {TOTAL: sum(points.values())}
    for line, (name, exercise, given, reason) in _rows(path):
        if not given:
            continue
        place = f"{path}, row {line}:"
        name = unicodedata.normalize("NFC", name)
        matches = by_id.get(same_id(name), [])
        if name not in matches and len(matches) != 1:
            raise CourseError(f"{place} {name!r} is not one student of grades.csv.")
        exercise = exercise if exercise in most else exercise.lower()
        if exercise not in most:
            raise CourseError(f"{place} {exercise!r} is not one of: {', '.join(most)}.")
        if (value := read_number(given)) is None or value > most[exercise]:
            raise CourseError(f"{place} {given!r} is not a number from 0 to {most[exercise]:g}.")
        if not reason:
            raise CourseError(f"{place} give a reason for the mark. The student will see it.")
        theirs = marks.setdefault(name if name in matches else matches[0], {})
        if exercise in theirs:
            raise CourseError(f"{place} {name} already has a mark for {exercise}.")
        theirs[exercise] = Mark(value, reason)
    return marks


def offer_rows(path: Path, awaited: list[tuple[str, str]]) -> None:
    """Start the file with a row for each mark that is awaited, unless someone has written in it."""
    rows = [COLUMNS, *((as_text(student), exercise, "", "") for student, exercise in awaited)]
    if path.exists():
        header, *others = read_table(path) or [list(COLUMNS)]
        if tuple(header) != COLUMNS or any(cell.strip() for row in others for cell in row[2:]):
            return
    write_table(path, rows)


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    table = [[cell.strip() for cell in row] for row in read_table(path)] if path.exists() else []
    lowered = [[cell.lower() for cell in row] for row in table]
    header = next((row for row in lowered if set(COLUMNS) <= set(row)), None)
    if header is None:
        if any(map(any, table)):
            raise CourseError(f"{path} needs a header row: {','.join(COLUMNS)}.")
        return []
    start, rows = lowered.index(header), []
    for line, row in enumerate(table[start + 1 :], start=start + 2):
        if any(row[len(header) :]):
            raise CourseError(f"{path}, row {line}: too many cells. Put quotes round a comma.")
        row += [""] * len(header)
        rows.append((line, [row[header.index(name)] for name in COLUMNS]))
    return rows
