"""Check that a workflow costs its waves, not its calls: at most 1.1 x waves x the latency."""

import asyncio
import os
import statistics
import sys
import tempfile
import time

from tests.scripts import obedient_server, open_model, play, turn
from tests.server import Server
from think_different import paradigms
from think_different.runs import runner

LATENCY = 1.0
LIMIT = 1.1


def slow(body):
    time.sleep(LATENCY)
    return obedient_server(body)


async def seconds(model, paradigm, concurrency=6):
    start = time.perf_counter()
    run = runner.start(turn(paradigm, concurrency=concurrency))
    result = await runner.execute(run, model=model)
    if result.status != "complete":
        sys.exit(result.error)
    return time.perf_counter() - start


async def measure(url):
    model = open_model("scripted", url)
    await seconds(model, None)  # Loads the client.
    worst = 0.0
    for paradigm in paradigms.built_in():
        waves = play(paradigm.id).waves
        taken = statistics.median([await seconds(model, paradigm.id) for _ in range(3)])
        worst = max(worst, ratio := taken / (waves * LATENCY))
        print(f"{paradigm.id:17} {waves} waves  {ratio:.3f} x waves x latency")
    serial = await seconds(model, "hats") / await seconds(model, "hats", concurrency=1)
    print(f"hats: {serial:.3f} of its six calls in series")
    await model.aclose()
    return worst <= LIMIT and serial <= LIMIT / 2


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Server(slow) as server:
        os.environ |= {"HOME": scratch, "XDG_DATA_HOME": scratch}
        sys.exit(not asyncio.run(measure(server.url)))
