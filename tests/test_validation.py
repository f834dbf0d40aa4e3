import pytest

from toolcall_lessons import ToolCall, correct_tool_name, validate_tool_call
from toolcall_lessons.tools import fill_default_arguments


def problems(arguments, parameters):
    return validate_tool_call(ToolCall("f", arguments), [{"name": "f", "parameters": parameters}])


@pytest.mark.parametrize(
    ("value", "kind", "valid"),
    [
        (True, "int", False),
        (True, "number", False),
        (3, "float", True),
        ("3", "integer", False),
        (1, "bool", False),
    ],
)
def test_types_are_json_types(value, kind, valid):
    assert (problems({"x": value}, {"x": {"type": kind}}) == []) == valid


def test_every_problem_is_reported_at_once():
    rules = {
        "n": {"anyOf": [{"type": "integer", "maximum": 8}, {"type": "null"}]},
        "at": {"type": "object", "required": ["city"]},
        "unit": {"enum": ["C"]},
    }
    schema = {"type": "object", "properties": rules, "required": ["a", "b"]}
    assert problems({"n": 12, "at": {}, "unit": "度", "x": 1}, schema) == [
        "'n' must be at most 8, but it is 12.",
        "'at.city' is required, but it is missing.",
        '\'unit\' must be one of ["C"], but it is "度".',
        "'a' is required, but it is missing.",
        "'b' is required, but it is missing.",
        "'x' is not a parameter. Use only: n, at, unit.",
    ]


@pytest.mark.parametrize("name", ["query", "type", "properties", "required"])
def test_flat_parameters_may_have_any_name(name):
    flat = {name: {"type": "str", "required": True}}
    assert problems({name: "x"}, flat) == []
    assert problems({}, flat) == [f"{name!r} is required, but it is missing."]


def test_a_reference_is_never_fetched(tmp_path):
    (tmp_path / "anything.json").write_text("{}", encoding="utf-8")
    [problem] = problems({"x": 1}, {"x": {"$ref": (tmp_path / "anything.json").as_uri()}})
    assert "anything.json" in problem


def test_defaults_are_filled_at_depth_and_never_shared():
    row = {"properties": {"tags": {"default": []}}}
    schema = {"properties": {"rows": {"items": row}, "page": {"default": {}, **row}}}
    fill_default_arguments({}, schema)["page"]["tags"].append("x")
    assert fill_default_arguments({"rows": [{}]}, schema) == {
        "rows": [{"tags": []}],
        "page": {"tags": []},
    }


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *[
            (typo, "search")
            for typo in ("serach", "serch", "searchh", "SEARCH", "esarch", " search")
        ],
        *[
            (typo, "get_weather")
            for typo in ("get_wether", "getWeather", "get-weather", "getweather")
        ],
        *[(typo, "get_weather") for typo in ("gte_weather", "get_weathr", "GetWaether")],
        ("calculater", "calculator"),
        ("delete_flie", "delete_file"),
        ("parse_jsno", "parse_json"),
    ],
)
def test_a_typo_is_corrected(written, meant):
    assert correct_tool_name(written, [meant, "send_email"]) == meant


@pytest.mark.parametrize(
    "pair",
    [
        "undelete_file/delete_file",
        "unlock_account/lock_account",
        "set_time/get_time",
        "block_user/lock_user",
        "charge_card/change_card",
        "async_run/sync_run",
        "encode/decode",
        "send_money/spend_money",
        "api_v1/api_v2",
        "delete_file/delete_files",
        "untie/unite",
        "read_json/read_jsonl",
        "unlink_post/unlike_post",
        "insert_rows/invert_rows",
        "resend_mail/send_mail",
        "开灯/关灯",
        "delete_all/delete",
        "pull_branch/poll_branch",
    ],
)
def test_a_different_action_is_never_a_correction(pair):
    one, other = pair.split("/")
    for written, tool in ((one, other), (other, one)):
        with pytest.raises(ValueError, match=tool):
            correct_tool_name(written, [tool])


def test_a_typo_with_two_readings_only_suggests():
    with pytest.raises(ValueError, match="'read_file' or 'read_film'"):
        correct_tool_name("read_fil", ["read_file", "read_film", "search"])
