"""Every benchmark, one after another.

    uv run --group benchmarks benchmarks/run.py

Give it the `bin` folder of an environment with nbgrader and otter-grader to measure grading too.
"""

import subprocess
import sys
from pathlib import Path

NAMES = [
    "agent_overhead",
    "small_jobs",
    "streaming",
    "accuracy",
    "finishing",
    "parser_growth",
    "mixed_load",
    "course_time",
]


def main():
    failed = []
    for name in NAMES + ["grading"] * bool(sys.argv[1:]):
        print(f"\n== {name}", flush=True)
        if subprocess.call(
            [
                sys.executable,
                Path(__file__).with_name(f"{name}.py"),
                *sys.argv[1:2] * (name == "grading"),
            ]
        ):
            failed.append(name)
    return f"Failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
