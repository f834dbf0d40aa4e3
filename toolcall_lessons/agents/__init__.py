"""The loop that joins a model to its tools."""

from .history import trim_history
from .loop import AgentLoop, AgentRun
from .serialization import serialize_tool_result

__all__ = ["AgentLoop", "AgentRun", "serialize_tool_result", "trim_history"]
