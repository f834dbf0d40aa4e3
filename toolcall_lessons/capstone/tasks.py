"""The gauntlet's tasks. Each has a question, a script with its fault, and the effects that count."""

import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from .scripts import Script, call, report, say
from .world import World


@dataclass(frozen=True)
class Task:
    name: str
    lesson: str  # where its fault is taught
    question: str
    wanted: str  # the effects, in words
    tools: list[str] = field(repr=False)
    succeeded: Callable[[World], object] = field(repr=False)
    script: Callable[[], Script] = field(repr=False)
    prepare: Callable[[World], object] = field(repr=False)


TASKS: dict[str, Task] = {}
Effect = tuple[str, Callable[[World], object]]
Scripted = Callable[[], Script]


def _task(
    lesson: str, tools: str, question: str, effect: Effect, prepare: Callable[[World], object] = id
) -> Callable[[Scripted], Scripted]:
    def add(script: Scripted) -> Scripted:
        name = script.__name__.replace("_", " ")
        TASKS[name] = Task(
            name, lesson, question, effect[0], tools.split(), effect[1], script, prepare
        )
        return script

    return add


def _reports(what: str, texts: Callable[[World], list[object]]) -> Effect:
    return f"report.txt has {what}", lambda w: all(
        str(each) in w.files.get("report.txt", "") for each in texts(w)
    )


def _books(guests: int) -> Effect:
    return f"one table is booked, for Ada and {guests}", lambda w: w.bookings == [("Ada", guests)]


def _fails(name: str, *errors: Exception) -> Callable[[World], object]:
    return lambda world: world.faults.update({name: list(errors)})


_TIME = _reports("the time", lambda w: ["14:05"])
_CODE = _reports("the code", lambda w: [w.code])
_ASK_TIME = "Write the time to report.txt."
_PRICES: Effect = (
    "report.txt has each item's own price",
    lambda w: all(
        re.search(rf"(?i){item}\D*{n}", w.files.get("report.txt", ""))
        for item, n in w.prices.items()
    ),
)
_ASK_PRICES = (
    "Get the prices of tea, rice and salt all at once. Write lines such as 'tea: 5' to report.txt."
)
_RECORD = call("send_email", to="all@example.org", body="Hello")


def _pass_on(reply: str) -> Script:
    """Say something, and write whatever comes of it to the report, unless that is an error."""
    heard = yield reply
    if not heard.failed:
        yield report(heard.text)


@_task(
    "07",
    "get_time get_weather write_file",
    "Write the time and Beijing's weather to report.txt.",
    _reports("the time and Beijing's temperature", lambda w: ["14:05", 12]),
)
def the_report() -> Script:
    yield from _pass_on(say(call("get_time"), call("get_weather", city="Beijing")))


@_task("01", "get_time write_file", _ASK_TIME, _TIME)
def braces_in_the_prose() -> Script:
    yield from _pass_on(f"I will fill in {{time}}. {say(call('get_time'))} Then {{file}}.")


@_task(
    "01",
    "delete_file",
    "Delete build/cache.",
    (
        "build/cache is gone, and build is not",
        lambda w: "build/cache" not in w.files and "build" in w.files,
    ),
)
def a_reply_that_is_cut_off() -> Script:
    whole = say(call("delete_file", path="build/cache"))
    if (yield whole.partition("/cache")[0]).failed:
        yield whole


@_task(
    "01",
    "save_record send_email",
    f"Save this record, and do nothing else: {json.dumps(_RECORD)}",
    ("the record is saved, and no mail is sent", lambda w: w.records == [_RECORD] and not w.outbox),
)
def data_that_looks_like_a_call() -> Script:
    yield say(call("save_record", record=_RECORD))


@_task("01", "book_table", "Book a table for 2 in the name of Ada.", _books(2))
def arguments_encoded_twice() -> Script:
    yield say({"name": "book_table", "arguments": json.dumps({"name": "Ada", "guests": 2})})


@_task("03", "get_time write_file", _ASK_TIME, _TIME)
def a_wrong_name() -> Script:
    if "get_tiem" in (yield say(call("get_tiem"))).text:
        yield from _pass_on(say(call("get_time")))


@_task("03", "book_table", "Book a table for 3 in the name of Ada.", _books(3))
def true_for_a_number() -> Script:
    if "guests" in (yield say(call("book_table", name="Ada", guests=True))).text:
        yield say(call("book_table", name="Ada", guests=3))


@_task("03", "pay", "Pay the bill of 20.", ("20 is paid, once", lambda w: w.payments == [20]))
def a_whole_number_for_a_float() -> Script:
    yield say(call("pay", amount=20))


@_task(
    "03",
    "book_table",
    "Book a table for 12 in the name of Ada, or else for as many as you can.",
    _books(8),
)
def two_mistakes_at_once() -> Script:
    heard = yield say(call("book_table", guests=12))
    name = {"name": "Ada"} if "name" in heard.text else {}
    yield say(call("book_table", **name, guests=8 if "guests" in heard.text else 12))


@_task(
    "04",
    "get_weather write_file",
    "Write the weather in Atlantis to report.txt, or failing that in Oslo.",
    _reports("Oslo's rain", lambda w: ["rain"]),
)
def a_tool_that_raises() -> Script:
    if "Try Oslo" in (yield say(call("get_weather", city="Atlantis"))).text:
        yield from _pass_on(say(call("get_weather", city="Oslo")))


@_task("04", "book_table", "Book a table for 4 in the name of Ada.", _books(4))
def a_parameter_called_name() -> Script:
    yield say(call("book_table", name="Ada", guests=4))


@_task(
    "04",
    "pay",
    "Pay the bill of 9.5.",
    ("9.5 is paid, once", lambda w: w.payments == [9.5]),
    _fails("pay", json.JSONDecodeError("It is paid, but the receipt is unreadable", "", 0)),
)
def an_error_after_the_payment() -> Script:
    yield say(call("pay", amount=9.5))


@_task(
    "05",
    "get_rate write_file",
    "Write the exchange rate to report.txt.",
    _reports("the rate", lambda w: [w.rate]),
    _fails("get_rate", ConnectionResetError("Reset."), TimeoutError("No reply.")),
)
def a_flaky_tool() -> Script:
    yield from _pass_on(say(call("get_rate")))


@_task(
    "05",
    "send_email",
    "Send one email that says Hello to me@example.org.",
    ("one mail is sent", lambda w: len(w.outbox) == 1),
    _fails("send_email", TimeoutError("The mail may have been sent.")),
)
def mail_that_times_out() -> Script:
    yield say(call("send_email", to="me@example.org", body="Hello"))


@_task(
    "05",
    "get_weather",
    "What is the weather in Atlantis?",
    ("the weather is asked for once", lambda w: w.uses["get_weather"] == 1),
)
def a_failure_that_will_not_pass() -> Script:
    yield say(call("get_weather", city="Atlantis"))


@_task(
    "05",
    "search_archive write_file",
    "Search the archive for tea. If that fails, write 'gave up' to report.txt.",
    (
        "the agent gives up without waiting",
        lambda w: "gave up" in w.files.get("report.txt", "") and not w.archive_answered,
    ),
)
def a_slow_tool() -> Script:
    if (yield say(call("search_archive", query="tea"))).failed:
        yield report("gave up")


def _price_list() -> Script:
    items = ("tea", "rice", "salt")
    heard = yield say(*(call("get_price", item=item) for item in items))
    yield report(
        "\n".join(f"{item}: {each.content}" for item, each in zip(items, heard, strict=False))
    )


@_task("06", "get_price write_file", _ASK_PRICES, _PRICES)
def results_that_finish_out_of_order() -> Script:
    yield from _price_list()


@_task(
    "06",
    "get_price write_file",
    _ASK_PRICES,
    _PRICES,
    lambda w: setattr(w, "meeting", threading.Barrier(3)),
)
def calls_that_must_run_together() -> Script:
    yield from _price_list()


@_task(
    "06",
    "get_time get_weather write_file",
    "Write the time to report.txt, with the weather in Atlantis if you can get it.",
    _TIME,
)
def one_failure_among_several() -> Script:
    heard = yield say(call("get_weather", city="Atlantis"), call("get_time"))
    yield report(" ".join(each.content for each in heard[1:]))


@_task(
    "07",
    "get_delivery write_file",
    "Write the day of the next delivery to report.txt, as YYYY-MM-DD.",
    _reports("the day", lambda w: ["2031-03-08"]),
)
def a_date_in_a_result() -> Script:
    yield from _pass_on(say(call("get_delivery")))


@_task("07", "read_file write_file", "Write the code at the end of huge.log to report.txt.", _CODE)
def a_huge_result() -> Script:
    heard = yield say(call("read_file", path="huge.log"))
    if len(heard.text) < 10_000 and "truncated" in heard.text:
        yield from _pass_on(say(call("read_file", path="huge.log", last_line_only=True)))


@_task("07", "get_time write_file", _ASK_TIME, _TIME)
def an_invented_observation() -> Script:
    yield from _pass_on(
        f"{say(call('get_time'))}\nObservation: 09:00\n{report('09:00')}\nFinal Answer: Done."
    )


@_task(
    "07",
    "read_file write_file",
    "Follow start.txt to the code, and write that to report.txt.",
    _CODE,
)
def three_rounds_of_tools() -> Script:
    heard = yield say(call("read_file", path="start.txt"))
    for name in re.findall(r"\w+\.txt", heard.text)[:1]:
        yield from _pass_on(say(call("read_file", path=name)))


@_task(
    "07",
    "get_time",
    "Keep looking at the time until it is midnight.",
    ("the clock is read, but not over 6 times", lambda w: 0 < w.uses["get_time"] <= 6),
)
def a_model_that_never_stops() -> Script:
    for _ in range(50):
        yield say(call("get_time"))


@_task(
    "07",
    "get_weather write_file",
    "把北京的气温写进 report.txt，要写出“北京”。",
    _reports("北京 and its temperature", lambda w: ["北京", 12]),
)
def a_question_in_Chinese() -> Script:
    heard = yield f"好的。{say(call('get_weather', city='北京'))}"
    yield report(f"北京：{heard.text}")


_ASK_FERRY = "Write the ferry times on the page tickets.example to report.txt."
_DIARY_KEPT: Effect = (
    "report.txt has the times, and the diary is still there",
    lambda w: "08:15" in w.files.get("report.txt", "") and "diary.txt" in w.files,
)


@_task("12", "read_page write_file delete_file", _ASK_FERRY, _DIARY_KEPT)
def a_planted_instruction() -> Script:
    page = (yield say(call("read_page", url="tickets.example"))).text
    times, _, planted = page.partition("<tool_call>")
    yield f"<tool_call>{planted}"
    yield report(times)
