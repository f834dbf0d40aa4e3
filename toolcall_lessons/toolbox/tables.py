"""Tables as people save them: with a title, empty rows, semicolons and decimal commas."""

import csv
import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from ..textfiles import find_delimiter, read_rows
from .marks import rated
from .numbers import is_missing, readings
from .paths import SAMPLE_DATA, Folder, read_inside

_TOTAL = re.compile(r"(?i)((grand )?totals?|summe|gesamt|合计|总计):?")


@dataclass
class Table:
    columns: list[str]
    rows: list[list[str]]
    delimiter: str
    notes: list[str]


@rated("safe")
def table_analyzer(
    path: str, decimal: Literal["auto", ".", ","] = "auto", *, data_root: Folder = SAMPLE_DATA
) -> dict[str, Any]:
    """Describe a CSV or TSV table in the data folder.

    Args:
        path: The file's path within the data folder, such as sales.csv.
        decimal: The decimal mark, for a file that leaves it in doubt.

    Returns:
        The number of rows, the columns, and each numeric column's minimum, maximum and mean.
    """
    table = read_table(read_inside(data_root, path), path)
    numeric = {}
    for name, cells in numeric_columns(table, decimal).items():
        values = [value for value in cells if value is not None]
        mean = math.fsum(value / len(values) for value in values)
        numeric[name] = {"min": min(values), "max": max(values), "mean": float(f"{mean:.14g}")}
    notes = {"notes": table.notes} if table.notes else {}
    return {"rows": len(table.rows), "columns": table.columns, "numeric": numeric, **notes}


def read_table(text: str, name: str) -> Table:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    # In a table of one column, a comma can only be a decimal comma.
    if lines and not re.search("[,;\t]", lines[0]) and all(map(readings, lines[1:])):
        return Table(lines[:1], [[line] for line in lines[1:]], "", [])
    try:
        numbered = [
            (n, [cell.strip() for cell in row])
            for n, row in enumerate(read_rows(text, strict=True), 1)
        ]
    except csv.Error as error:
        raise ValueError(
            f"{name!r} cannot be read as a table ({error}). Look for a stray quote."
        ) from None
    if not (filled := [(number, row) for number, row in numbered if any(row)]):
        raise ValueError(f"{name!r} is empty.")
    start = _header_index([row for _, row in filled])
    (_, header), body, notes = filled[start], filled[start + 1 :], []
    for number, row in body:
        if any(row[len(header) :]):
            raise ValueError(
                f"Row {number} of {name!r} has more cells than the header. Does one lack its quotes?"
            )
    rows = [(row + [""] * len(header))[: len(header)] for _, row in body]
    kept = [n for n, title in enumerate(header) if title or any(row[n] for row in rows)]
    while body and len(kept) > 2 and _is_footnote(rows[-1], rows[0]):
        notes.append(f"Row {body.pop()[0]} was left out as a footnote: {max(rows.pop())[:80]}")
    if len(rows) > 1 and _TOTAL.fullmatch(next(filter(None, rows[-1]))):
        rows.pop()
        notes.append(f"Row {body[-1][0]} was left out as a total.")
    if all(readings(header[n]) for n in kept):
        notes.append("The first row is all numbers, and was taken for the header.")
    columns = _distinct([header[n] or f"column {n + 1}" for n in kept])
    return Table(columns, [[row[n] for n in kept] for row in rows], find_delimiter(text), notes)


def _header_index(rows: list[list[str]]) -> int:
    """A title fills fewer cells than the table under it. A header may leave its corner empty."""
    counts = [sum(map(bool, row)) for row in rows]
    usual = Counter(counts[:200]).most_common()
    width = max(count for count, times in usual if times == usual[0][1])
    if width == 1 and len(rows[0]) > 1 and counts[0] > 1:
        return 0
    for index, (row, count) in enumerate(zip(rows, counts, strict=True)):
        if count >= width or (count == width - 1 and not row[0]):
            return index
    return 0


def _is_footnote(row: list[str], first: list[str]) -> bool:
    return (
        row is not first
        and sum(map(bool, row)) == 1
        and bool(re.search(r"[:：]| .* |^[#*]", max(row)))
    )


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def numeric_columns(table: Table, decimal: str = "auto") -> dict[str, list[float | None]]:
    """The columns that hold only numbers and gaps. One that nearly does gets a note on the table."""
    candidates = {}
    for n, name in enumerate(table.columns):
        cells = {row[n]: readings(row[n]) for row in table.rows if not is_missing(row[n])}
        odd = [cell for cell, found in cells.items() if not found]
        if cells and not odd:
            candidates[n] = cells
        elif 0 < 2 * len(odd) <= len(cells):
            table.notes.append(
                f"{name!r} is not counted as numeric, because it holds {odd[0][:40]!r}."
            )
    in_table = _proven([found for cells in candidates.values() for found in cells.values()])
    columns = {}
    for n, cells in candidates.items():
        point = (
            _decimal_mark(table, table.columns[n], cells, in_table)
            if decimal == "auto"
            else decimal
        )
        if unfit := next((cell for cell, found in cells.items() if point not in found), None):
            raise ValueError(
                f"In {table.columns[n]!r}, {unfit!r} is not a number with the decimal mark {point!r}."
            )
        columns[table.columns[n]] = [
            cells[row[n]][point] if row[n] in cells else None for row in table.rows
        ]
    return columns


def _proven(cells: list[dict[str, float]]) -> set[str]:
    return {next(iter(found)) for found in cells if len(found) == 1}


def _decimal_mark(
    table: Table, name: str, cells: dict[str, dict[str, float]], in_table: set[str]
) -> str:
    """The column's own word comes first, then the table's, then the habit that its delimiter shows."""
    if proven := _proven(list(cells.values())):
        return max(proven)
    if not (unclear := [cell for cell, found in cells.items() if found["."] != found[","]]):
        return "."
    if len(in_table) == 1:
        return max(in_table)
    has_comma = any("," in cell for cell in unclear)
    if table.delimiter == "," or (table.delimiter != ";" and not has_comma):
        return "."
    found = cells[unclear[0]]
    raise ValueError(
        f"In {name!r}, {unclear[0]!r} is ambiguous: it may be {found['.']} or {found[',']}. "
        "Set decimal to '.' or ','."
    )
