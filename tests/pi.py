"""The real Pi agent, in a scratch home, against a server on loopback."""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from think_different.hosts.pi import SHIM

needs_pi = pytest.mark.skipif(
    not shutil.which("pi") and not os.environ.get("CI"),
    reason="needs Pi on PATH, with Node 22.19 or newer",
)


class Pi:
    def __init__(self, url, api="openai-completions", extension=SHIM, max_tokens=400, **variables):
        self.agent = Path.home() / ".pi/agent"
        self.agent.mkdir(parents=True, exist_ok=True)
        provider = {
            "baseUrl": url,
            "api": api,
            "apiKey": "none",
            "models": [
                {"id": id_, "maxTokens": max_tokens, "input": ["text", "image"]}
                for id_ in ("m", "big")
            ],
        }
        (self.agent / "models.json").write_text(json.dumps({"providers": {"mock": provider}}))
        quick = {
            "compaction": {"keepRecentTokens": 1},
            "retry": {"enabled": False},
            "quietStartup": True,
        }
        (self.agent / "settings.json").write_text(json.dumps(quick))
        self.variables = {"PI_OFFLINE": "1", "THINK_DIFFERENT_PYTHON": sys.executable} | variables
        self.command = [
            "pi",
            "--provider",
            "mock",
            "--model",
            "m",
            *(["-e", str(extension)] if extension else []),
        ]

    def run(self, *arguments, timeout=90, stdin=""):
        return subprocess.run(
            [*self.command, *arguments],
            env=os.environ | self.variables,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    def messages(self, *arguments, role="assistant", **options):
        lines = self.run("--mode", "json", *arguments, **options).stdout.splitlines()
        ended = [
            event["message"] for event in map(json.loads, lines) if event["type"] == "message_end"
        ]
        return [message for message in ended if message["role"] == role]

    def rpc(self, *arguments):
        return Rpc([*self.command, "--mode", "rpc", *arguments], os.environ | self.variables)


class Rpc:
    def __init__(self, command, environment):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, env=environment, encoding="utf-8", **pipes)
        self.seen = []
        self._lines = queue.Queue()
        threading.Thread(
            target=lambda: list(map(self._lines.put, self.process.stdout)), daemon=True
        ).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()

    def send(self, type, **fields):
        print(json.dumps({"type": type, **fields}), file=self.process.stdin, flush=True)

    def until(self, **fields):
        while True:
            self.seen.append(event := json.loads(self._lines.get(timeout=60)))
            if fields.items() <= event.items():
                return event

    def ask(self, type, **fields):
        self.send(type, **fields)
        response = self.until(type="response", command=type)
        assert response["success"], response
        return response.get("data")

    def say(self, message):
        self.send("prompt", message=message)
        self.until(type="agent_settled")

    def shown(self, method):
        return [event for event in self.seen if event.get("method") == method]
