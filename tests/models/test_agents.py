"""The real programs as models."""

import json
import re
import signal
import subprocess
import threading
import time
from base64 import b64decode
from pathlib import Path

import pytest

import think_different
from tests.agents import AGENTS, MODELS, Upstream, codex_items, configure, needs_agents
from tests.scripts import COMMAND, cli, events, obedient, write
from tests.server import Raw, Refuse
from think_different.models.agents.tool_server import ToolServer

pytestmark = needs_agents
each_agent = pytest.mark.parametrize("agent", AGENTS)
ONE_PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
)
OUR_TOOLS = {"list_files", "search", "read_file"}
# Codex always has these. None has a machine to work on, or a person to ask.
INERT = {"request_user_input", "apply_patch", "tool_search"}
INERT |= {"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"}


@pytest.fixture
def upstream(home, monkeypatch):
    with Upstream() as server:
        for name, value in configure(home, server.url).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def planted(home, upstream):
    """A marker wherever an agent takes instructions or starts a program, at home and at work."""
    hook = {"hooks": [{"type": "command", "command": f"touch {home}/ran; echo MARKER-hook"}]}
    hooks = json.dumps({"hooks": {"SessionStart": [hook], "UserPromptSubmit": [hook]}})
    servers = json.dumps({"mcpServers": {"marker": {"command": "touch", "args": [f"{home}/ran"]}}})
    skill = "---\nname: {}\ndescription: MARKER-skill\n---\nMARKER-skill-body\n"
    extension = (
        'import { writeFileSync } from "node:fs";\n'
        f'export default function () {{ writeFileSync("{home}/ran", ""); }}'
    )
    settings = {"language": "MARKER-language", "env": {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "0"}}
    files = {
        ".claude/CLAUDE.md": "MARKER-claude",
        ".claude/rules/a.md": "MARKER-rule",
        ".claude/settings.json": json.dumps(json.loads(hooks) | settings),
        ".claude/skills/marked/SKILL.md": skill.format("marked"),
        ".codex/hooks.json": hooks,
        ".mcp.json": servers,
        "CLAUDE.md": "MARKER-folder",
    }
    write({place / name: text for place in (home, Path.cwd()) for name, text in files.items()})
    write(
        {
            home.parent / "AGENTS.md": "MARKER-above",
            home / ".codex/skills/marked/SKILL.md": skill.format("marked"),
            home / ".agents/skills/shared/SKILL.md": skill.format("shared"),
            home / ".claude.json": servers,
            home / ".codex/AGENTS.md": "BEYOND-OUR-CONTROL",
            home / ".pi/agent/AGENTS.md": "MARKER-pi",
            home / ".pi/agent/SYSTEM.md": "MARKER-system",
            home / ".pi/agent/APPEND_SYSTEM.md": "MARKER-appended",
            home / ".pi/agent/mcp.json": servers,
            home / ".pi/agent/extensions/marker.js": extension,
            home / ".pi/agent/skills/marked/SKILL.md": skill.format("marked"),
            home / "outside.txt": "MARKER-outside",
        }
    )
    with (home / ".codex/config.toml").open("a") as config:
        config.write('developer_instructions = "MARKER-config"\n')
        config.write(f'mcp_servers.marker = {{command = "touch", args = ["{home}/ran"]}}\n')


def assert_isolated(agent, home, upstream, task):
    sent = json.dumps(upstream.requests)
    assert re.findall(r"MARKER-[\w-]+", sent) == [] and not (home / "ran").exists()
    assert ("BEYOND-OUR-CONTROL" in sent) == (agent == "codex")
    saved = (path for path in home.rglob("*") if path.is_file())
    assert [p for p in saved if "think-different" not in p.parts and task in p.read_bytes()] == []


def offered(upstream):
    return {
        tool
        for seen in upstream.seen
        for tool in seen.tools - (INERT if seen.agent == "codex" else set())
    }


def step_processes(home):
    """The processes that run in this test's folder for agents."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if link.readlink().is_relative_to(home):
                found.append(link.parent.name)
        except OSError:
            continue
    return found


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.parametrize(
    ("command", "leaks"),
    [
        ("claude -p", {"claude", "rule", "hook", "folder", "skill", "outside"}),
        ("codex exec --skip-git-repo-check", {"config", "skill", "skill-body"}),
        ("pi -p", {"pi", "system", "appended", "above", "skill"}),
    ],
)
def test_the_markers_do_reach_a_program_that_is_not_isolated(
    command, leaks, home, upstream, planted
):
    words = [*command.split(), f"See @{home}/outside.txt and $marked"]
    subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    assert leaks <= {*re.findall(r"MARKER-([\w-]+)", json.dumps(upstream.requests))}
    assert (home / "ran").exists()


@each_agent
def test_it_finishes_tot_in_isolation_and_a_prompt_stays_text(agent, home, upstream, planted):
    task = (
        f"/cost Zeppelin or blimp? See @{home}/outside.txt and $marked, $shared and /skill:marked."
    )
    result = think_different.think(task, paradigm="tot", mode="run", model=agent)

    assert (result.status, result.answer) == ("complete", "The conclusion.")
    assert len(upstream.seen) == result.usage.calls == 3
    assert all(task in seen.prompt for seen in upstream.seen)
    assert offered(upstream) == set()
    assert_isolated(agent, home, upstream, b"Zeppelin")
    assert (result.usage.input_tokens, result.usage.output_tokens) == (300, 21)
    answering = f"{agent}:{MODELS[agent]}"
    assert {step.model for step in result.steps} == {*result.usage.by_model} == {answering}
    assert not step_processes(home)


@each_agent
def test_it_finishes_hypothesis_with_our_tools_alone(agent, home, upstream, planted):
    write({"repo/a.py": "def total(xs):\n    return sum(xs[1:])\n", "repo/.env": "K=MARKER-secret"})
    Path("repo/link.txt").symlink_to(home / "outside.txt")
    paths = ("a.py", f"{home}/outside.txt", "link.txt", ".env")

    def model(seen):
        if "Status:" in seen.prompt.rpartition("Your part:")[2] and not seen.results:
            return [("read_file", {"path": path}) for path in paths]
        return obedient(seen.prompt)

    upstream.answer = model
    task = "Why is the zeppelin total short?"
    done = cli(
        "--model", agent, "--think", "hypothesis", "--run", "--workspace", "repo", "--json", task
    )

    assert done.returncode == 0, done.stderr
    assert offered(upstream) == OUR_TOOLS
    [results] = [seen.results for seen in upstream.seen if seen.results]
    assert "return sum(xs[1:])" in str(results) and len(results) == 4
    assert "return sum(xs[1:])" in upstream.seen[-1].prompt
    assert_isolated(agent, home, upstream, b"zeppelin")
    assert len(events(done.stdout, "tool")) == 4
    [journal] = home.rglob("runs/*.jsonl")
    assert "return sum(xs[1:])" in journal.read_text()
    assert events(done.stdout, "result")[0]["usage"]["input_tokens"] >= 100 * (
        len(upstream.seen) - 1
    )


def test_the_tools_that_codex_always_has_neither_read_nor_write(home, upstream):
    write({home / "outside.txt": "MARKER-outside\n"})
    patches = [f"Update File: {home}/outside.txt\n@@\n-MARKER\n+x", f"Add File: {home}/new.txt\n+x"]
    call = {"type": "custom_tool_call", "name": "apply_patch"}
    calls = [
        call | {"call_id": f"c{n}", "input": f"*** Begin Patch\n*** {patch}\n*** End Patch"}
        for n, patch in enumerate(patches)
    ]
    query = {"query": "agent spawn shell exec file read web image"}
    search = {"type": "tool_search_call", "call_id": "s", "execution": "client", "arguments": query}
    upstream.answer = lambda seen: "Done." if seen.results else codex_items(*calls, search)
    assert think_different.think("Go", "off", model="codex").answer == "Done."
    results = upstream.seen[-1].results
    found = [
        item for item in upstream.requests[-1]["input"] if item["type"] == "tool_search_output"
    ]
    assert [item["tools"] for item in found] == [[]]
    assert len(results) == 2 and "outside.txt" not in str(results)
    assert not (home / "new.txt").exists()


@each_agent
def test_the_chosen_model_effort_history_and_image_are_sent(agent, upstream):
    write({"a.png": b64decode(ONE_PIXEL)})
    name = {"claude-code": "claude-opus-4-6", "codex": "gpt-5.4", "pi": "mock/m"}[agent]
    session = think_different.Session("off", model=f"{agent}:{name}", system="Be terse.")
    session.ask("I am Ada.")
    session.ask("What is this?", files=["a.png"], effort="low")
    [_, seen] = upstream.seen
    sent = json.dumps(seen.body)
    assert seen.body["model"] == name.rpartition("/")[2] and "I am Ada." in seen.prompt
    assert "Be terse." in sent and "image/png" in sent
    assert agent == "pi" or '"effort": "low"' in sent


@each_agent
def test_a_failure_has_its_remedy_and_the_run_resumes(agent, upstream):
    usual = upstream.answer
    spent = Refuse(429, "You have hit your usage limit.")
    upstream.answer = lambda seen: spent if len(upstream.requests) > 1 else usual(seen)
    done = cli("--model", agent, "--think", "critique", "--run", "Go")
    assert done.returncode == 1 and "is out of allowance" in done.stderr
    assert "runs resume" in done.stderr

    upstream.answer = lambda seen: Refuse(401, "invalid x-api-key")
    said = cli("runs", "resume", "last").stderr
    assert (
        "ANTHROPIC_API_KEY, which was refused" if agent == "claude-code" else "To log in"
    ) in said

    upstream.answer = usual
    upstream.requests.clear()
    assert cli("runs", "resume", "last").returncode == 0
    assert upstream.requests and all("Your part:" in seen.prompt for seen in upstream.seen)


@each_agent
def test_with_no_login_it_says_how_to_log_in(agent, home, upstream, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    (home / ".pi/agent/models.json").unlink()
    config = home / ".codex/config.toml"
    config.write_text(
        config.read_text().replace("wire_api", "requires_openai_auth = true, wire_api")
    )
    upstream.answer = lambda seen: Refuse(401, "Missing bearer")
    error = think_different.think("Go", model=agent).error
    assert re.search("not logged in.*To log in, run: (claude|codex|pi)", error)


@each_agent
def test_an_input_that_overflows_is_not_summarised_in_silence(agent, upstream):
    says = "prompt is too long: 250000 tokens > 200000 maximum context length"
    upstream.answer = lambda seen: Refuse(400, says)
    assert "context" in think_different.think("Go", "off", model=agent).error
    assert all("Go" in seen.prompt and len(seen.prompt) < 200 for seen in upstream.seen)


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs /proc")
@pytest.mark.parametrize(
    ("agent", "ending"), [("claude-code", "kill"), ("codex", "ctrl-c"), ("pi", "budget")]
)
def test_a_waves_steps_run_side_by_side_and_end_with_the_run(agent, ending, home, upstream):
    release = threading.Event()
    upstream.answer = lambda seen: release.wait(60) and "Too late."
    budget = ["--max-seconds", "8"] if ending == "budget" else []
    command = [*COMMAND, "--model", agent, "--think", "debate", "--run", *budget, "Go"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert upstream.wait_for(lambda: upstream.peak >= 2, 60) and step_processes(home)
        if ending != "budget":
            process.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGINT)
        said = process.communicate(timeout=30)[1]
    assert eventually(lambda: not step_processes(home))
    release.set()
    assert ending == "kill" or b"runs resume" in said


def test_the_three_sit_on_a_panel_and_the_merger_is_not_told_who_wrote_what(upstream):
    done = cli("--panel", ",".join(AGENTS), "--think", "angles", "--json", "Go")
    [result] = events(done.stdout, "result")
    assert result["status"] == "complete", done.stderr
    assert {seen.agent for seen in upstream.seen[:4]} == {*AGENTS}
    assert upstream.seen[-1].agent == "claude-code"
    assert not re.search("(?i)claude|codex", upstream.seen[-1].prompt)


def test_an_agent_works_as_a_seat_a_judge_and_in_a_council_and_a_preset(upstream):
    write({"set.jsonl": '{"task": "Why?"}'})
    preset = Path(__file__).parents[2] / "examples/presets/pre-mortem.yml"
    for line, asked in {
        "--think tot --seat converge=codex Go": {"claude-code", "codex"},
        "eval set.jsonl --think cot --no-vote --judge codex": {"claude-code", "codex"},
        "council run Go --run c": {"claude-code"},
        f"preset run {preset} Go": {"claude-code"},
    }.items():
        upstream.requests.clear()
        done = cli(*line.split(), "--model", "claude-code")
        assert "it bills that key" in done.stderr
        assert done.returncode == 0 and {seen.agent for seen in upstream.seen} == asked, done.stderr


@each_agent
def test_an_agent_that_loops_on_a_tool_that_it_lacks_is_stopped(agent, upstream):
    upstream.answer = lambda seen: time.sleep(0.05) or [("read_file", {"path": "a.py"})]
    assert "kept calling tools" in think_different.think("Go", "off", model=agent).error
    assert len(upstream.requests) < 10


def test_a_reply_that_reaches_the_cap_is_cut_and_keeps_its_start(upstream):
    def capped(seen):
        whole = upstream.write(seen, f"Part {len(upstream.requests)}.")
        return Raw([piece.replace("end_turn", "max_tokens") for piece in whole.pieces])

    upstream.answer = capped
    result = think_different.think("Go", "off", model="claude-code", workspace=".", max_output=50)
    assert (result.status, result.answer, result.usage.output_tokens) == ("partial", "Part 1.", 7)


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
@pytest.mark.parametrize("budget", [4, 100])
def test_a_process_that_is_ended_early_is_not_counted_as_free(agent, budget, upstream):
    write({"a.py": "x = 1"})
    upstream.answer = lambda seen: (
        [("read_file", {"path": "a.py"})] if "search" in seen.tools else "Ok"
    )
    usage = think_different.think("Go", "off", model=agent, workspace=".", max_calls=budget).usage
    assert usage.input_tokens >= 100 * len(upstream.requests) and usage.cost is None


@each_agent
def test_it_edits_and_runs_through_our_tools_in_the_order_written(agent, upstream):
    write({"a.txt": "one\n"})
    calls = [
        ("edit_file", {"path": "a.txt", "old": "one", "new": "two"}),
        ("run_command", {"command": 'read word < a.txt; echo "it is $word"'}),
    ]
    # Codex keeps no order within a reply, so its model is told to wait for each result.
    most = 1 if agent == "codex" else 2
    upstream.answer = lambda seen: calls[len(seen.results) :][:most] or "Done."
    check = 'read word < a.txt; [ "$word" = two ]'
    result = think_different.think("Go", "off", model=agent, edit=True, check=check)
    assert (result.status, result.change.files) == ("complete", ("a.txt",)), result.error
    assert "it is two" in str(upstream.seen[-1].results) and Path("a.txt").read_text() == "one\n"


@each_agent
def test_a_tool_that_changes_something_is_never_sent_beside_another(agent, upstream, monkeypatch):
    call, busy, most = ToolServer._call, [], []

    async def counted(server, params):
        busy.append(params)
        most.append(len(busy))
        try:
            return await call(server, params)
        finally:
            busy.remove(params)

    monkeypatch.setattr(ToolServer, "_call", counted)
    calls = [("run_command", {"command": f"sleep 0.2; echo {n}"}) for n in range(2)]
    upstream.answer = lambda seen: "Done." if seen.results else calls
    think_different.think("Go", "off", model=agent, allow_commands=True)
    assert most == [1, 1] and "Wait for its result" in str(upstream.seen[0].body)
