"""Reading and writing notebook files."""

import hashlib
import json
import warnings
from pathlib import Path

import nbformat
from nbformat import NotebookNode

MAX_BYTES = 50_000_000


class CourseError(Exception):
    """A problem that the user can mend. The message names the file and the cause."""


def read_notebook(path: Path) -> NotebookNode:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CourseError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Clear its outputs.")
        data = json.loads(path.read_bytes())  # from bytes, json copes with a BOM and with UTF-16
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not a notebook, or was not saved as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise CourseError(f"{path} is not a notebook, or is cut short ({error}).") from None
    try:
        with warnings.catch_warnings(action="ignore"):  # nbformat mends missing and repeated ids
            notebook: NotebookNode = nbformat.reads(json.dumps(data), as_version=4)
        for cell in notebook.cells:
            cell.source = cell.source.replace("\r\n", "\n")
            cell.setdefault("metadata", NotebookNode())
            if cell.cell_type == "code":
                cell.setdefault("outputs", [])
    except Exception:
        raise CourseError(f"{path} is JSON, but not a notebook that Jupyter could open.") from None
    return notebook


def write_notebook(notebook: NotebookNode, path: Path) -> None:
    write_whole(path, (nbformat.writes(notebook) + "\n").encode("utf-8"))


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that an interruption cannot leave half of it."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise CourseError(f"Cannot write {path}: {error.strerror}.") from None


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def digest(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode("ascii")).hexdigest()[:16]
