import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import think_different
from tests.scripts import COMMAND, cli, events, obedient_server, on, prompt_of
from tests.server import Refuse, Server


def test_the_answer_goes_to_stdout_and_the_thinking_to_stderr():
    with Server(obedient_server) as server:
        done = cli("--think", "hats", "--run", "-p", "Buy or build?", *on(server))
    assert (done.returncode, done.stdout) == (0, "The conclusion.\n")
    assert all(hat in done.stderr for hat in "⚪🔴⚫🟡🟢🔵") and "6 calls" in done.stderr


def test_json_events_and_stored_runs():
    with Server(obedient_server) as server:
        done = cli(
            "--think", "tot", "--run", "--mode", "json", "-p", "Plan", *on(server), stdin="piped\n"
        )
    assert {event["type"] for event in events(done.stdout)} == {
        "step",
        "thinking",
        "text",
        "result",
    }
    [result] = events(done.stdout, "result")
    assert result["task"] == "Plan\n\npiped"
    assert result["markers"] == {"status": "complete", "missing": []}
    assert result["usage"] == {"calls": 3, "input_tokens": 30, "output_tokens": 15, "cost": None}
    assert result["steps"][0]["gate"].startswith("Harness gate (external control): pruned Branch_B")
    assert json.loads(cli("runs", "show", result["run"], "--json").stdout) == result
    assert result["run"] in cli("runs").stdout


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (Refuse(401, "bad key"), "THINK_DIFFERENT_API_KEY"),
        (Refuse(429, "slow down", {"Retry-After": "9999"}), "429"),
        (Refuse(400, "This model's maximum context length is 8 tokens"), "context"),
    ],
)
def test_a_refusal_is_one_message(refusal, words):
    with Server(lambda body: refusal) as server:
        done = cli("--think", "got", "--run", "-p", "Merge", *on(server))
    assert (done.returncode, done.stdout) == (1, "")
    assert words in done.stderr and len(done.stderr.splitlines()) == 2


@pytest.mark.parametrize(
    ("arguments", "stdin", "words"),
    [
        (["--think", "hast", "-p", "x"], "", "hats"),
        (["--think", "cto", "-p", "x"], "", "meant cot"),
        (["--intensity", "huge", "-p", "x"], "", "light, standard, deep"),
        (["--think", "hast", "--lang", "zh", "-p", "x"], "", "--think 不能是"),
        (["council", "save", "--hat", "purple", "--lang", "zh"], "", "帽子"),
        (["--max-calls", "0", "-p", "x"], "", "above 0"),
        (["-p", " "], "", "empty"),
        (["-p", "x"], "y" * 2_200_000, "2 MB"),
        (["runs", "resume", "nothing"], "", "no run 'nothing'"),
    ],
    ids=range(9),
)
def test_refused_input(arguments, stdin, words):
    done = cli(*arguments, stdin=stdin)
    assert done.returncode == 2 and words in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_process_resumes_without_repeating_a_call(stop):
    release = threading.Event()

    def blue_waits(body):
        if "blue hat" in prompt_of(body):
            release.wait(60)
        return obedient_server(body)

    with Server(blue_waits) as server:
        command = [*COMMAND, "--think", "hats", "--run", "-p", "Go?", *on(server)]
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        assert server.wait_for(lambda: len(server.requests) == 6, 60)
        process.send_signal(stop)
        stderr = process.communicate(timeout=30)[1]
        release.set()
        [run] = json.loads(cli("runs", "--json").stdout)
        if stop == signal.SIGINT:
            assert process.returncode == 130 and f"runs resume {run['run']}" in stderr
        done = cli("runs", "resume", run["run"])
    assert (done.returncode, done.stdout, len(server.requests)) == (0, "The conclusion.\n", 7)


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
def test_output_is_inert_and_survives_any_encoding(encoding):
    with Server(lambda body: "✓ 🎩 \x1b]0;title\x07\x9b2J") as server:
        done = cli("-p", "Hi", *on(server), env=os.environ | {"PYTHONIOENCODING": encoding})
    assert done.returncode == 0 and done.stdout.startswith("✓ 🎩 ")
    assert done.stdout.strip().isprintable()


def test_no_secret_is_stored(home, monkeypatch):
    monkeypatch.setenv("THINK_DIFFERENT_API_KEY", "sk-hush")
    with Server(obedient_server) as server:
        url = server.url.replace("//", "//me:hush@") + "?key=hush"
        assert cli("-p", "Hi", "--model", "m", "--base-url", url).returncode == 0
    stored = [path.read_text() for path in home.rglob("*.jsonl")]
    assert stored and not any("hush" in text for text in stored)


@pytest.mark.parametrize("arguments", [["--help"], ["list"]])
def test_light_commands_import_nothing_heavy(arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported and not imported & {"pydantic_ai", "rich", "asyncio", "yaml"}


def test_the_python_api():
    async def inside_a_loop(**options):
        return think_different.think("Go?", "debate", **options), await think_different.athink(
            "Go?", "cot", **options
        )

    with Server(obedient_server) as server:
        options = {"model": "m", "base_url": server.url}
        result = think_different.think("Go?", paradigm="Six Hats", mode="run", **options)
        nested = asyncio.run(inside_a_loop(**options))
    assert (result.paradigm, result.answer, result.usage.calls) == ("hats", "The conclusion.", 6)
    assert [(each.mode, each.answer) for each in nested] == [("scaffold", "answer text")] * 2
    with pytest.raises(ValueError, match="intensity"):
        think_different.think("Go?", "cot", intensity="huge")


def test_the_chats_own_commands_reach_no_model():
    with Server(obedient_server) as server:
        done = cli("-p", "/help", "-p", "/quit", "-p", "Why?", *on(server))
    assert (done.returncode, server.requests) == (0, []) and "/think" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("address", "shown"),
    [("localhost:1/v1", "localhost:1/v1"), ("http://a:b@h/v1?k=c", "http://h/v1")],
)
def test_config_shows_an_address_without_its_secrets(address, shown):
    done = cli("config", "--model", "m", "--base-url", address, "--json")
    assert json.loads(done.stdout)["base_url"]["value"] == shown


def test_export_writes_to_a_pipe_and_into_a_new_folder():
    piped = cli("export-tools", "--output", "/dev/stdout").stdout
    assert cli("export-tools", "--output", "new/tools.json").returncode == 0
    assert json.loads(piped) == json.loads(Path("new/tools.json").read_text("utf-8"))
