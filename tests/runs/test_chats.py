"""Continuing, deleting and exporting a chat."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.generated import ROOT
from tests.runs.test_seats import configure
from tests.scripts import COMMAND, cli, events, obedient_server, on
from tests.server import Refuse, Server
from tests.terminal import UP, Terminal
from tests.workspace.conftest import write
from think_different.harness.steering import Steering
from think_different.pages.markdown import as_text
from think_different.runs import pruning, storage
from think_different.runs.journals import JournalFile
from think_different.runs.runner import forks


@pytest.fixture
def own():
    with Server(obedient_server) as server:
        yield server


@pytest.fixture
def cloud(home):
    """The config's default."""
    with Server(obedient_server) as server:
        configure(home, model="big", base_url=server.url, headers={"X-Key": "for-the-cloud"})
        yield server


def latest(kind):
    return storage.newest_first(kind)[0]


def stored(home):
    return "".join(path.read_text() for path in home.rglob("*") if path.is_file())


def test_continue_takes_only_this_projects_chat_and_says_which(own, home):
    write({home / name: "" for name in ("a/.git/HEAD", "a/src/x", "b/x", "c/x", ".git/HEAD")})
    cli(*on(own), "-p", "About A", cwd=home / "a")
    chat = latest("chats").stem
    cli(*on(own), "-p", "About B", cwd=home / "b")
    elsewhere = cli(*on(own), "--continue", "-p", "Go on", cwd=home / "c")
    assert elsewhere.returncode == 2 and "no chat of this project" in elsewhere.stderr
    inside = cli("--continue", "-p", "Go on", cwd=home / "a/src")
    assert f"chat {chat}, “About A”, from {home / 'a'}, on scripted ({own.url})" in inside.stderr
    assert len(own.requests) == 3 and "About A" in json.dumps(own.requests[-1])
    assert cli("--continue", chat, "-p", "By its id", cwd=home / "c").returncode == 0


def test_a_chat_stays_with_its_model_until_another_is_named(own, cloud):
    cli(*on(own), "-p", "Private")
    cli("runs", "prune", "--keep", 0)
    for flags in [(), ("--model", "scripted"), ("--model", "small"), ()]:
        assert cli("--continue", *flags, "-p", "Go on").returncode == 0
    assert [body["model"] for body in own.requests] == [*["scripted"] * 3, "small", "small"]
    assert not cloud.requests and not any(each["X-Key"] for each in own.headers)
    cli("--continue", "--model", "big", "-p", "Go on")
    cli("--continue", "-p", "Go on")
    assert [each["X-Key"] for each in cloud.headers] == ["for-the-cloud"] * 2


def test_a_chat_on_a_named_models_server_keeps_that_servers_key(own, home, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "own-key")
    monkeypatch.setenv("THINK_DIFFERENT_API_KEY", "other-key")
    configure(home, models={"own": {"model": "m", "base_url": own.url, "api_key_env": "OWN_KEY"}})
    cli("--model", "own", "-p", "One", "-p", "/model small")
    cli("--continue", "-p", "Two")
    assert [body["model"] for body in own.requests] == ["m", "small"]
    assert {each["Authorization"] for each in own.headers} == {"Bearer own-key"}


def test_a_chat_with_no_record_of_its_model_asks_its_runs_and_then_the_person(own, cloud):
    cli(*on(own), "-p", "Private")
    chat = latest("chats")
    released = "".join(line for line in chat.open() if json.loads(line)["type"] != "model")
    chat.write_text(released)
    assert cli("--continue", "-p", "Go on").returncode == 0
    chat.write_text(released)
    cli("runs", "prune", "--keep", 0)
    assert "Name one with --model" in cli("--continue", "-p", "Go on").stderr
    assert (len(own.requests), cloud.requests) == (2, [])


def test_a_deleted_chat_is_gone_with_its_forks_and_its_part_of_a_shared_history(own, home):
    def said(*lines):
        typed = (word for line in ("hi", *lines) for word in ("-p", line))
        done = cli(*on(own), "--json", "--max-calls", 3, *typed)
        return latest("chats").stem, [each["run"] for each in events(done.stdout, "result")]

    _, [*_, unfinished] = said("other words", "/think run hats other task")
    chat, [*_, run, _] = said("private words", "/think run tot private task", "private end")
    for _ in range(2):
        fork = cli("runs", "fork", run, "--at", "converge", "--json")
        between, run = run, events(fork.stdout, "result")[0]["run"]
    (storage.folder("runs") / f"{between}.jsonl").unlink()
    assert cli("chats", "delete", chat).returncode == 0
    assert "private" not in stored(home)
    assert cli("runs", "resume", unfinished).returncode == 0
    assert "other words" in json.dumps(own.requests[-1])


def test_typed_lines_are_recalled_in_a_later_chat_and_deleted_with_their_own(own, home):
    with Terminal([*COMMAND, *on(own)]) as terminal:
        terminal.enter("/check echo private", "· check ·")
        terminal.enter("private words", "1 call")
    chat = latest("chats").stem
    earlier = ["private words", "/think use tot on private words", "other words"]
    write({storage.folder("input") / "history.jsonl": "\n".join(map(json.dumps, earlier))})
    with Terminal([*COMMAND, *on(own)]) as terminal:
        terminal.ready()
        terminal.send(UP * 2)
        terminal.wait("› /check echo private")
    cli("chats", "delete", chat)
    assert "private" not in stored(home) and "other words" in stored(home)


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_releases_chat_is_deleted_with_its_runs(version, home):
    data = storage.folder("runs").parent
    shutil.copytree(ROOT / "tests/fixtures/stored" / version, data)
    done = json.loads(cli("chats", "delete", latest("chats").stem, "--json").stdout)
    assert done["runs"] and not storage.newest_first("histories")


def test_prune_takes_evals_trials_that_are_older_than_what_it_keeps(own):
    write({"set.csv": "task,answer\n6 times 7?,42\n"})
    cli(*on(own), "-p", "Earlier")
    cli("eval", "set.csv", "--think", "cot", *on(own))
    for flags in [("--keep", 1), ("--keep", 5), ("--older-than", 1), ("--keep", 0, "--dry-run")]:
        cli("runs", "prune", *flags)
        assert len(storage.newest_first("evals")) == 2
    assert cli("runs", "prune", "--keep", 0).stdout == "Runs deleted: 1. Evals' trials: 2.\n"
    assert not storage.newest_first("evals")


def rendered(markdown):
    reader = MarkdownIt("commonmark").enable("table")
    reader.validateLink = lambda url: True
    return reader.render(markdown)


def is_inert(html):
    return not any(each in html for each in ("<script", "<img", "<a ", "<!--"))


def test_an_export_keeps_a_models_html_as_text_and_each_turn_apart():
    answers = [
        "**Bold** <script>x</script> <img src=x onerror=y> [a](javascript:z) ![b](http://h/i.png)",
        "Use `List<String>`:\n\n```html\n<script>kept()</script>\n[a](b)",
        "[ref]: http://h/i.png\n\n![ref]",
    ]
    with Server(lambda body: answers.pop(0)) as server:
        cli(*on(server), "-p", "<img src=x>", "-p", "two", "-p", "three", "-p", "/export out.md")
    written = Path("out.md").read_text()
    html = rendered(written)
    assert is_inert(html) and html.count("<hr />") == 2 and "<strong>Bold</strong>" in html
    assert (
        "`List<String>`" in written and "```html\n<script>kept()</script>\n[a](b)\n```" in written
    )
    assert "![b](http://h/i.png)" in html and Path("out.md").stat().st_mode & 0o777 == 0o600
    assert cli("chats", "export", latest("chats").stem).stdout == written


PIECES = ["<script>", "<img src=x>", "<!--", "![a]", "[a]", "(x:y)", ": x:y", "<x:y>", "word"]
PIECES += ["`", "```", "~~~", "\\", "\n", "\n\n", "    ", "> ", "- ", "|", "\n|-|-|\n", "\r"]


@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_no_markdown_stays_live_or_reaches_the_next_turn(pieces):
    html = rendered(f"{as_text(''.join(pieces))}\n\n---\n\n![a] next")
    assert is_inert(html) and html.endswith("<hr />\n<p>![a] next</p>\n")
    assert html.count("word") == pieces.count("word")


def test_an_export_is_replaced_after_an_undo_but_not_after_an_edit(own):
    lines = ("one", "two", "/export out.md", "/undo", "three", "/export out.md")
    assert cli(*on(own), *(word for line in lines for word in ("-p", line))).returncode == 0
    written = Path("out.md").read_text()
    assert "> three" in written and "> two" not in written
    Path("out.md").write_text(f"{written}My note.\n")
    assert cli("--continue", "-p", "/export out.md").returncode == 2


def test_a_trim_is_told_each_turn_and_ends_with_its_model():
    def small(body):
        is_too_long = body["model"] == "scripted" and len(body["messages"]) > 5
        return Refuse(400, "maximum context length exceeded") if is_too_long else "Fine."

    with Server(small) as server:
        cli(*on(server), *("-p", "Go") * 4)
        assert "still left out" in cli("--continue", "-p", "Go").stderr
        roomy = cli("--continue", "--model", "roomy", "-p", "Go")
    assert len(server.requests[-1]["messages"]) == 11 and "left out" not in roomy.stderr


def test_a_projects_config_that_multiplies_the_calls_is_named(own):
    write({".pi/pi-think-different.json": '{"startup": "cot", "mode": "run"}'})
    said = cli(*on(own), "-p", "What is 2+2?", "-p", "And 3+3?").stderr
    assert said.count("pi-think-different.json sets startup=cot, mode=run") == 1
    assert " sets " not in cli(*on(own), "--scaffold", "-p", "What is 2+2?").stderr


def test_a_fork_is_written_whole_or_not_at_all(own, monkeypatch):
    done = cli(*on(own), "--think", "tot", "--run", "--json", "-p", "Go")
    monkeypatch.setattr(storage.Lines, "append", lambda *given: pytest.fail("a second write"))
    journal = JournalFile.open(events(done.stdout, "result")[0]["run"])
    run = forks.fork(journal, Steering(keep=("Branch_B",)), None, journal.header().options)
    assert events(run.recorder.journal.path.read_text(), "steering")[0]["steering"]["keep"] == [
        "Branch_B"
    ]


def test_looking_at_runs_leaves_no_lock_and_survives_a_prune(own, monkeypatch):
    cli(*on(own), "-p", "Go")
    shutil.rmtree(storage.folder("locks"))
    cli("runs", "prune", "--keep", 0, "--dry-run")
    assert not storage.folder("locks").exists()
    listed = [*storage.folder("runs").iterdir(), storage.folder("runs") / "pruned-just-now.jsonl"]
    monkeypatch.setattr(Path, "glob", lambda folder, _: listed if folder.name == "runs" else [])
    pruning.delete_runs(pruning.old_runs(None, 0))
    assert not [*storage.folder("runs").iterdir()]
