"""Ready tools for the lessons."""

from .arithmetic import calculator
from .samples import get_time, get_weather, sample_tools, write_later

__all__ = ["calculator", "get_time", "get_weather", "sample_tools", "write_later"]
