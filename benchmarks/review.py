"""`review` beside six-hats 0.1.3, on the standard library: python -m benchmarks.review SIX_HATS"""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

OURS = [sys.executable, "-m", "think_different", "review"]


def seconds(*command: object) -> float:
    """The best of three."""
    times = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run([*map(str, command), "--json"], check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return min(times)


def main(peer: str) -> None:
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))[:50]
    with tempfile.TemporaryDirectory() as folder:
        fifty, many = Path(folder, "fifty"), Path(folder, "many")
        fifty.mkdir()
        for module in modules:
            shutil.copy(module, fifty)
        for copy in range(10):
            shutil.copytree(fifty, many / str(copy))
        one = fifty / "base64.py"
        ours, theirs = seconds(*OURS, one), seconds(peer, "review", one)
        print(f"one file: {theirs / ours:.1f}x faster ({ours:.2f} s, {theirs:.2f} s)")
        ours, theirs = seconds(*OURS, fifty), seconds(peer, "scan", fifty, "--max-files", 50)
        print(f"fifty files: {theirs / ours:.1f}x faster ({ours:.2f} s, {theirs:.2f} s)")
        print(f"ten times the files: {seconds(*OURS, many) / ours:.1f}x the time")


if __name__ == "__main__":
    main(sys.argv[1])
