"""10,000 mixed calls on 32 workers, with injected faults, beside a bare thread pool.

uv run benchmarks/mixed_load.py
"""

import gc
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random

import psutil

from toolcall_lessons import ToolResult
from toolcall_lessons.execution import (
    CachedToolExecutor,
    ParallelToolScheduler,
    ResultStore,
    ToolLogger,
    ToolSecurityPolicy,
    with_logging,
    with_permissions,
    with_retry,
)
from toolcall_lessons.toolbox import Toolset, mixed_batch, sample_workspace

CALLS, WORKERS, ROUNDS = 10_000, 32, 4


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, random = Path(name), Random(0)
        toolset = Toolset(sample_workspace(folder))
        # Mail would pile up in the outbox, and starting Python would be all that we measured.
        batch = [call for _, call in mixed_batch() if call.name not in ("send_email", "run_python")]
        calls = [replace(call, id=str(n)) for n, call in enumerate(islice(cycle(batch), CALLS))]

        def faulty(call):
            if (luck := random.random()) < 0.01:
                raise RuntimeError("an injected bug in a policy")
            if luck < 0.1:
                return ToolResult.from_exception(
                    call, random.choice([ConnectionError, TimeoutError])()
                )
            return toolset.tools.execute(call)

        start = time.perf_counter()
        with ThreadPoolExecutor(WORKERS) as pool:
            list(pool.map(toolset.tools.execute, calls))
        bare = time.perf_counter() - start

        store, sound, sizes = ResultStore(folder / "cache"), True, []
        execute = with_retry(faulty, toolset.tools.is_idempotent, base_delay=0.001)
        execute = CachedToolExecutor(execute, {"calculator", "get_weather"}, store).execute
        execute = with_permissions(execute, ToolSecurityPolicy(toolset.risks))
        for number in range(1, ROUNDS + 1):
            logger, start = ToolLogger(folder / f"log{number}"), time.perf_counter()
            results = ParallelToolScheduler(with_logging(execute, logger), WORKERS).run(calls)
            seconds, ids = time.perf_counter() - start, [call.id for call in calls]
            in_order = [each.call.id for each in results] == ids
            logged_once = Counter(entry["id"] for entry in logger) == Counter(ids)
            failed = sum(not each.ok for each in results)
            del results
            gc.collect()
            time.sleep(0.1)
            sizes.append(psutil.Process().memory_info().rss / 2**20)
            sound &= in_order and logged_once and threading.active_count() == 1
            print(
                f"round {number}: {seconds:.1f} s, {seconds / bare:.1f} times a bare pool, {failed} "
                f"failed, in order {in_order}, logged once {logged_once}, "
                f"{threading.active_count()} thread(s), {sizes[-1]:.0f} MB"
            )
        store.close()
    return 0 if sound and sizes[-1] < 1.1 * sizes[1] else 1


if __name__ == "__main__":
    sys.exit(main())
