import errno
import json
import os
import subprocess

import pytest
from click.testing import CliRunner

from tests.generated import ROOT
from tests.scripts import COMMAND, cli, turn
from think_different.errors import UsageError
from think_different.hosts import cli as command_line
from think_different.runs import storage
from think_different.runs.runner import steps

RUNS = json.loads((ROOT / "tests/fixtures/model_written_replies.json").read_text("utf-8"))["runs"]


@pytest.mark.parametrize(
    ("paradigm", "shows"),
    [
        ("hats", "🔵 **Blue hat**\nBlack and yellow"),
        ("tot", "pruned Branch_B.1 (5/10), Branch_A.2 (4/10). Build only on: Branch_A.1 (9/10)"),
        ("hypothesis", "eliminated Cause_B, Cause_D. Surviving: Cause_A. Untested: Cause_C."),
    ],
)
def test_model_written_replies_complete_a_run(paradigm, shows):
    progress = steps.start(turn(paradigm, RUNS[paradigm]["task"]))
    for call, text in RUNS[paradigm]["replies"].items():
        assert RUNS[paradigm]["task"] in next(c.prompt for c in progress.calls if c.id == call)
        progress = steps.reply(progress.run, call, text)
    assert (progress.calls, progress.result.status) == ((), "complete")
    assert shows in progress.result.thinking and "Warning" not in progress.result.thinking
    assert "cannot vouch" in progress.result.note


def test_an_unreadable_reply_comes_back_with_what_to_mend_and_a_repeat_is_harmless():
    run = steps.start(turn("tot")).run
    first = steps.reply(run, "branch", "Cache it.")
    assert [call.id for call in first.calls] == ["branch.repair"]
    assert "no labelled entry" in first.calls[0].prompt and "Score: N/10" in first.calls[0].prompt
    assert steps.reply(run, "branch", "Cache it.") == first
    mended = steps.reply(run, "branch", "[Branch_A] cache it | Score: 8/10")
    assert [call.id for call in mended.calls] == ["explore"]
    assert steps.reply(run, "branch", "[Branch_A] other | Score: 2/10") == mended


@pytest.mark.parametrize(
    ("call", "text", "says"), [("blue", "x", "Waiting: white"), ("white", " \n", "empty")]
)
def test_a_wrong_reply_is_refused_and_harms_nothing(call, text, says):
    started = steps.start(turn("hats"))
    with pytest.raises(UsageError, match=says):
        steps.reply(started.run, call, text)
    assert steps.status(started.run) == started


@pytest.mark.parametrize("task", ["a", "task", "Your part", steps.TASK_MARK, "two\n\nlines\n"])
def test_only_the_task_itself_is_taken_out_of_a_prompt(task):
    [call] = (started := steps.start(turn("tot", task))).calls
    assert call.without_task == steps.start(turn("tot", "Another")).calls[0].without_task
    assert call.without_task.replace(steps.TASK_MARK, started.task) == call.prompt
    printed = started.model_dump()
    assert set(printed) == {"run", "calls", "result"} and set(printed["calls"][0]) == {
        "id",
        "prompt",
    }


@pytest.mark.parametrize("code", [errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOSPC])
def test_a_sandbox_is_named_with_the_way_out(code, monkeypatch):
    def refuse(path):
        raise OSError(code, os.strerror(code))

    run = steps.start(turn("tot")).run
    monkeypatch.setattr(storage, "make_folder", refuse)
    for command in (["start", "--think", "tot", "--task", "Go?"], ["reply", run, "branch"]):
        done = CliRunner().invoke(command_line.cli, ["step", *command], input="A reply")
        assert done.exit_code == 1 and os.strerror(code) in done.stderr
        assert ("over MCP" in done.stderr) == (code != errno.ENOSPC)


def test_processes_replying_at_once_lose_nothing(tmp_path):
    run = json.loads(cli("step", "start", "--think", "hats", "--task", "Go?").stdout)["run"]
    waiting = json.loads(cli("step", "reply", run, "white", "--file", "-", stdin="facts").stdout)
    processes = []
    for call in waiting["calls"]:
        (file := tmp_path / call["id"]).write_bytes(f"\ufeff{call['id']}-words\r\n".encode() * 5000)
        command = [*COMMAND, "step", "reply", run, call["id"], "--file", file]
        processes.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
    assert [process.wait() for process in processes] == [0] * 4
    [blue] = json.loads(cli("step", "status", run).stdout)["calls"]
    assert all(blue["prompt"].count(f"{c['id']}-words\n") == 5000 for c in waiting["calls"])
