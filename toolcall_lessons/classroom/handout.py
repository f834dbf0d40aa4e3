"""From a master, with its answers and mistakes, to the notebook that a student gets."""

import copy
import re
from pathlib import Path

from nbformat import NotebookNode

from .notebooks import CourseError, digest, has_tag, read_notebook, write_notebook

FORMAT_VERSION = 1

_MARKER = re.compile(r"(\s*)#+\s*(BEGIN|END)\s+(SOLUTION|HIDDEN\s+TESTS)\b.*", re.IGNORECASE)


def write_handout(master: Path, folder: Path, force: bool = False) -> Path:
    target = folder / master.name
    if target.resolve() == master.resolve():
        raise CourseError(f"The handout would replace its master, {master}. Choose another folder.")
    notebook = read_notebook(master)
    try:
        handout = make_handout(notebook)
    except CourseError as error:
        raise CourseError(f"{master}: {error}") from None
    if target.exists() and not force:
        existing = read_notebook(target)
        if existing.metadata.get("toolcall_lessons") != _stamp(existing):
            raise CourseError(f"{target} holds someone's edits. Use --force to replace it.")
    write_notebook(handout, target)
    return target


def make_handout(master: NotebookNode) -> NotebookNode:
    if not any(has_tag(cell, "answer") for cell in master.cells):
        raise CourseError("no cell is tagged `answer`, so this is not a master.")
    handout = copy.deepcopy(master)
    for number, cell in enumerate(handout.cells, start=1):
        cell.source = _strip(cell, number)
        cell.metadata = NotebookNode(
            _only(cell.metadata, "tags", "jupyter", "editable", "deletable")
        )
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    handout.cells = [cell for cell in handout.cells if not has_tag(cell, "mistake")]
    kept = _only(handout.metadata, "kernelspec", "language_info")
    handout.metadata = NotebookNode(kept, toolcall_lessons=_stamp(handout))
    return handout


def _strip(cell: NotebookNode, number: int) -> str:
    """A marker that does not pair up is an error, since guessing could give an answer away."""
    lines, inside, solutions = [], "", 0
    for line in cell.source.split("\n"):
        if not (marker := _MARKER.fullmatch(line)):
            lines += [] if inside else [line]
            continue
        indent, opens, kind = marker[1], marker[2].upper() == "BEGIN", marker[3].upper().split()[0]
        if inside != ("" if opens else kind):
            raise CourseError(f"in cell {number}, `{line.strip()}` has no partner.")
        inside = kind if opens else ""
        if opens and kind == "SOLUTION":
            solutions += 1
            lines += [f"{indent}raise NotImplementedError"] if cell.cell_type == "code" else []
    if inside:
        raise CourseError(f"in cell {number}, a `### BEGIN {inside}` marker is never closed.")
    if has_tag(cell, "answer") and not solutions:
        raise CourseError(f"cell {number} is tagged `answer`, but has no `### BEGIN SOLUTION`.")
    return "\n".join(lines)


def _only(metadata: NotebookNode, *keys: str) -> dict[str, object]:
    return {key: metadata[key] for key in keys if key in metadata}


def _stamp(notebook: NotebookNode) -> dict[str, object]:
    return {"version": FORMAT_VERSION, "digest": digest(*(cell.source for cell in notebook.cells))}
