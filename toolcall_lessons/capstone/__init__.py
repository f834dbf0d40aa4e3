"""Lesson 17: an agent made of the learner's own answers, and the tasks that test it."""

from .assembly import build_agent, stand_ins
from .checking import try_pieces
from .exporting import copy_pieces, export_pieces
from .gauntlet import run_gauntlet, run_task
from .pieces import load_pieces
from .tasks import TASKS
from .world import World

__all__ = [
    "TASKS",
    "World",
    "build_agent",
    "copy_pieces",
    "export_pieces",
    "load_pieces",
    "run_gauntlet",
    "run_task",
    "stand_ins",
    "try_pieces",
]
