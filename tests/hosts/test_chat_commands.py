import json
import os
import re
import time
from pathlib import Path

import pytest

from tests.scripts import COMMAND, cli, events, obedient_server, on
from tests.server import Refuse, Say, Server
from tests.terminal import Terminal
from think_different.runs import storage


def say(server, *lines, flags=()):
    return cli(*on(server), *flags, *(word for line in lines for word in ("-p", line)))


def asked(body):
    return [m["content"].split("\n")[0] for m in body["messages"] if m["role"] == "user"]


def test_retry_replaces_the_last_turn_and_undo_takes_it_back():
    with Server(obedient_server) as server:
        done = say(
            server, "one", "two", "/retry tot", "three", "/undo", "/model big", "four", "/usage"
        )
        assert done.returncode == 0
        assert [*map(asked, server.requests[2:])] == [
            ["one", "two"],
            ["one", "two", "three"],
            ["one", "two", "four"],
        ]
        assert "<thought_tree>" in server.requests[-1]["messages"][3]["content"]
        assert "5 calls · 50 tokens in" in done.stderr and "  big · 1 call" in done.stderr
        server.script = lambda body: Refuse(400, "no")
        assert say(server, "/retry", "/export out.md", flags=["-c"]).returncode == 1
    assert re.findall(r"> (\w+)", Path("out.md").read_text()) == ["one", "two", "four"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("/modle x", "/model"),
        ("/thnik hats", "/think"),
        ("／UNDO", "no answer yet"),
        ("/new topic", "takes nothing"),
        ("/re-try", "/retry"),
        ("/save notes.md", "/export"),
        ("/hats", "/think hats"),
        ("/frobnicate", "/help"),
        ("/etc/hosts is what?", None),
        ("/usr is full", None),
        ("/data/ fills up every night", None),
        ("/add tests/test_types.py", "/help"),
        ("/run git log", "There is no /run"),
        ("/mcp__github:pr_review 12", "/help"),
    ],
)
def test_a_slip_costs_no_call_and_a_path_is_a_prompt(line, said):
    with Server(obedient_server) as server:
        done = say(server, line)
    assert (done.returncode, len(server.requests)) == ((2, 0) if said else (0, 1))
    assert (said or "1 call") in done.stderr


def test_retry_asks_what_failed_and_half_an_answer_replaces_nothing():
    replies = iter(["one", Refuse(400, "no"), "two", Say("hal", "length"), Refuse(400, "no")])
    with Server(lambda body: next(replies)) as server:
        say(server, "first", "second", "/retry", "/retry", "third", "/undo", "/export out.md")
    assert asked(server.requests[2]) == ["first", "second"]
    assert Path("out.md").read_text() == "> first\n\none\n\n---\n\n> second\n\ntwo\n"


def test_chats_and_runs_are_found_continued_and_deleted(home):
    with Server(obedient_server) as server:
        say(server, "About Kafka", "/think run tot <b>And queues</b>")
        say(server, "About cron")
        [chat] = json.loads(cli("chats", "search", "kafka", "QUEUES", "--json").stdout)
        cli(*on(server), "--continue", chat["chat"], "more")
    assert asked(server.requests[-1])[::2] == ["About Kafka", "more"]
    assert cli("chats", "export", chat["chat"]).stdout.startswith("> About Kafka\n\nplain reply")
    [run] = json.loads(cli("runs", "search", "queues", "--json").stdout)
    page = Path(cli("runs", "show", run["run"], "--html").stdout.strip()).read_text("utf-8")
    assert "✗ Branch B · 3/10" in page and "Pruned Branch B" in page and "<b>" not in page
    assert cli("chats", "delete", chat["chat"], "nothing").returncode == 2
    assert "Runs: 3" in cli("chats", "delete", chat["chat"]).stdout
    assert not any("Kafka" in path.read_text() for path in home.rglob("*.jsonl"))
    assert cli("runs", "prune").returncode == 2
    assert "deleted: 0" in cli("runs", "prune", "--older-than", "7d").stdout
    os.utime(storage.newest_first("runs")[0], (0, time.time() - 8 * 86400))
    assert "deleted: 1" in cli("runs", "prune", "--older-than", "7").stdout
    assert "About cron" in cli("chats").stdout and not storage.newest_first("runs")


def test_nothing_is_erased_or_left_behind_on_the_screen_and_copy_reaches_the_terminal():
    code = "".join(f"line_{n} = {n}\n" for n in range(12))

    def script(body):
        text = obedient_server(body).replace("The conclusion.", f"Do:\n\n```py\n{code}```\n\nEnd.")
        return Say(re.findall(r"(?s).{1,9}", text), pause=0.01)

    with Server(script) as server, Terminal([*COMMAND, *on(server)], rows=150) as terminal:
        terminal.enter("/think run tot first", "3 calls")
        terminal.enter("second", "1 call")
        terminal.enter("/copy", "asked to copy")
    assert "› second\n" in terminal.text and "3 calls" in terminal.text
    assert re.findall(r"line_\d+", terminal.text) == [f"line_{n}" for n in range(12)]
    assert "\x1b]52;c;cGxhaW4gcmVwbHk=\a" in terminal.output


def test_auto_spends_one_call_on_a_light_turn_and_a_pin_is_left_alone():
    light = ["thanks!", "谢谢", "shorter", "in French", "What's the capital of Peru?"]
    hard = ["thanks, but why does it deadlock?", "Is P = NP?", "要不要辞职？", "yes"]
    with Server(obedient_server) as server:
        lines = ["/think auto", "Queue or cron?", *light, *hard, "/think cot", "thanks!"]
        done = say(server, *lines, flags=["--run", "--json"])
    modes = [result["mode"] for result in events(done.stdout, "result")]
    assert modes == ["run", *["scaffold"] * 5, *["run"] * 5]
    assert done.stdout.count("so one call with the shortest structure") == 5
