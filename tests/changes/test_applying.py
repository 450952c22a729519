"""A change after its run: applied, resumed, forked and built on, through each way in."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import think_different
from tests.changes.scripts import CHECK, FIX, create, edit, git, run, state_of, work
from tests.scripts import asked_in, calling_tools, cli, events, obedient, on, write
from tests.server import Server
from think_different.errors import ThinkError
from think_different.harness.changes import FileEdit
from think_different.runs import named, runner, storage
from think_different.runs.journals import JournalFile
from think_different.workspace.copies import contents
from think_different.workspace.copies.contents import Contents

pytestmark = pytest.mark.usefixtures("project")
MANY = [FIX, create("new/deep/a b.txt", "a\r\nb"), run("rm .gitignore; chmod +x test_calc.py")]


def apply_last(folder=None):
    return runner.changes.apply(JournalFile.open("last"), folder)


def working(*calls, only="make the change yourself"):
    """A server's script: the steps whose prompt has these words make the calls, one a round."""

    def script(body):
        done = sum(message["role"] == "tool" for message in body["messages"])
        if only in asked_in(body) and body.get("tools") and calls[done:]:
            return calling_tools(calls[done])
        return obedient(asked_in(body))

    return script


@given(st.lists(st.sampled_from([b"a", b"b\n", b"\r\n", b"\0", b"\xff"])), st.data())
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_an_edit_takes_any_bytes_to_any_others(pieces, data):
    before = Contents(b"".join(pieces))
    Path("a").write_bytes(before.data)
    after = Contents(b"".join(data.draw(st.permutations([*pieces[1:], b"c"]))))
    versions = map(contents.version_of, (before, after))
    made = FileEdit("a", *versions, tuple(contents.splices(before.data, after.data)))
    assert contents.patched(Path.cwd(), made) == after


def test_applying_gives_what_git_makes_of_the_diff_and_leaves_the_index(tmp_path):
    git("clone", "--quiet", ".", str(tmp_path / "twin"))
    result, _ = work({"reply": MANY})
    index = Path(".git/index").read_bytes()
    done = cli("runs", "apply", "last", cwd=tmp_path)
    assert done.returncode == 0 and "Applied: .gitignore, calc.py" in done.stdout
    subprocess.run(
        ["git", "apply"], input=result.change.diff.encode(), cwd=tmp_path / "twin", check=True
    )
    assert subprocess.run(["diff", "-r", "-x", ".git", ".", tmp_path / "twin"]).returncode == 0
    assert Path("test_calc.py").stat().st_mode & 0o111 and Path(".git/index").read_bytes() == index
    assert "Applied: " in cli("runs", "show", "last").stdout
    assert "applied already" in cli("runs", "apply", "last").stderr


@pytest.mark.parametrize(
    "since",
    [
        lambda: write({"calc.py": "theirs"}),
        lambda: write({"new/deep/a b.txt": "theirs"}),
        lambda: write({"new": "a file"}),
        lambda: write({".gitignore": "theirs"}),
        lambda: Path("calc.py").unlink(),
        lambda: Path("new").symlink_to(Path.home()),
    ],
)
def test_if_one_of_its_files_has_changed_since_none_is_touched(since, home):
    work({"reply": MANY})
    since()
    before = state_of()
    with pytest.raises(ThinkError, match="Nothing was applied"):
        apply_last()
    assert state_of() == before and not (home / "deep").exists()


@pytest.mark.parametrize("failure", [OSError("disk full"), KeyboardInterrupt()])
@pytest.mark.parametrize("at", range(6))
def test_a_failure_part_of_the_way_is_undone(failure, at, monkeypatch):
    work({"reply": [*MANY[:2], create("test_calc.py", ""), create(".gitignore", "")]})
    before, rename, made = state_of(), Path.rename, []

    def failing(path, target):
        made.append(path)
        if len(made) == at + 1:
            raise failure
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises((ThinkError, KeyboardInterrupt)):
        apply_last()
    assert state_of() == before and not Path("new").exists()


@pytest.mark.parametrize("path", ["../home/x", "/tmp/x", ".git/hooks/x", "./x"])
def test_a_journal_names_no_folder_and_no_path_outside_the_one_given(path):
    result, _ = work({"reply": [create("x", "x")]})
    [journal] = storage.newest_first("runs")
    assert str(Path.cwd()) not in journal.read_text()
    journal.write_text(journal.read_text().replace('"path":"x"', f'"path":"{path}"'))
    with pytest.raises(ThinkError, match="Nothing was applied"):
        apply_last()
    named.delete(result.run)
    assert "Name it with --workspace" in cli("runs", "apply", "last").stderr


def test_a_partial_change_is_applied_only_by_hand():
    bend = edit("test_calc.py", "add(1, 2), 3", "add(1, 2), -1")
    with Server(working(bend)) as server:
        done = cli(*on(server), "--edit", "--apply", "--check", CHECK, "--attempts", 1, "Go")
    assert done.returncode == 1 and git("status", "--short") == ""
    assert "did not pass it" in cli("runs", "apply", "last").stdout and git("diff")


def test_the_command_line_shows_what_was_run_the_diff_and_how_to_apply_it():
    with Server(working(FIX, run("exit 3"))) as server:
        done = cli(*on(server), "--edit", "--check", CHECK, "Go")
        assert "--apply needs --edit" in cli(*on(server), "--apply", "Go").stderr
    for said in (done.stdout + done.stderr, cli("runs", "show", "last").stdout):
        assert 'run_command("exit 3") · exit 3' in said and "```diff\ndiff --git" in said
        assert "failed before, and passes now" in said and "runs apply" in said
    assert done.returncode == 0 and git("status", "--short") == ""


def test_python_applies_with_nothing_stored(home):
    with Server(working(FIX)) as server:
        given = {"model": "m", "base_url": server.url, "edit": True, "apply": True, "store": False}
        result = think_different.think("Go", "off", check=CHECK, **given)
    assert result.change.applied and "a + b" in Path("calc.py").read_text()
    assert not storage.folder("runs").parent.exists()


def test_a_resume_needs_the_flag_rebuilds_the_copy_and_repeats_no_command():
    once = run("date +%N >> log.txt; cat log.txt")
    with Server(working(once, FIX, run("cat log.txt calc.py"))) as server:
        first = cli(*on(server), "--edit", "--check", CHECK, "--max-calls", 4, "--json", "Go")
        assert "--edit --check CMD" in events(first.stdout, "error")[0]["text"]
        for flags in ([], ["--allow-commands", "--workspace", "."]):
            assert "Give --edit --check CMD again" in cli("runs", "resume", "last", *flags).stderr
        done = cli("runs", "resume", "last", "--edit", "--check", CHECK, "--json")
    [result] = events(done.stdout, "result")
    stamp = events(first.stdout, "tool")[0]["output"]
    assert result["tool_calls"][2]["output"].startswith(
        f"{stamp}\ndef add(a, b):\n    return a + b"
    )
    assert result["status"] == "complete" and result["change"]["files"] == ["calc.py", "log.txt"]


def test_a_resume_is_refused_elsewhere_and_on_files_that_have_changed(home):
    with Server(working(FIX, run("true"))) as server:
        cli(*on(server), "--edit", "--max-calls", 2, "Go")
        (home / "other").mkdir()
        assert (
            "This run worked on"
            in cli("runs", "resume", "last", "--edit", cwd=home / "other").stderr
        )
        write({"calc.py": "theirs"})
        assert "cannot be made again" in cli("runs", "resume", "last", "--edit").stderr


def test_a_fork_keeps_the_copy_of_an_earlier_step():
    with Server(working(run("date +%N > log.txt"), only="Do the task.")) as server:
        first = cli(*on(server), "--edit", "--think", "critique", "--json", "Go")
        server.script = working(run("cat log.txt"), only="Try to break it")
        assert "Give --edit again" in cli("runs", "fork", "last", "--at", "criticism").stderr
        forked = cli("runs", "fork", "last", "--at", "criticism", "--edit", "--json")
    [before], [after] = events(first.stdout, "result"), events(forked.stdout, "result")
    assert (
        after["change"] == before["change"]
        and after["tool_calls"][1]["output"] in after["change"]["diff"]
    )


def test_a_chats_next_turn_builds_on_the_change_and_apply_takes_both():
    first, second = working(FIX), working(edit("calc.py", "a + b", "b + a"))
    with Server(lambda body: (second if "Swap" in asked_in(body) else first)(body)) as server:
        lines = ["/apply", "/edit", "Mend", "Swap", "/apply", "/edit off", "Thanks"]
        done = cli(*on(server), *(word for line in lines for word in ("-p", line)))
    assert "no change to apply" in done.stderr and "builds on the change" in done.stderr
    assert "return b + a" in Path("calc.py").read_text() and "tools" not in server.requests[-1]


def test_a_sessions_message_cannot_turn_editing_on():
    with Server(working(FIX)) as server:
        session = think_different.Session("off", model="m", base_url=server.url)
        assert [session.ask(text).change for text in ("/edit", "Go")] == [None, None]


def test_a_bare_test_command_points_to_edit():
    with Server(working()) as server:
        assert "add --edit" in cli(*on(server), "--check", CHECK, "Mend add.").stderr


def test_step_mode_runs_the_check_that_it_was_started_with(home):
    write({"check.sh": "grep -q right"})
    now = json.loads(
        cli("step", "start", "--think", "critique", "--check", "sh check.sh", "--task", "Go").stdout
    )
    asked = []
    while now["calls"]:
        [call] = now["calls"]
        asked.append(call["id"])
        text = "<answer>right</answer>" if call["id"] == "refinement" else "wrong"
        now = json.loads(cli("step", "reply", now["run"], call["id"], stdin=text, cwd=home).stdout)
    assert asked == ["draft", "criticism", "refinement"] and now["result"]["check"]["passed"]
    assert "check.sh" not in str(state_of(home))


def test_a_presets_backend_needs_consent(home, monkeypatch):
    write(
        {"a.yml": "cli: {backend: codex}\nhats: {one: {triggers: [task.start], instructions: Go.}}"}
    )
    monkeypatch.setenv("PATH", str(home))

    def dry_run(*flags):
        return cli("preset", "run", "a.yml", "Go", "--dry-run", *flags).stdout

    assert re.search("(?s)the model local.*add --backend codex", dry_run())
    assert "the model claude-code" in dry_run("--backend", "claude")
    assert "the model pi" in dry_run("-b", "claude", "--model", "pi")
    assert re.search("(?s)the model local.*'kiro' is not acted on", dry_run("-b", "kiro"))


def test_a_recorded_pass_is_not_taken_for_another_checks():
    with Server(working(FIX, only="Do the task.")) as server:
        cli(*on(server), "--edit", "--think", "critique", "--check", CHECK, "--max-calls", 3, "Go")
        for command in (["resume", "last"], ["fork", "last", "--at", "draft"]):
            done = cli("runs", *command, "--edit", "--check", "cat calc.py; false", "--apply")
            assert done.returncode == 2 and "Give the same --check" in done.stderr


def test_a_steered_run_takes_its_steering_on_a_resume():
    with Server(working(FIX)) as server:
        cli(*on(server), "--edit", "--think", "tot", "--steer", "Go")
        done = cli("runs", "resume", "last", "--edit", "--drop", "Branch_A", "--json")
    [result] = events(done.stdout, "result")
    assert [step["id"] for step in result["steps"]] == ["branch", "explore.C"]


def test_a_change_that_was_taken_back_is_not_applied():
    first, second = working(FIX), working(edit("calc.py", "a + b", "a - b"))
    with Server(lambda body: (second if "Revert" in asked_in(body) else first)(body)) as server:
        done = cli(*on(server), "--edit", "-p", "Mend", "-p", "Revert", "-p", "/apply")
    assert "took the earlier change back" in done.stderr and git("status", "--short") == ""


def test_an_undone_retry_leaves_nothing_to_apply():
    with Server(working(FIX)) as server:
        done = cli(
            *on(server), "--edit", "-p", "Mend", "-p", "/retry", "-p", "/undo", "-p", "/apply"
        )
    assert "no change to apply" in done.stderr and git("status", "--short") == ""


def test_a_question_about_a_pending_change_gets_its_own_answer():
    with Server(
        lambda body: "Because." if "Why?" in asked_in(body) else working(FIX)(body)
    ) as server:
        session = think_different.Session(
            "off", model="m", base_url=server.url, edit=True, check=CHECK
        )
        session.ask("Mend")
        result = session.ask("Why?")
    assert (result.answer, result.usage.calls) == ("Because.", 1) and "still there" in result.error


def test_a_fork_takes_the_branch_that_lost():
    def model(body):
        way = "b + a" if "[Branch_C] about" in asked_in(body) else "a + b"
        return working(edit("calc.py", "a - b", way), only="Carry this approach")(body)

    with Server(model) as server:
        cli(*on(server), "--edit", "--think", "tot", "Go")
        done = cli("runs", "fork", "last", "--keep", "Branch_C", "--edit", "--apply")
    assert done.returncode == 0 and "b + a" in Path("calc.py").read_text()
