import urllib.error
from types import SimpleNamespace

import pytest

from toolcall_lessons import ToolCall, ToolRegistry, ToolTimeoutError
from toolcall_lessons.execution import is_retryable, with_retry


def decorated(error, **attributes):
    for name, value in attributes.items():
        setattr(error, name, value)
    return error


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (TimeoutError(), True),
        (ToolTimeoutError(), True),
        (ConnectionResetError(), True),
        (urllib.error.URLError(ConnectionRefusedError()), True),
        (decorated(RuntimeError(), __cause__=TimeoutError()), True),
        (decorated(RuntimeError(), response=SimpleNamespace(status_code=429)), True),
        (decorated(ConnectionError(), status_code=404), False),
        (decorated(KeyError(), __context__=TimeoutError()), False),
        (FileNotFoundError(), False),
        (ValueError("timeout"), False),
        (None, False),
    ],
)
def test_only_passing_failures_are_retryable(error, expected):
    assert is_retryable(error) is expected


def attempts(error, arguments, idempotent=False, **options):
    tools, seen, slept = ToolRegistry(), [], []

    @tools.register(idempotent=idempotent)
    def tool(delay: int):
        seen.append(delay)
        raise error

    execute = with_retry(tools.execute, tools.is_idempotent, sleep=slept.append, **options)
    assert not execute(ToolCall("tool", arguments)).ok
    return seen, slept


def test_waits_double_up_to_the_cap_with_jitter():
    seen, slept = attempts(
        TimeoutError(), {"delay": 600}, True, retries=4, max_delay=3, random=lambda: 0
    )
    assert (seen, slept) == ([600] * 5, [0.25, 0.5, 1, 1.5])


def test_a_tool_is_not_retried_unless_it_says_that_is_safe():
    assert attempts(ConnectionError(), {"delay": 1}) == ([1], [])


def test_permanent_failures_and_invalid_calls_are_not_retried():
    assert attempts(KeyError(), {"delay": 1}, True) == ([1], [])
    assert attempts(TimeoutError(), {}, True) == ([], [])
