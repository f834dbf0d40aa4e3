"""Everything that can stand where a model stands: scripted, recorded or live."""

from .anthropic_messages import AnthropicModel
from .choice import lesson_model, live_model, recorded_model
from .encoders import live_embedder, live_recogniser, recorded_embedder, recorded_recogniser
from .exchanges import recorded_client
from .exports import export_tools
from .openai_chat import OpenAIChatModel, accumulate_deltas
from .openai_responses import OpenAIResponsesModel
from .prompting import PromptedModel, render_prompt
from .protocol import Model, ModelError
from .recorded import NotRecordedError, RecordedModel
from .scripted import ScriptedModel

__all__ = [
    "AnthropicModel",
    "Model",
    "ModelError",
    "NotRecordedError",
    "OpenAIChatModel",
    "OpenAIResponsesModel",
    "PromptedModel",
    "RecordedModel",
    "ScriptedModel",
    "accumulate_deltas",
    "export_tools",
    "lesson_model",
    "live_embedder",
    "live_model",
    "live_recogniser",
    "recorded_client",
    "recorded_embedder",
    "recorded_model",
    "recorded_recogniser",
    "render_prompt",
]
