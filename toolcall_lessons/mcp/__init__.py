"""The Model Context Protocol, on its official SDK: a registry as a server, a server as tools."""

from .client import MCPConnection, MCPToolError
from .server import serve

__all__ = ["MCPConnection", "MCPToolError", "serve"]
