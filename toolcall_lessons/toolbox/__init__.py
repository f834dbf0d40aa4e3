"""Ready tools, their sample data, and toolsets from YAML."""

from ..jsonfiles import ConfigError
from .arithmetic import calculator
from .batch import mixed_batch, sample_workspace
from .clock import get_current_time
from .composites import read_and_convert, search_and_analyze
from .converting import format_converter
from .files import file_reader, local_file_search, write_file
from .images import preprocess_image_arguments
from .pretend import send_email, web_search
from .python import run_python
from .samples import get_time, get_weather, sample_catalogue, sample_tools, write_later
from .tables import table_analyzer
from .tool_messages import execute_tool_calls, get_tools_schema
from .toolsets import Toolset

__all__ = [
    "ConfigError",
    "Toolset",
    "calculator",
    "execute_tool_calls",
    "file_reader",
    "format_converter",
    "get_current_time",
    "get_time",
    "get_tools_schema",
    "get_weather",
    "local_file_search",
    "mixed_batch",
    "preprocess_image_arguments",
    "read_and_convert",
    "run_python",
    "sample_catalogue",
    "sample_tools",
    "sample_workspace",
    "search_and_analyze",
    "send_email",
    "table_analyzer",
    "web_search",
    "write_file",
    "write_later",
]
