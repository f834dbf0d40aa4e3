"""The loop that joins a model to its tools, and other patterns on the same registry and policies."""

from .chain import ToolChain
from .history import trim_history
from .loop import AgentLoop, AgentRun
from .orchestrator import Orchestrator
from .planning import plan_and_execute
from .react import ReActAgent
from .repair import resilient_tool_call
from .serialization import serialize_tool_result

__all__ = [
    "AgentLoop",
    "AgentRun",
    "Orchestrator",
    "ReActAgent",
    "ToolChain",
    "plan_and_execute",
    "resilient_tool_call",
    "serialize_tool_result",
    "trim_history",
]
