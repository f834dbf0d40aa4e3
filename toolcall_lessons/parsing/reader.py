"""A cursor over text that has not all arrived yet.

Reading is written as generators. A bare `yield` means "wake me when there is more text", and
`yield from` passes the wait up to the stream. So a dialect reads top to bottom as though it had
the whole reply, and no way of splitting the reply can change what it sees.
"""

import re
from collections.abc import Generator
from functools import cache
from typing import TypeVar

T = TypeVar("T")
Reading = Generator[None, None, T]

SPACE = re.compile(r"\s*")
BLANKS = re.compile(r"[ \t]*")


@cache
def _search_pattern(markers: tuple[str, ...]) -> re.Pattern[str]:
    """Match a marker, or the beginning of one at the very end of the text."""
    beginnings = {marker[:size] for marker in markers for size in range(1, len(marker))}
    options = [re.escape(marker) for marker in markers]
    options += [re.escape(beginning) + r"\Z" for beginning in sorted(beginnings)]
    return re.compile("|".join(options))


class Reader:
    def __init__(self) -> None:
        self.buffer = ""
        self.index = 0  # the cursor, within the buffer
        self.closed = False
        self._offset = 0  # where the buffer starts, within the reply
        self._past: list[str] = []  # everything before the buffer

    @property
    def position(self) -> int:
        return self._offset + self.index

    def append(self, chunk: str) -> None:
        # Setting read text aside keeps the buffer short, and so each append cheap.
        self._past.append(self.buffer[: self.index])
        self._offset += self.index
        self.buffer = self.buffer[self.index :] + chunk
        self.index = 0

    def since(self, start: int) -> str:
        """The text from `start` to the cursor."""
        end = self.position
        self.seek(start)
        text = self.buffer[self.index : end - self._offset]
        self.seek(end)
        return text

    def seek(self, position: int) -> None:
        """Move the cursor to any position in the text received so far."""
        pieces = [self.buffer]
        while position < self._offset:
            piece = self._past.pop()
            unneeded = max(len(piece) - (self._offset - position), 0)
            if unneeded:
                self._past.append(piece[:unneeded])
            pieces.append(piece[unneeded:])
            self._offset -= len(pieces[-1])
        self.buffer = "".join(reversed(pieces))
        self.index = position - self._offset

    def peek(self) -> Reading[str]:
        """The next character, or "" at the end of the reply."""
        while self.index == len(self.buffer) and not self.closed:
            yield
        return self.buffer[self.index : self.index + 1]

    def accept(self, *options: str) -> Reading[str]:
        """Read the first option that comes next, and return it. Return "" if none does."""
        for option in options:
            while (ahead := self.buffer[self.index : self.index + len(option)]) != option:
                if self.closed or not option.startswith(ahead):
                    break
                yield
            else:
                self.index += len(option)
                return option
        return ""

    def take(self, run: re.Pattern[str], limit: int = 2**30) -> Reading[str]:
        """Read up to `limit` characters of one class, such as `[a-z]*`."""
        start = self.position
        while True:
            match = run.match(self.buffer, self.index, start + limit - self._offset)
            self.index = match.end() if match else self.index
            if self.index < len(self.buffer) or self.closed or self.position == start + limit:
                return self.since(start)
            yield

    def find(self, markers: tuple[str, ...]) -> Reading[str]:
        """Move to the next marker and return it, unread. Return "" at the end of the reply."""
        pattern = _search_pattern(markers)
        while True:
            match = pattern.search(self.buffer, self.index)
            self.index = match.start() if match else len(self.buffer)
            if match and match[0] in markers:
                return match[0]
            if not self.closed:
                yield
            elif match:
                self.index += 1  # the reply ended on half a marker, which is only text
            else:
                return ""
