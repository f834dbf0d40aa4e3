"""Everything that a worker needs to grade one student."""

from dataclasses import dataclass

from ..assignment import Assignment
from .records import CheckRun, Limits, Result

Baseline = dict[str, CheckRun]  # how each check went on the master's own solution


@dataclass
class Job:
    work: Result
    assignment: Assignment
    baseline: Baseline
    limits: Limits
    alone: bool = True  # among other jobs, a timeout proves nothing, so the job ends there
