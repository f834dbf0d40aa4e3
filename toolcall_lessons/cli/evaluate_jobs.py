"""The part of `eval` that gives a whole agent jobs."""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from .._support.errors import ConfigError
from ..agents import AgentLoop, careful_agent
from ..evaluation.jobs import Job, try_job
from ..evaluation.report import in_words
from ..messages import add_tokens
from ..models import Model
from .terminal import printable

AGENTS: dict[str, Callable[..., AgentLoop]] = {"plain": AgentLoop, "careful": careful_agent}
MAX_STEPS = 15
_OURS = {
    "open": "toolcall_lessons.evaluation.worlds.open_jobs:OPEN_JOBS",
    "hard": "toolcall_lessons.evaluation.worlds.hard_jobs:HARD_JOBS",
    "closed": "toolcall_lessons.evaluation.worlds.closed_jobs:CLOSED_JOBS",
    "fresh": "toolcall_lessons.evaluation.worlds.fresh_jobs:FRESH_JOBS",
}


def load_jobs(name: str) -> Sequence[Job]:
    from ..toolbox.toolsets.loading import load_named

    jobs = load_named(_OURS.get(name, name))
    if not isinstance(jobs, list | tuple) or not jobs or not all(isinstance(j, Job) for j in jobs):
        raise ConfigError(f"{name} is not a list of Job objects with at least one in it.")
    return jobs


def score_jobs(model: Model, agent: str, jobs: Sequence[Job], out: Path) -> None:
    results, pages = [], []
    for job in jobs:
        result = try_job(lambda tools: AGENTS[agent](model, tools, MAX_STEPS), job)
        verdict = " ".join(
            [f"{'finished' if result.finished else 'failed':<9}{job.id}", *result.faults]
        )
        click.echo(printable(verdict))
        results.append(result)
        said = [f"  {each.role}: {each.content or each.calls}" for each in result.run.messages]
        pages.append("\n".join([verdict, *said]))
    (out / f"jobs-{agent}.txt").write_text("\n\n".join(pages), "utf-8", "backslashreplace")
    finished = sum(each.finished for each in results)
    click.echo(f"Finished: {in_words(finished, len(results))}, with its 95% interval.")
    if tokens := add_tokens(*(each.run.tokens for each in results)):
        click.echo(f"Tokens: {tokens[0]:,} read, and {tokens[1]:,} written.")
    click.echo(f"Each transcript is in {out / f'jobs-{agent}.txt'}")
