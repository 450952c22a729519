"""No run is rewritten, stuck, lost or paid for twice."""

import json
import subprocess
import threading
from dataclasses import replace

import pytest

from tests.scripts import COMMAND, Scripted, cli, driven, events, obedient_server, on, reopen, turn
from tests.server import Refuse, Server
from think_different.harness import gates
from think_different.harness.model import Message, Reply
from think_different.paradigms import tot
from think_different.runs import runner, storage
from think_different.runs.journals import JournalFile


def test_a_journal_records_calls_gates_and_the_end():
    result, _ = driven(runner.start(turn("tot")))
    spec, records = JournalFile.open(result.run).read()
    assert spec.format == 5
    assert " ".join(each.type for each in records) == "reply gate reply gate reply end"
    assert {(each.model, len(each.digest)) for each in records[::2]} == {("scripted", 16)}
    assert [each.kept for each in records[1].candidates] == [True, False, True]
    assert records[-1].result == result


def test_a_finished_run_stays_as_it_was_when_the_method_changes(monkeypatch):
    result, _ = driven(runner.start(turn("tot")))
    monkeypatch.setattr(tot, "score_gate", lambda *given: gates.score_gate(*given[:2], 2))
    monkeypatch.setattr(tot, "_SCALE", "Score it.")
    model = Scripted()
    assert driven(reopen(result.run), model)[0] == result and not model.requests


def test_an_unfinished_run_asks_again_only_what_has_changed_and_says_so(monkeypatch):
    result, _ = driven(runner.start(turn("tot")), max_calls=2)
    monkeypatch.setattr(tot, "score_gate", lambda *given: gates.score_gate(*given[:2], 2))
    model = Scripted()
    result, heard = driven(reopen(result.run), model)
    assert [each.call.id for each in model.requests] == ["explore", "converge"]
    [notice] = [each.text for each in heard if each.type == "notice"]
    assert "explore" in notice and (result.status, result.usage.calls) == ("complete", 4)


def test_a_last_step_that_came_back_empty_twice_is_asked_for_on_resume():
    silent = Scripted(lambda prompt: Reply("") if "Reasoning:" in prompt else "Result: 4")
    result, _ = driven(runner.start(turn("cot")), silent)
    assert (result.status, result.usage.calls) == ("partial", 3)
    result, _ = driven(reopen(result.run), Scripted(lambda prompt: "It is 4."))
    assert (result.status, result.answer, result.usage.calls) == ("complete", "It is 4.", 4)


def test_a_run_in_progress_is_listed_as_running_and_cannot_be_resumed_twice():
    run, release = runner.start(turn("cot")).id, threading.Event()

    def script(body):
        release.wait(60)
        return obedient_server(body)

    with Server(script) as server:
        first = subprocess.Popen([*COMMAND, "runs", "resume", run, *on(server)])
        assert server.wait_for(lambda: server.requests, 60)
        listed = json.loads(cli("runs", "--json").stdout)
        second = cli("runs", "resume", run, *on(server))
        release.set()
        assert first.wait(60) == 0
    assert [each["status"] for each in listed] == ["running"]
    assert second.returncode == 1 and run in second.stderr and len(server.requests) == 2


def test_a_turn_that_resume_finishes_reaches_its_chat_once():
    with Server(lambda body: Refuse(400, "no")) as server:
        failed = cli("-p", "First?", "--think", "cot", "--run", "--json", *on(server))
        server.script = obedient_server
        for _ in range(2):
            assert cli("runs", "resume", events(failed.stdout, "result")[0]["run"]).returncode == 0
        cli("--continue", "--think", "off", "-p", "Second?", *on(server))
    asked = [each["content"] for each in server.requests[-1]["messages"] if each["role"] == "user"]
    assert [text[:7] for text in asked] == ["First?", "Second?"]


@pytest.mark.parametrize("left", [b"", b'{"type":"ru'])
def test_an_eval_starts_a_trial_again_if_a_full_disk_left_no_header(left, tmp_path):
    (tasks := tmp_path / "tasks.jsonl").write_text('{"task": "6 x 7?", "answer": "42"}')
    with Server(obedient_server) as server:
        command = ["eval", tasks, "--think", "cot", "--no-vote", *on(server)]
        assert cli(*command).returncode == 0
        for path in storage.newest_first("evals"):
            path.write_bytes(left)
        assert cli(*command).returncode == 0
    assert len(server.requests) == 4


def test_disk_grows_as_the_chat_does():
    history = []
    for n in range(60):
        run = runner.start(replace(turn(None), task=f"Question {n}"), history)
        history += [Message("user", f"Question {n}"), Message("assistant", "x" * 5000)]
    stored = sum(path.stat().st_size for path in storage.folder("runs").parent.rglob("*.jsonl"))
    assert stored < 1.3 * 60 * 5000
    assert reopen(run.id).header.history == tuple(history[:-2])
