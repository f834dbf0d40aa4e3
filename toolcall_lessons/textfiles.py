"""Text and tables, as people and spreadsheets really save them."""

import codecs
import csv
import io
import re
from collections import Counter

DELIMITERS = "\t;,"  # in a tie the rarer one wins, since commas are in numbers and titles too
_STATED = re.compile(r"sep=(.)\r?\n")  # Excel's own way to name the delimiter


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16, GBK or Windows-1252, whichever the bytes are.

    >>> decode("张伟".encode("gbk")), decode("Müller".encode("cp1252"))
    ('张伟', 'Müller')
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("gb18030" if is_gbk(data) else "cp1252", "replace")


def is_gbk(data: bytes) -> bool:
    """An accent before a letter is valid GBK too, but in Chinese most pairs have two high bytes."""
    try:
        data.decode("gb18030")
    except UnicodeDecodeError:
        return False
    # So are two small accented letters inside a word, as in Größe, though only as a rare character.
    data = re.sub(rb"(?<=[A-Za-z])[\xdf-\xff]{2}(?![\x80-\xff])", b"\xe9e", data)
    second_bytes = re.findall(rb"[\x81-\xfe](.)", data, re.DOTALL)
    return 2 * sum(byte >= b"\x80" for byte in second_bytes) >= len(second_bytes) > 0


def read_rows(text: str, strict: bool = False) -> list[list[str]]:
    """The rows of a table with commas, semicolons or tabs. Raises `csv.Error`.

    >>> read_rows("name;mark\\nAda;9,5")
    [['name', 'mark'], ['Ada', '9,5']]
    """
    return _split(
        _STATED.sub("\n", text, count=1) if _STATED.match(text) else text,
        find_delimiter(text),
        strict,
    )


def find_delimiter(text: str) -> str:
    if stated := _STATED.match(text):
        return stated[1]

    def fit(delimiter: str) -> int:
        """How many rows have the commonest width."""
        widths = Counter(len(row) for row in _split(text[:50_000], delimiter) if len(row) > 1)
        return max(widths.values(), default=0)

    return max(DELIMITERS, key=fit)


def _split(text: str, delimiter: str, strict: bool = False) -> list[list[str]]:
    lines = io.StringIO(text, newline="")
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=strict, strict=strict))
