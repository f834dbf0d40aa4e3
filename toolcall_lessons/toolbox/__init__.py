"""Ready tools for the lessons."""

from .arithmetic import calculator
from .clock import get_current_time
from .samples import get_time, get_weather, sample_tools, write_later

__all__ = [
    "calculator",
    "get_current_time",
    "get_time",
    "get_weather",
    "sample_tools",
    "write_later",
]
