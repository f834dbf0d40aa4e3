"""Numbers as people write them in tables: 1,234.5 here, and 1.234,5 there."""

import math
import re
import unicodedata

_MISSING = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "无"}
_UNIT = r"(?:[$€£¥%元]|[A-Z]{3})"
_DRESSED = re.compile(rf"([-+]?)(?:{_UNIT} ?)?([-+]?[\d.,][\d.,' ]*?(?:[eE][-+]?\d+)?) ?{_UNIT}?")


def _written_with(point: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    return re.compile(rf"[-+]?(?:(?:\d+|{grouped})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?")


_PATTERNS = {".": _written_with(".", ","), ",": _written_with(",", ".")}


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def readings(cell: str) -> dict[str, float]:
    """The cell's value with each decimal mark that makes sense of it.

    >>> readings("1,234"), readings("€1,5"), readings("1.2.3")
    ({'.': 1234, ',': 1.234}, {',': 1.5}, {})
    """
    text = unicodedata.normalize("NFKC", cell[:100]).replace("−", "-").replace("’", "'")
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = f"-{text[1:-1]}"
    if len(cell) > 99 or not (match := _DRESSED.fullmatch(text)) or re.match(r"[A-Z]{3}\S", text):
        return {}
    found, text = {}, match[1] + match[2]
    for point, pattern in _PATTERNS.items():
        if pattern.fullmatch(text):
            plain = re.sub(rf"[^-+\deE{point}]", "", text).replace(",", ".")
            if math.isfinite(value := float(plain)):
                found[point] = int(plain) if plain.lstrip("+-").isdigit() else value
    return found
