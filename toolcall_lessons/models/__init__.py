"""Everything that can stand where a model stands: scripted, recorded or live."""

from .choice import lesson_model, live_model, recorded_model
from .prompting import render_prompt
from .protocol import Model, ModelError
from .recorded import NotRecordedError, RecordedModel
from .scripted import ScriptedModel

__all__ = [
    "Model",
    "ModelError",
    "NotRecordedError",
    "RecordedModel",
    "ScriptedModel",
    "lesson_model",
    "live_model",
    "recorded_model",
    "render_prompt",
]
