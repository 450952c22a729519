import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.generated import ROOT
from tests.pi import Pi, needs_pi
from tests.scripts import cli, obedient_server, on, prompt_of
from tests.server import Raw, Refuse, Say, Server, event
from tests.terminal import ENTER, Terminal
from think_different.hosts.pi import SHIM

pytestmark = needs_pi


def blocks(message):
    return [
        (block["type"], block.get("text") or block.get("thinking")) for block in message["content"]
    ]


def calling(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": 0, "id": "call_1", "type": "function", "function": function}]}


def calls_tool(name, text="", **arguments):
    def script(body):
        is_agent = any(tool["function"]["name"] == "think" for tool in body.get("tools", []))
        if is_agent and body["messages"][-1]["role"] != "tool":
            return Say([text, calling(name, **arguments)], finish="tool_calls")
        return (
            "<reasoning>r</reasoning><answer>done</answer>" if is_agent else obedient_server(body)
        )

    return script


def test_the_flag_moves_structure_into_thinking():
    with Server(obedient_server) as server:
        [reply] = Pi(server.url).messages("--think", "tot", "-p", "Plan search")
    assert blocks(reply) == [
        ("thinking", "**Thought tree**\nthought_tree text"),
        ("text", "answer text"),
    ]
    assert prompt_of(server.requests[0]).startswith("Plan search\n\n<thinking_contract>")


def test_installed_as_a_package_it_answers_a_command_in_print_mode():
    with Server(obedient_server) as server:
        pi = Pi(
            server.url,
            extension=None,
            THINK_DIFFERENT_PYTHON="",
            PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        )
        subprocess.run(["pi", "install", ROOT], env=os.environ | pi.variables, check=True)
        (pi.agent / "pi-think-different.json").write_text('{placment: "answer"}')
        done = pi.run("-p", "/think tot a question")
    assert (done.returncode, done.stdout) == (0, "answer text\n")
    assert "Did you mean placement" in done.stderr
    assert "skills/think-different/SKILL.md" in json.dumps(server.requests[0]["messages"][0])


def test_switching_keeps_the_prefix_and_history_keeps_the_markers():
    lines = ["/think tot one", "two", "／think hats", "three", "/think off", "four"]
    with Server(obedient_server) as server:
        Pi(server.url).run("-p", *lines)
    sent = [request["messages"] for request in server.requests]
    assert [len(messages) for messages in sent] == [2, 4, 6, 8]
    assert all(sent[-1][: len(earlier)] == earlier for earlier in sent)
    assert "<thought_tree>thought_tree text" in json.dumps(sent[-1][2])
    one, two, three, four = map(prompt_of, server.requests)
    assert (
        "[Branch_A]" in one and "[Branch_A]" not in two and "White hat" in three and "ended" in four
    )


def test_signed_thinking_is_sent_back_as_it_came():
    signed = "<answer>  untouched"
    events = [
        {
            "type": "message_start",
            "message": {"id": "m", "model": "m", "usage": {"input_tokens": 1}},
        },
        {
            "type": "content_block_start",
            "index": 0,
            "content_block": {"type": "thinking", "thinking": ""},
        },
        {
            "type": "content_block_delta",
            "index": 0,
            "delta": {"type": "thinking_delta", "thinking": signed},
        },
        {
            "type": "content_block_delta",
            "index": 0,
            "delta": {"type": "signature_delta", "signature": "sig"},
        },
        {"type": "content_block_stop", "index": 0},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}},
        {
            "type": "content_block_delta",
            "index": 1,
            "delta": {"type": "text_delta", "text": "<reasoning>r</reasoning>a"},
        },
        {"type": "content_block_stop", "index": 1},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn"},
            "usage": {"output_tokens": 1},
        },
        {"type": "message_stop"},
    ]
    with Server(lambda body: Raw([event(each, each["type"]) for each in events])) as server:
        Pi(server.url, "anthropic-messages").run("--think", "cot", "-p", "one", "two")
    assert server.requests[1]["messages"][1]["content"] == [
        {"type": "thinking", "thinking": signed, "signature": "sig"},
        {"type": "text", "text": "<reasoning>r</reasoning>a"},
    ]


def test_only_the_final_reply_of_a_tool_turn_is_checked():
    Path("note").write_text("hello")
    with Server(calls_tool("read", "Let me look.", path="note")) as server:
        first, final = Pi(server.url).messages("--think", "cot", "-p", "Read it")
    assert blocks(first) == [("text", "Let me look."), ("toolCall", None)]
    assert "markers" not in first["thinkDifferent"]
    assert final["thinkDifferent"]["markers"]["status"] == "complete"


def test_the_tool_runs_a_workflow_on_the_conversation_and_reports_usage():
    with Server(calls_tool("think", task="queue or cron?", paradigm="tot", mode="run")) as server:
        [result] = Pi(server.url).messages("-p", "We export 40 GB", role="toolResult")
    assert "Harness gate (external control): pruned Branch_B" in result["content"][0]["text"]
    assert (result["usage"]["input"], result["usage"]["output"]) == (30, 15)
    steps = server.requests[1:-1]
    assert len(steps) == 3 and all("We export 40 GB" in json.dumps(step) for step in steps)


def test_the_tool_lists_and_scaffolds_with_the_pinned_paradigm():
    with Server(calls_tool("think")) as server:
        [listed] = Pi(server.url).messages("-p", "Hi", role="toolResult")
    with Server(calls_tool("think", task="why?")) as server:
        [scaffold] = Pi(server.url).messages("--think", "debate", "-p", "Hi", role="toolResult")
    assert "first-principles" in listed["content"][0]["text"]
    assert "<rebuttal>" in scaffold["content"][0]["text"]


def test_a_workflow_is_an_ordinary_turn_with_its_blind_calls_side_by_side():
    together = threading.Barrier(4, timeout=30)

    def script(body):
        if any(
            f"Wear the {colour}" in prompt_of(body)
            for colour in ("red", "black", "yellow", "green")
        ):
            together.wait()
        return obedient_server(body)

    with Server(script) as server, Pi(server.url).rpc() as rpc:
        rpc.say("/think run hats buy or build?")
        assert rpc.ask("get_last_assistant_text")["text"] == "The conclusion."
        assert rpc.ask("get_session_stats")["tokens"]["output"] == 6 * 5
        assert any("Black hat (running)" in str(each) for each in rpc.shown("setWidget"))
        rpc.say("and then?")
    assert len(server.requests) == 7
    assert "⚫" in json.dumps(server.requests[-1]["messages"][2], ensure_ascii=False)


def test_a_failed_step_is_reported_and_not_paid_for_twice():
    def script(body):
        return (
            Refuse(400, "no more") if "out on paper" in prompt_of(body) else obedient_server(body)
        )

    with Server(script) as server:
        done = Pi(server.url).run("-p", "/think run tot plan")
    assert (done.returncode, len(server.requests)) == (1, 2) and "no more" in done.stderr


def test_abort_closes_the_calls_in_flight():
    def script(body):
        return "facts" if "white hat" in prompt_of(body) else Say(["a", "b"], pause=60)

    with Server(script) as server, Pi(server.url).rpc() as rpc:
        rpc.send("prompt", message="/think run hats go?")
        assert server.wait_for(lambda: len(server.requests) == 5, 60)
        rpc.ask("abort")
        assert server.wait_for(lambda: server.hung_up == 4)
    assert len(server.requests) == 5


def test_queued_prompts_get_the_paradigm_and_none_is_lost():
    release = threading.Event()

    def script(body):
        release.wait(30)
        return obedient_server(body)

    with Server(script) as server, Pi(server.url).rpc("--think", "cot") as rpc:
        rpc.ask("prompt", message="one")
        assert server.wait_for(lambda: server.requests, 60)
        rpc.ask("follow_up", message="two")
        rpc.ask("prompt", message="/think once debate three")
        release.set()
        rpc.until(type="agent_settled")
    _, two, three = map(prompt_of, server.requests)
    assert two.startswith("two") and "<reasoning>" in two
    assert three.startswith("three") and "<rebuttal>" in three


def test_state_follows_the_picker_a_restart_a_fork_and_the_tree(tmp_path):
    jump = tmp_path / "jump.js"
    jump.write_text(
        'export default (pi) => pi.registerCommand("jump", {handler: (id, c) =>'
        " c.navigateTree(id)});"
    )
    with Server(obedient_server) as server:
        pi = Pi(server.url)
        with pi.rpc() as rpc:
            rpc.send("prompt", message="/think")
            picker = rpc.until(method="select")
            rpc.send("extension_ui_response", id=picker["id"], value=picker["options"][1])
            rpc.until(type="response")
            rpc.say("one")
            rpc.say("two")
            rpc.say("/think hats three")
        with pi.rpc("--continue", "-e", str(jump)) as rpc:

            def status():
                return rpc.shown("setStatus")[-1]["statusText"]

            _, two, three = (each["entryId"] for each in rpc.ask("get_fork_messages")["messages"])
            assert "hats" in status()
            rpc.ask("prompt", message=f"/jump {two}")
            assert "tot" in status()
            rpc.ask("fork", entryId=three)
            assert "hats" in status()


def test_the_contract_survives_compaction():
    with Server(obedient_server) as server, Pi(server.url).rpc("--think", "tot") as rpc:
        rpc.say("one")
        rpc.say("two")
        rpc.ask("compact")
        rpc.say("three")
    assert json.dumps(server.requests[-1]["messages"]).count("[Branch_A] the approach") == 1
    assert '"one' not in json.dumps(server.requests[-1]["messages"])


def test_without_python_pi_carries_on_and_says_so_once():
    with Server(obedient_server) as server:
        done = Pi(server.url, THINK_DIFFERENT_PYTHON="/nowhere/python").run(
            "--think", "tot", "-p", "one", "two"
        )
    assert (done.returncode, done.stdout) == (0, "plain reply\n")
    assert done.stderr.count("pip install") == 1


@pytest.mark.parametrize(
    ("version", "is_old"),
    [("0.74.2", True), ("0.9.0", True), ("0.86.1", True), ("0.87.0", False), ("0.100.0", False)],
)
def test_an_old_pi_is_told_what_to_install(version, is_old):
    package = Path("node_modules/@earendil-works/pi-coding-agent")
    package.mkdir(parents=True)
    (package / "package.json").write_text('{"type": "module", "main": "index.js"}')
    (package / "index.js").write_text(f'export const VERSION = "{version}";')
    shutil.copy(SHIM, "shim.mjs")
    for module in SHIM.parent.glob("*.mjs"):
        shutil.copy(module, ".")
    host = """
        const events = {}, names = [], add = (name) => names.push(name);
        const pi = { on: (name, f) => (events[name] = f), registerFlag: add, registerCommand: add };
        (await import("./shim.mjs")).default(pi);
        if (!events.message_end) await events.session_start({}, { hasUI: false });
        console.log(names.filter((name) => name === "think").length);"""
    done = subprocess.run(
        ["node", "--input-type=module", "-e", host], capture_output=True, text=True
    )
    assert done.stdout == "2\n", done.stderr
    for words in (f"Pi 0.87.0 or newer, and this is {version}", "Node below 22.19", "npm install"):
        assert (words in done.stderr) == is_old


def test_a_child_that_stalls_or_dies_is_replaced():
    with Server(obedient_server) as server, Pi(server.url).rpc("--think", "cot") as rpc:
        for fault in (signal.SIGSTOP, signal.SIGKILL):
            rpc.say("before")
            children = subprocess.check_output(["pgrep", "-P", str(rpc.process.pid)])
            os.kill(int(children), fault)
            rpc.say("during")
        rpc.say("after")
    assert len(server.requests) == 5 and "<reasoning>" in prompt_of(server.requests[-1])
    assert len([each for each in rpc.shown("notify") if "not running" in each["message"]]) == 1


def test_the_terminal_shows_structure_as_it_streams_and_completes_names():
    reply = Say(["<reasoning>Halve it.</reas", "oning>"], pause=60)
    with Server(lambda body: reply) as server:
        pi = Pi(server.url)
        with Terminal([*pi.command, "--think", "cot"], **pi.variables) as terminal:
            terminal.wait("🧠 cot · standard")
            terminal.send("sum" + ENTER)
            terminal.wait(lambda text: "Reasoning" in text and "Halve it." in text)
            assert "<reas" not in terminal.text
            terminal.send("/think hyp")
            terminal.wait("something broke")


def test_livecheck_drives_pi():
    def script(body):
        is_agent = any(tool["function"]["name"] == "think" for tool in body.get("tools", []))
        if is_agent and body["messages"][-1]["role"] != "tool":
            return Say(
                [calling("think", task="Bake to order?", paradigm="tot", mode="run")],
                finish="tool_calls",
            )
        return obedient_server(body)

    with Server(script) as server:
        done = cli(
            "livecheck", "--host", "pi", "hats", "tool", "startup:config", "language", *on(server)
        )
    assert done.returncode == 0 and "4 of 4 passed" in done.stdout, done.stdout


def test_a_new_preset_runs_by_name_in_both_modes():
    cli("preset", "new", "relay", "--pattern", "pipeline", "--purpose", "Plan things")
    with Server(obedient_server) as server:
        pi = Pi(server.url)
        [scaffold] = pi.messages("--think", "presets/relay.yml", "-p", "Plan search")
        [run] = pi.messages("-p", "/think run relay Plan search")
    assert "**Planner**\nplanner text" in blocks(scaffold)[0][1]
    assert "analyst.done → Planner" in blocks(run)[0][1] and run["stopReason"] == "stop"
