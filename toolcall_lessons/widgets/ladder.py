"""Lesson 18: each rung of the ladder, down to each job's transcript."""

from ..agents.careful.giving_up import BEST_GUESS, GAVE_UP
from ..evaluation import confidence_interval
from ..evaluation.jobs import JobResult
from ..evaluation.ladder import RECORDED_RUNGS, RUNGS, climb
from ..evaluation.report import in_words
from ..evaluation.worlds.closed_jobs import CLOSED_JOBS
from ..evaluation.worlds.fresh_jobs import FRESH_JOBS
from ..evaluation.worlds.open_jobs import OPEN_JOBS
from ..messages import Message
from ..models import GRANITE
from .drawing import BLUE, GREEN, GREY, PURPLE, RED, Html, bar, card, code, join, mark, note, table
from .figures import Picture, _clear_axes, _picture
from .frame import Demo, dropdown

MAX_SHOWN = 600  # characters of a message
_SETS = {
    "Open: tuned on": (OPEN_JOBS, RECORDED_RUNGS["open"]),
    "Closed: only mended was tuned on": (CLOSED_JOBS, RECORDED_RUNGS["closed"]),
    "Fresh: never tuned on": (FRESH_JOBS, RECORDED_RUNGS["fresh"]),
}


def plot_ladder(ladders: dict[str, dict[str, list[JobResult]]]) -> Picture:
    """Each rung's score and interval, in a colour for each set: `plot_ladder({"open": climb(jobs)})`."""
    axes = _clear_axes(6.6, 3.6, xlim=(-2, 102), xlabel="jobs finished (%), with the 95% interval")
    for number, (label, ladder) in enumerate(ladders.items()):
        scores, below, above = [], [], []
        for results in ladder.values():
            finished = sum(each.finished for each in results)
            low, high = confidence_interval(finished, len(results))
            scores.append(100 * finished / len(results))
            below.append(scores[-1] - 100 * low)
            above.append(100 * high - scores[-1])
        rows = [row - 0.12 + 0.24 * number for row in range(len(ladder))]
        axes.errorbar(scores, rows, xerr=[below, above], fmt="os^"[number % 3], label=label)
        axes.set_yticks(range(len(ladder)), list(ladder))
        axes.set_ylim(len(ladder) - 0.5, -0.5)
    above_the_plot = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": len(ladders)}
    axes.legend(frameon=False, labelcolor="#7c7c7c", **above_the_plot)
    return _picture(axes, f"jobs finished on each rung, for {' and '.join(ladders)}")


def ladder_demo() -> Demo:
    """Explore the recorded runs of granite-3.3-2b-instruct."""
    scores: dict[str, dict[str, list[JobResult]]] = {}
    jobs, rung = dropdown("Jobs", _SETS), dropdown("Rung", RUNGS)
    job = dropdown("Job", [each.id for each in OPEN_JOBS])
    rung.value, job.value = "ask first", "is-it-down"

    def list_jobs(change: object) -> None:
        job.options = [each.id for each in _SETS[jobs.value][0]]
        job.value = job.options[0]

    def draw() -> Html:
        if jobs.value not in scores:
            chosen, recorded = _SETS[jobs.value]
            scores[jobs.value] = climb(chosen, rungs=recorded)
        ladder = scores[jobs.value]
        place = job.index or 0
        rows = [_row(name, results, place, name == rung.value) for name, results in ladder.items()]
        header = ["rung", "finished, with its 95% interval", "tokens in all", "this job"]
        if rung.value in ladder:
            transcript = _transcript(ladder[rung.value][place])
        else:
            transcript = note(f"These jobs were run only on {' and '.join(ladder)}.")
        return join(
            [
                table(header, rows),
                transcript,
                note(f"Recorded from {GRANITE}. The jobs are model-written and model-labelled."),
            ]
        )

    jobs.observe(list_jobs, "value")
    return Demo("Climb the ladder", [jobs, rung, job], draw, seconds=30)


def _row(name: str, results: list[JobResult], place: int, is_chosen: bool) -> list[object]:
    finished = sum(each.finished for each in results)
    tokens = sum(sum(each.run.tokens or ()) for each in results)
    score = bar(
        finished / len(results), BLUE if is_chosen else GREY, in_words(finished, len(results))
    )
    outcome = mark("finished", GREEN) if results[place].finished else mark("failed", RED)
    return [name, score, f"{tokens:,}", outcome]


def _transcript(result: JobResult) -> Html:
    if result.finished:
        verdict = card("Finished", GREEN, "It had every effect that was wanted, and no other.")
    else:
        verdict = card("Failed", RED, code("\n".join(result.faults)))
    return join([*map(_message, result.run.messages), verdict])


def _message(message: Message) -> Html:
    text = message.content
    if len(text) > MAX_SHOWN:
        text = text[:MAX_SHOWN] + " …"
    if message.role == "assistant":
        who = "our code gives up" if text.startswith(GAVE_UP) else "the model"
        if BEST_GUESS in text:
            who += ", and the model tries without tools"
        return card(who, PURPLE, code(text))
    if message.call is None:
        return card("our code" if message.is_error else "the job", BLUE, code(text))
    if message.call.problem:
        return card(f"{message.call.name} is held back", RED, code(text))
    return card(message.call.name, RED if message.is_error else GREEN, code(text))
