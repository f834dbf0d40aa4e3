"""Reading one step: a thought, and then one call or the answer.

A call is written as Python. A number may be written as a sum, since a small model can say which
sum is needed far more often than it can do it.
"""

import ast
import operator
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ...arguments import read_call
from ...messages import ToolCall
from ...models.protocol import Definitions

MAX_CALL = 20_000  # characters
MAX_CLOSINGS = 50  # brackets that are tried as the end of the call

_LABEL = re.compile(r"(?:^|(?<=[.!?。] ))[ *#]*(Action|(?:Final )?Answer)\**:\**\s*", re.MULTILINE)
_NAME = re.compile(r"`*([\w.-]+)(?=\()")
_CLOSING = re.compile(r"\)(?=[`. \t\r]*(#|$)|`? +[(A-Za-z])", re.MULTILINE)  # a remark may follow
_WORDS = {"true": True, "false": False, "null": None}
_SUMS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
HOW_TO_CALL = 'Write the action as tool(parameter="value"), with the values themselves.'

# For "Action: None". The parser would ask for an `Action Input:` line, which our steps do not have.
NOT_A_CALL = ToolCall(
    "unreadable_step",
    problem="An Action must call a tool. If you need none, write Answer: and then your answer.",
)


@dataclass(frozen=True)
class Step:
    said: str  # up to the end of the call. Whatever follows it is a guess at the result.
    call: ToolCall | None = None
    answer: str | None = None
    numbers: tuple[float, ...] = ()  # as they were written, before any sum was done


def read_step(text: str, tools: Definitions) -> Step:
    """The first call or answer in a reply. A step with neither was not written as a step.

    >>> read_step("Thought: Three at 1.1 each.\\nAction: pay(amount=3 * 1.1)", []).call
    ToolCall('pay', {'amount': 3.3})
    """
    if text.lstrip().startswith("<think>") and "</think>" in text:
        text = text.partition("</think>")[2]  # a call in there is only a draft
    label = _LABEL.search(text)
    if label is None or "<think>" in text[: label.start()]:
        return Step(text)
    rest = text[label.end() :]
    if label[1] != "Action":
        return Step(text, answer=_answer_in(text))
    name = _NAME.match(rest)
    if name is None:  # such as "Action: None", which the answer often follows
        return Step(text, answer=_answer_in(rest))
    for closing in islice(_CLOSING.finditer(rest, name.end(), MAX_CALL), MAX_CLOSINGS):
        try:
            tree = ast.parse("f" + rest[name.end() : closing.end()], mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        said = text[: label.end() + closing.end()]
        try:
            if inner := _call_inside(tree, tools):  # it is needed first, so it is this step
                return read_step(text[: label.end()] + ast.unparse(inner), tools)
            arguments = _arguments(tree, name[1], tools)
        except (ValueError, TypeError, ArithmeticError, RecursionError):
            return Step(said, ToolCall(name[1], problem=HOW_TO_CALL))
        call = read_call({"name": name[1], "arguments": arguments})
        constants: list[Any] = [
            each.value for each in ast.walk(tree) if isinstance(each, ast.Constant)
        ]
        return Step(said, call, numbers=tuple(filter(_is_number, constants)))
    return Step(text, ToolCall(name[1], problem=HOW_TO_CALL))


def after_thinking(text: str) -> str:
    """What a reasoning model wrote after its `<think>` block, or all of any other's reply."""
    return text.rpartition("</think>")[2]


def has_an_action(text: str) -> bool:
    """Whether the text is written as a step, with a thought and then an action."""
    return text.lstrip(" \n*#").startswith("Thought") and "Action" in _LABEL.findall(text)


def _answer_in(text: str) -> str | None:
    label = _LABEL.search(text)
    if label is None or label[1] == "Action":
        return None
    answer = text[label.end() :]
    return re.split(r"\n\W*(?:Thought|Action)\W*:", answer, maxsplit=1)[0].strip()


def _call_inside(tree: ast.expr, tools: Definitions) -> ast.Call | None:
    """The `find("Bo")` of `mail(to=find("Bo")["email"])`."""
    if not isinstance(tree, ast.Call):
        return None
    for value in [*tree.args, *(keyword.value for keyword in tree.keywords)]:
        while isinstance(value, ast.Subscript | ast.Attribute):
            value = value.value
        match value:
            case ast.Call(func=ast.Name(id=name)) if any(name == each["name"] for each in tools):
                return value
    return None


def _arguments(tree: ast.expr, name: str, tools: Definitions) -> dict[str, Any]:
    if not isinstance(tree, ast.Call) or not isinstance(tree.func, ast.Name):
        raise ValueError("It is not one call.")
    parameters: list[str] = []
    for tool in tools:
        if tool["name"] == name:
            parameters = list(tool["parameters"].get("properties", ()))
    pairs = list(zip(parameters[: len(tree.args)], map(_value, tree.args), strict=True))
    for keyword in tree.keywords:
        if keyword.arg is None:
            pairs += dict(_value(keyword.value)).items()
        else:
            pairs.append((keyword.arg, _value(keyword.value)))
    if len(dict(pairs)) < len(pairs):
        raise ValueError("An argument is given twice.")
    return dict(pairs)


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.Name(id=word) if word in _WORDS:
            return _WORDS[word]
        case ast.Name(id=word) if word[-1].isdigit():  # an id without its quotes, such as A301
            return word
        case ast.JoinedStr(values=parts):  # an f-string
            return "".join(str(_value(part)) for part in parts)
        case ast.FormattedValue(value=inside, format_spec=None):
            return _value(inside)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_value(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {_value(key): _value(value) for key, value in zip(keys, values, strict=True)}
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _SUMS:
            first, second = _value(left), _value(right)
            if _is_number(first) and _is_number(second):
                result = round(_SUMS[type(sign)](first, second), 10)
                return int(result) if result == int(result) else result
    raise ValueError("It is not a plain value.")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
