"""Which model a lesson talks to."""

import json
import os
from pathlib import Path

from .protocol import Model, ModelError
from .recorded import DEFAULT_MAX_TOKENS, RecordedModel, RecordingModel

LIVE_VARIABLE = "TOOLCALL_MODEL"
RECORD_VARIABLE = "TOOLCALL_RECORD"  # how `toolcall-lessons record` reaches a notebook's kernel


def lesson_model(max_tokens: int = DEFAULT_MAX_TOKENS) -> Model:
    """The course's recordings, or the live model that `TOOLCALL_MODEL` names.

    >>> lesson_model()
    <recorded replies of SmolLM2-1.7B-Instruct>
    """
    name = os.environ.get(LIVE_VARIABLE)
    return live_model(name, max_tokens) if name else recorded_model(max_tokens)


def recorded_model(max_tokens: int = DEFAULT_MAX_TOKENS) -> RecordedModel:
    """The course's recordings, whatever `TOOLCALL_MODEL` says: `recorded_model().reply(...)`."""
    if not os.environ.get(RECORD_VARIABLE):
        return RecordedModel(max_tokens=max_tokens)
    from .openai_chat import TEMPERATURE

    job = json.loads(os.environ[RECORD_VARIABLE])
    labels = {
        "model": job["model"].partition(":")[2],
        "quantisation": job["quantisation"],
        "settings": {"temperature": TEMPERATURE},
    }
    return RecordingModel(
        Path(job["path"]), max_tokens, live_model(job["model"], max_tokens), labels
    )


def live_model(name: str, max_tokens: int = DEFAULT_MAX_TOKENS) -> Model:
    """A live model by name: `live_model("openai:NAME")`."""
    provider, _, model = name.partition(":")
    if provider != "openai" or not model:
        raise ModelError(f"Cannot tell which model {name!r} is. Write it as openai:NAME.")
    from .openai_chat import OpenAIChatModel  # the SDK takes half a second to import

    return OpenAIChatModel(model, max_tokens)
