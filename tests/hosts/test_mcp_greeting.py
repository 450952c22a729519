"""The greeting must say what the SDK would have said, and leave all else to it."""

import io
import json
import subprocess
import sys

import pytest
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from tests.scripts import COMMAND, cli
from think_different.hosts.mcp import greeting

CLIENT = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
META = {
    "io.modelcontextprotocol/protocolVersion": greeting.STATELESS,
    "io.modelcontextprotocol/clientCapabilities": {},
}
THINK = {"name": "think", "arguments": {"task": "思" * 9000, "paradigm": "tot"}}


def line(method, id_=None, **params):
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    return json.dumps(message if id_ is None else message | {"id": id_}).encode() + b"\r\n"


HELLO = line("initialize", 0, protocolVersion="2025-06-18", **CLIENT)
OPENINGS = {
    "handshake": [HELLO, line("notifications/initialized"), line("tools/list", "a")],
    "stateless": [line("server/discover", 0, _meta=META), line("tools/list", "a", _meta=META)],
}


def serving(patch):
    code = f"import os, sys, think_different.hosts.mcp as m; {patch}\n"
    return [
        sys.executable,
        "-c",
        code + "from think_different.hosts.cli import main; main()",
        "mcp",
    ]


def replies(command, lines, count):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b"".join(lines))
        server.stdin.flush()
        heard = [json.loads(server.stdout.readline()) for _ in range(count)]
        assert server.communicate(timeout=60)[0] == b"" and server.returncode == 0
    return {reply["id"]: reply for reply in heard}


@pytest.mark.parametrize("opening", OPENINGS)
def test_each_request_gets_one_reply_and_it_is_the_sdks(opening):
    meta = {"_meta": META} if opening == "stateless" else {}
    lines = [*OPENINGS[opening], line("tools/call", 2, **THINK, **meta)]
    ours = replies([*COMMAND, "mcp"], lines, 3)
    assert ours == replies(serving("m.greet = lambda *_: m.greeting.Handshake()"), lines, 3)
    assert "<thought_tree>" in ours[2]["result"]["content"][0]["text"]


@pytest.mark.parametrize("opening", OPENINGS)
def test_the_tools_are_listed_before_anything_heavy_is_imported(opening):
    heavy = "bool({'mcp', 'pydantic_ai', 'asyncio'} & {*sys.modules})"
    command = serving(f"greet = m.greet; m.greet = lambda *a: greet(*a) and os._exit({heavy})")
    listed = replies(command, OPENINGS[opening], 2)["a"]["result"]["tools"]
    assert [tool["name"] for tool in listed] == ["think", "think_reply"]


def test_the_revisions_are_the_sdks():
    assert greeting.WITH_HANDSHAKE == HANDSHAKE_PROTOCOL_VERSIONS
    assert [*MODERN_PROTOCOL_VERSIONS] == [greeting.STATELESS]


@pytest.mark.parametrize(
    "lines",
    [
        [b"not json\n"],
        [b"\xff\n"],
        [b"[]\n"],
        [line("tools/list", 1)],
        [line("initialize", 1, protocolVersion="1999-01-01", **CLIENT)],
        [line("initialize", 1, protocolVersion="2025-06-18")],
        [line("initialize", True, protocolVersion="2025-06-18", **CLIENT)],
        [line("server/discover", 1, _meta=dict.fromkeys(META, "2099-01-01"))],
        [HELLO, HELLO],
        [HELLO, line("tools/list", 1, _meta=META)],
        [HELLO, line("prompts/list", 1)],
    ],
)
def test_anything_else_is_left_for_the_sdk(lines):
    incoming, outgoing = io.BytesIO(b"".join([*lines, HELLO])), io.BytesIO()
    handshake = greeting.greet(incoming, outgoing, [])
    assert handshake.lines == lines and incoming.read() == HELLO
    assert len(handshake.answered) == outgoing.getvalue().count(b"\n") == len(lines) - 1


def test_a_wrong_flag_stops_the_server_before_it_greets():
    done = cli("mcp", "--base-url", "http://127.0.0.1:9/v1", stdin=HELLO.decode())
    assert (done.returncode, done.stdout) == (2, "") and "needs --model" in done.stderr
