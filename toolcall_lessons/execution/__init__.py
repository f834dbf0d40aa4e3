"""Policies around "run this call". None applies unless you ask for it."""

from .dependencies import plan_waves, resolve_parameter_dependencies
from .parallel import ParallelToolScheduler
from .retry import call_tool_with_retry, is_retryable, with_retry
from .timeout import ToolTimeoutError, with_timeout

__all__ = [
    "ParallelToolScheduler",
    "ToolTimeoutError",
    "call_tool_with_retry",
    "is_retryable",
    "plan_waves",
    "resolve_parameter_dependencies",
    "with_retry",
    "with_timeout",
]
