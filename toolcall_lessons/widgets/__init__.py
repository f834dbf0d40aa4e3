"""The lessons' demos and figures. They draw, and leave the work to the rest of the package."""

from .agent import agent_demo
from .approval import approval_demo
from .capstone import chat_demo, scoreboard_demo
from .descriptions import description_demo
from .dialects import dialects_demo
from .errors import show_errors
from .experiments import experiments_demo, plot_accuracy
from .extraction import extraction_demo
from .figures import course_map, plot_recall, plot_timings
from .forms import toolbox_demo
from .gantt import gantt_demo
from .names import names_demo
from .patterns import patterns_demo
from .protocol import mcp_demo
from .retry import retry_demo
from .round_trip import round_trip_demo
from .schema import schema_demo
from .selection import selection_demo
from .streaming import streaming_demo
from .stress import stress_demo
from .validation import validation_demo
from .wire import wire_demo

__all__ = [
    "agent_demo",
    "approval_demo",
    "chat_demo",
    "course_map",
    "description_demo",
    "dialects_demo",
    "experiments_demo",
    "extraction_demo",
    "gantt_demo",
    "mcp_demo",
    "names_demo",
    "patterns_demo",
    "plot_accuracy",
    "plot_recall",
    "plot_timings",
    "retry_demo",
    "round_trip_demo",
    "schema_demo",
    "scoreboard_demo",
    "selection_demo",
    "show_errors",
    "streaming_demo",
    "stress_demo",
    "toolbox_demo",
    "validation_demo",
    "wire_demo",
]
