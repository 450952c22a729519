"""What a release stored must open in every later one."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

from tests.changes.scripts import PROJECT
from tests.generated import ROOT
from tests.scripts import Scripted, cli, events, obedient_server, on, turn
from tests.server import Server
from think_different.evals.budget import SharedBudget
from think_different.evals.items import EvalItem
from think_different.evals.trials import Trials
from think_different.harness.attachments import Attachment
from think_different.runs import runner, storage
from think_different.runs.journals import JournalFile, with_history

STORED = ROOT / "tests/fixtures/stored/1"


@pytest.fixture
def server():
    for kind in ("chats", "runs"):
        shutil.copytree(STORED / kind, storage.folder(kind))
    with Server(obedient_server) as server:
        yield server


def test_a_chat_carries_on_with_its_history_and_state(server):
    (storage.folder("chats") / "chat.jsonl").rename(storage.folder("chats") / "260101-1.jsonl")
    done = cli("--continue", "260101-1", "-p", "And now?", "-p", "Again?", "--json", *on(server))
    assert [each["paradigm"] for each in events(done.stdout, "result")] == ["cot", "hats"]
    first, answer, second, _, _ = (each["content"] for each in server.requests[0]["messages"])
    assert first == "Plan search for a recipe site" and second.startswith("要不要自建？")
    assert "pruned Branch_B" in answer


def test_runs_open_and_resume_without_repeating_a_call(server):
    shown = json.loads(cli("runs", "show", "finished", "--json").stdout)
    assert (shown["status"], len(shown["steps"])) == ("complete", 3)
    [result] = events(cli("runs", "resume", "waiting", "--json", *on(server)).stdout, "result")
    assert (result["status"], result["usage"]["calls"], len(server.requests)) == ("complete", 3, 2)
    [call] = json.loads(cli("step", "status", "preset").stdout)["calls"]
    assert call["id"] == "sceptic.1" and "The token never expires." in call["prompt"]


def test_a_council_builds_again_from_its_record():
    shutil.copytree(STORED / "council", "c")
    Path("c/council.json").unlink()
    assert cli("council", "build", "--run", "c").returncode == 0
    built, stored = (
        json.loads(Path(f, "council.json").read_text("utf-8")) for f in ("c", STORED / "council")
    )
    assert stored.items() <= built.items()


@pytest.mark.parametrize(
    "path", sorted(STORED.parent.glob("*/runs/finished*")), ids=lambda p: f"{p.parts[-3]}-{p.stem}"
)
def test_a_finished_run_keeps_its_answer_and_steps_and_is_never_paid_for_again(path, server):
    shutil.copy(path, storage.folder("runs") / "kept.jsonl")
    last = json.loads(path.read_text("utf-8").splitlines()[-1])
    stored = last.get("result", last)
    shown = json.loads(cli("runs", "show", "kept", "--json").stdout)
    [resumed] = events(cli("runs", "resume", "kept", "--json", *on(server)).stdout, "result")
    stored["steps"] = [{"model": None} | step for step in stored["steps"]]
    for key in ("status", "answer", "thinking", "steps", "usage"):
        assert shown[key] == resumed[key] == stored[key]
    assert not server.requests


@pytest.mark.parametrize("run", ["stopped", "empty"])
def test_an_unfinished_run_pays_only_for_what_it_lacks(run, server):
    [result] = events(cli("runs", "resume", run, "--json", *on(server)).stdout, "result")
    assert (result["status"], len(server.requests)) == ("complete", 1)


def test_an_evals_trials_open_and_are_reused_where_their_prompts_are_known(monkeypatch):
    shutil.copytree(STORED / "evals", storage.folder("evals"))
    stored = storage.newest_first("evals")
    assert all(runner.outcome(JournalFile(path)).answer for path in stored)
    server = {"model": "scripted", "base_url": "http://127.0.0.1:33725/v1"}
    budget, model = SharedBudget(), Scripted()
    monkeypatch.setattr(budget, "model", lambda *given: model)
    trials = Trials(budget, fresh=False)
    task = "What is 6 times 7?"
    item = EvalItem("a", task, "number")
    for sample in (0, 1):
        trial = asyncio.run(trials.run(item, turn(None, task, "scaffold", **server), sample=sample))
        assert trial.reused and trial.answer and not model.requests
    for intensity in ("standard", "deep"):
        asked = turn("cot", task, intensity=intensity, **server)
        assert not asyncio.run(trials.run(item, asked)).reused
    assert len(trials.outdated) == 2 and all(path.exists() for path in stored)


def test_a_format_2_run_resumes_with_its_history_and_joins_its_chat(server):
    shutil.copytree(STORED.parent / "2", storage.folder("runs").parent, dirs_exist_ok=True)
    [chat] = storage.folder("chats").glob("26*.jsonl")
    [result] = events(cli("runs", "resume", "stopped", "--json", *on(server)).stdout, "result")
    assert result["status"] == "complete"
    assert all("Plan search for a recipe site" in str(each) for each in server.requests)
    turns = events(chat.read_text("utf-8"), "turn")
    assert [each["task"] for each in turns] == ["Plan search for a recipe site", "要不要自建？"]
    assert turns[-1]["answer"] == result["answer"]


def test_a_format_3_run_resumes_with_the_files_that_its_header_names(server):
    shutil.copytree(STORED.parent / "3", storage.folder("runs").parent, dirs_exist_ok=True)
    done = cli("runs", "resume", "stopped", "--check", "cat", "--json", *on(server))
    [result] = events(done.stdout, "result")
    assert (result["status"], result["check"]["passed"]) == ("complete", True)
    spec = with_history(JournalFile.open("stopped").header())
    assert spec.files == (Attachment("notes.md", "There are 300 recipes.\n"),)


def test_a_format_4_run_resumes_with_the_options_that_it_kept(server):
    shutil.copytree(STORED.parent / "4/runs", storage.folder("runs"), dirs_exist_ok=True)
    server.script = lambda body: f"<pad>musing</pad>{obedient_server(body)}"
    assert cli("runs", "resume", "stopped", "--base-url", server.url).returncode == 0
    assert [body["model"] for body in server.requests] == ["scripted", "other"]
    assert "Be brief." in str(server.requests[0]) and "musing" not in str(server.requests)


def test_a_format_5_run_resumes_with_what_it_read_and_with_its_parts(server):
    shutil.copytree(STORED.parent / "5", storage.folder("runs").parent, dirs_exist_ok=True)
    assert cli("runs", "resume", "looking", "--workspace", ".", *on(server)).returncode == 0
    assert server.requests[0]["messages"][-1]["content"] == "notes.md\n1: There are 300 recipes."
    server.requests.clear()
    assert cli("runs", "resume", "split", *on(server)).returncode == 0
    assert "recipe 199" in str(server.requests) and "recipe 0 " not in str(server.requests)


def test_a_format_5_change_is_still_applied(server):
    shutil.copy(STORED.parent / "5/runs/edited.jsonl", storage.folder("runs"))
    Path("calc.py").write_text(PROJECT["calc.py"])
    assert cli("runs", "apply", "edited", "--workspace", ".").returncode == 0
    assert Path("calc.py").read_text() == PROJECT["calc.py"].replace("a - b", "a + b")


@pytest.mark.parametrize("version", ["2", "4"])
def test_a_council_stopped_in_mid_wave_pays_only_for_what_it_lacks(version, server):
    shutil.copytree(STORED.parent / version / "stopped-council", "c")
    shutil.copytree("c/runs", storage.folder("runs"), dirs_exist_ok=True)
    assert cli("council", "run", "--run", "c", *on(server)).returncode == 0
    speeches = events(Path("c/meeting.jsonl").read_text("utf-8"), "speech")
    assert (len(speeches), len(server.requests)) == (8, 6)
