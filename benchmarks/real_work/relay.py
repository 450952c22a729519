"""A model's server whose replies come from files, so that any model can take a step.

Each step gets a folder with its `prompt.txt`, and its `tools.json` if it has tools. Whoever takes
the step runs this file until it prints that the step is over:

    python relay.py STEP start
    python relay.py STEP call '[{"name": "search", "arguments": {"pattern": "x"}}]'
    python relay.py STEP reply FILE
"""

import json
import sys
import threading
import time
from pathlib import Path

POLL_SECONDS = 0.2


def tokens_in(value):
    """Four bytes a token, over all the text that a model is sent."""
    if isinstance(value, dict | list):
        return sum(map(tokens_in, value.values() if isinstance(value, dict) else value))
    return len(str(value or "").encode()) / 4


def input_tokens(body):
    return round(tokens_in(body["messages"]) + len(json.dumps(body.get("tools", ""))) / 4)


class Relay:
    """A script for `tests.server.Server`. It refuses a request of more than `window` tokens."""

    def __init__(self, folder, name, window=None):
        self._folder, self._name, self._window = folder, name, window
        # A case that is run again keeps the replies that it has.
        prompts = folder.glob(f"{name}-*/prompt.txt")
        self._steps = {path.read_text("utf-8"): path.parent for path in prompts}
        self._lock = threading.Lock()

    def __call__(self, body):
        from tests.scripts import asked_in, calling_tools
        from tests.server import Refuse, Say

        used = input_tokens(body)
        if self._window and used > self._window:
            return Refuse(400, f"This model's maximum context length is {self._window} tokens.")
        step, messages = self._step(asked_in(body), body.get("tools")), body["messages"]
        rounds = [n for n, message in enumerate(messages) if message.get("tool_calls")]
        if rounds:
            results = (message["content"] for message in messages[rounds[-1] + 1 :])
            put(step / f"{len(rounds)}.results", "\n\n--------\n\n".join(results))
        reply = json.loads(wait_for(step / f"{len(rounds) + 1}.reply"))
        if isinstance(reply, str):
            return Say(reply, usage=(used, round(tokens_in(reply))))
        calls = calling_tools(*((call["name"], call["arguments"]) for call in reply))
        return Say(calls.chunks, calls.finish, usage=(used, round(tokens_in(reply))))

    def _step(self, prompt, tools):
        with self._lock:
            if prompt not in self._steps:
                step = self._steps[prompt] = self._folder / f"{self._name}-{len(self._steps) + 1}"
                step.mkdir(parents=True, exist_ok=True)
                put(step / "prompt.txt", prompt)
                if tools:
                    put(step / "tools.json", json.dumps([tool["function"] for tool in tools]))
            return self._steps[prompt]


def put(path, text):
    path.with_suffix(".partial").write_text(text, "utf-8")
    path.with_suffix(".partial").replace(path)


def wait_for(path, seconds=None):
    deadline = time.monotonic() + (seconds or float("inf"))
    while not path.exists():
        if time.monotonic() > deadline:
            return None
        time.sleep(POLL_SECONDS)
    return path.read_text("utf-8")


def seconds_in(folder, name):
    """The time of a case's steps added up, each from its start to its last reply."""
    total = 0
    for started in folder.glob(f"{name}-*/started"):
        replies = [path.stat().st_mtime for path in started.parent.glob("*.reply")]
        total += max(replies) - started.stat().st_mtime
    return round(total)


def main(step, verb, argument="-"):
    """With no argument, `call` and `reply` read standard input."""
    step = Path(step)
    if verb == "start":
        (step / "started").touch()
        return
    if argument == "-":
        argument = sys.stdin.read()
    elif verb == "reply":
        argument = Path(argument).read_text("utf-8")
    number = len([*step.glob("*.reply")]) + 1
    reply = json.loads(argument, strict=False) if verb == "call" else argument
    put(step / f"{number}.reply", json.dumps(reply))
    results = wait_for(step / f"{number}.results", 500) if verb == "call" else None
    print(results or "This step is over.")


if __name__ == "__main__":
    main(*sys.argv[1:])
