"""Our server with the SDK's client, and our client with servers of our own and of others."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner
from conftest import need
from lab_browser import free_port, stop
from mcp import Client, StdioServerParameters
from scripted_provider import Turn

from toolcall_lessons import ToolCall, ToolRegistry
from toolcall_lessons.cli import commands
from toolcall_lessons.execution import ParallelToolScheduler
from toolcall_lessons.mcp import MCPConnection

pytestmark = pytest.mark.xdist_group("mcp")

SERVER = """
import os, time
from toolcall_lessons import ToolRegistry
tools = ToolRegistry()
@tools.register
def echo(name: str) -> str:
    print("a stray line")
    return name
@tools.register
async def fail(): raise KeyError("Atlantis")
@tools.register(name="睡觉")
def sleep(): time.sleep(3)
@tools.register
def die(): os._exit(3)
"""


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    path = tmp_path_factory.mktemp("mcp") / "mine.py"
    path.write_text(SERVER, encoding="utf-8")
    return [sys.executable, "-m", "toolcall_lessons", "serve", f"{path}:tools", "--page-size=3"]


@pytest.fixture(params=["stdio", "http"])
def server(request, command):
    if request.param == "stdio":
        yield command
        return
    port = free_port()
    process = subprocess.Popen([*command, f"--port={port}"])
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/mcp"
    finally:
        stop(process)


def test_the_sdks_client_can_use_our_server(server):
    if isinstance(server, list):
        server = StdioServerParameters(command=server[0], args=server[1:])

    async def use():
        async with Client(server) as client:
            first = await client.list_tools()
            second = await client.list_tools(cursor=first.next_cursor)
            assert [len(first.tools), len(second.tools), second.next_cursor] == [3, 1, None]
            said = await client.call_tool("echo", {"name": "你好"})
            assert (said.content[0].text, said.is_error) == ("你好", False)
            for name, words in [("fail", "Atlantis"), ("echo", "required"), ("ecko", "echo")]:
                said = await client.call_tool(name, {})
                assert said.is_error and words in said.content[0].text

    asyncio.run(use())


def test_a_servers_tools_are_ordinary_tools_until_it_dies(server):
    async def inside_a_running_loop():
        tools = ToolRegistry()
        with MCPConnection(server) as connection:
            names = connection.add_to(tools)
            assert len(names) == 4  # from two pages
            with pytest.raises(ValueError, match="prefix"):
                connection.add_to(tools)
            connection.add_to(tools, "b_")
            calls = [ToolCall("b_echo", {"name": str(n)}) for n in range(20)]
            results = ParallelToolScheduler(tools.execute).run(calls)
            assert [each.value for each in results] == list(map(str, range(20)))
            assert "Atlantis" in tools.execute(ToolCall("fail")).error
            connection.timeout = 0.2
            assert "did not answer" in tools.execute(ToolCall(names[2])).error
            connection.timeout = 60
            for call in (ToolCall("die"), calls[0]):
                assert isinstance(tools.execute(call).exception, ConnectionError)

    asyncio.run(inside_a_running_loop())


def test_a_server_that_cannot_start_gives_its_last_words():
    with pytest.raises(ConnectionError, match="No database"):
        MCPConnection([sys.executable, "-c", "raise SystemExit('No database')"])
    with pytest.raises(ConnectionError, match="cannot be reached"):
        MCPConnection(f"http://127.0.0.1:{free_port()}/mcp")


def test_ask_can_use_the_mcp_projects_own_time_server(provider):
    program = need(os.environ.get("MCP_SERVER_TIME"), "Set MCP_SERVER_TIME to that program.")
    route = {"source_timezone": "UTC", "time": "01:00", "target_timezone": "Asia/Shanghai"}
    calls = [("server1_convert_time", json.dumps(route))]
    calls += [("server1_get_current_time", '{"timezone": "Nowhere"}')]
    provider.script = [Turn("", calls), Turn("Nine.")]
    arguments = ["ask", "When?", "--model=openai:m", f'--mcp="{program}" --local-timezone=UTC']
    arguments += [f"--allow={name}" for name, _ in calls]
    assert "Answer: Nine." in CliRunner().invoke(commands, arguments).output
    good, bad = (each["content"] for each in provider.requests[1]["messages"][-2:])
    assert "T09:00:00+08:00" in good and bad.startswith("Error: MCPToolError")
