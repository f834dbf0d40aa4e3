import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import nbformat
import pytest
from click.testing import CliRunner
from conftest import ROOT, need
from lab_browser import free_port, stop, wait_until_served

from toolcall_lessons import Message, ScriptedModel
from toolcall_lessons.cli import commands
from toolcall_lessons.models import (
    ModelError,
    NotRecordedError,
    RecordedModel,
    lesson_model,
    live_model,
)
from toolcall_lessons.models.recorded import SHIPPED, read_recordings

HI = [Message("user", "Hi")]
OSLO = [Message("user", "What is the weather in Oslo?")]


@pytest.fixture
def server(monkeypatch):
    """A scripted Chat Completions server on loopback."""

    class Handler(BaseHTTPRequestHandler):
        status, finish, requests = 200, "stop", []

        def do_POST(self):
            self.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            choices = [{"delta": {"content": text}} for text in ("你", "好\u2028")]
            choices.append({"delta": {}, "finish_reason": self.finish})
            body = "".join(f"data: {json.dumps({'choices': [each]})}\n\n" for each in choices)
            self.send_response(self.status)
            self.end_headers()
            self.wfile.write(
                (body if self.status == 200 else self.headers["Authorization"]).encode()
            )

        def log_message(self, *_): ...

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{httpd.server_port}/v1")
        yield Handler
        httpd.shutdown()


def record(tmp_path, model, *questions):
    source = (
        "from toolcall_lessons import Message\nfrom toolcall_lessons.models import lesson_model\n"
    )
    source += f"for each in {questions}: lesson_model(8).reply([Message('user', each)])"
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), tmp_path / "n.ipynb"
    )
    arguments = [
        "record",
        str(tmp_path / "n.ipynb"),
        "--model",
        model,
        "--out",
        str(tmp_path / "r.jsonl"),
    ]
    return CliRunner().invoke(commands, arguments)


def test_a_recording_is_replayed_in_its_chunks():
    chunks = []
    reply = lesson_model().reply(OSLO, on_chunk=chunks.append)
    assert "".join(chunks) == reply.text
    assert len(chunks) > 10


def test_a_request_that_was_never_recorded_says_how_to_go_live():
    with pytest.raises(NotRecordedError, match="TOOLCALL_MODEL=openai:NAME"):
        lesson_model().reply(HI)


def test_every_shipped_recording_says_where_it_came_from():
    labels = {
        (each["model"], each["quantisation"], str(each["settings"]))
        for each in read_recordings(SHIPPED)
    }
    assert labels == {("SmolLM2-1.7B-Instruct", "Q8_0", "{'temperature': 0}")}


def test_recordings_saved_on_windows_read_the_same(tmp_path):
    (tmp_path / "r").write_text(
        SHIPPED.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n"
    )
    assert RecordedModel(tmp_path / "r").reply(OSLO) == RecordedModel().reply(OSLO)


@pytest.mark.parametrize(
    ("line", "words"), [('{"vers', "Line 2 .* not a"), ('{"version": 2}', "Upgrade")]
)
def test_a_damaged_or_newer_recording_is_named(tmp_path, line, words):
    (tmp_path / "r").write_text("\n" + line, encoding="utf-8")
    with pytest.raises(ModelError, match=words):
        RecordedModel(tmp_path / "r")


def test_a_script_that_runs_out_says_so():
    with pytest.raises(ModelError, match="script has ended"):
        ScriptedModel([]).reply(HI)


def test_one_variable_switches_to_a_live_model(server, monkeypatch):
    monkeypatch.setenv("TOOLCALL_MODEL", "openai:tiny:1b")
    server.finish = "length"
    reply = lesson_model().reply(HI, [{"name": "get_time"}])
    assert (reply.chunks, reply.stop_reason) == (["你", "好\u2028"], "length")
    assert server.requests[0]["model"] == "tiny:1b"
    assert "get_time" in server.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize(("status", "finish"), [(401, "stop"), (400, "stop"), (200, None)])
def test_a_failed_request_is_one_error_without_the_key(server, monkeypatch, status, finish):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.status, server.finish = status, finish
    with pytest.raises(ModelError) as caught:
        live_model("openai:tiny").reply(HI)
    assert "sk-secret" not in str(caught.value)


def test_record_asks_only_for_what_is_missing_and_keeps_models_apart(server, tmp_path):
    assert "1 new" in record(tmp_path, "openai:tiny", "Hi").output
    first = (tmp_path / "r.jsonl").read_bytes()
    assert "1 new" in record(tmp_path, "openai:tiny", "Hi", "Bye").output
    assert len(server.requests) == 2
    assert (tmp_path / "r.jsonl").read_bytes().startswith(first)
    assert RecordedModel(tmp_path / "r.jsonl", 8).reply(HI).text == "你好\u2028"
    assert "holds replies of tiny" in record(tmp_path, "openai:other", "Hi").output


def test_record_without_a_server_says_what_to_set(tmp_path):
    assert "Set OPENAI_API_KEY" in record(tmp_path, "openai:tiny", "Hi").output


def test_the_script_serves_a_real_model_that_can_be_recorded(tmp_path, monkeypatch):
    program = need(
        os.environ.get("LLAMA_SERVER"), "Set LLAMA_SERVER to download and run a real model."
    )
    port = free_port()
    command = [
        sys.executable,
        ROOT / "scripts/serve_model.py",
        "--size",
        "135M",
        "--server",
        program,
    ]
    process = subprocess.Popen([*command, "--port", str(port), "--folder", tmp_path])
    try:
        wait_until_served(f"http://127.0.0.1:{port}/health", process, seconds=400)
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
        question = "What is the capital of France?"
        assert "1 new" in record(tmp_path, "openai:SmolLM2-135M-Instruct", question).output
    finally:
        stop(process)
    # A wrong conversion would still serve, but it would talk nonsense.
    assert "Paris" in RecordedModel(tmp_path / "r.jsonl", 8).reply([Message("user", question)]).text
