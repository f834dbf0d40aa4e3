"""Lesson 13: run the mixed batch, and draw what the log says."""

import tempfile
import time

from ..execution import (
    CachedToolExecutor,
    ParallelToolScheduler,
    ToolLogger,
    tool_statistics,
    with_logging,
)
from ..messages import ToolCall, ToolResult
from ..toolbox import Toolset, mixed_batch, sample_workspace
from .drawing import BLUE, GREEN, GREY, Html, bar, join, note, table
from .frame import Demo, button, checkbox, slider


def stress_demo() -> Demo:
    """The batch really runs, once without a cache and once with one."""
    rounds, delay = slider("Rounds", 2, 1, 4), slider("Added ms", 10, 0, 20, 5)
    faulty, again = checkbox("Include the calls that are meant to fail", True), button("Stress")

    def run(calls: list[ToolCall], cached: bool) -> dict[str, dict[str, float]]:
        with tempfile.TemporaryDirectory() as folder:
            toolset, log = Toolset(sample_workspace(folder)), ToolLogger()

            def distant(call: ToolCall) -> ToolResult:
                time.sleep(delay.value / 1000)
                return toolset.tools.execute(call)

            names = [name for name, each in toolset.settings.items() if each.cache and cached]
            execute = with_logging(CachedToolExecutor(distant, names).execute, log)
            ParallelToolScheduler(execute, max_workers=4).run(calls)
        return tool_statistics(log)

    def draw() -> Html:
        chosen = (call for kind, call in mixed_batch() if faulty.value or kind != "failing")
        calls = [call for call in chosen if call.name != "run_python"] * rounds.value
        off, on = run(calls, False), run(calls, True)
        slowest = max(row["mean_ms"] for row in [*off.values(), *on.values()])
        rows = [
            [
                name,
                bar(row["rate"], GREEN, f"{row['successes']} of {row['calls']}"),
                bar(row["mean_ms"] / slowest, GREY, f"{row['mean_ms']:.1f}"),
                bar(on[name]["mean_ms"] / slowest, BLUE, f"{on[name]['mean_ms']:.1f}"),
                on[name]["cache_hits"],
            ]
            for name, row in off.items()
        ]
        header = ["tool", "successes", "mean ms, cache off", "mean ms, cache on", "hits"]
        about = f"Measured: {len(calls)} calls on sample data, with {delay.value} ms added for a network."
        return join([table(header, rows, even=True), note(about)])

    demo = Demo("The mixed batch, under load", [rounds, delay, faulty, again], draw, seconds=30)
    again.on_click(demo.redraw)
    return demo
