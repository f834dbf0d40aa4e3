"""How long the notebooks take, beside the same number of notebooks that do nothing.

uv run benchmarks/course_time.py
"""

import sys
import tempfile
import time
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from toolcall_lessons.classroom.kernel import first_error, run_notebook
from toolcall_lessons.classroom.notebooks import read_notebook
from toolcall_lessons.classroom.workspace import course_folder

BUDGET_SECONDS = 120


def seconds(notebooks: list[NotebookNode]) -> float:
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        for notebook in notebooks:
            if any(map(first_error, run_notebook(notebook, Path(folder)).cells)):
                sys.exit("A notebook failed, so its time means nothing.")
    return time.perf_counter() - start


def main() -> int:
    total = 0.0
    for name in ("notebooks", "solutions"):
        notebooks = [
            read_notebook(path) for path in (course_folder() / name).glob("0[0-7]_*.ipynb")
        ]
        took = seconds(notebooks)
        idle = seconds([new_notebook(cells=[new_code_cell("1")])] * len(notebooks))
        print(f"{len(notebooks)} {name}: {took:.0f} s, {took / idle:.1f} times as many empty ones")
        total += took
    print(f"together: {total:.0f} s of the {BUDGET_SECONDS} s allowed")
    return total > BUDGET_SECONDS


if __name__ == "__main__":
    sys.exit(main())
