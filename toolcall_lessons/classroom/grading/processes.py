"""Finding and ending every process that a student's code started."""

import contextlib

import psutil

from .sandbox import MARKER


def family_of(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [*process.children(recursive=True), process]
    except psutil.Error:
        return []


def kill_family(process: psutil.Process | None, folder: str) -> None:
    """Kill a process and its descendants, and the runaways of any kernel under `folder`."""
    doomed = family_of(process) if process else []
    for each in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if each.environ().get(MARKER, "").startswith(folder):
                doomed.append(each)
    for each in doomed:
        with contextlib.suppress(psutil.Error):
            each.kill()
