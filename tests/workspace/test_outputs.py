"""No flag writes over a file of the person's."""

import json
import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from tests.generated import ROOT
from tests.scripts import COMMAND, cli, events, obedient_server, on, write
from tests.server import Server

THEIRS = {
    "out.sarif": json.dumps({"runs": [{"tool": {"driver": {"name": "another"}}}]}),
    "out.html": "<!doctype html>\n<p>My notes on think-different</p>",
    "out.json": json.dumps([{"name": "think"}, {"name": "my_tool"}]),
    "out.zip": "PK",
    "out.md": "My notes",
    "out/cot.jsonl": '{"task": "mine"}',
    "out/brief.md": "# My brief",
}


@pytest.fixture
def server():
    write({"a.py": "x = 1\n", "set.csv": "task,answer\n6 times 7?,42\n"})
    with Server(obedient_server) as server:
        yield server


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("review a.py --sarif out.sarif", "out.sarif"),
        ("review a.py --write-baseline out.json", "out.json"),
        ("eval set.csv --think cot --html out.html MODEL", "out.html"),
        ("compare Why? --think cot,tot --html out.html MODEL", "out.html"),
        ("runs show RUN --html out.html", "out.html"),
        ("chats export CHAT out.md", "out.md"),
        ("export-tools --output out.json", "out.json"),
        ("export-tools --format hermes-chatml --output out.json", "out.json"),
        ("skill pack --output out.zip", "out.zip"),
        ("livecheck cot --output out MODEL", "out/cot.jsonl"),
    ],
)
def test_their_file_is_kept_and_an_empty_one_or_our_own_is_replaced(command, path, server, home):
    words = command.replace("MODEL", " ".join(on(server))).split()
    if {"RUN", "CHAT"} & {*words}:
        run = events(cli(*on(server), "--json", "-p", "Hi").stdout, "result")[0]["run"]
        ids = {"RUN": run, "CHAT": next(home.rglob("chats/*.jsonl")).stem}
        words = [ids.get(word, word) for word in words]
    write({path: THEIRS[path]})
    calls = len(server.requests)
    refused = cli(*words)
    assert (refused.returncode, len(server.requests)) == (2, calls) and path in refused.stderr
    assert Path(path).read_text() == THEIRS[path]
    write({path: ""})
    for _ in range(2):
        done = cli(*words)
        assert done.returncode != 2 and Path(path).stat().st_size, done.stderr


@pytest.mark.parametrize("first", ["eval(input())\n", ""])
def test_a_glob_after_the_flag_costs_no_source_file(first):
    write({"a.py": first, "b.py": "x = 1\n"})
    Path("link").symlink_to("b.py")
    for name in ("a.py", "link"):
        done = cli("review", "--fail-on", "high", "--sarif", name, "b.py")
        assert done.returncode == 2 and "Approve" not in done.stdout
    assert (Path("a.py").read_text(), Path("b.py").read_text()) == (first, "x = 1\n")


def test_an_eval_is_not_written_over_its_own_tasks(server):
    assert (
        cli("eval", "set.csv", "--think", "cot", "--html", "set.csv", *on(server)).returncode == 2
    )
    assert Path("set.csv").read_text().startswith("task,") and not server.requests


def test_a_pipe_and_a_log_are_written_to_and_not_replaced():
    write({"a.py": "x = 1\n", "log": "earlier\n"})
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE) as reader:
        assert cli("review", "a.py", "--sarif", "pipe").returncode == 0
        assert json.load(reader.stdout)["version"] == "2.1.0"
    assert stat.S_ISFIFO(Path("pipe").stat().st_mode)
    with Path("log").open("a") as log:
        subprocess.run(
            [*COMMAND, "export-tools", "--output", "/dev/stdout"], stdout=log, check=True
        )
    assert Path("log").read_text().startswith("earlier\n[")


def test_a_council_keeps_their_brief_and_replaces_a_releases(server):
    write({"out/brief.md": THEIRS["out/brief.md"]})
    done = cli("council", "run", "Go?", "--run", "out", *on(server))
    assert (done.returncode, server.requests, os.listdir("out")) == (2, [], ["brief.md"])  # noqa: PTH208
    shutil.copytree(ROOT / "tests/fixtures/stored/1/council", "earlier")
    assert cli("council", "build", "--run", "earlier").returncode == 0
    write({"earlier/six-grid.md": "Mine"})
    assert "six-grid.md" in cli("council", "build", "--run", "earlier").stderr
    assert Path("earlier/six-grid.md").read_text() == "Mine"


@pytest.mark.parametrize(
    "flags",
    [
        ("--select", "weak-crypto"),
        ("--ignore", "code-injection"),
        ("--severity", "code-injection=off"),
        ("--max-complexity", "99"),
        ("--exclude", "a.py"),
    ],
)
def test_a_partial_baseline_keeps_the_other_entries(flags):
    weak = "import hashlib\nstored = hashlib.md5(password).digest()\n"
    rest = "eval(input())\ndef f(a):\n" + "    if a:\n        g()\n" * 26
    write({"a.py": weak + rest})

    def accepted(*more):
        cli("review", ".", "--write-baseline", *more)
        entries = json.loads(Path(".think-different-baseline.json").read_text())["findings"]
        return sorted(entry["rule"] for entry in entries)

    assert accepted() == accepted(*flags) == ["code-injection", "complex-function", "weak-crypto"]
    write({"a.py": rest})
    assert accepted("--select", "weak-crypto") == ["code-injection", "complex-function"]
