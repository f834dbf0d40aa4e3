"""Ten unseen jobs, for careful_agent and for smolagents' two agents, on one model.

    uv run --group benchmarks benchmarks/finishing.py [--record]

The agents and the tools really run, and Granite's replies are replayed. `--record` asks a server
for any that are missing. smolagents' prompts are long: give `serve_model.py` a `--context` of 32768.
"""

import argparse
from pathlib import Path

import smolagents
from smolagents_bridge import BridgedModel, BridgedTool

from toolcall_lessons.evaluation.ladder import MAX_STEPS, recorded_replies, try_rung
from toolcall_lessons.evaluation.report import in_words
from toolcall_lessons.evaluation.worlds.fresh_jobs import FRESH_JOBS

JOBS = FRESH_JOBS[1::2]
REPLIES = Path(__file__).with_name("finishing_replies.jsonl")


def is_lost(job, effects, step):
    """Whether no later reply could finish the job. After its last step, smolagents only answers."""
    faults = len(job.faults(effects, answer=None)) - 1  # less the one for having no answer
    missing = len(job.effects) - len(effects)  # which is all of the faults, if each was wanted
    return faults > missing or (faults > 0 and step.step_number == MAX_STEPS)


def theirs(kind, job, model):
    """The run's faults and its tokens."""
    tools, effects, answer = job.tools(), [], None
    bridged = [BridgedTool(tools, each, effects) for each in tools.schemas()]
    agent = kind(bridged, model, max_steps=MAX_STEPS, verbosity_level=-1)
    for step in agent.run(job.text, stream=True):
        if isinstance(step, smolagents.FinalAnswerStep):
            answer = str(step.output)
        if not isinstance(step, smolagents.ActionStep) or step.is_final_answer:
            continue
        if kind is smolagents.CodeAgent and is_lost(job, effects, step):
            break  # its replies are slow to record, and stopping can only lower its tokens
    return job.faults(effects, answer), sum(sum(each.tokens) for each in model.replies)


def ours(job):
    result = try_rung("mended", job, recorded_replies())
    return result.faults, sum(result.run.tokens)


def report(name, results):
    for job, (faults, tokens) in zip(JOBS, results, strict=True):
        print(f"  {job.id:<26}{tokens:>8,}  {faults[0] if faults else 'Finished.'}")
    finished = sum(not faults for faults, _ in results)
    tokens = sum(tokens for _, tokens in results)
    print(f"{name}: {in_words(finished, len(JOBS))}, on {tokens:,} tokens\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="ask the server for missing replies")
    record = parser.parse_args().record
    report("careful_agent", [ours(job) for job in JOBS])
    for kind in (smolagents.ToolCallingAgent, smolagents.CodeAgent):
        report(kind.__name__, [theirs(kind, job, BridgedModel(REPLIES, record)) for job in JOBS])


if __name__ == "__main__":
    main()
