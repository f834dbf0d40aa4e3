"""One 200 KB call in 4-character chunks, beside ijson's Python backend.

uv run --group benchmarks benchmarks/streaming.py
"""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ijson

from toolcall_lessons import ToolCallStream

SIZE, ROUNDS = 200_000, 15


def payloads() -> dict[str, Any]:
    source = Path(json.__file__).with_name("encoder.py").read_text(encoding="utf-8")
    rows = [{"id": n, "city": f"town {n}", "ok": n % 2 == 0} for n in range(SIZE // 47)]
    return {"escaped source code": (source * 20)[: SIZE * 29 // 30], "rows of small objects": rows}


def ours(chunks: list[str]) -> Any:
    stream = ToolCallStream()
    for chunk in chunks:
        stream.feed(chunk)
    return stream.close().calls[0].arguments


def theirs(chunks: list[bytes]) -> Any:
    found = ijson.sendable_list()
    parser = ijson.get_backend("python").items_coro(found, "")
    for chunk in chunks:
        parser.send(chunk)
    parser.close()
    return found[0]["arguments"]


def seconds(parse: Callable[[Any], Any], chunks: list[Any], expected: Any) -> float:
    start = time.perf_counter()
    result = parse(chunks)
    took = time.perf_counter() - start
    if result != expected:
        raise SystemExit(f"{parse.__name__} read the call wrongly.")
    return took


def main() -> None:
    for name, value in payloads().items():
        text = json.dumps({"name": "write", "arguments": {"data": value}})
        chunks = [text[index : index + 4] for index in range(0, len(text), 4)]
        encoded = [chunk.encode("ascii") for chunk in chunks]
        pairs = [
            (seconds(ours, chunks, {"data": value}), seconds(theirs, encoded, {"data": value}))
            for _ in range(ROUNDS)
        ]
        mine, peer = (1000 * min(times) for times in zip(*pairs, strict=True))
        print(
            f"{name}, {len(text) // 1000} KB: {mine:.1f} ms, ijson {peer:.1f} ms, {peer / mine:.1f}x"
        )


if __name__ == "__main__":
    main()
