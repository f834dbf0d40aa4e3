"""A model whose replies you write yourself."""

from collections.abc import Callable, Iterable, Sequence

from ..messages import Message, Reply
from .protocol import Definitions, ModelError, OnChunk, deliver

Script = Iterable[str | Reply] | Callable[[list[Message]], str | Reply]


class ScriptedModel:
    """Gives the replies in a list, one by one, or whatever a function makes of the conversation.

    >>> ScriptedModel(["Hello."]).reply([Message("user", "Hi")]).text
    'Hello.'
    """

    def __init__(self, script: Script) -> None:
        if isinstance(script, str):
            raise TypeError("A script is a list of replies. Put a single reply in [brackets].")
        self._script = script if callable(script) else iter(script)
        self.times_asked = 0

    def reply(
        self, messages: Sequence[Message], tools: Definitions = (), on_chunk: OnChunk = None
    ) -> Reply:
        self.times_asked += 1
        script = self._script
        reply = script(list(messages)) if callable(script) else next(script, None)
        if reply is None:
            raise ModelError(
                f"The model was asked for reply {self.times_asked}, but its script has ended."
            )
        if isinstance(reply, str):
            reply = Reply(reply, chunks=[reply[i : i + 4] for i in range(0, len(reply), 4)])
        return deliver(reply, on_chunk)
