"""Runs a live check in a real session, in a scratch home, and reads its JSON events."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from think_different import config, models
from think_different.config import LOCAL
from think_different.config.options import Options, in_groups
from think_different.errors import UsageError
from think_different.hosts import pi
from think_different.hosts.livecheck.checks import LiveCheck, Observation
from think_different.hosts.pi.messages import text_of
from think_different.locales import livecheck as words
from think_different.markers import Markers
from think_different.models import router
from think_different.models.endpoint import KEY_VARIABLE
from think_different.workspace.outputs import OutputFile

Json = dict[str, Any]

_SESSION_SECONDS = 1800
_PER_MODEL_OPTIONS = (
    "model",
    "base_url",
    "headers",
    "timeout",
    "effort",
    "models",
    "seats",
    "panel",
)
_INHERITED = [name for name in in_groups("model") if name not in _PER_MODEL_OPTIONS]


class CliHost:
    """Runs a check in our own command line."""

    has_tool = False

    def __init__(self, options: Options) -> None:
        self._model = router.chosen(options)
        models.open_named(self._model)
        self._options = options
        self._variables: dict[str, str] = {}

    def run_check(self, check: LiveCheck, home: Path, transcript: OutputFile) -> Observation:
        """Run one session. The scratch home hides the user's config and chats, but not keys."""
        agent = home / "agent"
        agent.mkdir()
        values = self._options.select(["intensity", *_INHERITED])
        model = self._model
        entry: Json = {
            "model": model.model,
            "base_url": model.base_url,
            "api_key_env": model.api_key_env,
            "headers": dict(model.headers),
            "timeout": model.timeout,
        }
        values |= {"models": {"tested": entry}, "effort": model.effort or self._options.effort}
        values |= {"mode": "scaffold", **check.config}
        (agent / config.FILE_NAME_IN_PI).write_text(json.dumps(values))
        variables = dict.fromkeys(
            ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(home)
        )
        variables |= {"PI_CODING_AGENT_DIR": str(agent), "XDG_CACHE_HOME": str(user_cache_path())}
        try:
            process = subprocess.run(
                self._command(check, agent),
                cwd=home,
                env=os.environ | variables | self._variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=self._options.max_seconds or _SESSION_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            transcript.write(error.stdout or b"")
            return Observation(error=words.TIMED_OUT[self._options.language])
        transcript.write(process.stdout.encode())
        events = [json.loads(line) for line in process.stdout.split("\n") if line.startswith("{")]
        observed = self._observe(check, events)
        return observed or Observation(error=process.stderr.strip() or str(words.NO_ANSWER))

    def _command(self, check: LiveCheck, agent: Path) -> list[str]:
        lines = (part for line in check.lines for part in ("-p", line))
        program = [sys.executable, "-m", "think_different", "--json"]
        return [*program, "--model", "tested", *check.flags, *lines]

    def _observe(self, check: LiveCheck, events: Sequence[Json]) -> Observation | None:
        results = [event for event in events if event["type"] == "result"]
        return _from_result(results[-1]) if results else None


class PiHost(CliHost):
    """Runs a check in Pi, with our extension loaded."""

    has_tool = True

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        if (found := shutil.which("pi")) is None:
            raise UsageError(words.NO_PI)
        self._pi = found
        self._variables = {"THINK_DIFFERENT_PYTHON": sys.executable, "PI_OFFLINE": "1"}
        self._url = router.public_address(self._model.base_url)
        key = os.environ.get(self._model.api_key_env or "") or "none"
        if not self._url and self._model.model.partition(":")[0] == LOCAL:
            from think_different.models.local.cache import gguf_path
            from think_different.models.local.runtime import load

            runtime = load(gguf_path(self._model.model, models.ignore))
            self._url, key = f"{runtime.connection['base_url']}/v1", runtime.key
        self._variables[KEY_VARIABLE] = key

    def _command(self, check: LiveCheck, agent: Path) -> list[str]:
        provider, _, name = self._model.model.partition(":")
        if self._url:
            provider, name = "livecheck", self._model.model
            server = {
                "baseUrl": self._url,
                "api": "openai-completions",
                "apiKey": f"${KEY_VARIABLE}",
                "headers": dict(self._model.headers),
                "models": [{"id": name, "maxTokens": 2000}],
            }
            (agent / "models.json").write_text(json.dumps({"providers": {provider: server}}))
        # The model under test gets no tool that touches the machine.
        tools = ["--tools", "think"] if check.kind == "workflow" else ["--no-tools"]
        session = [self._pi, "--mode", "json", "--no-session", "--extension", str(pi.SHIM), *tools]
        return [*session, "--provider", provider, "--model", name, *check.flags, "-p", *check.lines]

    def _observe(self, check: LiveCheck, events: Sequence[Json]) -> Observation | None:
        messages = [event["message"] for event in events if event["type"] == "message_end"]
        replies = [message for message in messages if message["role"] == "assistant"]
        if not replies:
            return None
        if check.kind == "workflow" and not replies[-1].get("errorMessage"):
            for message in reversed(messages):
                if message.get("toolName") == "think" and message.get("details"):
                    return _from_result(message["details"])
            return Observation(error=words.NO_TOOL_CALL[self._options.language])
        reply = replies[-1]
        metadata = reply.get("thinkDifferent", {})
        return Observation(
            metadata.get("paradigm"),
            "run" if "run" in metadata else "scaffold",
            text_of(reply["content"]),
            text_of(reply["content"], "thinking"),
            Markers(**metadata.get("markers", {"status": "absent"})),
            reply.get("errorMessage"),
        )


def _from_result(result: Json) -> Observation:
    """Convert a result event. A cut scaffold reply is no error: its markers can still be judged."""
    error = result["error"] if result["status"] == "failed" or result["mode"] == "run" else None
    fields = {key: result[key] for key in ("paradigm", "mode", "answer", "thinking")}
    return Observation(**fields, markers=Markers(**result["markers"]), error=error)
