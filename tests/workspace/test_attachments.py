import json
import os
import re
from base64 import b64encode
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import think_different
from tests.scripts import COMMAND, PNG, cli, events, obedient_server, on, play, prompt_of, write
from tests.server import Refuse, Server
from tests.terminal import ENTER, UP, Terminal
from think_different import paradigms
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.text import TASK_LIMIT
from think_different.tools.calls import call_tool
from think_different.workspace.attachments import Attached
from think_different.workspace.mentions import completions, mark_pasted, with_mentioned
from think_different.workspace.reading import IMAGE_LIMIT


def names(attached):
    return [file.name for file in attached.files]


@pytest.mark.parametrize("intensity", ["standard", "deep"])
@pytest.mark.parametrize("paradigm", [each.id for each in paradigms.built_in()])
def test_every_step_sees_the_files_in_the_part_that_they_share(paradigm, intensity):
    played = play(paradigm, intensity=intensity, files=[Attachment("a.md", "pool = 5\n```")])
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
        (b"%PDF-1.7 plain so far", "damaged"),
        (b"a" * 9000 + b"\0", "neither"),
        (b"\0" * TASK_LIMIT * 2, "neither"),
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
    [warning] = attached.warnings
    assert all(name in warning.en for name in [*secrets, "deploy"])
    assert "not readable text: app/logo.png, app/pipe." in warning.en
    assert "may hold others" in warning.en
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
        ("Draft a note: @src please restart", [], 1),
        ("See @~/.netrc, @~/plain.txt and @../home/plain.txt", [], 3),
        ("See @.env, @innocent.txt, @key.txt and @out.txt", [], 4),
        ("See @../ and @~/", [], 2),
        ('@a.py:1-1 and @"my notes.txt":1-9', ["a.py:1-1", "my notes.txt:1-1"], 0),
    ],
)
def test_what_a_line_names(line, found, told, home):
    write({home / ".netrc": "x", home / "plain.txt": "x", ".env": "x"})
    write({"key.txt": "-----BEGIN " + "PRIVATE KEY-----\nMIIB"})
    Path("innocent.txt").symlink_to(".env")
    Path("out.txt").symlink_to(home / "plain.txt")
    write(dict.fromkeys(["a.py", "src/b.py", "报告.md", "my notes.txt"], "x"))
    attached = with_mentioned(Attached(), line, line)
    assert (names(attached), len(attached.warnings)) == (found, told)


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


def test_a_mention_takes_a_range_of_lines_with_its_secrets_masked():
    write({"a.yml": "one: 1\npassword: Vb7kq20zzP\nthree: 3\nfour: 4\n"})
    attached = with_mentioned(Attached(), "See @a.yml:2-3.", "")
    assert attached.files == (Attachment("a.yml:2-3", "password: [masked]\nthree: 3"),)
    assert [each.en[:31] for each in attached.notices()] == [
        "Attached: a.yml:2-3.",
        "Secrets were masked in: a.yml. ",
    ]
    for wrong in ("9-12", "3-2", "0-1"):
        with pytest.raises(UsageError, match=f"no lines {wrong}"):
            with_mentioned(Attached(), f"@a.yml:{wrong}", "")


@given(st.lists(st.sampled_from(["@a.py", "@", '"', "a.py", " ", "\n", "`", "@./", "中"])))
def test_pasted_text_attaches_nothing(pieces):
    write({"a.py": "x"})
    assert with_mentioned(Attached(), f"Read this: {mark_pasted(''.join(pieces))}", "").files == ()


def test_in_the_chat_a_paste_attaches_nothing_even_when_it_is_recalled():
    write({"a.txt": "private words", "b.txt": "wanted words"})
    with Server(obedient_server) as server, Terminal([*COMMAND, *on(server)]) as terminal:
        terminal.ready()
        terminal.send("\x1b[200~Hi, look at @a.txt thanks\x1b[201~ and @b.txt")
        terminal.wait("look at @a.txt thanks and @b.txt")
        terminal.send(ENTER)
        terminal.wait("1 call")
        assert "Attached: b.txt." in terminal.text and "@a.txt was pasted" in terminal.text
        terminal.enter(UP, lambda text: text.count("1 call") == 2)
    assert "wanted words" in prompt_of(server.requests[0])
    assert "look at @a.txt thanks" in prompt_of(server.requests[1])
    assert "private words" not in json.dumps(server.requests)


def test_every_attachment_is_announced_once():
    write({"a.txt": "x", "b.txt": "x", "src/c.py": "x", "src/d.py": "x", "my.env": "x"})
    with Server(obedient_server) as server:
        files = ("--file", "a.txt", "--file", "my.env")
        done = cli(*on(server), *files, "-p", "See @src/", "-p", "And @b.txt")
    assert [line for line in done.stderr.splitlines() if "Attached" in line] == [
        "Attached: a.txt, my.env, src/ (2 files).",
        "Attached: b.txt.",
    ]
    assert done.stderr.count("my.env seems to hold a secret") == 1


@pytest.mark.parametrize(
    ("arguments", "sent", "task"),
    [
        (["--file", "g/a.py", "g/b.py", "g/c.png", "-p", "why?"], "a.py b.py c.png", "why?"),
        (["--file", "g/a.py", "g/b.py", "why is it slow?"], "a.py b.py", "why is it slow?"),
        (["why?", "--file", "g/a.py", "g/sub"], "a.py d.py", "why?"),
        (["--file", "g/a.py", "g", "is", "slow"], "a.py", "g is slow"),
        (["--file", "g/*.py", "-p", "why?"], "a.py b.py", "why?"),
        (["--file", "**/[a-d]*.py", "-p", "why?"], "a.py b.py d.py", "why?"),
        (["--file", "g/[slug]/*.js", "-p", "why?"], "[slug]/e.js", "why?"),
        (["--file", "g/[id].js", "-p", "why?"], "[id].js", "why?"),
        (["--file", "g/a.py", "g/credentials.json", "g/x.bin", "-p", "why?"], "a.py", "why?"),
    ],
)
def test_file_takes_several_paths_or_a_glob(arguments, sent, task):
    texts = ["a.py", "b.py", "sub/d.py", "[id].js", "[slug]/e.js", "credentials.json", "build/a.py"]
    write({f"g/{name}": "x" for name in texts} | {"g/c.png": PNG, "g/x.bin": b"\0"})
    write({".gitignore": "build/"})
    with Server(obedient_server) as server:
        assert cli(*on(server), *arguments).returncode == 0
    prompt = prompt_of(server.requests[0])
    assert re.findall(r"(?m)^g/(?:sub/)?(\S+):", prompt) == sent.split() and prompt.endswith(task)


@pytest.mark.parametrize("paths", [["*.rs"], ["a.py", "missing.py"]])
def test_a_glob_or_a_path_that_matches_nothing_is_refused(paths):
    write({"a.py": "x"})
    done = cli("--model", "local:none", "--file", *paths, "-p", "Why?")
    assert (
        done.returncode == 2
        and paths[-1] in done.stderr
        and re.search("No (such )?file", done.stderr)
    )


def test_one_large_log_is_left_out_of_its_folder_by_name():
    write({"app/a.py": "x", "app/big.log": "line\n" * TASK_LIMIT})
    attached = Attached().plus(["app"])
    assert names(attached) == ["app/a.py"] and "2 MB: app/big.log" in attached.warnings[0].en


def test_a_file_that_is_edited_during_a_chat_is_sent_again():
    write({"f.py": "first text"})
    edits = ["second text", "second text", "first text", None, None]

    def edit_then_reply(body):
        if text := edits.pop(0):
            write({"f.py": text})
        else:
            Path("f.py").unlink(missing_ok=True)
        return "Noted."

    with Server(edit_then_reply) as server:
        done = cli(*on(server), "--file", "f.py", *("-p", "Look") * 5)
    sent = [re.findall(r"(\w+) text", prompt_of(body)) for body in server.requests]
    assert sent == [["first"], ["second"], [], ["first"], []]
    assert done.stderr.count("sent again: f.py") == 2 and "sent as they were" in done.stderr


@pytest.mark.parametrize("first", [("--file", "f.py", "-p", "Look"), ("-p", "Look at @f.py")])
def test_a_continued_chat_sends_an_edited_file_once_and_guarded(first):
    write({"f.py": "first text"})
    with Server(obedient_server) as server:
        cli(*on(server), *first)
        cli(*on(server), "-c", "-p", "Go on")
        write({"f.py": "second text\nurl = 'postgres://app:Zx81kqPw7@db/app'"})
        done = cli(*on(server), "-c", "-p", "I fixed it", "-p", "Go on")
    sent = [re.findall(r"(\w+) text", prompt_of(body)) for body in server.requests]
    assert sent == [["first"], [], ["second"], []] and "Attached: f.py" in done.stderr
    assert "Zx81kqPw7" not in json.dumps(server.requests)


def test_an_edited_file_outside_the_folder_is_named_and_not_sent(tmp_path_factory):
    path = tmp_path_factory.mktemp("elsewhere") / "f.py"
    path.write_text("first text")
    with Server(obedient_server) as server:
        cli(*on(server), "--file", str(path), "-p", "Look")
        path.write_text("second text")
        done = cli(*on(server), "-c", "-p", "I fixed it")
    assert "second" not in json.dumps(server.requests) and "has changed" in done.stderr


def test_a_chats_file_is_stored_once_for_all_its_runs(home):
    write({"big.txt": "many words " * 5000})
    with Server(obedient_server) as server:
        cli(*on(server), "--file", "big.txt", *("-p", "Look") * 12, "-p", "/retry")
    copies = sum(path.read_text().count("many words " * 5000) for path in home.rglob("*.jsonl"))
    assert copies == 3 and json.dumps(server.requests[-1]).count("big.txt:") == 1


def test_an_old_image_does_not_end_a_chat_and_a_new_one_is_named():
    write({"leaf.png": PNG})

    def text_only(body):
        is_refused = body["model"] == "text" and "image_url" in json.dumps(body)
        return Refuse(400, "This model does not support image input") if is_refused else "Fine."

    with Server(text_only) as server:
        lines = ("See @leaf.png", "/model text", "And in words?")
        done = cli(*on(server), *(word for line in lines for word in ("-p", line)))
        assert done.returncode == 0 and "earlier images" in done.stderr
        assert cli("--continue", "-p", "More?").returncode == 0
        server.script = lambda body: Refuse(400, "image exceeds 10 MB maximum")
        refused = cli(*on(server), "--file", "leaf.png", "-p", "See")
    assert "refused an image" in refused.stderr and "The images: leaf.png" in refused.stderr
