import asyncio
import re

import pytest

from tests.pi import Pi, needs_pi
from tests.scripts import (
    COMMAND,
    Scripted,
    cli,
    driven,
    events,
    obedient_server,
    on,
    play,
    prompt_of,
    reopen,
    turn,
)
from tests.server import Server
from tests.terminal import CTRL_C, ENTER, Terminal
from think_different import paradigms
from think_different.errors import UsageError
from think_different.harness.listener import Listener
from think_different.harness.steering import Steering, parse
from think_different.runs import runner
from think_different.runs.journals import JournalFile
from think_different.runs.runner import forks


def steered(paradigm, *lines, **options):
    """Type these lines at the gates, and then go on. Returns the result, prompts and menus."""
    model, left, menus = Scripted(), iter(lines), []

    async def at_gate(menu):
        menus.append(menu)
        return next(left, "")

    run = runner.start(turn(paradigm, steer=True, **options))
    person = Listener()
    person.at_gate = at_gate
    result = asyncio.run(runner.execute(run, person, model=model))
    return result, {r.call.id: r.messages[-1].content for r in model.requests}, menus


@pytest.mark.parametrize(
    ("line", "steering", "at"),
    [
        ("keep A, b; drop C", Steering(("A", "b"), ("C",)), None),
        (
            "--keep A --note 'keep it, or drop it'",
            Steering(("A",), notes=("keep it, or drop it",)),
            None,
        ),
        ("at explore fact: it rains", Steering(notes=("it rains",)), "explore"),
        ("保留 Branch_B，补充：预算减半", Steering(("Branch_B",), notes=("预算减半",)), None),
    ],
)
def test_a_line_is_read(line, steering, at):
    assert parse(line) == (steering, at)


def test_the_person_keeps_drops_adds_and_tells():
    lines = ("keep b", "drop Branch_A", "add rent it", "note the budget is halved")
    result, prompts, _ = steered("tot", *lines)
    assert "[Branch_B] a weak idea" in prompts["explore"] and "[Branch_X.1]" in prompts["explore"]
    assert "about branch_a" not in prompts["explore"] + prompts["converge"]
    assert "the budget is halved" in prompts["converge"]
    said = "The person kept Branch_B; dropped Branch_A; added Branch_X (“rent it”); gave a fact"
    assert said in result.steps[0].gate and result.thinking.count(said) == 1
    assert [c.kept for c in result.steps[0].candidates] == [False, True, True, True]


def test_a_slip_is_answered_and_changes_nothing():
    result, prompts, menus = steered("tot", "kep B", "keep Z", "drop A C", "keep A drop A", "add")
    for menu, cause in zip(
        menus[1:], ["none of", "no option 'Z'", "nothing to build", "both"], strict=False
    ):
        assert cause in menu
    assert prompts == play("tot").prompts and "The person" not in result.thinking


@pytest.mark.parametrize("intensity", ["standard", "deep"])
@pytest.mark.parametrize("paradigm", [each.id for each in paradigms.built_in()])
def test_a_fact_at_any_gate_reaches_the_answer(paradigm, intensity):
    gates = len(steered(paradigm, intensity=intensity)[2])
    assert gates
    for n in range(gates):
        result, prompts, _ = steered(paradigm, *[""] * n, "note it rains", intensity=intensity)
        assert result.status == "complete" and "it rains" in [*prompts.values()][-1]
        assert result.answer == "The conclusion."


@pytest.mark.parametrize(
    ("paradigm", "label"),
    [("hypothesis", "Cause_A"), ("angles", "System_1"), ("critique", "Defect_1")],
)
def test_what_is_dropped_reaches_no_later_prompt(paradigm, label):
    *_, last = steered(paradigm, f"drop {label}", "add my own idea")[1].values()
    assert f"about {label.lower()}" not in last and "my own idea" in last


def test_with_no_terminal_it_stops_and_prints_what_carries_on():
    with Server(obedient_server) as server:
        done = cli(*on(server), "--think", "tot", "--steer", "--json", "-p", "Go")
        assert (done.returncode, events(done.stdout, "result")[0]["status"]) == (1, "partial")
        resume = re.search(r"think-different (runs resume [\w-]+)", done.stdout)[1].split()
        assert cli(*resume, "--keep", "Branch_Q").returncode == 2 and len(server.requests) == 1
        assert "waits at a gate" in cli(*resume, "--keep", "Branch_B", "--steer").stderr
        assert cli(*resume).stdout == "The conclusion.\n"
        assert "not waiting" in cli(*resume, "--note", "late").stderr
    assert len(server.requests) == 3 and "a weak idea" in prompt_of(server.requests[1])


def test_in_the_chat_and_a_fork_there():
    with Server(obedient_server) as server, Terminal([*COMMAND, *on(server)], rows=120) as terminal:
        terminal.enter("/think steer", "waits for you")
        terminal.enter("/think tot Go", "✗ Branch B a weak idea")
        terminal.send(f"keep Branch B{ENTER}")
        terminal.wait("✓ Branch B a weak")
        terminal.send(ENTER)
        terminal.wait("✓ Branch B.1 about")
        terminal.send(CTRL_C)
        terminal.wait("runs resume")
        terminal.wait("› /think tot Go")
        terminal.send(CTRL_C)
        terminal.enter("/think steer off", lambda text: text.count("Thinking:") == 3)
        terminal.enter("/fork drop Branch_C", lambda text: text.count("Ctrl-O") == 2)
    assert "Branch B; dropped Branch C" in terminal.text and len(server.requests) == 4
    assert "Unfinished" in terminal.text and "| Score" not in terminal.text


@needs_pi
def test_in_pi():
    with Server(obedient_server) as server, Pi(server.url).rpc("--think", "tot", "--steer") as pi:
        pi.send("prompt", message="Go")
        for line in ("keep B", "", ""):
            pi.send("extension_ui_response", id=pi.until(method="input")["id"], value=line)
        pi.until(type="agent_settled")
    assert len(server.requests) == 3 and "a weak idea" in prompt_of(server.requests[1])


def forked(run, line):
    result, _ = driven(
        forks.fork(JournalFile.open(run.id), *parse(line), run.options), model := Scripted()
    )
    return result, {r.call.id: r.messages[-1].content for r in model.requests}


def test_a_fork_pays_from_the_change_on_and_leaves_the_old_run_as_it_was():
    driven(run := runner.start(turn("tot")))
    before = run.recorder.journal.path.read_bytes()
    result, prompts = forked(run, "keep Branch_B")
    assert [*prompts] == ["explore", "converge"] and result.usage.calls == 2
    assert "a weak idea" in prompts["explore"] and len(result.steps) == 3
    assert [*forked(run, "drop Branch_A.1")[1]] == ["converge"]
    assert "it rains" in forked(run, "note it rains")[1]["converge"]
    assert [*forked(run, "at branch")[1]] == ["branch", "explore", "converge"]
    again, prompts = forked(reopen(result.run), "at converge note it rains")
    assert [*prompts] == ["converge"] and "The person kept Branch_B" in again.thinking
    assert run.recorder.journal.path.read_bytes() == before


def test_a_fork_at_one_step_of_a_wave_reuses_the_others():
    driven(run := runner.start(turn("hats")))
    assert [*forked(run, "at black")[1]] == ["black", "blue"]
    assert [*forked(run, "at black note it rains")[1]] == [
        "red",
        "black",
        "yellow",
        "green",
        "blue",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "Say what"),
        ("keep Branch_Q", "The options: Branch_A"),
        ("keep Branch_A", "already"),
        ("keep Branch_B drop Branch_A.1", "one gate"),
        ("at nowhere", "Its steps: branch"),
    ],
)
def test_a_fork_that_cannot_be_made_says_why(line, cause):
    driven(run := runner.start(turn("tot")))
    with pytest.raises(UsageError, match=cause):
        forked(run, line)


def test_the_threshold_is_a_setting():
    with Server(obedient_server) as server:
        done = cli(*on(server), "--think", "tot", "--threshold", 3, "--json", "-p", "Go")
        [result] = events(done.stdout, "result")
        assert "pruned nothing" in result["steps"][0]["gate"]
        assert cli("runs", "fork", result["run"], "--drop", "Branch_B").returncode == 0
        assert (
            "None reached 9.5/10"
            in cli(*on(server), "-p", "/think threshold 9.5", "-p", "/think tot Go").stderr
        )
        assert cli(*on(server), "--threshold", 11, "-p", "Go").returncode == 2


def test_a_fork_keeps_its_own_model_and_is_checked_afresh():
    with Server(obedient_server) as a, Server(obedient_server) as b:
        done = cli(*on(a), "--think", "tot", "--run", "--check", "cat", "--json", "-p", "Go")
        fork = ("runs", "fork", events(done.stdout, "result")[0]["run"], "--json", "--at", "branch")
        assert cli(*fork, "--check", "grep -q missing").returncode == 1
        paid = len(a.requests)
        done = cli(*fork, *on(b), "--max-calls", 1, "--check", "cat")
        resumed = cli("runs", "resume", events(done.stdout, "result")[0]["run"], "--check", "cat")
    assert (resumed.returncode, len(a.requests), len(b.requests)) == (0, paid, 2)
