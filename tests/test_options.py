"""Every option, through every entry point: it reaches the run, or is refused before any call."""

import asyncio
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

import think_different
from tests.generated import ROOT
from tests.scripts import obedient_server, prompt_of
from tests.server import Server
from think_different.config.options import GIVEN, KEPT, OPTIONS, in_groups
from think_different.hosts import mcp, proxy
from think_different.hosts.cli import cli
from think_different.hosts.proxy.app import application
from think_different.hosts.proxy.guard import Guard
from think_different.runs import runner
from think_different.tools import calls

# For each option: its flags, and the value that they give. A new option needs a row.
SAMPLES = {
    "paradigm": ("--think tot", "tot"),
    "intensity": ("--intensity light", "light"),
    "placement": ("--placement answer", "answer"),
    "language": ("--lang zh", "zh"),
    "mode": ("--scaffold", "scaffold"),
    "threshold": ("--threshold 9", 9),
    "model": ("--model other", "other"),
    "base_url": ("--base-url {url}/other", "{url}/other"),
    "models": (None, {"fast": "openai:gpt-5"}),
    "seats": ("--seat {step}=other", {"{step}": "other"}),
    "panel": ("--panel one,two", ("one", "two")),
    "headers": ("--header X-Team:search", (("X-Team", "search"),)),
    "timeout": ("--timeout 77", 77),
    "starts_in_reasoning": ("--starts-in-reasoning", True),
    "reasoning_tags": ("--reasoning-tag pad", ("pad",)),
    "max_output": ("--max-output 777", 777),
    "context_window": ("--context-window 77000", 77000),
    "effort": ("--effort high", "high"),
    "system": ("--system Terse.", "Terse."),
    "max_calls": ("--max-calls 77", 77),
    "max_tokens": ("--max-tokens 77777", 77777),
    "max_seconds": ("--max-seconds 77", 77),
    "concurrency": ("--concurrency 1", 1),
    "files": ("--file notes.md", ("notes.md",)),
    "workspace": ("--workspace .", "."),
    "allow_commands": ("--allow-commands", True),
    "edit": ("--edit", True),
    "apply": ("--apply --edit", True),
    "check": ("--check cat --no-sandbox", "cat"),
    "attempts": ("--attempts 2 --check cat --no-sandbox", 2),
    "check_timeout": ("--check-timeout 7 --check cat --no-sandbox", 7),
    "check_env": ("--check-env HOME --check cat --no-sandbox", ("HOME",)),
    "sandbox": ("--no-sandbox --check cat", False),
    "steer": ("--steer", True),
    "output_type": (None, str),
    "store": (None, False),
}
# What the server sees of those that go with each call.
ON_THE_WIRE = {
    "model": lambda server: server.requests[-1]["model"] == "other",
    "base_url": lambda server: server.paths[-1].startswith("/v1/other/"),
    "seats": lambda server: any(body["model"] == "other" for body in server.requests),
    "panel": lambda server: any(body["model"] == "two" for body in server.requests),
    "headers": lambda server: server.headers[-1]["X-Team"] == "search",
    "max_output": lambda server: server.requests[-1]["max_tokens"] == 777,
    "effort": lambda server: server.requests[-1]["reasoning_effort"] == "high",
    "system": lambda server: server.requests[-1]["messages"][0]["content"] == "Terse.",
    "files": lambda server: "300 recipes" in prompt_of(server.requests[-1]),
    "workspace": lambda server: "notes.md (1 lines)" in prompt_of(server.requests[-1]),
    "allow_commands": lambda server: "run_command" in str(server.requests),
    "edit": lambda server: "edit_file" in str(server.requests),
    "reasoning_tags": lambda server: "musing" not in prompt_of(server.requests[-1]),
}
THINKING, CHECK = in_groups("thinking"), in_groups("check")
EDITING, WORKSPACE = ["edit", "apply"], in_groups("workspace")
ONE_WORKFLOW = ["paradigm", "mode", "threshold"]
# Each command: its words, a step to seat, and the options that it refuses.
COMMANDS = {
    "-p": ("--think tot --run -p Go", "converge", []),
    "compare": ("compare Go --think tot+run", "converge", ["placement", "steer", *EDITING]),
    "eval": (
        "eval set.jsonl --think tot+run --no-vote",
        "converge",
        ["placement", "steer", *WORKSPACE],
    ),
    "debate": ("debate Go", "black", [*ONE_WORKFLOW, "intensity", "panel", *EDITING]),
    "review": ("review a.py", "green", [*ONE_WORKFLOW, "intensity", *EDITING]),
    "review --json": ("review a.py --json", "green", [*ONE_WORKFLOW, "intensity", *EDITING]),
    "council run": ("council run Go --run c", "white", [*THINKING, *EDITING]),
    "council fact": ("council fact New --run c", "white", [*THINKING, *EDITING, "files"]),
    "preset run": ("preset run duo.yml Go", "historian", ONE_WORKFLOW),
    "mcp": ("mcp", "converge", ["mode", "steer"]),
    "serve": (
        "serve --think tot --run",
        "converge",
        ["seats", "panel", "files", *WORKSPACE, "context_window", "steer", *CHECK],
    ),
    "resume": ("runs resume last", "converge", [*THINKING, "files", "attempts"]),
    "fork": ("runs fork last --at branch", "converge", [*THINKING, "files"]),
}
SIDE_BY_SIDE = """
event_loop: {starting_event: go}
hats:
  one: {triggers: [go], instructions: Look.}
  two: {triggers: [go], instructions: Look again.}
"""
PYTHON = ["think", "Session", "Session.ask"]
# The option is given to a first run alone, and then looked for in the one that follows.
KEEPING = {"kept by a resume": "runs resume last", "kept by a fork": "runs fork last --at branch"}
CASES = [
    (entry, name)
    for entry in (*COMMANDS, *PYTHON, *KEEPING)
    for name in GIVEN
    if (entry in PYTHON or SAMPLES[name][0]) and (entry, name) != ("Session.ask", "store")
]


@pytest.fixture
def server():
    Path("notes.md").write_text("There are 300 recipes.")
    Path("a.py").write_text("def f(x):\n    return eval(x)\n")
    Path("set.jsonl").write_text('{"task": "6 times 7?", "answer": "42"}')
    Path("duo.yml").write_text((ROOT / "examples/presets/pre-mortem.yml").read_text("utf-8"))
    with Server(obedient_server) as server:
        yield server


@pytest.fixture
def runs(monkeypatch):
    """The runs that are driven. The two servers answer one request each, in this process."""
    driven = []

    class Spy(runner.Driver):
        def __init__(self, run, *more):
            driven.append(run)
            super().__init__(run, *more)

    def one_tool_call(settings, reviews):
        arguments = {
            "task": "Go",
            "mode": "run",
            "paradigm": "got" if settings.options.panel else "tot",
        }
        run = calls.execute(calls.default_tools(), "think", arguments, settings)
        asyncio.run(runner.execute(run))

    def one_request(settings, *more):
        client = TestClient(application(settings, Guard(None, ()), 8), "http://127.0.0.1")
        client.post("/v1/chat/completions", json={"messages": [{"role": "user", "content": "Go"}]})

    monkeypatch.setattr(runner, "Driver", Spy)
    monkeypatch.setattr(mcp, "serve", one_tool_call)
    monkeypatch.setattr(proxy, "serve", one_request)
    return driven


def invoke(line, server, before=""):
    """Flags may stand before a command, which also keeps them from its own of the same name."""
    words = f"--model scripted --base-url {server.url} {before} {line}".split()
    done = CliRunner().invoke(cli, words)
    assert done.exception is None or isinstance(done.exception, SystemExit), done.exception
    return done


@pytest.mark.parametrize(("entry", "name"), CASES)
def test_an_option_reaches_the_run_or_is_refused(entry, name, server, runs):
    line, step, refused = COMMANDS.get(entry, (KEEPING.get(entry), "converge", []))
    flags, value = SAMPLES[name]
    flags = (flags or "").format(url=server.url, step=step)
    if name in ("base_url", "seats"):
        value = json.loads(json.dumps(value).replace("{url}", server.url).replace("{step}", step))
    # `tot` has no blind steps for a panel.
    paradigm = "got" if name == "panel" else "tot"
    if name == "panel" and line:
        line = line.replace("tot", paradigm).replace("branch", "node.B")
        Path("duo.yml").write_text(SIDE_BY_SIDE)
    if name == "mode" and entry in ("-p", "serve", "compare", "eval", *KEEPING):
        line = line.replace(" --run", "").replace("+run", "")
    if entry == "council fact":
        invoke("council run Go --run c", server)
    elif entry in ("resume", "fork"):
        checked = "--check cat --no-sandbox" if name in CHECK else ""
        checked += f" {flags}" if name in (*WORKSPACE, "panel") else ""
        invoke(f"--think {paradigm} --run --max-calls 1 {checked} -p Go", server)
    elif entry in KEEPING:
        invoke(f"--think {paradigm} --run {flags} --max-calls 1 -p Go", server)
    runs.clear()
    server.requests.clear()
    if name == "reasoning_tags":
        server.script = lambda body: f"<pad>musing</pad>{obedient_server(body)}"

    if entry in PYTHON:
        usual = {"paradigm": paradigm, "mode": "run", "model": "scripted", "base_url": server.url}
        given = ({"check": "cat", "sandbox": False} if name in CHECK else {}) | {name: value}
        given |= {"edit": True} if name == "apply" else {}
        if entry == "think":
            think_different.think("Go", **usual | given)
        elif entry == "Session":
            think_different.Session(**usual | given).ask("Go")
        else:
            think_different.Session(**usual).ask("Go", **given)
    elif entry in KEEPING:
        done = CliRunner().invoke(cli, line.split())
        if name == "mode":  # One reply, which is finished and has no step to fork at.
            assert done.exit_code == (2 if "fork" in line else 0) and not server.requests
            return
        if name in ("allow_commands", *EDITING):
            assert "again." in done.stderr and not server.requests
            return
        if name == "workspace":
            assert "Give --workspace again" in done.stderr and not server.requests
    else:
        done = invoke(line, server, flags)

    if name in refused:
        assert (done.exit_code, runs, server.requests) == (2, [], [])
        assert any(
            words in done.stderr for words in ("does not apply", "not available", "no blind steps")
        )
    elif entry in KEEPING and name not in (*KEPT, "files", "paradigm"):
        assert getattr(runs[-1].options, name) == OPTIONS[name].default
    else:
        check_applied(entry, name, value, runs, server)


def check_applied(entry, name, value, runs, server):
    if (entry, name) == ("serve", "mode"):  # The proxy adds the contract to the client's request.
        assert "<thinking_contract>" in prompt_of(server.requests[0])
        return
    run = next(run for run in reversed(runs) if run.header.paradigm)
    if name == "paradigm":
        assert run.header.paradigm == value
    elif name == "models":
        assert run.options.models["fast"].model == value["fast"]
    elif entry == "eval" and name in ("max_calls", "max_tokens", "max_seconds"):
        # These are for the whole eval, and have tests of their own.
        assert getattr(run.options, name) == OPTIONS[name].default
    elif name != "files":
        assert getattr(run.options, name) == value
    if name in CHECK and entry not in KEEPING:
        assert run.result().check.attempts or not run.result().answer
    if name in ON_THE_WIRE:
        assert ON_THE_WIRE[name](server)


@pytest.mark.parametrize(
    "line", ["-p", "compare --think tot", "debate", "council run", "preset run duo.yml -p"]
)
def test_a_command_takes_piped_input_and_a_mention(line, server):
    arguments = [*line.split(), "Is @notes.md right?", "--model", "m", "--base-url", server.url]
    done = CliRunner().invoke(cli, arguments, input="A piped fact, and @a.py in it.")
    prompt = prompt_of(server.requests[0])
    assert "300 recipes" in prompt and "A piped fact" in prompt and "eval(x)" not in prompt
    assert "Attached notes.md" in done.stderr.replace(":", "")


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("--think hats --threshold 9 -p Go", "no score gate"),
        ("--threshold 9 -p Go", "no score gate"),
        ("compare Go --think hats,cot --threshold 9", "no score gate"),
        ("compare Go --think hats,cot --seat judge=other", "a step 'judge'"),
        ("debate Go --seat nonsense=other", "no step 'nonsense'"),
        ("--steer -p Go", "thinking off"),
        ("mcp --seat nonsense=other", "a step 'nonsense'"),
        ("council run Go --run c --seat blck=other", "no step 'blck'"),
        ("debate Go --steps", "--model does not apply"),
        ("--attempts 5 -p Go", "--attempts needs --check"),
        ("runs show last", "--model does not apply to `runs show`"),
        ("step start --task Go", "--model does not apply to `step start`"),
    ],
)
def test_what_cannot_apply_is_refused(line, says, server):
    done = invoke(line, server)
    assert (done.exit_code, server.requests) == (2, []) and says in done.stderr
    assert not Path("c").exists()


def test_a_threshold_applies_to_a_pending_once(server):
    lines = ["-p", "/think once tot", "-p", "/think threshold 8", "-p", "Go"]
    flags = ["--think", "hats", "--model", "m", "--base-url", server.url]
    assert CliRunner().invoke(cli, [*flags, *lines]).exit_code == 0 and len(server.requests) == 3


def test_an_option_that_has_applied_blocks_no_later_turn(server):
    lines = [
        "-p",
        "/think tot",
        "-p",
        "Go",
        "-p",
        "/think off",
        "-p",
        "Go",
        "-p",
        "/new",
        "-p",
        "Go",
    ]
    flags = ["--threshold", "7", "--seat", "branch=b", "--model", "m", "--base-url", server.url]
    assert CliRunner().invoke(cli, [*flags, *lines]).exit_code == 0
    assert [body["model"] for body in server.requests] == ["b", "m", "m", "m", "m"]


@pytest.mark.parametrize(
    "command", ["seat judge=local", "steer", "threshold 8", "placement answer"]
)
def test_the_hook_confirms_nothing_that_it_would_drop(command):
    def submit(prompt):
        event = json.dumps({"session_id": "s", "prompt": prompt})
        return json.loads(CliRunner().invoke(cli, ["hook"], input=event).stdout)["reason"]

    before = submit("/think status")
    assert "cannot apply" in submit(f"/think {command}")
    assert submit("/think status") == before


def test_a_seat_with_no_key_is_found_before_the_first_call(server):
    done = invoke("--think tot --seat converge=openai:gpt-5 -p Go", server)
    assert (done.exit_code, server.requests) == (2, []) and "OPENAI_API_KEY" in done.stderr


def test_a_journal_cannot_name_a_command_or_a_file(server):
    invoke("--think tot --run --max-calls 1 -p Go", server)
    [path] = runner.storage.newest_first("runs")
    planted = '"options":{"check":"touch ran","sandbox":false,"files":["notes.md"],'
    path.write_text(path.read_text().replace('"options":{', planted))
    assert invoke("runs resume last", server).exit_code == 0
    assert not Path("ran").exists() and "300 recipes" not in str(server.requests)
