"""One call in 4-character chunks, beside every peer that can read JSON as it arrives.

uv run --group benchmarks benchmarks/streaming.py
"""

import json
import time
from pathlib import Path

import ijson
import jiter
from langchain_core.utils.json import parse_partial_json

from toolcall_lessons import ToolCallStream

SECONDS = 1.5  # spent on each parser, unless one run takes longer


def payloads(size):
    source = Path(json.__file__).with_name("encoder.py").read_text(encoding="utf-8")
    rows = [{"id": n, "city": f"town {n}", "ok": n % 2 == 0} for n in range(size // 47)]
    return {"escaped source code": (source * 20)[: size * 29 // 30], "rows of small objects": rows}


def ours(chunks):
    stream = ToolCallStream()
    for chunk in chunks:
        stream.feed(chunk)
    return stream.close().calls[0].arguments


def with_ijson(chunks):
    found = ijson.sendable_list()
    parser = ijson.get_backend("python").items_coro(found, "")
    for chunk in chunks:
        parser.send(chunk)
    parser.close()
    return found[0]["arguments"]


def with_jiter(chunks):
    text = b""
    for chunk in chunks:
        text += chunk
        value = jiter.from_json(text, partial_mode=True)
    return value["arguments"]


def with_langchain(chunks):
    text = ""
    for chunk in chunks:
        text += chunk
        value = parse_partial_json(text)
    return value["arguments"]


def milliseconds(parse, chunks, expected):
    times = []
    while sum(times) < SECONDS:
        start = time.perf_counter()
        result = parse(chunks)
        times.append(time.perf_counter() - start)
        if result != expected:
            raise SystemExit(f"{parse.__name__} read the call wrongly.")
    return 1000 * min(times)


def main():
    for size in (2_000, 20_000, 200_000):
        for name, value in payloads(size).items():
            text = json.dumps({"name": "write", "arguments": (arguments := {"data": value})})
            chunks = [text[index : index + 4] for index in range(0, len(text), 4)]
            encoded = [chunk.encode("ascii") for chunk in chunks]
            peers = {"ijson": (with_ijson, encoded), "jiter": (with_jiter, encoded)}
            if size < 200_000:  # it is quadratic, and would take ten minutes
                peers["LangChain"] = with_langchain, chunks
            mine = milliseconds(ours, chunks, arguments)
            theirs = {peer: milliseconds(*how, arguments) for peer, how in peers.items()}
            ratios = ", ".join(f"{peer} {took / mine:.1f}x" for peer, took in theirs.items())
            print(f"{size // 1000} KB of {name}: {mine:.2f} ms; {ratios}", flush=True)


if __name__ == "__main__":
    main()
