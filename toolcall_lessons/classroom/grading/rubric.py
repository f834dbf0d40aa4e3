"""A question's rubric, and the rows of marks.csv that follow from it.

A row notes each ticked item with the points that it had then. So a row can be brought up to date
with its rubric at any time, and whatever a marker gave besides is kept.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ..._support.errors import CourseError
from .columns import Table, guarded
from .tables import read_number, read_table, show_number, write_table

COLUMNS = ("item", "points", "text")
TICK = "✓ "
NO_COMMENT = "No comment."


@dataclass(frozen=True)
class Item:
    points: float  # below zero for a deduction
    text: str


Rubric = dict[int, Item]


@dataclass
class Entry:
    """What a marker has made of one answer."""

    ticks: dict[int, float] = field(default_factory=dict)
    extra: float | None = None  # points besides the rubric's
    comment: str = ""
    work: str = ""  # a digest of the answer that they saw

    def points(self, most: float) -> float | None:
        if not self.ticks and self.extra is None:
            return None
        from_ticks = max(0, min(most, sum(self.ticks.values())))
        return round(max(0, min(most, from_ticks + (self.extra or 0))), 2)


def read_signed(text: str) -> float | None:
    text = text.strip()
    value = read_number(re.sub(r"^[-+−]", "", text))
    return -value if value and text.startswith(("-", "−")) else value


def rubric_path(out: Path, question: str) -> Path:
    return out / "rubrics" / (re.sub(r"[^\w-]", "_", question) + ".csv")


def read_rubric(path: Path) -> Rubric:
    table, rubric = Table(path, COLUMNS), {}
    for index in table.indexes():
        if not any(table.get(index, column) for column in COLUMNS):
            continue
        place = table.place(index)
        item, given = table.get(index, "item"), table.get(index, "points")
        number, points = read_number(item), read_signed(given)
        if number is None or not number.is_integer() or number >= 10**6:
            raise CourseError(f"{place} an item needs a whole number such as 1, and not {item!r}.")
        if int(number) in rubric:
            raise CourseError(f"{place} item {number:g} is there twice.")
        if points is None:
            raise CourseError(f"{place} points are written as 2 or -0.5, and not {given!r}.")
        rubric[int(number)] = Item(points, table.get_text(index, "text"))
    return rubric


def is_lost(path: Path) -> bool:
    """A rubric whose items were all removed still has its header. A failed save leaves nothing."""
    return not path.exists() or not any(cell.strip() for row in read_table(path) for cell in row)


def write_rubric(path: Path, rubric: Rubric) -> None:
    rows = [(str(n), show_number(item.points), guarded(item.text)) for n, item in rubric.items()]
    write_table(path, [COLUMNS, *rows])


def read_entry(marks: Table, index: int, most: float) -> Entry:
    ticked = re.findall(r"#(\d{1,6})=(-?\d+(?:\.\d+)?)", marks.get(index, "rubric"))
    entry = Entry({int(n): float(points) for n, points in ticked}, work=marks.get(index, "work"))
    lines = marks.get_text(index, "reason").splitlines()
    for _ in entry.ticks:
        if lines and lines[0].startswith(TICK):
            del lines[0]
    entry.comment = "" if lines == [NO_COMMENT] else "\n".join(lines)
    given, from_ticks = read_number(marks.get(index, "points")), entry.points(most)
    if given is None:
        entry.ticks = {}  # its points were deleted, which takes the mark back
    elif given != from_ticks:
        entry.extra = round(given - (from_ticks or 0), 2)
    return entry


def write_entry(marks: Table, index: int, entry: Entry, rubric: Rubric, most: float) -> None:
    """With the rubric's present words and points."""
    items = {n: item for n, item in rubric.items() if n in entry.ticks}
    ticks = {n: item.points for n, item in items.items()}
    points = Entry(ticks, entry.extra).points(most)
    lines = [f"{TICK}{' '.join(item.text.split())} ({item.points:+g})" for item in items.values()]
    reason = "\n".join([*lines, entry.comment]).strip()
    marks.set(
        index,
        points=show_number(points),
        reason=guarded(reason or (NO_COMMENT if points is not None else "")),
        rubric=" ".join(f"#{n}={show_number(each)}" for n, each in ticks.items()),
        work=entry.work,
    )


def follow_rubric(marks: Table, question: str, path: Path, most: float) -> bool:
    """Bring the question's rows up to date. Return whether any changed."""
    if is_lost(path):
        return False  # a lost rubric must not take the marks with it
    rubric, changed = read_rubric(path), False
    for index in marks.indexes():
        entry = read_entry(marks, index, most)
        if marks.get(index, "exercise") == question and entry.ticks:
            before = list(marks.rows[index])
            write_entry(marks, index, entry, rubric, most)
            changed = changed or marks.rows[index] != before
    return changed
