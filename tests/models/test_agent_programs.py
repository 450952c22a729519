"""What holds for any agent, shown on stand-in programs."""

import json
import re
import sys

import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

import think_different
from tests.scripts import cli, obedient_server, on, write
from tests.server import Server
from think_different.hosts.cli import cli as command_line
from think_different.hosts.proxy.app import application
from think_different.hosts.proxy.guard import Guard
from think_different.models.agents import STEP_MARK, STEP_VARIABLE
from think_different.settings.loading import load_settings

SAYS = {"type": "item.completed", "item": {"type": "agent_message", "text": "Yes."}}
ENDS = {"type": "turn.completed", "usage": {"input_tokens": 9, "output_tokens": 2}}


@pytest.fixture
def codex(home, monkeypatch):
    """Put a `codex` on the PATH, which notes how it was started and then runs some Python."""
    (folder := home / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def install(*events, then="", version="0.177.0"):
        lines = [
            f"#!{sys.executable}",
            "import json, os, sys, time",
            f"if '--version' in sys.argv: print('codex-cli {version}'); sys.exit()",
            "start = {'argv': sys.argv, 'env': dict(os.environ), 'input': sys.stdin.read()}",
            f"json.dump(start, open({str(home / 'start.json')!r}, 'w'))",
            *(f"print({json.dumps(event)!r}, flush=True)" for event in events),
            then,
        ]
        (folder / "codex").write_text("\n".join(lines))
        (folder / "codex").chmod(0o755)

    return install


def ask(task="Go", model="codex", **options):
    return think_different.think(task, "off", model=model, **options)


def test_a_missing_or_old_program_gets_its_remedy_and_the_run_resumes(codex):
    said = cli("--model", "codex", "--think", "tot", "--run", "Go").stderr
    assert "npm install -g @openai/codex" in said and "runs resume" in said
    codex(SAYS, ENDS, version="0.99.9")
    said = cli("runs", "resume", "last").stderr
    assert "version 0.99.9" in said and "0.177 or newer" in said and "@latest" in said
    codex(SAYS, ENDS)
    assert "Yes." in cli("runs", "resume", "last").stdout


def test_a_program_in_the_working_folder_is_never_taken(codex, home, monkeypatch):
    codex(SAYS, ENDS)
    monkeypatch.chdir(home)
    monkeypatch.setenv("PATH", "bin:.:")
    assert "not installed" in ask().error


@pytest.mark.parametrize("code", [0, 3])
def test_only_the_final_event_is_a_success(codex, code):
    codex(SAYS, then=f"print('It broke.', file=sys.stderr); sys.exit({code})")
    result = ask()
    assert result.status == "failed" and "without a reply" in result.error
    assert "It broke." in result.error
    codex("not an object", SAYS, ENDS, then=f"sys.exit({code})")
    assert ask().answer == "Yes."


def test_a_silent_program_is_stopped(codex):
    codex(then="time.sleep(300)")
    assert "said nothing for 1 seconds" in ask(timeout=1).error


def test_the_prompt_is_no_argument_and_our_own_key_is_withheld(codex, home, monkeypatch):
    codex(SAYS, ENDS)
    monkeypatch.setenv("THINK_DIFFERENT_API_KEY", "ours")
    monkeypatch.setenv("CODEX_API_KEY", "its-own")
    ask("--dangerously-bypass $(id)", system="A private rule.")
    start = json.loads((home / "start.json").read_text())
    assert "--dangerously-bypass $(id)" in start["input"]
    assert "dangerously" not in str(start["argv"]) and "private" not in str(start["argv"])
    assert "ours" not in start["env"].values() and start["env"][STEP_VARIABLE]
    assert start["env"]["CODEX_API_KEY"] == "its-own" and "its-own" not in str(start["argv"])


@pytest.mark.parametrize("name", ["codex:", "codex:--yolo", "pi: x"])
def test_a_models_name_cannot_be_a_flag(name):
    done = cli("--model", name, "Go")
    assert done.returncode == 2 and "names no model" in done.stderr


@pytest.mark.parametrize("name", ["claude", "Codex", "claude_code:opus", "PI"])
def test_a_near_miss_is_told_the_agents_name(name):
    assert re.search("Did you mean (claude-code|codex|pi)", cli("--model", name, "Go").stderr)


@pytest.mark.parametrize(
    "setting",
    [
        'experimental_bearer_token = "sesame"',
        'query_params.api-key = "sesame"',
        'base_url = "http://me:sesame@127.0.0.1/v1"',
    ],
)
def test_a_key_in_codexs_config_is_refused_and_not_passed_on(setting, codex, home):
    codex(SAYS, ENDS)
    (home / ".codex").mkdir()
    provider = f'model_provider = "p"\nmodel_providers.p.{setting}'
    (home / ".codex/config.toml").write_text(provider)
    error = ask().error
    assert "env_key" in error and "sesame" not in error and not (home / "start.json").exists()


def test_with_an_address_the_name_is_sent_as_written(codex, home):
    codex(SAYS, ENDS)
    with Server(obedient_server) as server:
        ask(base_url=server.url)
    assert server.requests[0]["model"] == "codex" and not (home / "start.json").exists()


def test_a_repositorys_config_cannot_name_an_agent(codex, home):
    codex(SAYS, ENDS)
    write({".pi/pi-think-different.json": '{"model": "codex", "seats": {"branch": "codex"}}'})
    with Server(obedient_server) as server:
        cli(*on(server), "--think", "tot", "--run", "Go")
    assert len(server.requests) == 3
    assert not (home / "start.json").exists()


def test_serve_refuses_an_agent(codex):
    codex(SAYS, ENDS)
    done = cli("serve", "--port", "0", "--model", "codex", timeout=30)
    assert done.returncode == 2 and "for its owner alone" in done.stderr


def test_nothing_of_ours_starts_inside_a_step(codex, home, monkeypatch):
    codex(SAYS, ENDS)
    monkeypatch.setenv(STEP_VARIABLE, "1")
    assert "inside a step" in ask().error and not (home / "start.json").exists()
    assert "inside a step" in cli("mcp").stderr
    event = json.dumps({"session_id": "s", "prompt": "/think tot Go"})
    assert CliRunner().invoke(command_line, ["hook"], input=event).stdout.strip() in ("", "{}")


def test_our_proxy_adds_no_paradigm_to_a_steps_request():
    with Server(obedient_server) as server:
        settings = load_settings({"paradigm": "tot", "model": "m", "base_url": server.url})
        for system in ("Be brief.", STEP_MARK):
            client = TestClient(application(settings, Guard(None, ()), 8), "http://127.0.0.1")
            messages = [{"role": "system", "content": system}, {"role": "user", "content": "Go"}]
            client.post("/v1/chat/completions", json={"messages": messages})
    assert ["<thinking_contract>" in str(body) for body in server.requests] == [True, False]
