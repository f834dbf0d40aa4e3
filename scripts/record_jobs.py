"""Record what lesson 18's ladder lacks, and print its scores. Serve Granite first.

    uv run scripts/record_jobs.py open                   # or hard, closed or fresh, or several
    uv run scripts/record_jobs.py open hard closed fresh --prune

A request that has been answered is never sent again, so an interrupted run loses nothing.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from toolcall_lessons.cli.evaluate_jobs import load_jobs
from toolcall_lessons.evaluation.ladder import (
    RECORDED_RUNGS,
    REPLIES,
    RUNGS,
    SETTINGS,
    recorded_replies,
    try_rung,
)
from toolcall_lessons.evaluation.report import in_words
from toolcall_lessons.messages import add_tokens
from toolcall_lessons.models import GRANITE, live_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", choices=list(RECORDED_RUNGS))
    parser.add_argument(
        "--rung", action="append", choices=list(RUNGS), help="default: all that the set has"
    )
    parser.add_argument("--jobs", type=int, default=1, help="requests at a time")
    parser.add_argument("--prune", action="store_true", help="drop the replies that nothing uses")
    options = parser.parse_args()
    if options.prune and (options.rung or set(options.sets) != set(RECORDED_RUNGS)):
        parser.error("--prune needs every set and every rung.")

    live = live_model(f"prompted:openai:{GRANITE}", SETTINGS["max_tokens"], temperature=0)
    model = recorded_replies(live)
    for name in options.sets:
        for rung in options.rung or RECORDED_RUNGS[name]:
            with ThreadPoolExecutor(options.jobs) as pool:
                results = list(pool.map(partial(try_rung, rung, model=model), load_jobs(name)))
            score = in_words(sum(each.finished for each in results), len(results))
            tokens = add_tokens(*(each.run.tokens for each in results))
            print(f"{name}, {rung}: {score}, tokens read and written {tokens}", flush=True)
    if options.prune:
        rows = [json.dumps(model.rows[each], ensure_ascii=False) for each in sorted(model.used)]
        REPLIES.write_text("\n".join(rows) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
