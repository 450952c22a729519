"""Check that `--help` and `list` take at most 1.5 x a Python that defines one pydantic model."""

import statistics
import subprocess
import sys
import tempfile
import time

LIMIT = 1.5
ROUNDS = 15
COMMANDS = {
    "pydantic": ["-c", "import pydantic\nclass One(pydantic.BaseModel):\n    name: str"],
    "--help": ["-m", "think_different", "--help"],
    "list": ["-m", "think_different", "list"],
}


def seconds(arguments, home):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], env={"HOME": home}, check=True, capture_output=True
    )
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as home:
        rounds = [[seconds(each, home) for each in COMMANDS.values()] for _ in range(ROUNDS)]
    base, *ours = map(statistics.median, zip(*rounds, strict=True))
    for name, taken in zip(list(COMMANDS)[1:], ours, strict=True):
        print(f"{name:7} {taken / base:.2f} x")
    return max(ours) / base > LIMIT


if __name__ == "__main__":
    sys.exit(main())
