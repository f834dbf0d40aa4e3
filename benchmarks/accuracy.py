"""The replies in tests/data, read by this parser and by its peers.

    uv run --group benchmarks benchmarks/accuracy.py

A peer is given only replies in a dialect that it claims to read. Its output goes through the same
generous reading of key names, so that it is judged on finding and decoding the call.
"""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import json_repair
from langchain_classic.agents.output_parsers import ReActSingleInputOutputParser
from langchain_core.utils.json import parse_json_markdown
from smolagents.utils import parse_json_blob

from toolcall_lessons import parse_tool_calls
from toolcall_lessons.parsing.json_calls import ARGUMENT_KEYS, NAME_KEYS

REPLIES = Path(__file__).resolve().parent.parent / "tests/data/replies.jsonl"
Calls = list[dict[str, Any]]


def as_calls(value: Any) -> Calls:
    if isinstance(value, list):
        return [call for item in value for call in as_calls(item)]
    if not isinstance(value, dict):
        return []
    fields = value["function"] if isinstance(value.get("function"), dict) else value
    names = [fields[key] for key in NAME_KEYS if key in fields]
    given = [fields[key] for key in ARGUMENT_KEYS if key in fields]
    if not names or not given:
        return []
    return [
        {
            "name": names[0],
            "arguments": json.loads(given[0]) if isinstance(given[0], str) else given[0],
        }
    ]


def ours(case: dict[str, Any]) -> Calls:
    parsed = parse_tool_calls(case["text"], case.get("tools"))
    if parsed.errors and not parsed.calls:
        raise ValueError(parsed.errors[0])
    return [{"name": call.name, "arguments": call.arguments} for call in parsed.calls]


def langchain_react(case: dict[str, Any]) -> Calls:
    action: Any = ReActSingleInputOutputParser().parse(case["text"])
    if not hasattr(action, "tool"):
        return []
    required = case["tools"][0]["parameters"]["required"] if "tools" in case else []
    plain = len(required) == 1 and not action.tool_input.startswith("{")
    arguments = {required[0]: action.tool_input} if plain else json.loads(action.tool_input)
    return [{"name": action.tool, "arguments": arguments}]


def verdict(read: Callable[[dict[str, Any]], Calls], case: dict[str, Any]) -> str:
    """Refusing is right where no call was expected. Wrong or missing calls with no error are silent."""
    expected = case.get("calls", [])
    try:
        found = read(case)
    except Exception:
        return "refused" if expected else "right"
    same = json.dumps(found, sort_keys=True) == json.dumps(expected, sort_keys=True)
    return "right" if same else "silently wrong"


def dialect_of(case: dict[str, Any]) -> str | None:
    if any(tag in case["text"] for tag in ("<think>", "</think>", "<|")):
        return None  # no peer claims to know reasoning or special tokens
    known = {"json_not_a_call": "bare_json", "react_final_answer": "react"}
    if "(" in case["text"].partition("Action:")[2].partition("\n")[0]:
        return None  # nor ReAct's one-line form
    return known.get(case["kind"]) or parse_tool_calls(case["text"], case.get("tools")).dialect


def main() -> None:
    cases = [json.loads(line) for line in REPLIES.read_text(encoding="utf-8").splitlines()]
    plain, tagged = ("bare_json", "fenced_json"), ("bare_json", "fenced_json", "hermes")
    peers: dict[str, tuple[tuple[str, ...], Callable[[dict[str, Any]], Calls]]] = {
        "json_repair": (tagged, lambda case: as_calls(json_repair.loads(case["text"]))),
        "smolagents": (tagged, lambda case: as_calls(parse_json_blob(case["text"])[0])),
        "LangChain, JSON": (plain, lambda case: as_calls(parse_json_markdown(case["text"]))),
        "LangChain, ReAct": (("react",), langchain_react),
    }

    def row(name: str, read: Callable[[dict[str, Any]], Calls], some: list[dict[str, Any]]) -> None:
        counts = Counter(verdict(read, case) for case in some)
        right, refused, wrong = (counts[each] for each in ("right", "refused", "silently wrong"))
        print(f"{name:<22}{len(some):>8}{right:>8}{refused:>9}{wrong:>16}")

    print(f"{'':<22}{'replies':>8}{'right':>8}{'refused':>9}{'silently wrong':>16}")
    row("toolcall-lessons", ours, cases)
    for name, (dialects, read) in peers.items():
        row(name, read, [case for case in cases if dialect_of(case) in dialects])


if __name__ == "__main__":
    main()
