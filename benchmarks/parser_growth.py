"""How the parser's time grows on awkward text. Ten times the text should cost ten times as much.

uv run benchmarks/parser_growth.py
"""

import time

from toolcall_lessons import ToolCallStream

CALL = '{"name": "f", "arguments": {"a": 1}}'
OPEN_CALL = '{"name": "f", "arguments": {"a": '
# A beginning, and a piece that is repeated to fill the size.
TEXTS = [
    *(
        ("", piece)
        for piece in ("{", "[", '{"a":', '{"a" x ', "{'a': \"", "```", "```json\n", "<tool_call>")
    ),
    *(
        ("", piece)
        for piece in ("Action: ", "Action: f\n", "Action: f(", "<think>", "</think>", " ")
    ),
    *(("", piece) for piece in (CALL, "Action: f\nAction Input: x\n", '{"name": x, "args": ')),
    *((OPEN_CALL, piece) for piece in ('"\\', "[1], ", " ", "9")),
    *((start, " ") for start in ("{", "<tool_call>" + CALL, '{"name"', '{"name": "f",')),
]


def seconds(text: str, chunk: int) -> float:
    start, stream = time.perf_counter(), ToolCallStream()
    for index in range(0, len(text), chunk):
        stream.feed(text[index : index + chunk])
    stream.close()
    return time.perf_counter() - start


def main() -> None:
    print(f"{'20 KB to 200 KB':<52}{'whole':>8}{'streamed':>10}")
    for start, piece in TEXTS:
        small, large = (start + piece * (size // len(piece)) for size in (20_000, 200_000))
        whole, streamed = (
            min(seconds(large, chunk) for _ in range(2))
            / min(seconds(small, chunk) for _ in range(2))
            for chunk in (len(large), 4)
        )
        print(f"{ascii(start + piece * 2)[:50]:<52}{whole:>7.1f}x{streamed:>9.1f}x")


if __name__ == "__main__":
    main()
