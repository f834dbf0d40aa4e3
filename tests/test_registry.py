import asyncio
import enum
import functools
import json
import sys
from dataclasses import dataclass
from datetime import date
from typing import Literal

import pytest

from toolcall_lessons import ToolCall, ToolRegistry, with_timeout
from toolcall_lessons.toolbox import calculator
from toolcall_lessons.tools import parse_tool_description, schema_from_function


def run(function, arguments, **options):
    tools = ToolRegistry()
    tools.register(function, name="f", **options)
    return tools.execute(ToolCall("f", arguments))


def test_a_schema_comes_from_hints_and_docstring():
    def search(
        query: "str", weights: dict[str, int], sep: str = ", ", unit: Literal["C", "F"] = "C"
    ):
        """Find pages.

        Args:
            query: Words, such as a: b,
                on two lines.

        Returns:
            The pages.
        """

    assert schema_from_function(search) == {
        "name": "search",
        "description": "Find pages.",
        "returns": "The pages.",
        "parameters": {
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "Words, such as a: b, on two lines."},
                "weights": {"type": "object", "additionalProperties": {"type": "integer"}},
                "sep": {"type": "string", "default": ", "},
                "unit": {"type": "string", "enum": ["C", "F"], "default": "C"},
            },
            "required": ["query", "weights"],
        },
    }


def test_json_arguments_arrive_as_the_hinted_types():
    class Unit(enum.Enum):
        C = "c"

    @dataclass
    class Place:
        city: str

    def tool(day: date, unit: Unit, place: Place, n: int):
        return day, unit, place, type(n)

    result = run(tool, {"day": "2031-03-08", "unit": "c", "place": {"city": "Oslo"}, "n": 3.0})
    assert result.value == (date(2031, 3, 8), Unit.C, Place("Oslo"), int)
    assert "'day'" in run(tool, {"day": "soon", "unit": "c", "place": {"city": ""}, "n": 1}).error


def test_a_parameter_may_have_any_name():
    arguments = {"name": 1, "self": 2, "call": 3, "_x": 4, "type": 5}
    assert (
        run(lambda name, self, call, _x, type: name + self + call + _x + type, arguments).value
        == 15
    )


def test_any_callable_can_be_a_tool():
    class Counter:
        def __call__(self, n: int):
            return n + 1

    assert run(Counter(), {"n": 1}).value == 2
    assert run(functools.partial(pow, exp=2), {"base": 3}).value == 9
    assert run(len, {"obj": [1]}).value == 1
    assert run(dict, {"a": 1}, parameters={"a": {"type": "int"}}).value == {"a": 1}
    assert run(lambda **extras: extras, {"a": 1}).value == {"a": 1}
    assert run(with_timeout(5)(Counter().__call__), {"n": True}).ok is False


def test_a_tool_cannot_change_its_defaults_or_the_call():
    def tag(new, tags: list = []):  # noqa: B006
        new.append("x")
        tags.append("x")
        return len(tags)

    arguments = {"new": []}
    assert [run(tag, arguments).value for _ in range(2)] == [1, 1]
    assert arguments == {"new": []}


def test_a_failing_tool_runs_once_and_is_a_result():
    runs = []
    result = run(lambda: runs.append(1) or json.loads("<"), {})
    assert (result.ok, type(result.exception), runs) == (False, json.JSONDecodeError, [1])
    assert run(lambda: sys.exit(2), {}).error == "SystemExit: 2"


def test_a_bad_call_is_a_result_and_does_not_run():
    tools, runs = ToolRegistry(), []
    tools.register(lambda q: runs.append(q), name="search")
    assert tools.execute(ToolCall("serach")).error == "No tool 'serach'. Did you mean 'search'?"
    for call in (ToolCall("search"), ToolCall("search", "cats"), ToolCall(None), ToolCall([])):
        assert not tools.execute(call).ok
    assert runs == []


def test_an_async_tool_works_with_and_without_a_running_loop():
    async def where():
        return asyncio.get_running_loop()

    tools = ToolRegistry()
    tools.register(where)

    async def main():
        assert tools.execute(ToolCall("where")).ok
        assert (await tools.aexecute(ToolCall("where"))).value is asyncio.get_running_loop()

    assert tools.execute(ToolCall("where")).ok
    asyncio.run(main())


def test_a_rerun_cell_replaces_its_tool_but_a_clash_is_refused():
    tools = ToolRegistry()
    for number in (1, 2):
        exec(f"@tools.register(idempotent=True)\ndef version(): return {number}", {"tools": tools})

    assert tools.execute(ToolCall("version")).value == 2
    assert tools.is_idempotent("version")
    with pytest.raises(ValueError, match="already a tool 'version'"):
        tools.register(len, name="version")


def test_a_tool_that_cannot_be_described_is_refused_when_registered():
    def tool(tools: ToolRegistry): ...

    with pytest.raises(TypeError, match="hint of 'tools'"):
        ToolRegistry().register(tool)
    with pytest.raises(ValueError, match="Invalid JSON Schema"):
        ToolRegistry().register(len, parameters={"obj": {"type": "text"}})


def test_a_line_of_text_is_parsed_and_not_split():
    definition = parse_tool_description('f(w: dict[str, int], sep: str = ", ): ") -> list: At 7:30')
    assert definition["description"] == "At 7:30"
    assert definition["parameters"]["required"] == ["w"]
    assert definition["parameters"]["properties"]["sep"] == {"type": "string", "default": ", ): "}


@pytest.mark.parametrize(
    "line", ["", "just words", "f(n=len('a'))", "f(x: datetime)", "f(*a)", "f(" * 900]
)
def test_a_line_that_is_no_signature_is_a_value_error(line):
    with pytest.raises(ValueError):
        parse_tool_description(line)


def test_the_calculator_does_arithmetic():
    assert [calculator(each) for each in ("2 ** 10", " -(1 + 2) / 4", "7 // 2 % 2")] == [
        1024,
        -0.75,
        1,
    ]


@pytest.mark.parametrize(
    "expression", ["9**9**9", "'a' * 9", "abs(1)", "x", "2^3", "(-1)**.5", "1e999", "1+" * 300]
)
def test_the_calculator_refuses_everything_else(expression):
    with pytest.raises(ValueError):
        calculator(expression)


def test_two_closures_of_one_factory_clash():
    def make(n):
        def count():
            return n

        return count

    tools = ToolRegistry()
    tools.register(make(1))
    with pytest.raises(ValueError, match="already a tool"):
        tools.register(make(2))
