import copy
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.scripts import COMMAND, cli, obedient_server, on, prompt_of
from tests.server import Refuse, Server
from tests.terminal import ENTER, Terminal
from think_different.hosts import cli as command_line
from think_different.hosts.cli import subcommands
from think_different.hosts.cli.help import described, key_of
from think_different.locales.help import CHINESE
from think_different.settings.saving import own_file


@pytest.fixture
def found(home, monkeypatch):
    """A key for a mock Anthropic, an Ollama with one model, and a hub that has nothing."""

    class Tags(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/api/tags" else 404)
            self.end_headers()
            self.wfile.write(b'{"models": [{"name": "qwen3:8b"}, {"name": "nomic-embed-text"}]}')

    ollama = HTTPServer(("127.0.0.1", 0), Tags)
    threading.Thread(target=ollama.serve_forever, daemon=True).start()
    with Server(lambda body: Refuse(400, "the hosted model was asked")) as hosted:
        monkeypatch.setenv("PATH", str(home / "bin"))  # No agent of this machine is offered.
        monkeypatch.setenv("OLLAMA_HOST", f"0.0.0.0:{ollama.server_port}")
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{ollama.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", hosted.url)
        yield hosted
    ollama.shutdown()


def test_a_question_needs_no_flag_and_a_slip_makes_no_call():
    with Server(obedient_server) as server:
        assert cli(*on(server), "Which way?", "--think", "tot").stdout == "answer text\n"
        cli(*on(server), "is", "this", "fine", stdin="a diff")
        for slip, meant in ("evl", "eval"), ("lsit", "list"), ("Config", "config"):
            done = cli(*on(server), slip, "--limit", "1")
            assert done.returncode == 2 and f"Did you mean {meant}?" in done.stderr
    assert [*map(prompt_of, server.requests[1:])] == ["is this fine\n\na diff"]


def test_with_no_terminal_it_says_what_it_found_and_chooses_nothing(found):
    said = cli("-p", "你好，今天怎么样？").stderr
    assert "--model anthropic:claude" in said and "--model qwen3:8b --base-url http://127" in said
    assert "embed-text" not in said and "made-up-key" not in said and "local:smollm3" in said
    assert not found.requests and not own_file().exists()


@pytest.mark.parametrize(("keys", "then"), [("", "SmolLM2"), ("1", "hosted model was asked")])
def test_on_a_terminal_it_asks_and_enter_is_never_a_hosted_model(found, keys, then):
    with Terminal([*COMMAND, "Which way?"], columns=200) as terminal:
        terminal.wait("A number")
        assert not found.requests
        terminal.send(keys + ENTER)
        terminal.wait(then)
    assert bool(found.requests) == own_file().exists() == bool(keys)


def test_setup_saves_a_model_only_once_it_has_answered(found):
    assert "Nothing was saved" in cli("setup", stdin="1\n").stderr and not own_file().exists()
    assert cli("setup").returncode == 2
    with Server(obedient_server) as server:
        assert cli("setup", stdin=f"99\nmine\n{server.url}\n").returncode == 0
    assert json.loads(own_file().read_text()) == {"model": "mine", "base_url": server.url}
    assert len(server.requests) == 1


def test_an_agent_on_the_path_is_offered_first_and_is_never_started_unasked(found, home):
    (program := home / "bin/codex").parent.mkdir()
    program.write_text(f"#!/bin/sh\n: > {home}/started\n")
    program.chmod(0o755)
    said = cli("-p", "Which way?").stderr
    assert (
        said.index("--model codex") < said.index("--model anthropic") and "claude-code" not in said
    )
    with Terminal([*COMMAND, "Which way?"], columns=200) as terminal:
        terminal.wait("1.  codex")
        terminal.send(ENTER)
        terminal.wait("SmolLM2")
    assert not (home / "started").exists()
    assert "Nothing was saved" in cli("setup", stdin="1\n").stderr and (home / "started").exists()


def test_help_follows_the_language():
    whole = copy.copy(command_line.cli)
    whole.commands = {name: subcommands.load(name) for name in whole.commands}
    assert [key_of(e) for e in described(whole) if key_of(e) not in CHINESE] == []
    for listed in subcommands.placeholders():
        assert listed.hidden or key_of(listed) == key_of(subcommands.load(listed.name))
    for arguments in ("--help", "--lang", "zh"), ("--lang=zh", "runs", "show", "-h"):
        shown = cli(*arguments).stdout
        assert shown.startswith("用法：") and "界面语言" in shown and "Show this" not in shown
    cli("config", "set", "language", "zh")
    assert "提问：think-different" in cli("--help").stdout


def test_help_lists_every_command_once():
    shown = [command.name for command in subcommands.placeholders() if not command.hidden]
    assert sorted(name for names in subcommands.GROUPS.values() for name in names) == sorted(shown)
