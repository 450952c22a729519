"""A scripted model that works in its copy, and a small project for it to mend."""

import asyncio
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tests.scripts import Heard, obedient, turn
from think_different.harness.model import Reply
from think_different.harness.tools import ToolCall
from think_different.runs import runner

PROJECT = {
    "calc.py": "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n",
    "test_calc.py": (
        "import unittest\nimport calc\n\n\nclass Sums(unittest.TestCase):\n"
        "    def test_add(self):\n        self.assertEqual(calc.add(1, 2), 3)\n\n"
        "    def test_zero(self):\n        self.assertEqual(calc.add(1, 0), 1)\n\n"
        "    def test_double(self):\n        self.assertEqual(calc.double(2), 4)\n"
    ),
    ".gitignore": "build/\n.env\n",
}
PYTHON = sys.executable
CHECK = f"{PYTHON} -S -m unittest"
UNUSED = {"model": "m", "base_url": "http://127.0.0.1:9/v1"}
DONE = "<answer>It is mended, and all tests pass.</answer>"


def git(*arguments):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run(command):
    return "run_command", {"command": command}


def edit(path, old, new):
    return "edit_file", {"path": path, "old": old, "new": new}


def create(path, content):
    return "write_file", {"path": path, "content": content}


def read(path):
    return "read_file", {"path": path}


FIX = edit("calc.py", "a - b", "a + b")


class Worker:
    """A `Model`. A step's script is its tool calls, one a round, and then maybe its text.

    A function among them is called, and a step with no text of its own is obedient.
    """

    name = "scripted"

    def __init__(self, steps):
        self.steps = steps
        self.prompts, self.tools, self.results = {}, {}, {}
        self.flying = self.peak = 0
        self.calls = Counter()

    async def complete(self, request, on_delta):
        step, prompt = request.call.id, request.messages[-1].content
        self.calls[step] += 1
        self.prompts.setdefault(step, prompt)
        self.tools.setdefault(step, [tool.name for tool in request.tools])
        self.results[step] = [result.text for each in request.rounds for result in each.results]
        self.flying += 1
        self.peak = max(self.peak, self.flying)
        await asyncio.sleep(0.001)
        self.flying -= 1
        script = self.steps.get(step, [])
        calls = [each for each in script if not isinstance(each, str)]
        if request.tools and calls[len(request.rounds) :]:
            call = calls[len(request.rounds)]
            name, arguments = call() if callable(call) else call
            return Reply("", tool_calls=(ToolCall("c", name, json.dumps(arguments)),))
        return Reply(next((each for each in script if isinstance(each, str)), obedient(prompt)))

    async def aclose(self):
        pass


def finish(started, steps):
    worker, heard = Worker(steps), Heard()
    result = asyncio.run(runner.execute(started, heard, model=worker))
    worker.events = heard.events
    return result, worker


def work(steps, paradigm=None, **options):
    """Run under `--edit`, unless the options say otherwise. Return the result and the model."""
    return finish(
        runner.start(turn(paradigm, "Mend add.", **UNUSED | {"edit": True} | options)), steps
    )


def results_of(*calls, **options):
    """What each of these tool calls returned to one step, and the run's result."""
    result, worker = work({"reply": calls}, **options)
    return worker.results["reply"], result


def state_of(folder="."):
    """Every file with its bytes and its time, Git's own too."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
