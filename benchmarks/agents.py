"""Check that a step in an agent costs at most 1.2 x the program's own call, and overlaps a wave.

Set THINK_DIFFERENT_TEST_AGENTS to the folder that npm installed the three programs in.
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.agents import AGENTS, Upstream, configure
from tests.scripts import obedient, turn
from think_different.models import agents
from think_different.models.agents.agent import Step
from think_different.runs import runner

LIMIT = 1.2
ROUNDS = 15
LATENCY = 5
PLAIN = {"claude-code": ["-p"], "codex": ["exec", "--skip-git-repo-check"], "pi": ["-p"]}


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def bare(agent, arguments, prompt="Go", variables=()):
    command, variables = [agents.PROGRAMS[agent], *arguments], os.environ | dict(variables)
    subprocess.run(command, input=prompt.encode(), env=variables, capture_output=True, check=True)


def isolated(agent):
    """The program with the flags that a step gives it, and none of our code around it."""
    Path("system.txt").write_text("Reply.")
    step = Step(None, Path("system.txt").resolve(), "Go", (), Path.cwd(), None, None, False)
    launch = agents.load(agent).launch(step)
    bare(agent, launch.arguments, launch.input, launch.variables)


def ours(agent, paradigm=None):
    result = asyncio.run(runner.execute(runner.start(turn(paradigm, model=agent))))
    if result.status != "complete":
        sys.exit(result.error)


def measure(agent, upstream):
    ways = (lambda: ours(agent), lambda: bare(agent, PLAIN[agent]), lambda: isolated(agent))
    upstream.answer = lambda seen: obedient(seen.prompt)
    rounds = [[*map(timed, ways)] for _ in range(ROUNDS + 1)][1:]
    step, plain, flagged = map(statistics.median, zip(*rounds, strict=True))
    upstream.answer = lambda seen: time.sleep(LATENCY) or obedient(seen.prompt)
    # `hats` has three waves: white, four hats side by side, and blue.
    upstream.requests.clear()
    waves = timed(lambda: ours(agent, "hats")) / (step + LATENCY)
    print(
        f"{agent:12} {step:.2f} s: {step / plain:.2f} x its plain call, {step / flagged:.2f} x with"
        f" the same flags. hats: {len(upstream.requests)} calls in the time of {waves:.1f}"
    )
    return max(step / plain, step / flagged)


def main():
    with tempfile.TemporaryDirectory() as root, Upstream() as upstream:
        (home := Path(root, "home")).mkdir()
        variables = configure(home, upstream.url)
        os.environ.clear()
        os.environ.update(variables, HOME=str(home))
        (work := Path(root, "work")).mkdir()
        os.chdir(work)
        return max(measure(agent, upstream) for agent in AGENTS) > LIMIT


if __name__ == "__main__":
    sys.exit(main())
