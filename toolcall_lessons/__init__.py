"""How a language model's text becomes a safe tool call, and then an agent.

To follow one call, read `messages`, `parsing.stream`, `tools.registry` and `agents.loop`.
"""

from .agents import AgentLoop, AgentRun
from .execution import ToolTimeoutError, with_timeout
from .messages import Message, Reply, ToolCall, ToolResult
from .models import ScriptedModel
from .parsing import ToolCallStream, parse_tool_calls
from .tools import ToolRegistry, correct_tool_name, validate_tool_call

__all__ = [
    "AgentLoop",
    "AgentRun",
    "Message",
    "Reply",
    "ScriptedModel",
    "ToolCall",
    "ToolCallStream",
    "ToolRegistry",
    "ToolResult",
    "ToolTimeoutError",
    "correct_tool_name",
    "parse_tool_calls",
    "validate_tool_call",
    "with_timeout",
]
