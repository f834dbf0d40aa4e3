"""Mending a misspelt tool name without ever changing what it asks for."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import Levenshtein  # GPL-licensed, so it is imported here and nowhere else

_WORD_BOUNDARY = re.compile(r"[\s_.\-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_VOWEL_PAIR = re.compile(r"[aeiou]{2}")
_RARE = 100  # the dictionary has oddities such as "gte", with counts below this


def correct_tool_name(name: str, names: Iterable[str]) -> str:
    """The one tool that `name` plainly means. Otherwise `ValueError`, with suggestions.

    Case and separators may differ, and one word may hold one typo.

    >>> correct_tool_name("serach", ["search", "delete_file"])
    'search'
    """
    names = list(names)
    if name in names:
        return name
    words = _words(name)
    matches = [known for known in names if "".join(_words(known)) == "".join(words)]
    matches = matches or [known for known in names if _one_word_mistyped(words, _words(known))]
    if len(matches) != 1:
        raise ValueError(no_such_tool(name, names))
    return matches[0]


def no_such_tool(name: str, names: Iterable[str]) -> str:
    """The error for an unknown name, with up to three ways out."""
    shown = name[:100]
    likeness = {known: similarity(shown.lower(), known.lower()) for known in names}
    ranked = sorted(likeness, key=lambda known: -likeness[known])
    if close := [repr(known) for known in ranked[:3] if likeness[known] >= 0.5]:
        return f"No tool {shown!r}. Did you mean {' or '.join(close)}?"
    return f"No tool {shown!r}. The tools are: {', '.join(likeness) or 'none'}."


def similarity(one: str, other: str) -> float:
    """The share of the longer name that needs no edit. Good for suggesting, and not for deciding."""
    return 1 - Levenshtein.distance(one, other) / max(len(one), len(other), 1)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD_BOUNDARY.split(name) if word]


def _one_word_mistyped(written: list[str], known: list[str]) -> bool:
    if len(written) != len(known):
        return False
    differing = [pair for pair in zip(written, known, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_typo(*differing[0])


def _is_typo(written: str, meant: str) -> bool:
    if not (written + meant).isalpha() or not (written + meant).isascii():
        return False  # v1 is not v2, and in Chinese one character is a whole word
    edits = Levenshtein.distance(written, meant, score_cutoff=2)
    if edits == 1 and len(meant) >= 6 and written in _with_a_vowel_lost(meant):
        return True  # "wether" and "crate" are in the dictionary, but nobody meant them
    swapped = edits == 2 and any(
        written == meant[:i] + meant[i + 1] + meant[i] + meant[i + 2 :]
        for i in range(len(meant) - 1)
    )
    # "charge" is one letter from "change". What marks a typo is that it is no word at all.
    if swapped:
        return _frequency(written) <= _RARE
    # A new first letter makes a new verb: get and set, sync and async.
    slipped = edits == 1 and len(meant) >= 4 and written[0] == meant[0]
    return slipped and _frequency(meant) > 0 and _frequency(written) == 0


def _with_a_vowel_lost(word: str) -> set[str]:
    places = [place for pair in _VOWEL_PAIR.finditer(word) for place in range(*pair.span())]
    return {word[:place] + word[place + 1 :] for place in places}


def _frequency(word: str) -> int:
    return int(_dictionary()[word])


@cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker  # the word list takes 0.3 s to load

    return SpellChecker()
