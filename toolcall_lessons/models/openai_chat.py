"""A live model behind OpenAI's Chat Completions API, with the tools in the prompt."""

import os
from collections.abc import Sequence
from typing import Any

import openai

from ..messages import Message, Reply
from .prompting import render_prompt
from .protocol import Definitions, ModelError, OnChunk

TEMPERATURE = 0


class OpenAIChatModel:
    """`OPENAI_API_KEY` and `OPENAI_BASE_URL` say where the model is. A local server needs no key."""

    def __init__(self, name: str, max_tokens: int) -> None:
        key = os.environ.get("OPENAI_API_KEY")
        if not key and not os.environ.get("OPENAI_BASE_URL"):
            raise ModelError("Set OPENAI_API_KEY, or set OPENAI_BASE_URL to a local server.")
        self.name = name
        self.max_tokens = max_tokens
        self._client = openai.OpenAI(api_key=key or "no-key-needed")

    def __repr__(self) -> str:
        return f"<live model openai:{self.name}>"

    def reply(
        self, messages: Sequence[Message], tools: Definitions = (), on_chunk: OnChunk = None
    ) -> Reply:
        chat: Any = render_prompt(messages, tools)
        chunks, finish = [], None
        try:
            with self._client.chat.completions.create(
                model=self.name,
                messages=chat,
                temperature=TEMPERATURE,
                max_tokens=self.max_tokens,
                stream=True,
            ) as events:
                for choice in (choice for event in events for choice in event.choices):
                    finish = choice.finish_reason or finish
                    if text := choice.delta.content:
                        chunks.append(text)
                        if on_chunk is not None:
                            on_chunk(text)
        except openai.APIError as error:
            # Servers quote a wrong key back, sometimes half masked.
            refused = isinstance(error, openai.AuthenticationError)
            reason = "the key was refused" if refused else error.message.rstrip(".")
            reason = reason.replace(str(self._client.api_key), "[key]")
            raise ModelError(f"No reply from {self._client.base_url.host}: {reason}.") from None
        if finish is None:
            raise ModelError("The connection closed before the model had finished its reply.")
        return Reply("".join(chunks), [], "end" if finish == "stop" else finish, chunks)
