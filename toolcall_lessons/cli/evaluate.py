from pathlib import Path
from random import Random
from typing import Any

import click

from .._support.errors import ConfigError
from ..evaluation import evaluate, faulty_answers, load_bfcl, load_questions, measures
from ..evaluation.conditions import CONDITIONS
from ..evaluation.report import in_words, write_report
from ..evaluation.stored import StoredReplies
from ..models import ModelError, live_model
from . import options
from .evaluate_jobs import AGENTS, load_jobs, score_jobs


@click.command("eval", context_settings={"show_default": True})
@options.live_model
@click.option("--out", default="evaluation", type=options.any_folder)
@click.option(
    "--questions", type=options.existing_file, help="A question set. Default: the course's."
)
@click.option(
    "--bfcl", type=click.Path(exists=True, file_okay=False), help="A folder of BFCL's files."
)
@click.option(
    "--job-set",
    help="Score an agent on jobs: open, hard, closed, fresh, or module:name of a list of your own.",
)
@click.option("--agent", default="careful", type=click.Choice(list(AGENTS)), help="For --job-set.")
@click.option(
    "--sample", type=click.IntRange(1), help="Ask only this many questions, drawn by --seed."
)
@click.option("--seed", default=0)
@click.option(
    "--condition",
    "conditions",
    multiple=True,
    default=["detailed"],
    type=click.Choice([*CONDITIONS, "all"]),
    help="How to put the questions. May be repeated.",
)
@click.option("--jobs", default=1, type=click.IntRange(1, 64), help="Requests at once.")
@click.option("--max-tokens", type=click.IntRange(1), help="Tokens allowed in one reply.")
@click.option("--temperature", type=click.FloatRange(0), help="Default: the server's.")
@click.option("--quantisation", help="A label for the stored replies, such as Q8_0.")
def evaluate_command(
    model: str,
    out: Path,
    questions: Path | None,
    bfcl: str | None,
    job_set: str | None,
    agent: str,
    sample: int | None,
    seed: int,
    conditions: tuple[str, ...],
    jobs: int,
    max_tokens: int | None,
    temperature: float | None,
    quantisation: str | None,
) -> None:
    """Score a model's tool calls on a question set, or an agent on jobs. Run it again to resume."""
    if sum(map(bool, (questions, bfcl, job_set))) > 1:
        raise click.UsageError("Give only one of --questions, --bfcl and --job-set.")
    asked: list[Any]
    if job_set:
        asked = [*load_jobs(job_set)]
    else:
        asked = [*(load_bfcl(bfcl) if bfcl else load_questions(questions))]
    if sample and sample < len(asked):
        asked = Random(seed).sample(asked, sample)
    given: dict[str, Any] = {"max_tokens": max_tokens, "temperature": temperature}
    settings = {name: value for name, value in given.items() if value is not None}
    live = live_model(model, **settings)
    labels = {"model": model, "quantisation": quantisation, "settings": settings}
    try:
        out.mkdir(parents=True, exist_ok=True)
        (out / "replies.jsonl").touch()
    except OSError as error:
        raise ConfigError(f"Cannot write in {out}: {error.strerror}.") from None

    if job_set:
        try:
            score_jobs(StoredReplies(out / "replies.jsonl", labels, live), agent, asked, out)
        except (ModelError, KeyboardInterrupt) as error:
            raise _stopped(error) from None
        return

    results = {}
    for condition in CONDITIONS if "all" in conditions else dict.fromkeys(conditions):
        with click.progressbar(length=len(asked), label=condition, show_pos=True) as bar:
            try:
                results[condition] = evaluate(
                    live,
                    asked,
                    condition,
                    path=out / "replies.jsonl",
                    labels=labels,
                    jobs=jobs,
                    on_done=lambda: bar.update(1),
                )
            except (ModelError, KeyboardInterrupt) as error:
                raise _stopped(error) from None
        for name, pair in measures(results[condition]).items():
            click.echo(f"  {name:<16}{in_words(*pair)}")
    for id, fault in (faults := faulty_answers(asked)).items():
        click.echo(f"The accepted answer of {id} is faulty: {fault}.")
    write_report(out, model, results, faults)
    click.echo(
        f"Brackets hold 95% intervals. The plot and each failing reply are in {out / 'report.md'}"
    )


def _stopped(error: BaseException) -> click.ClickException:
    kept = "The replies so far are kept: run the same command to go on."
    return click.ClickException(f"{str(error) or 'Interrupted.'} {kept}")
