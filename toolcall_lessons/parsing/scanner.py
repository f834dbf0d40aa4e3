"""Finding where a JSON value ends, in text that arrives in pieces."""

import re

MAX_DEPTH = 200

# What may stand between brackets and strings: punctuation, numbers, and the letters of true,
# false, null and their Python spellings. Anything else shows early that this is not JSON.
_BETWEEN = re.compile(r"[\s,:0-9.+\-aeEfFlnNorstTu]*")
_STRING_BODY = {quote: re.compile(rf"[^{quote}\\]*") for quote in "\"'"}


class JsonScanner:
    """Follows one object, list or string. Its state is all it needs, so nothing is read twice."""

    def __init__(self) -> None:
        self.depth = 0
        self.quote = ""  # the quote that opened the current string, if we are in one
        self.escaped = False
        self.done = False
        self.problem = ""

    def advance(self, text: str, index: int = 0) -> int:
        """Read from `index` until the value is done, goes wrong or the text ends. Return where."""
        while not (self.done or self.problem) and index < len(text):
            if self.escaped:
                self.escaped = False
                index += 1
                continue
            run = (_STRING_BODY[self.quote] if self.quote else _BETWEEN).match(text, index)
            index = run.end() if run else index
            if index < len(text):
                self._step(text[index])
                index += not self.problem
        return index

    def _step(self, character: str) -> None:
        if self.quote:
            self.escaped = character == "\\"
            self.quote = self.quote if self.escaped else ""
        elif character in "\"'":
            self.quote = character
        elif character in "{[":
            self.depth += 1
            if self.depth > MAX_DEPTH:
                self.problem = f"it is nested more than {MAX_DEPTH} levels deep"
        elif character in "}]":
            self.depth -= 1
        else:
            self.problem = (
                f"{character!r} cannot stand here in JSON. Close every brace, put quotes "
                'around text, and write a quote inside text as \\"'
            )
        self.done = self.depth == 0 and not self.quote and not self.problem
