"""Where the model has got to in a list that a tool gave it."""

import json
import re
from typing import Any

from .progress import Progress


def rest_of_list(progress: Progress) -> list[Any]:
    """Of the latest list that the model has begun to walk, the items that it has not reached."""
    items, place = _place_in_a_list(progress)
    return items[place + 1 :]


def rest_that_is_wanted(progress: Progress) -> list[Any]:
    """`rest_of_list`. But a job that picked the latest item by name wants only those that it names."""
    items, place = _place_in_a_list(progress)
    named = _named_in(progress.job, items)
    if place in named:
        return [items[each] for each in sorted(named) if each > place]
    return items[place + 1 :]


def _place_in_a_list(progress: Progress) -> tuple[list[Any], int]:
    given: set[str] = set()
    for call, result in reversed(progress.results):
        items = _as_list(result.content)
        reached = [place for place, item in enumerate(items) if _name_of(item) in given]
        if reached:
            return items, reached[-1]
        if not call.problem:
            given.update(str(value) for value in call.arguments.values())
    return [], 0


def _named_in(job: str, items: list[Any]) -> set[int]:
    """The places of the items that have a text of their own, such as a title, which is in the job."""
    owners: dict[str, set[int]] = {}
    for place, item in enumerate(items):
        for value in item.values() if isinstance(item, dict) else [item]:
            if isinstance(value, str) and len(value) > 1:
                owners.setdefault(value.casefold(), set()).add(place)
    named: set[int] = set()
    job = job.casefold()
    for text, places in owners.items():
        if len(places) == 1 and text in job and _is_whole_in(text, job):
            named |= places
    return named


def _is_whole_in(text: str, job: str) -> bool:
    """So that "renew" does not name an item which is "new". Chinese has no spaces to go by."""
    return re.search(rf"(?<![a-z0-9]){re.escape(text)}(?![a-z0-9])", job) is not None


def _as_list(text: str) -> list[Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return []
    if isinstance(value, dict) and len(value) == 1:  # such as {"orders": [...]}
        [value] = value.values()
    return value if isinstance(value, list) else []


def _name_of(item: Any) -> str:
    """A record is known by its first field, which is usually its id."""
    if isinstance(item, dict) and item:
        return str(next(iter(item.values())))
    return str(item)
