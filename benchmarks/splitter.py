"""Check that splitting takes linear time: 10 MB within 12 times the CPU time of 1 MB."""

import sys
import time

from think_different.locales import Text
from think_different.markers import HATS, Section, Splitter

MEGABYTE = 1_000_000
LIMIT = 12
ROUNDS = 3
SECTIONS = [Section("draft", Text("Draft", "初稿")), *HATS.values()]
SHAPES = {
    "prose": "The cache is warm, so the second request is quick.\nBut is it right?\n\n",
    "full of <": "a < b <d <dra <<< </x> List<String>\n",
    "backticks": "`a` ``b`` ` ``` ",
    "whitespace": "  \n\t \n\n    ",
    "one line": "word ",
}


def seconds(chunks: list[str], times: int) -> float:
    start = time.process_time()
    for _ in range(times):
        splitter = Splitter(SECTIONS)
        for chunk in chunks:
            splitter.feed(chunk)
        splitter.close()
    return (time.process_time() - start) / times


def reply(unit: str, size: int, chunk_size: int | None) -> list[str]:
    text = f"<draft>a {unit * (size // len(unit))}z</draft>"
    step = chunk_size or len(text)
    return [text[at : at + step] for at in range(0, len(text), step)]


def main() -> int:
    seconds(["compile the patterns"], 1)
    worst = 0.0
    print(f"{'text':12}{'fed':>8}{'1 MB':>10}{'10 MB':>10}{'ratio':>7}")
    for name, unit in SHAPES.items():
        for chunk_size in (None, 256):
            small, large = (reply(unit, size * MEGABYTE, chunk_size) for size in (1, 10))
            # Equal work, in turns, so that a busy moment falls on both sizes alike.
            rounds = [(seconds(small, 10), seconds(large, 1)) for _ in range(ROUNDS)]
            one, ten = map(min, zip(*rounds, strict=True))
            worst = max(worst, ten / one)
            print(f"{name:12}{chunk_size or 'whole':>8}{one:9.3f}s{ten:9.3f}s{ten / one:7.1f}")
    print(f"worst ratio {worst:.1f}, limit {LIMIT}")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
