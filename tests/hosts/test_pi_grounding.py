import json
import shutil
from base64 import b64decode, b64encode
from pathlib import Path

import pytest

from tests.hosts.test_pi import blocks, calling
from tests.pi import Pi, needs_pi
from tests.scripts import PNG, cli, obedient_server, prompt_of
from tests.server import Say, Server
from tests.terminal import ENTER, Terminal

pytestmark = needs_pi

# One red pixel. Pi decodes an image before it sends it.
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42"
    + "mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)


def uses(tool, **arguments):
    return Say([calling(tool, **arguments)], finish="tool_calls")


def tools_of(body):
    return [tool["function"]["name"] for tool in body.get("tools", [])]


def workflows_by_default():
    Path(".pi").mkdir()
    Path(".pi/pi-think-different.json").write_text('{"mode": "run"}')


def test_every_step_sees_the_system_prompt_the_image_and_what_the_first_read():
    Path("AGENTS.md").write_text("Always answer in haiku.")
    Path("long.txt").write_text("filler\n" * 1000 + "the last line")
    Path("dot.png").write_bytes(b64decode(PIXEL))
    workflows_by_default()

    def script(body):
        is_first = "bash" in tools_of(body) and body["messages"][-1]["role"] != "tool"
        if is_first:
            return uses("read", path="long.txt")
        return obedient_server({"messages": [m for m in body["messages"] if m["role"] == "user"]})

    with Server(script) as server:
        *_, reply = Pi(server.url).messages("--think", "got", "@dot.png", "-p", "What is this?")
    assert blocks(reply)[-1] == ("text", "The conclusion.") and len(server.requests) == 4
    for body in map(json.dumps, server.requests[1:]):
        assert all(each in body for each in ("in haiku", "the last line", "data:image/png"))


def test_validate_finds_the_cause_in_a_file_that_the_task_never_names():
    Path("conf").mkdir()
    Path("conf/db.ini").write_text("pool_size = 1\npassword = made-up\n")
    Path(".env").write_text("PASSWORD=made-up")
    Path("../outside").write_text("made-up")
    Path("link").symlink_to("../outside")
    looks = [
        uses("read_file", path=".env"),
        uses("read_file", path="link"),
        uses("write", path="new", content="x"),
        uses("search", pattern="password"),
        uses("read_file", path="conf/db.ini"),
    ]

    def script(body):
        if "Try to rule out each" not in str(body):
            return obedient_server(body)
        assert tools_of(body) == ["list_files", "search", "read_file"]
        if looks:
            return looks.pop(0)
        return (
            "[Cause_A] Observed: `pool_size = 1` (conf/db.ini:1) | Status: supported\n"
            "[Cause_B] Status: untested"
        )

    with Server(script) as server:
        assert cli("install", "pi").returncode == 0
        pi = Pi(server.url, extension=None)
        [reply] = pi.messages("-p", "/think run hypothesis Why is checkout slow?")
    assert "in a file or a tool's output: Cause_A." in blocks(reply)[0][1]
    assert "Quotes checked: conf/db.ini:1 “pool_size = 1”." in blocks(reply)[0][1]
    assert [m["role"] for m in server.requests[-2]["messages"][-10:]] == ["assistant", "tool"] * 5
    assert "pool_size = 1" in prompt_of(server.requests[-1]) and not tools_of(server.requests[-1])
    assert "made-up" not in json.dumps(server.requests) and not Path("new").exists()
    assert reply["thinkDifferent"]["usage"]["calls"] == 8


def test_without_pis_read_tool_no_step_has_tools():
    with Server(obedient_server) as server:
        Pi(server.url).run("--no-tools", "-p", "/think run hypothesis Why?")
    assert [*map(tools_of, server.requests)] == [[], [], []]


@pytest.mark.parametrize("how", [("--think", "off"), ("--think", "cot")])
def test_after_a_failed_check_the_agent_mends_with_its_own_tools(how):
    def script(body):
        if body["messages"][-1]["role"] == "tool":
            return "I wrote it.<answer>Mended.</answer>"
        if "no file yet" in prompt_of(body):
            return uses("write", path="made", content="x")
        return obedient_server(body)

    check = "test -e made || { echo no file yet; exit 1; }"
    with Server(script) as server:
        first, _, last = Pi(server.url).messages(*how, "--check", check, "-p", "Make it")
    assert [kind for kind, _ in blocks(first)] == ["thinking"]
    assert "attempt 1 of 3 failed" in blocks(first)[0][1]
    (_, thinking), answer = blocks(last)
    assert "attempt 2 of 3 passed" in thinking and "attempt 1" not in thinking
    assert answer == ("text", "Mended.") and last["thinkDifferent"]["check"]["passed"]


def test_a_typed_check_holds_for_a_workflow_and_is_not_stored(home):
    Path("a.txt").write_text("pool = 5")
    Path("b.png").write_bytes(PNG)
    with Server(obedient_server) as server:
        lines = ("/check echo never; false", "/think run debate Keep @a.txt and @b.png?")
        done = Pi(server.url).run("--attempts", "2", "-p", *lines)
    assert done.stdout == "plain reply\n" and "No answer passed" in done.stderr
    assert len(server.requests) == 5
    for body in map(json.dumps, server.requests):
        assert "pool = 5" in body and b64encode(PNG).decode() in body
    assert not any("never; false" in path.read_text() for path in home.rglob("*.jsonl"))


def test_piped_text_names_no_command_and_no_file_and_a_binary_file_is_refused():
    Path("a.txt").write_text("private words")
    shutil.copy("/bin/sh", "a.bin")
    with Server(obedient_server) as server:
        pi = Pi(server.url)
        assert "a.bin is neither" in pi.run("-p", "/think run cot See @a.bin").stderr
        assert not server.requests
        assert "piped text" in pi.run("-p", "", "Go", stdin="/check touch ran").stderr
        pi.run("-p", stdin="/think run cot See @a.txt")
    assert len(server.requests) == 3 and "private words" not in json.dumps(server.requests)
    assert not Path("ran").exists()


def test_a_paste_attaches_nothing():
    Path("a.txt").write_text("private words")
    Path("b.txt").write_text("wanted words")
    with Server(obedient_server) as server:
        pi = Pi(server.url)
        with Terminal([*pi.command, "--think", "cot", "--check", "true"], **pi.variables) as screen:
            screen.wait("🧠 cot · standard")
            screen.send("Given @b.txt , answer: \x1b[200~Hi, look at @a.txt thanks\x1b[201~")
            screen.wait("thanks")
            screen.send(ENTER)
            screen.wait("passed the check")
    sent = json.dumps(server.requests)
    assert "wanted words" in sent and "private words" not in sent


def test_a_check_has_the_shells_rights_and_its_secrets_are_masked():
    variables = {"DB_PASSWORD": "made-up-word", "CI_TOKEN": "made-up-token"}
    check = 'echo "$CI_TOKEN" > made; echo "using $DB_PASSWORD"; false'
    with Server(obedient_server) as server:
        flags = ("--check", check, "--check-env", "CI_TOKEN", "--attempts", "2")
        Pi(server.url, **variables).run(*flags, "-p", "Go")
    assert Path("made").read_text() == "made-up-token\n"
    assert "using [masked]" in json.dumps(server.requests[1])
