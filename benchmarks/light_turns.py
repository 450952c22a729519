"""Count auto's two errors about light turns: `python -m benchmarks.light_turns`."""

import json
from collections import Counter
from pathlib import Path

from think_different.session.selector.light import kind_of

if __name__ == "__main__":
    lines = Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()
    wrong, total = Counter(), Counter()
    for item in map(json.loads, lines):
        is_light = kind_of(item["prompt"], follows_an_answer=True) is not None
        total[group := (item["lang"], item["kind"])] += 1
        wrong[group] += is_light == (item["kind"] == "hard")
    for group in sorted(total):
        print(*group, f"wrong {wrong[group]}/{total[group]}")
