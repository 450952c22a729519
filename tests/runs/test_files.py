import json
import os
from base64 import b64encode
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import think_different
from tests.scripts import COMMAND, PNG, cli, events, obedient_server, on, play, prompt_of
from tests.server import Server
from tests.terminal import ENTER, Terminal
from think_different import paradigms
from think_different.errors import UsageError
from think_different.harness.evidence import Exhibit
from think_different.runs.files import IMAGE_LIMIT, Attached
from think_different.runs.mentions import completions, with_mentioned
from think_different.text import TASK_LIMIT
from think_different.tools.calls import call_tool


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def names(attached):
    return [file.name for file in attached.files]


@pytest.mark.parametrize("intensity", ["standard", "deep"])
@pytest.mark.parametrize("paradigm", [each.id for each in paradigms.built_in()])
def test_every_step_sees_the_files_in_the_part_that_they_share(paradigm, intensity):
    played = play(paradigm, intensity=intensity, files=[Exhibit("a.md", "pool = 5\n```")])
    [shared] = {prompt.partition("The task:")[0] for prompt in played.prompts.values()}
    assert "a.md:\n````\npool = 5\n```\n````" in shared


def test_text_and_images_reach_every_call_and_a_resume_sends_the_same_bytes():
    write({"notes.txt": b"\xef\xbb\xbfpool = 5\r\nok\r\n", "shot": PNG})
    with Server(obedient_server) as server:
        flags = ("--file", "notes.txt", "--run", "--think", "tot", "--max-calls", 1, "--json")
        [stopped] = events(cli(*on(server), *flags, "-p", "Why, given @shot?").stdout, "result")
        write({"notes.txt": "changed"})
        Path("shot").unlink()
        assert cli("runs", "resume", stopped["run"]).returncode == 0
    assert len(server.requests) == 3
    for body in server.requests:
        assert "notes.txt:\n```\npool = 5\nok\n```" in prompt_of(body)
        assert f"data:image/png;base64,{b64encode(PNG).decode()}" in json.dumps(body)


def test_a_chat_sends_a_file_again_only_once_it_has_changed():
    write({"a.txt": "first text", "b.png": PNG})
    with Server(obedient_server) as server:
        cli(*on(server), "--file", "b.png", "-p", "See @a.txt", "-p", "And @a.txt again")
        write({"a.txt": "second text"})
        cli(*on(server), "--continue", "-p", "Now @a.txt")
    last = json.dumps(server.requests[-1])
    assert [last.count(each) for each in ("first text", "second text", "data:image")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"ELF\0\1", "neither"),
        (b"%PDF-1.7 plain so far", "neither"),
        (b"a" * 9000 + b"\0", "neither"),
        ("é".encode("latin-1"), "neither"),
        (b"a" * TASK_LIMIT, "2 MB"),
        (PNG + bytes(IMAGE_LIMIT), "20 MB"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_by_name_before_any_call(content, cause):
    write({"bad.dat": content} if content else {})
    with Server(obedient_server) as server:
        done = cli(*on(server), "--file", "bad.dat", "-p", "Read it")
    assert (done.returncode, server.requests) == (2, [])
    assert "bad.dat" in done.stderr and cause in done.stderr


def test_a_refused_mention_stops_its_own_line_only():
    write({"a.bin": b"\0"})
    with Server(obedient_server) as server:
        done = cli(*on(server), "-p", "Read @a.bin", "-p", "next")
    assert done.returncode == 2 and "a.bin" in done.stderr
    assert [*map(prompt_of, server.requests)] == ["next"]


def test_the_limit_counts_files_together_and_each_once():
    write({"a": "a" * (TASK_LIMIT // 2), "b": "b" * (TASK_LIMIT // 2)})
    assert names(Attached().plus(["a", "./a", Path("a").resolve(), "b"])) == ["a", "b"]
    with pytest.raises(UsageError, match="b takes the task"):
        Attached().plus(["a", "b"], "x")


def test_a_folder_leaves_out_what_is_ignored_and_names_its_secrets():
    secrets = [".env", ".env.local", "prod.ENV", "tls/server.key", "id_rsa", ".aws/config"]
    secrets += ["prod.env.bak", "client_secret.json", "secrets/db"]
    key = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIB"
    write({f"app/{name}": "hidden" for name in [*secrets, "out.log", "node_modules/x.js"]})
    write({".git/HEAD": "", ".gitignore": "*.log\n", "app/deploy": key, "app/logo.png": PNG})
    write({"app/token.py": "x", "app/environment.py": "y", "outside": "hidden"})
    Path("app/link").symlink_to("../outside")
    os.mkfifo("app/pipe")
    attached = Attached().plus(["app"])
    assert names(attached) == ["app/environment.py", "app/token.py"]
    assert all(name in attached.notices[0].en for name in [*secrets, "deploy"])
    assert "logo.png, pipe" in attached.notices[1].en
    assert names(Attached().plus(["app/.env"])) == ["app/.env"]
    with pytest.raises(UsageError, match=r"no text file.*server\.key"):
        Attached().plus(["app/tls"])


@pytest.mark.parametrize(
    ("line", "found", "told"),
    [
        ("See @a.py.", ["a.py"], 0),
        ("(@a.py), @src/b.py's bug, @a.py:12", ["a.py", "src/b.py"], 0),
        ("请看@a.py，还有@报告.md里的问题", ["a.py", "报告.md"], 0),
        ('@"my notes.txt" and @my\\ notes.txt', ["my notes.txt"], 0),
        ("Review @src/, please", ["src/b.py"], 0),
        ("Ask bob@a.py or @alice @ noon", [], 0),
        ("`@a.py` and\n```\n@app.route\n```\n@pytest.mark.skip(1)", [], 0),
        ("See @missing.py and @src/typo", [], 2),
        ("See @src/不存在.py and @a.pyc", [], 2),
        ("Done @... or @. or @/ or @~", [], 1),
    ],
)
def test_what_a_line_names(line, found, told):
    write(dict.fromkeys(["a.py", "src/b.py", "报告.md", "my notes.txt"], "x"))
    attached = with_mentioned(Attached(), line, line)
    assert (names(attached), len(attached.notices)) == (found, told)


@given(st.text('@`"\\ ~a\0\n中,', max_size=30))
def test_any_line_can_be_read(line):
    assert with_mentioned(Attached(), line, line).files == ()
    assert completions(line) == []


def test_only_the_person_names_a_file():
    write({"a.txt": "private words"})
    with Server(lambda body: obedient_server(body) + " @a.txt") as server:
        cli(*on(server), "-p", "/think run tot Sum this up", stdin="See @a.txt")
        think_different.think("See @a.txt", "off", model="m", base_url=server.url)
        arguments = {"task": "See @a.txt", "paradigm": "cot", "mode": "run"}
        call_tool("think", arguments, model="m", base_url=server.url)
        assert "files" in call_tool("think", arguments | {"files": ["a.txt"]})
        assert "private words" not in json.dumps(server.requests)
        think_different.think("See", "off", model="m", base_url=server.url, files=[Path("a.txt")])
    assert "private words" in prompt_of(server.requests[-1])


def test_step_takes_text_files_and_other_commands_refuse_the_flag():
    write({"a.txt": "pool = 5", "b.png": PNG})
    start = ("step", "start", "--think", "cot", "--task", "Why?", "--file")
    assert "pool = 5" in cli(*start, "a.txt").stdout
    assert "b.png is an image" in cli(*start, "b.png").stderr
    assert "--file does not apply" in cli("--file", "a.txt", "list").stderr


def test_tab_completes_a_path_in_the_chat():
    write({"src/notes.txt": "pool = 5"})
    with Server(obedient_server) as server, Terminal([*COMMAND, *on(server)]) as terminal:
        terminal.ready()
        terminal.send("Read @sr\t")
        terminal.wait("Read @src/")
        terminal.send("n\t")
        terminal.wait("Read @src/notes.txt")
        terminal.send(ENTER)
        terminal.wait("1 call")
    assert "pool = 5" in prompt_of(server.requests[0])
