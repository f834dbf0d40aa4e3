"""A server that gives scripted turns in each provider's wire format, whole or streamed."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import zip_longest


@dataclass
class Turn:
    text: str = ""
    calls: list = field(default_factory=list)  # pairs of a name and the arguments as a string
    stop: str = "end"  # or "length", "refusal", "pause", or "hang up" in the middle of a stream
    thinking: str = ""
    status: int = 200


def pieces(text):
    return [text[i : i + 3] for i in range(0, len(text), 3)]


def chat(turn):
    stops = {"length": "length", "refusal": "content_filter"}
    finish = stops.get(turn.stop, "tool_calls" if turn.calls else "stop")
    calls = [
        {"id": f"id{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for n, (name, arguments) in enumerate(turn.calls)
    ]
    message = {"role": "assistant", "content": turn.text, "reasoning_content": turn.thinking}
    whole = {"choices": [{"message": message | {"tool_calls": calls}, "finish_reason": finish}]}
    lanes = [
        [{"index": n, "id": f"id{n}", "function": {"name": name}}]
        + [{"index": n, "function": {"arguments": piece}} for piece in pieces(arguments)]
        for n, (name, arguments) in enumerate(turn.calls)
    ]
    deltas = [{"reasoning_content": turn.thinking}, *({"content": p} for p in pieces(turn.text))]
    deltas += [{"tool_calls": list(filter(None, row))} for row in zip_longest(*lanes)]
    events = [{"choices": [{"delta": delta}]} for delta in deltas]
    return whole, [*events, {"choices": [{"delta": {}, "finish_reason": finish}]}, {"choices": []}]


def responses(turn):
    thought = {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": turn.thinking}
    part = {"type": "output_text", "text": turn.text, "annotations": []}
    if turn.stop == "refusal":
        part = {"type": "refusal", "refusal": turn.text}
    items = [thought] * bool(turn.thinking)
    items += [{"type": "message", "role": "assistant", "content": [part]}] * bool(turn.text)
    items += [
        {"type": "function_call", "call_id": f"id{n}", "name": name, "arguments": arguments}
        for n, (name, arguments) in enumerate(turn.calls)
    ]
    whole = {"output": items, "status": "completed"}
    if turn.stop == "length":
        whole |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    events = [{"type": "response.output_text.delta", "delta": p} for p in pieces(turn.text)]
    events += [{"type": "response.output_item.done", "item": item} for item in items]
    last = {"type": f"response.{whole['status']}", "response": whole}
    return whole, [*events, last, {"type": "keepalive"}]


def messages(turn):
    stops = {"length": "max_tokens", "refusal": "refusal", "pause": "pause_turn"}
    stop = stops.get(turn.stop, "tool_use" if turn.calls else "end_turn")
    blocks, events = [], []

    def add(block, key, value, kind, name, text):
        index = len(blocks)
        blocks.append(block | {key: value})
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        for piece in pieces(text):
            delta = {"type": kind, name: piece}
            events.append({"type": "content_block_delta", "index": index, "delta": delta})

    if text := turn.thinking:
        block = {"type": "thinking", "thinking": "", "signature": "signed"}
        add(block, "thinking", text, "thinking_delta", "thinking", text)
    if text := turn.text:
        add({"type": "text", "text": ""}, "text", text, "text_delta", "text", text)
    for n, (name, text) in enumerate(turn.calls):
        try:
            value = json.loads(text or "{}")
        except ValueError:
            value = text
        block = {"type": "tool_use", "id": f"id{n}", "name": name, "input": {}}
        add(block, "input", value, "input_json_delta", "partial_json", text)
    events += [{"type": "message_delta", "delta": {"stop_reason": stop}}, {"type": "message_stop"}]
    return {"type": "message", "role": "assistant", "content": blocks, "stop_reason": stop}, events


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        turn = self.server.script.pop(0)
        formats = {"completions": chat, "responses": responses, "messages": messages}
        whole, events = formats[self.path.rpartition("/")[2]](turn)
        if turn.status != 200:  # some servers quote the key that they were given
            key = self.headers["Authorization"] or self.headers["X-Api-Key"]
            whole = {"error": {"message": f"Refused {key}"}}
        kind, body = "application/json", json.dumps(whole)
        if request.get("stream") and turn.status == 200:
            kind = "text/event-stream"
            body = "".join(
                f"event: {each.get('type')}\n" * ("type" in each) + f"data: {json.dumps(each)}\n\n"
                for each in (events[:-2] if turn.stop == "hang up" else events)
            )
        self.send_response(turn.status)
        self.send_header("Content-Type", kind)
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_): ...


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests = [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
