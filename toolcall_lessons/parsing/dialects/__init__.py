"""One module for each way of writing a call."""

from . import bare_json, fenced_json, react, tool_call_json

DIALECTS = (tool_call_json.DIALECT, fenced_json.DIALECT, bare_json.DIALECT, react.DIALECT)
