"""What a dialect is."""

from collections.abc import Callable
from dataclasses import dataclass

from ..messages import ToolCall
from .reader import Reading
from .results import Unreadable
from .scan import Scan
from .values import CUT_OFF


@dataclass(frozen=True, eq=False)  # hashed by identity, which is quick
class Dialect:
    """One way of writing a call.

    `read` starts with the cursor on one of the `markers`. It returns True if what it read was
    markup, False if it was prose, and None to let the next dialect with that marker try. It raises
    `Unreadable` for a broken call. For a dialect of your own, `between` is the easy way.
    """

    name: str
    markers: tuple[str, ...]
    read: Callable[[Scan], Reading[bool | None]]
    write: Callable[[ToolCall], str]

    @classmethod
    def between(
        cls,
        name: str,
        opening: str,
        closing: str,
        read_body: Callable[[str], ToolCall],
        write_body: Callable[[ToolCall], str],
    ) -> "Dialect":
        """A dialect whose body stands between two markers, and cannot contain the second.

        `read_body` raises `ValueError` for a broken body, with a message for the model.

        >>> Dialect.between("bang", "<<", ">>", ToolCall, lambda call: call.name).write(ToolCall("go"))
        '<<go>>'
        """
        if not opening or not closing:
            raise ValueError("A dialect's markers cannot be empty.")

        def read(scan: Scan) -> Reading[bool]:
            start = scan.reader.position
            yield from scan.reader.accept(opening)
            body = yield from scan.reader.take_until(closing)
            if not (yield from scan.reader.accept(closing)):
                raise Unreadable(CUT_OFF, scan.reader.position)
            try:
                call = read_body(body)
            except ValueError as error:
                raise Unreadable(str(error).rstrip("."), start) from None
            scan.add_call(call.name, call.arguments, start, call.id)
            return True

        return cls(name, (opening,), read, lambda call: opening + write_body(call) + closing)
