"""Text and tables, as people and spreadsheets really save them."""

import codecs
import csv
import io
import re

DELIMITERS = ",;\t"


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
    second_bytes = re.findall(rb"[\x81-\xfe](.)", data, re.DOTALL)
    return 2 * sum(byte >= b"\x80" for byte in second_bytes) >= len(second_bytes) > 0


def read_rows(text: str) -> list[list[str]]:
    """The rows of a table with commas, semicolons or tabs. Raises `csv.Error`.

    >>> read_rows("name;mark\\nAda;9,5")
    [['name', 'mark'], ['Ada', '9,5']]
    """
    if stated := re.match(r"sep=(.)\r?\n", text):  # Excel's own way to name the delimiter
        return [[], *_split(text[stated.end() :], stated[1])]

    def fit(delimiter: str) -> tuple[int, int]:
        """How many rows are as wide as the header would be, and how wide that is."""
        widths = [len(row) for row in _split(text[:50_000], delimiter)]
        header = next((width for width in widths if width > 1), 0)
        return (widths.count(header), header) if header else (0, 0)

    return _split(text, max(DELIMITERS, key=fit))


def _split(text: str, delimiter: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
