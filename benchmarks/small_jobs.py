"""Importing, extracting one call, and 32 calls at once, each beside its yardstick.

uv run --group benchmarks benchmarks/small_jobs.py
"""

import json
import subprocess
import sys
import time
import timeit

from langchain_core.output_parsers import JsonOutputParser
from langchain_core.utils.json import parse_json_markdown

from toolcall_lessons import ToolCall, ToolRegistry, parse_tool_calls
from toolcall_lessons.execution import ParallelToolScheduler

CALL = {"name": "get_weather", "arguments": {"city": "San Francisco", "days": 3, "unit": "celsius"}}
REPLY = f"Let me look up the forecast.\n\n```json\n{json.dumps(CALL, indent=2)}\n```\n\nOne moment."


def cold(code):
    script = f"import time; start = time.perf_counter(); {code}; print(time.perf_counter() - start)"
    return 1000 * min(
        float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(7)
    )


def microseconds(*works):
    """The best time of each. They take turns, so that a busy moment hurts them alike."""
    rounds = [[timeit.timeit(work, number=100) for work in works] for _ in range(100)]
    return [1e6 * min(times) / 100 for times in zip(*rounds, strict=True)]


def main():
    mine, theirs = (
        cold(f"import toolcall_lessons as t; t.parse_tool_calls({REPLY!r})"),
        cold("import smolagents"),
    )
    print(
        f"import and parse: {mine:.0f} ms, smolagents' import {theirs:.0f} ms, {mine / theirs:.2f} of it"
    )

    parser = JsonOutputParser()
    if (parse_tool_calls(REPLY).calls, parser.parse(REPLY)) != ([ToolCall(**CALL)], CALL):
        raise SystemExit("The call was read wrongly.")
    for name, peer in {
        "JsonOutputParser": parser.parse,
        "parse_json_markdown": parse_json_markdown,
    }.items():
        mine, theirs = microseconds(lambda: parse_tool_calls(REPLY), lambda peer=peer: peer(REPLY))
        print(
            f"a fenced call: {mine:.0f} us, LangChain's {name} {theirs:.0f} us, {theirs / mine:.1f}x"
        )

    tools = ToolRegistry()
    tools.register(lambda: time.sleep(0.1), name="nap")
    scheduler = ParallelToolScheduler(tools.execute, max_workers=32)
    one, many = (
        min(timeit.repeat(lambda n=n: scheduler.run([ToolCall("nap")] * n), number=1, repeat=5))
        for n in (1, 32)
    )
    print(f"32 naps of 100 ms: {1000 * many:.1f} ms, {many / one:.2f} times one")


if __name__ == "__main__":
    main()
