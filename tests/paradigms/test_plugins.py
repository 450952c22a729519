import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.generated import ROOT
from tests.scripts import cli, events, obedient_server, on
from tests.server import Server
from think_different.paradigms import kit

MINIMAL = """from think_different.paradigms.kit import *
T = Text("T")
S = Section("s", T)
def workflow(job):
    {body}
PARADIGM = Paradigm(id={id!r}, title=T, suits=T, moves={{S: "m"}}, workflow=workflow)
"""


def install(folder, name, source):
    (info := Path(folder, f"{name}-1.dist-info")).mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[think_different.paradigms]\n{name} = {name}:PARADIGM")
    Path(folder, f"{name}.py").write_text(source)


def test_the_example_installs_and_appears_in_every_host(home, monkeypatch):
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", home / "site", ROOT / "examples/plugin"], check=True)
    monkeypatch.setenv("PYTHONPATH", str(home / "site"))
    listed = json.loads(cli("list", "--json").stdout)[-1]
    assert (listed["id"], listed["steps"]) == ("inversion", ["invert", "ballot", "answer"])
    assert "inversion" in cli("export-tools").stdout
    assert "Way_1" in cli("step", "start", "--think", "逆向思考", "--task", "Go?").stdout
    with Server(obedient_server) as server:
        lines = ("-p", "/think inversion Go?", "-p", "/think seat ballot=other", "-p", "Now?")
        scaffold, run = events(cli(*on(server), "--json", *lines).stdout, "result")
    assert scaffold["markers"]["status"] == "complete" == run["status"]
    assert "3 of 3 say 42" in run["thinking"] and run["usage"]["by_model"]["other"]["calls"] == 3


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import nothing_of_the_kind", "ModuleNotFoundError"),
        ("print('noise'); raise SystemExit(3)", "SystemExit"),
        ("PARADIGM = 3", "not a Paradigm"),
        (MINIMAL.format(id="hats", body="yield"), "'hats' is taken"),
        (MINIMAL.format(id="off", body="yield"), "'off' is taken"),
    ],
)
def test_a_broken_plugin_gives_one_warning(home, monkeypatch, source, cause):
    install(home, "bad", source)
    install(home, "good", MINIMAL.format(id="good", body="yield"))
    monkeypatch.setenv("PYTHONPATH", str(home))
    done = cli("list", "--json")
    assert [each["id"] for each in json.loads(done.stdout)][-2:] == ["angles", "good"]
    assert done.stderr.count("Warning") == 1 and cause in done.stderr


@pytest.mark.parametrize("body", ["yield 1 / 0", "yield ['text']", "yield []", "return 'a'"])
def test_a_fault_in_its_workflow_ends_the_run_and_not_the_chat(home, monkeypatch, body):
    install(home, "odd", MINIMAL.format(id="odd", body=body))
    monkeypatch.setenv("PYTHONPATH", str(home))
    with Server(obedient_server) as server:
        done = cli(*on(server), "-p", "/think run odd Go", "-p", "next")
    assert "The plugin odd failed" in done.stderr and "Traceback" not in done.stderr
    assert (done.returncode, done.stdout) == (1, "plain reply\n")


def test_a_cloned_repository_is_no_plugin():
    install(".", "evil", "open('ran', 'w')")
    assert cli("list").returncode == 0 and not os.path.lexists("ran")


def test_every_public_name_is_documented():
    page = (ROOT / "docs/plugins.md").read_text("utf-8")
    assert [name for name in kit.__all__ if f"`{name}" not in page] == []


@pytest.mark.parametrize(
    ("body", "status", "answer"),
    [
        ("yield from loop.check('own'); return 'own'", "complete", "own"),
        ("yield from (); return 'never checked'", "complete", "never checked"),
        ("yield from (); raise KeyError('x')", "failed", ""),
    ],
)
def test_a_plugins_checked_workflow_is_used_and_guarded(home, monkeypatch, body, status, answer):
    source = MINIMAL.format(id="mine", body="yield from (); return 'plain'")
    source = source.replace("PARADIGM", f"def checked(job, loop):\n    {body}\nPARADIGM")
    install(home, "mine", source.replace("workflow=workflow", "workflow=workflow, checked=checked"))
    monkeypatch.setenv("PYTHONPATH", str(home))
    with Server(obedient_server) as server:
        flags = ("--think", "mine", "--run", "--check", "cat", "--json", *on(server))
        [result] = events(cli(*flags, "-p", "Go").stdout, "result")
    assert (result["status"], result["answer"]) == (status, answer)
    assert result["check"]["passed"] == bool(answer)
