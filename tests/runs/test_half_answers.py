import subprocess

import pytest

from tests.scripts import COMMAND, cli, events, obedient_server, on
from tests.server import Say, Server


@pytest.mark.parametrize(
    "refusal", [Say([{"refusal": "I won't."}]), Say("I won't.", "content_filter")]
)
def test_a_refusal_has_its_own_status_and_is_sent_again_only_to_another_model(refusal):
    with Server(
        lambda body: refusal if body["model"] == "scripted" else obedient_server(body)
    ) as server:
        done = cli(*on(server), "--think", "tot", "--run", "--json", "-p", "Go")
        [result] = events(done.stdout, "result")
        assert (result["status"], result["steps"][0]["status"]) == ("failed", "refused")
        assert "refused the request" in cli("runs", "resume", result["run"]).stderr
        assert len(server.requests) == 1 and "I won't." in result["error"]
        assert cli("runs", "resume", result["run"], "--model", "other").returncode == 0


def test_headers_and_tags_are_settings():
    with Server(lambda body: Say(["<pa", "d>hm</pad>", "42"])) as server:
        done = cli(*on(server), "--header", "X-Team: a:b", "--reasoning-tag", "pad", "-p", "Go")
        assert cli(*on(server), "--header", "X-Team: a\nHost: b", "-p", "Go").returncode == 2
    assert (done.stdout, server.headers[0]["X-Team"]) == ("42\n", "a:b") and "hm" in done.stderr


def test_a_silent_pipe_is_mentioned_and_what_comes_late_arrives():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with (
        Server(obedient_server) as server,
        subprocess.Popen([*COMMAND, *on(server), "-p", "Go"], text=True, **pipes) as process,
    ):
        assert "</dev/null" in process.stderr.readline()
        process.communicate("late", timeout=60)
    assert server.requests[0]["messages"][0]["content"] == "Go\n\nlate"
