"""The real Claude Code, Codex and Pi, in a scratch home, with one scripted server as their model.

They are taken only from the folder that THINK_DIFFERENT_TEST_AGENTS names, where npm put them.
"""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.real_clients import Codex
from tests.scripts import calling_tools, obedient, write
from tests.server import Raw, Refuse, Say, Server, event

FOLDER = os.environ.get("THINK_DIFFERENT_TEST_AGENTS")
AGENTS = ("claude-code", "codex", "pi")
MODELS = {"claude-code": "claude-scripted-1", "codex": "gpt-5.5", "pi": "mock/m"}
"""The model that each says has answered. Codex has its full set of tools only under a real name."""

needs_agents = pytest.mark.skipif(
    not FOLDER and not os.environ.get("CI"), reason="needs THINK_DIFFERENT_TEST_AGENTS"
)


@dataclass(frozen=True)
class Seen:
    """A request, in whichever agent's protocol."""

    agent: str
    body: dict

    @classmethod
    def of(cls, body):
        return cls(
            "codex" if "input" in body else "claude-code" if "system" in body else "pi", body
        )

    @property
    def prompt(self):
        messages = self.body.get("input") or self.body["messages"]
        return "\n".join(_text(m["content"]) for m in messages if m.get("role") == "user")

    @property
    def results(self):
        if self.agent == "codex":
            return [_text(item["output"]) for item in self.body["input"] if "output" in item]
        messages = self.body["messages"]
        parts = (p for m in messages if isinstance(m["content"], list) for p in m["content"])
        results = [*(p for p in parts if p["type"] == "tool_result")]
        return [_text(r["content"]) for r in results or messages if r.get("role", "tool") == "tool"]

    @property
    def tools(self):
        outer = [tool.get("function", tool) for tool in self.body.get("tools", ())]
        tools = (tool for each in outer for tool in each.get("tools", [each]))
        return {tool.get("name", tool.get("type")).rpartition("__")[2] for tool in tools}


def _text(content):
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


class Upstream(Server):
    """`script(seen)` gives a text, a list of tool calls as names and arguments, or a response."""

    def __init__(self, script=lambda seen: obedient(seen.prompt)):
        self.answer = script
        super().__init__(self._respond)

    @property
    def seen(self):
        return [*map(Seen.of, self.requests)]

    def _respond(self, body):
        seen = Seen.of(body)
        reply = self.answer(seen)
        if isinstance(reply, Refuse | Raw):
            return reply
        return self.write(seen, reply)

    def write(self, seen, reply):
        writers = {"claude-code": _messages, "codex": _responses, "pi": _completions}
        return writers[seen.agent](reply, len(seen.results))


def _completions(reply, done):
    return Say(reply, usage=(100, 7)) if isinstance(reply, str) else calling_tools(*reply)


def _messages(reply, done):
    if isinstance(reply, str):
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply})]
    else:
        blocks = [
            (
                {"type": "tool_use", "id": f"t{n}", "name": f"mcp__workspace__{name}", "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
            )
            for n, (name, arguments) in enumerate(reply, done)
        ]
    usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 1}
    message = {"id": f"m{done}", "type": "message", "role": "assistant", "content": []}
    message |= {"model": MODELS["claude-code"], "usage": usage}
    events = [("message_start", {"message": message})]
    for n, (block, delta) in enumerate(blocks):
        events += [
            ("content_block_start", {"index": n, "content_block": block}),
            ("content_block_delta", {"index": n, "delta": delta}),
            ("content_block_stop", {"index": n}),
        ]
    stop = {"stop_reason": "end_turn" if isinstance(reply, str) else "tool_use"}
    events.append(("message_delta", {"delta": stop, "usage": {"output_tokens": 7}}))
    events.append(("message_stop", {}))
    return Raw([event({"type": kind} | data, kind) for kind, data in events])


def _responses(reply, done):
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        return codex_items({"type": "message", "role": "assistant", "content": content})
    call = {"type": "function_call", "namespace": "mcp__workspace"}
    return codex_items(
        *(
            call | {"name": name, "call_id": f"c{n}", "arguments": json.dumps(arguments)}
            for n, (name, arguments) in enumerate(reply, done)
        )
    )


def codex_items(*items):
    usage = {"input_tokens": 100, "output_tokens": 7, "total_tokens": 107}
    events = [{"type": "response.created", "response": {"id": "r"}}]
    events += ({"type": "response.output_item.done", "item": item} for item in items)
    events.append({"type": "response.completed", "response": {"id": "r", "usage": usage}})
    return Raw([*map(event, events)])


def configure(home, url):
    """Point all three at a server. Return their variables, which send all else there too."""
    origin = url.removesuffix("/v1")
    Codex().configure(home, url)
    config = home / ".codex/config.toml"
    own = config.read_text().replace('model = "m"', f'model = "{MODELS["codex"]}"')
    retries = "request_max_retries = 0, stream_max_retries = 0, wire_api"
    config.write_text(own.replace("wire_api", retries))
    model = {"id": "m", "input": ["text", "image"]}
    provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "none", "models": [model]}
    settings = {"defaultProvider": "mock", "defaultModel": "m", "retry": {"enabled": False}}
    write(
        {
            home / ".pi/agent/models.json": json.dumps({"providers": {"mock": provider}}),
            home / ".pi/agent/settings.json": json.dumps(settings),
        }
    )
    # Only these programs, whatever else is installed on this machine.
    (programs := home.with_name("bin")).mkdir()
    for name in ("claude", "codex", "pi"):
        (programs / name).symlink_to(Path(FOLDER, "node_modules/.bin", name).resolve(strict=True))
    for name in ("node", "sh", "git", "touch"):
        (programs / name).symlink_to(shutil.which(name))
    return {
        "PATH": str(programs),
        "ANTHROPIC_API_KEY": "made-up-key",
        "ANTHROPIC_BASE_URL": origin,
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "NO_PROXY": "127.0.0.1",
        **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), origin),
    }
