"""Check that the Pi bridge adds under 5 ms to a turn, in the real Pi against an instant server."""

import os
import statistics
import sys
import tempfile
import time

from tests.pi import Pi
from tests.server import Server

TURNS = 60
LIMIT = 0.005


def seconds(rpc):
    start = time.perf_counter()
    rpc.say("Which way?")
    return time.perf_counter() - start


def main():
    reply = "<reasoning>Some thought.</reasoning><answer>This way.</answer>"
    with tempfile.TemporaryDirectory() as home, Server(lambda body: reply) as server:
        os.environ["HOME"] = home
        os.chdir(home)
        with (
            Pi(server.url, extension=None).rpc() as bare,
            Pi(server.url).rpc("--think", "cot") as ours,
        ):
            turns = [(seconds(bare), seconds(ours)) for _ in range(TURNS)]
    without, with_ours = map(statistics.median, zip(*turns[5:], strict=True))
    print(f"{with_ours / without:.2f} x a bare turn: {(with_ours - without) * 1000:.1f} ms more")
    return with_ours - without > LIMIT


if __name__ == "__main__":
    sys.exit(main())
