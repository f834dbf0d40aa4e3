"""Finding where a JSON value ends, in text that arrives in pieces."""

MAX_DEPTH = 200
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"

# What may stand between brackets and strings: punctuation, numbers, and the letters of true,
# false, null and their Python spellings. Anything else shows early that this is not JSON.
_BETWEEN = frozenset(" \t\r\n,:0123456789.+-aeEfFlnNorstTu")


class JsonScanner:
    """Follows one object, list or string. Its state is all it needs, so nothing is read twice."""

    def __init__(self) -> None:
        self.depth = 0
        self.quote = ""  # the quote that opened the current string, if we are in one
        self.escaped = False
        self.problem = ""

    def advance(self, text: str) -> int | None:
        """Read a piece. If the value ends or goes wrong in it, return where, and otherwise None."""
        quote, escaped = self.quote, self.escaped
        if quote and not escaped and quote not in text and "\\" not in text:
            return None
        end = 0
        for character in text:
            end += 1
            if escaped:
                escaped = False
            elif quote:
                if character == "\\":
                    escaped = True
                elif character == quote:
                    quote = ""
                    if not self.depth:
                        break
            elif character in _BETWEEN:
                pass
            elif character in "\"'":
                quote = character
            elif character in "{[":
                self.depth += 1
                if self.depth > MAX_DEPTH:
                    self.problem = TOO_DEEP
                    break
            elif character in "}]":
                self.depth -= 1
                if not self.depth:
                    break
            else:
                self.problem = (
                    f"{character!r} cannot stand here in JSON. Close every brace, put quotes "
                    'around text, and write a quote inside text as \\"'
                )
                return end - 1
        else:
            self.quote, self.escaped = quote, escaped
            return None
        self.quote = ""
        return end
