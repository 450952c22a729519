"""Each paradigm's method, with commands and edits."""

import pytest

from tests.changes.scripts import (
    CHECK,
    DONE,
    FIX,
    PYTHON,
    UNUSED,
    create,
    edit,
    finish,
    read,
    run,
    work,
)
from think_different.presets.paradigm import from_source
from think_different.runs import runner
from think_different.settings import Settings

pytestmark = pytest.mark.usefixtures("project")
SHOW = run(f"{PYTHON} -S -c 'import calc; print(\"sum:\", calc.add(1, 2))'")
BRANCHES = "[Facts] Few.\n" + "\n".join(f"[Branch_{x}] Way {x}. | Score: 9/10" for x in "ABC")
LONG_FIX = edit("calc.py", "return a - b", "total = a\n    total += b\n    return total")


def seen(text):
    return f"Observed: `{text}` (the command)\n"


def test_hypothesis_reproduces_tests_each_cause_in_its_own_copy_and_mends():
    causes = "".join(f"[Cause_{x}] Cause {x}.\n" for x in "ABCD")
    steps = {
        "hypotheses": [SHOW, seen("sum: -1") + causes],
        "validate.A": [FIX, SHOW, seen("sum: 3") + "Status: supported"],
        "validate.B": [create("b.txt", "b"), SHOW, seen("sum: -1") + "Status: eliminated"],
        "validate.C": [read("calc.py"), "Observed: `return a - b` (calc.py:2)\nStatus: eliminated"],
        "validate.D": [SHOW, seen("sum: 99") + "Status: supported"],
        "conclude": [read("calc.py"), FIX, DONE],
    }
    result, worker = work(steps, "hypothesis", check=CHECK)
    said = result.thinking
    assert "the fault is reproduced" in said and worker.peak == 4
    assert "✓ Cause_A is confirmed" in said and "✗ Cause_B is eliminated" in said
    assert "? Cause_C is untested" in said and "? Cause_D is untested" in said
    assert "a - b" in worker.results["conclude"][0] and "sum: 3" in worker.prompts["conclude"]
    assert (result.status, result.change.files) == ("complete", ("calc.py",))


def test_hypothesis_experiments_under_commands_alone_and_says_if_it_did_not_reproduce():
    steps = {"validate.A": [SHOW, seen("sum: -1") + "Status: supported"]}
    result, _ = work(steps, "hypothesis", edit=False, allow_commands=True, workspace=".")
    assert "no recorded command reproduces" in result.thinking and result.status == "complete"
    assert "✓ Cause_A is confirmed" in result.thinking and result.change is None


@pytest.mark.parametrize(
    ("first", "second", "winner", "why"),
    [
        ("change 1", "change 2", "A", "best in both orders"),
        ("change 1", "change 1", "C", "the smaller diff decides"),
        ("tie", "tie", "C", "the smaller diff decides"),
    ],
)
def test_tot_carries_out_its_branches_and_the_check_prunes_them(first, second, winner, why):
    steps = {
        "branch": [BRANCHES],
        "explore.A": [LONG_FIX, "<answer>By A.</answer>"],
        "explore.B": [edit("calc.py", "a - b", "a * b"), "<answer>By B.</answer>"],
        "explore.C": [FIX, "<answer>By C.</answer>"],
        "choose.1": [f"Best: {first}"],
        "choose.2": [f"Best: {second}"],
    }
    result, worker = work(steps, "tot", check=CHECK)
    assert (result.status, result.answer, worker.peak) == ("complete", f"By {winner}.", 3)
    assert why in result.thinking and "did not pass: Branch_B" in result.thinking
    assert ("total" in result.change.diff) == (winner == "A")
    one, other = (worker.prompts[f"choose.{n}"] for n in (1, 2))
    assert one.index("+    total") < one.index("+    return a + b") and "a * b" not in one
    assert other.index("+    total") > other.index("+    return a + b") and "By A" not in other
    pruned = {step.id for step in result.steps if step.status == "pruned"}
    assert pruned == {f"explore.{x}" for x in "ABC" if x != winner}


def test_tot_mends_the_closest_branch_when_none_passes():
    steps = {
        "branch": [BRANCHES],
        "explore.A": [edit("calc.py", "def add", "def def")],
        "explore.B": [edit("calc.py", "a - b", "a + b * 0")],
        "mend.4": [edit("calc.py", " * 0", "")],
    }
    result, _ = work(steps, "tot", check=CHECK)
    assert result.status == "complete" and "Branch_B came closest" in result.thinking


def test_critique_has_a_fresh_step_break_the_change_and_mends_that():
    negative = run(f"{PYTHON} -S -c 'import calc; print(\"sum:\", calc.add(1, -2))'")
    defects = f"[Defect_1] Signs. {seen('sum: 3')} | Severity: serious\n"
    defects += "[Defect_2] Slow. | Severity: minor"
    steps = {
        "draft": [edit("calc.py", "a - b", "a + abs(b)"), "<answer>Trust me.</answer>"],
        "criticism": [create("junk.py", ""), negative, defects],
        "refinement": [edit("calc.py", "abs(b)", "b"), DONE],
    }
    result, worker = work(steps, "critique", check=CHECK)
    assert (
        "a + abs(b)" in worker.prompts["criticism"]
        and "Trust me" not in worker.prompts["criticism"]
    )
    assert (
        "✗ Defect_1 is reproduced" in result.thinking
        and "? Defect_2 is only argued" in result.thinking
    )
    assert (result.status, result.change.files) == ("complete", ("calc.py",))
    assert "abs" not in result.change.diff and result.markers.status == "complete"


def test_a_refinement_that_breaks_the_check_gives_way_to_the_draft_as_partial():
    steps = {"draft": [FIX], "refinement": [edit("calc.py", "a + b", "0")]}
    result, _ = work(steps, "critique", check=CHECK)
    assert (result.status, result.check.passed) == ("partial", True)
    assert "a + b" in result.change.diff and "an earlier change is given" in result.error


@pytest.mark.parametrize(
    ("paradigm", "mode", "intensity", "maker"),
    [
        (None, "scaffold", "standard", "reply"),
        ("tot", "scaffold", "standard", "reply"),
        ("cot", "run", "standard", "answer"),
        ("cot", "run", "deep", "answer"),
        ("got", "run", "standard", "merge"),
        ("hats", "run", "standard", "blue"),
        ("debate", "run", "standard", "judge"),
        ("debate", "run", "deep", "verdict"),
        ("first-principles", "run", "standard", "rebuild"),
        ("angles", "run", "standard", "synthesis"),
    ],
)
def test_in_the_others_the_step_that_answers_makes_the_change(paradigm, mode, intensity, maker):
    steps = {maker: [FIX]}
    result, worker = work(steps, paradigm, mode=mode, intensity=intensity)
    assert (result.status, result.change.files) == ("complete", ("calc.py",))
    thinkers = [tools for step, tools in worker.tools.items() if step not in steps and tools]
    assert all(tools[-1] == "run_command" for tools in thinkers[:1])


def test_a_later_step_is_not_shown_what_another_read_in_its_changed_copy():
    steps = {"validate.A": [create("calc.py", "mine = 1\n"), read("calc.py"), read("test_calc.py")]}
    _, worker = work(steps, "hypothesis")
    assert "1: mine" not in worker.prompts["conclude"] and "test_zero" in worker.prompts["conclude"]


TEAM = """
event_loop: {starting_event: go}
hats:
  fixer: {triggers: [go], publishes: [fixed], instructions: Mend it.}
  writer: {triggers: [go], publishes: [written], instructions: Note it.}
  tester: {triggers: [fixed, written], publishes: [LOOP_COMPLETE], instructions: Test it.}
"""


def team(steps, **options):
    asked = (
        Settings()
        .change(mode="run", **UNUSED, **options)
        .turn("Mend add.", from_source("team", TEAM))
    )
    return finish(runner.start(asked), steps)


def test_a_presets_hats_take_turns_in_one_copy():
    steps = {
        "fixer.1": [FIX, run("mkdir build; echo built > build/o")],
        "writer.1": [read("calc.py"), create("NOTES.md", "Mended.\n"), create(".ralph/a.md", "")],
        "tester.1": [run(f"cat build/o NOTES.md; {CHECK}")],
    }
    result, worker = team(steps, edit=True, check=CHECK)
    assert "a + b" in worker.results["writer.1"][0] and worker.peak == 1
    assert worker.results["tester.1"][0].startswith("built\nMended.\n")
    assert (result.status, result.change.files) == ("complete", ("NOTES.md", "calc.py"))
    assert result.note is None


@pytest.mark.parametrize("options", [{}, {"workspace": "."}, {"allow_commands": True}])
def test_a_preset_that_ran_nothing_says_so(options):
    result, worker = team({}, **options)
    assert "Nothing was run" in result.note
    assert any("Nothing was run" in event.text for event in worker.events if event.type == "notice")


def test_if_neither_passes_critique_gives_the_better_of_draft_and_refinement():
    steps = {
        "draft": [edit("calc.py", "a - b", "a")],
        "refinement": [edit("calc.py", "def add", "def def")],
    }
    result, _ = work(steps, "critique", check=CHECK, attempts=1)
    assert "def def" not in result.change.diff and "failures=1" in result.error
