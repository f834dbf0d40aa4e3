"""Carrying a learner's work into a newer edition of a notebook."""

import copy
import re
import uuid

from nbformat import NotebookNode

from .notebooks import digest, has_tag

_DEFINITION = re.compile(r"^(?:async def|def|class) (\w+)", re.MULTILINE)


def merge(theirs: NotebookNode, new: NotebookNode, handed_out: dict[str, str]) -> NotebookNode:
    """The new edition, with every cell that the learner wrote or changed.

    `handed_out` maps the ids of the cells that they were given to digests of their text. Checks
    always come from the new edition.
    """
    merged = copy.deepcopy(new)
    by_id = {cell.id: cell for cell in merged.cells}
    original_ids = {text: cell_id for cell_id, text in handed_out.items()}
    original_ids |= {digest(cell.source): cell.id for cell in merged.cells}
    present = {cell.get("id") for cell in theirs.cells}
    # Some editors renew ids, and learners re-create cells. What a cell defines still identifies it.
    by_name = {
        names[-1]: cell.id
        for cell in merged.cells
        if cell.id not in present and (names := _DEFINITION.findall(cell.source))
    }

    extras: dict[str | None, list[NotebookNode]] = {}
    anchor, placed = None, set()
    for cell in theirs.cells:
        unchanged_id = original_ids.get(digest(cell.source))
        named = [by_name[name] for name in _DEFINITION.findall(cell.source) if name in by_name]
        known = [each for each in (cell.get("id"), unchanged_id, *named) if each in by_id]
        target = by_id[known[0]] if known and known[0] not in placed else None
        if target is not None and target.cell_type == cell.cell_type:
            anchor = target.id
            placed.add(anchor)
            if unchanged_id is None and not has_tag(target, "check"):
                target.source = cell.source
        elif unchanged_id is None:
            extra = copy.deepcopy(cell)
            if "id" not in extra or extra.id in by_id:
                extra.id = uuid.uuid4().hex[:8]
            extras.setdefault(anchor, []).append(extra)

    cells = extras.get(None, [])
    for cell in merged.cells:
        cells += [cell, *extras.get(cell.id, [])]
    merged.cells = cells
    return merged
