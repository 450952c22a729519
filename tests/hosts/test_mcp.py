import asyncio
import json
import os
import threading
from itertools import product

import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.hosts.test_export import TOT, function_caller
from tests.pi import Pi, needs_pi
from tests.scripts import COMMAND, asked_in, calling_tools, obedient, obedient_server, on, write
from tests.server import Refuse, Server
from think_different import paradigms
from think_different.runs.runner.steps import TASK_MARK, status

REVISIONS = {"2026-07-28": "auto", "2025-11-25": "legacy"}


def talk(conversation, *flags, revision="2026-07-28"):
    async def connected():
        arguments = [*COMMAND[1:], "mcp", *flags]
        server = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))
        async with asyncio.timeout(120), Client(server, mode=REVISIONS[revision]) as client:
            assert client.protocol_version == revision
            await conversation(client)

    asyncio.run(connected())


async def standing(client, name, arguments, **options):
    reply = await client.call_tool(name, arguments, **options)
    assert not reply.is_error, reply.content
    assert json.loads(reply.content[0].text) == reply.structured_content
    return reply.structured_content


def assert_gated(result):
    assert (result["status"], result["answer"]) == ("complete", "The conclusion.")
    assert "pruned Branch_B (3/10)" in result["steps"][0]["gate"]


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_clients_model_completes_a_run(revision, monkeypatch):
    monkeypatch.setenv("THINK_DIFFERENT_MODEL", "nobody:unused")

    async def conversation(client):
        now = await standing(client, "think", TOT)
        assert await standing(client, "think_reply", {"run": now["run"]}) == now
        while now["calls"]:
            call = now["calls"][0]
            reply = {"run": now["run"], "call": call["id"], "text": obedient(call["prompt"])}
            now = await standing(client, "think_reply", reply)
        assert_gated(now["result"])

    talk(conversation, revision=revision)


@pytest.mark.parametrize(("repeats", "echoes"), [(100, 1), (4000, 0)])
def test_only_a_short_task_is_echoed_and_a_subagent_can_be_given_any(repeats, echoes):
    task = "Keep the zeppelin? " + "It is large. " * repeats + "It is also slow."

    async def conversation(client):
        for paradigm, intensity in product(paradigms.built_in(), ("standard", "deep")):
            arguments = TOT | {"task": task, "paradigm": paradigm.id, "intensity": intensity}
            heard = [now := await standing(client, "think", arguments)]
            while now["calls"]:
                call, whole = now["calls"][0], status(now["run"]).calls[0].prompt
                assert call["prompt"].replace(TASK_MARK, task, 1) == whole
                assert (await standing(client, "think_reply", {"run": now["run"]}))["task"] == task
                reply = {"run": now["run"], "call": call["id"], "text": obedient(whole)}
                heard.append(now := await standing(client, "think_reply", reply))
            assert json.dumps(heard).count(task) == echoes, arguments["paradigm"]
            assert TASK_MARK in heard[0]["next"]

    talk(conversation)


@pytest.mark.parametrize("own_model", [False, True])
def test_annotations_say_what_each_tool_does(own_model):
    async def conversation(client):
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        reading = {name for name, each in hints.items() if each.read_only_hint}
        assert reading == {"six_hats_quick_check", "six_hats_ponytail_audit"}
        assert {each.destructive_hint for each in hints.values()} == {False}
        for name, each in hints.items():
            assert each.open_world_hint is (own_model and name not in reading)

    with Server(obedient_server) as server:
        talk(conversation, "--toolset", "review", *(on(server) if own_model else ()))


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_servers_model_runs_with_progress_and_stops_on_cancel(revision):
    heard, release = [], threading.Event()

    async def hear(progress, total, message):
        heard.append(progress)

    async def conversation(client):
        assert_gated((await standing(client, "think", TOT, progress_callback=hear))["result"])
        assert heard and heard == sorted(set(heard))

        server.script = lambda body: Refuse(400, "No such model.")
        refused = await client.call_tool("think", TOT)
        assert refused.is_error and "No such model." in refused.content[0].text

        server.script, before = (lambda body: release.wait(60) and "late"), len(server.requests)
        waiting = asyncio.create_task(client.call_tool("think", TOT))
        assert await asyncio.to_thread(server.wait_for, lambda: len(server.requests) > before)
        waiting.cancel()
        await asyncio.wait([waiting])
        # Two round trips, so that the server has acted on the cancel.
        for _ in range(2):
            await client.call_tool("think", {})
        release.set()
        assert await asyncio.to_thread(server.wait_for, lambda: server.hung_up)

    with Server(obedient_server) as server:
        talk(conversation, *on(server), revision=revision)


def test_a_slow_run_is_partial_and_resumes_without_repeating_a_call():
    release = threading.Event()

    def slow_after_the_first(body):
        if len(server.requests) > 1:
            release.wait(60)
        return obedient_server(body)

    async def conversation(client):
        now = await standing(client, "think", TOT)
        again = {"run": now["run"]}
        while len(server.requests) < 2:
            now = await standing(client, "think_reply", again)
        now = await standing(client, "think_reply", again)
        assert now["result"]["status"] == "partial" and "Branch_A" in now["result"]["answer"]
        release.set()
        while "next" in now:
            now = await standing(client, "think_reply", again)
        assert_gated(now["result"])

    with Server(slow_after_the_first) as server:
        talk(conversation, *on(server), "--max-seconds", "0.2")
    assert (len(server.requests), server.hung_up) == (3, 0)


def test_definitions_prompts_config_and_faults(home):
    (home / ".pi/agent").mkdir(parents=True)
    (home / ".pi/agent/pi-think-different.json").write_text('{startup: "debate", typo: 1}')

    async def conversation(client):
        listed = (await client.list_tools()).model_dump(by_alias=True, exclude_none=True)["tools"]
        assert [each["name"] for each in listed] == ["think", "think_reply"]
        assert len(json.dumps(listed)) < 2000
        assert not any(word in json.dumps(listed) for word in ("$ref", "$defs", "anyOf"))

        prompts = (await client.list_prompts()).prompts
        assert [each.name for each in prompts] == [each.id for each in paradigms.built_in()]
        text = (await client.get_prompt("tot", {"task": "Which way?"})).messages[0].content.text
        assert "Which way?" in text and "<thought_tree>" in text
        assert "<reasoning>" in (await client.get_prompt("cot")).messages[0].content.text
        with pytest.raises(MCPError, match="nonesuch"):
            await client.get_prompt("nonesuch")

        assert "<advocate>" in (await client.call_tool("think", {"task": "2+2?"})).content[0].text
        wrong = (await client.call_tool("think", TOT | {"paradigm": "zzz"})).content[0].text
        assert wrong.startswith("paradigm cannot be 'zzz'") and "startup" not in wrong
        unknown = await client.call_tool("think_reply", {"run": "nonesuch"})
        assert unknown.is_error and "nonesuch" in unknown.content[0].text

    talk(conversation)


@needs_pi
def test_pis_own_client_completes_a_run():
    with Server(function_caller("mcp__td__")) as server:
        pi = Pi(server.url, extension=None)
        entry = {"command": COMMAND[0], "args": [*COMMAND[1:], "mcp"], "exposure": "direct"}
        (pi.agent / "mcp.json").write_text(json.dumps({"mcpServers": {"td": entry}}))
        results = pi.messages("-p", "Which way?", role="toolResult")
    assert_gated(json.loads(results[-1]["content"][0]["text"])["result"])


def test_the_servers_model_looks_in_the_workspace_that_it_was_started_with():
    write({"p/a.txt": "alpha"})

    def script(body):
        is_due = body.get("tools") and "1: alpha" not in str(body)
        return calling_tools(("search", {"pattern": "a"})) if is_due else obedient(asked_in(body))

    async def conversation(client):
        result = (await standing(client, "think", TOT))["result"]
        assert_gated(result)
        assert result["tool_calls"] == ['search("a")']
        assert (await client.call_tool("think", TOT | {"workspace": "/"})).is_error

    with Server(script) as server:
        talk(conversation, "--workspace", "p", *on(server))
    assert "1: alpha" in asked_in(server.requests[-1])
