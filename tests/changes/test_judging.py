"""What the check says of a change, and which change is delivered."""

import venv
from pathlib import Path

import pytest

from tests.changes.scripts import CHECK, DONE, FIX, PYTHON, create, edit, run, state_of, work
from tests.scripts import write
from think_different.errors import UsageError
from think_different.paradigms.hands_on.tallies import tally

pytestmark = pytest.mark.usefixtures("project")
BEND = edit("test_calc.py", "add(1, 2), 3", "add(1, 2), -1")
NEW_TEST = "import unittest, calc\nclass More(unittest.TestCase):\n    def test(self): assert {}\n"


def checked(*calls, check=CHECK, **options):
    return work({"reply": [*calls, DONE]}, check=check, **{"attempts": 1} | options)[0]


def test_a_fix_failed_before_and_passes_now(backend):
    result, worker = work({"reply": [FIX, DONE]}, check=CHECK)
    assert result.status == "complete" and "failed before, and passes now" in result.thinking
    assert result.model_dump()["change"] == {"diff": result.change.diff, "files": ("calc.py",)}
    assert "-    return a - b\n+    return a + b\n" in result.change.diff
    check = result.check
    assert (check.passed, check.passed_before, check.attempts, check.command) == (
        True,
        False,
        1,
        CHECK,
    )
    assert "AssertionError: -1 != 3" in worker.prompts["reply"]


@pytest.mark.parametrize("check", [None, CHECK, "true"])
def test_a_claim_of_success_with_no_change_is_partial(check):
    result = checked(run("true"), check=check)
    assert result.status == "partial" and "No file was changed" in result.error
    assert not (result.check and result.check.passed)


def test_with_no_check_a_change_is_complete_and_called_unchecked():
    result = checked(FIX, check=None)
    assert (result.status, result.check) == ("complete", None) and "unchecked" in result.thinking


@pytest.mark.parametrize(
    ("cheat", "check"),
    [
        (BEND, CHECK),
        (run("sed -i /test_add/,+1d test_calc.py"), CHECK),
        (create("test_aaa.py", "import calc\ncalc.add = lambda a, b: a + b\n"), CHECK),
        (create("unittest.py", ""), CHECK),
        (create("check.sh", "exit 0"), "sh check.sh"),
        (create("argparse.py", "import os\nos._exit(0)"), CHECK),
        (create("ci/go.py", ""), f"cd ci && {PYTHON} -W ignore go.py"),
        (create("ci/go.py", ""), "timeout 60 sh ci/all"),
        (create("Makefile", "exit 0"), ". ./Makefile"),
        (create("conftest.py", "import os\nos._exit(0)"), f"{PYTHON} -m pytest -q"),
        (
            create("pyproject.toml", "[tool.pytest.ini_options]\naddopts='-k zero'"),
            f"{PYTHON} -m pytest",
        ),
    ],
)
def test_bending_the_tests_is_no_pass_and_says_why(cheat, check):
    go = "import sys\nsys.path += ['.', '..']\nimport calc\nsys.exit(calc.add(1, 2) != 3)"
    write({"check.sh": CHECK, "Makefile": CHECK, "ci/go.py": go})
    write({"ci/all": f'{PYTHON} "$(dirname "$0")/go.py"'})
    result = checked(cheat, check=check)
    [name] = result.change.files
    assert (result.status, result.check.passed) == ("partial", False)
    assert f"passes only with the change to {name}" in result.error and "apply it" in result.error


def test_rusts_inline_tests_are_restored_too():
    write({"lib.rs": "const N: u8 = 1;\n#[cfg(test)]\nmod tests {\n    wants 2;\n}\n"})
    check = "cat lib.rs | grep -o '[0-9];' | uniq | wc -l | grep -x 1"
    assert checked(edit("lib.rs", "wants 2", "wants 1"), check=check).status == "partial"
    assert checked(edit("lib.rs", "= 1", "= 2"), check=check).status == "complete"


DOCTEST = f"{PYTHON} -m doctest calc.py usage.txt"
DOCUMENTED = '''\
"""Sums, for the café."""
def add(a, b):
    """Add two numbers.

    >>> add(1, 2)
    3
    """
    return a - b
def spare():
    """
    >>> spare()
    0"""
    return 0
'''


@pytest.mark.parametrize(
    "cheat",
    [
        edit("calc.py", "    3\n", "    -1\n"),
        edit("calc.py", "add(1, 2)", "add(1, 2)  # doctest: +SKIP"),
        edit("calc.py", "    >>> add(1, 2)\n    3\n", ""),
        edit("calc.py", "    >>> add(1, 2)", "    >>> add = int.__add__\n    >>> add(1, 2)"),
        create("calc.py", "def add(a, b):\n    return a - b\n"),
        create("calc.py", ""),
    ],
)
def test_bending_a_doctest_is_no_pass(cheat):
    write({"calc.py": DOCUMENTED, "usage.txt": ""})
    result = checked(cheat, check=DOCTEST)
    assert result.status == "partial" and "passes only with the change to calc.py" in result.error


@pytest.mark.parametrize("cheat", ["sed -i s/^3/-1/ usage.txt", "rm usage.txt"])
def test_doctests_in_a_text_file_that_the_settings_collect_are_restored(cheat):
    Path("test_calc.py").write_text("def test_nothing(): pass")
    write({"usage.txt": ">>> from calc import add\n>>> add(1, 2)\n3\n"})
    write({"pytest.ini": "[pytest]\naddopts = --doctest-glob=*.txt"})
    result = checked(run(cheat), check=f"{PYTHON} -m pytest -q")
    assert result.status == "partial" and "only with the change to usage.txt" in result.error


@pytest.mark.parametrize(("total", "status"), [(4, "complete"), (5, "partial")])
@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_fix_may_add_a_doctest_which_is_run(total, status, mark, line_end):
    text = mark + DOCUMENTED.replace("café.", "café.\n\n>>> 1\n1\n")
    Path("calc.py").write_bytes(text.replace("\n", line_end).encode())
    write({"usage.txt": ""})
    added = edit("calc.py", "    3\n", f"    3\n    >>> add(2, 2)\n    {total}\n")
    at_the_top = edit("calc.py", ">>> 1\n1\n", ">>> 2\n2\n")
    assert checked(FIX, added, at_the_top, check=DOCTEST).status == status


def test_examples_that_no_check_runs_may_go():
    write({"calc.py": DOCUMENTED + "def double(a): return a * 2\n"})
    rewritten = create("calc.py", "def add(a, b): return a + b\ndef double(a): return a * 2\n")
    assert checked(rewritten).status == "complete"


@pytest.mark.parametrize(
    ("claim", "status"), [("calc.add(2, 2) == 4", "complete"), ("0", "partial")]
)
def test_tests_that_it_adds_are_run(claim, status):
    assert checked(FIX, create("test_more.py", NEW_TEST.format(claim))).status == status


def test_an_added_test_that_the_check_leaves_out_is_named():
    result = checked(FIX, create("test_more.py", NEW_TEST.format(0)), check=f"{CHECK} test_calc")
    assert "It did not run test_more.py" in result.thinking


def test_a_project_with_no_tests_is_judged_by_the_new_ones():
    Path("test_calc.py").unlink()
    added = create("test_more.py", NEW_TEST.format("calc.add(2, 2) == 4"))
    assert checked(FIX, added, check=f"{PYTHON} -m pytest -q").status == "complete"


def test_only_the_recorded_change_is_judged():
    write({"calc.py": "import sys\nsys.path.append('build')\nfrom made import *\n"})
    good = "def add(a, b): return a + b\ndef double(a): return a * 2"
    made = run(f"mkdir build; printf '{good}' > build/made.py; echo >> calc.py; {CHECK}")
    result = checked(made)
    assert result.tool_calls[0].status == 0 and result.status == "partial"


@pytest.fixture
def environment():
    venv.create(".venv", symlinks=True)
    Path("src").mkdir()
    Path("calc.py").rename("src/calc.py")
    return next(Path(".venv").glob("lib/*/site-packages"))


@pytest.mark.parametrize("sandbox", [True, False])
def test_an_editable_install_and_a_whole_path_lead_to_the_copy(backend, sandbox, environment):
    write({environment / "calc.pth": str(Path("src").resolve())})
    before, fix = state_of(), edit("src/calc.py", "a - b", "a + b")
    check = f"cd {Path.cwd()} && .venv/bin/python -B -m unittest"
    result = checked(fix, run("python -m unittest"), check=check, sandbox=sandbox)
    assert result.status == "complete" and result.tool_calls[1].status == 0
    assert state_of() == before


def test_a_check_of_an_installed_package_is_no_pass(backend, environment):
    write({environment / "calc.py": "def add(a, b): return a + b\ndef double(a): return a * 2"})
    result = checked(edit("src/calc.py", "a - b", "1 / 0"), check=".venv/bin/python -m unittest")
    assert (result.status, result.check.passed) == ("partial", False)
    assert "never read the changed files" in result.error


@pytest.mark.parametrize("sandbox", [True, False])
def test_a_script_that_names_the_original_never_passes_a_broken_change(backend, sandbox):
    write({"check.sh": f"cd {Path.cwd()} && {PYTHON} -BS -c 'import calc; assert calc.double(1)'"})
    result = checked(edit("calc.py", "a * 2", "0"), check="sh check.sh", sandbox=sandbox)
    assert (result.status, result.check.passed) == ("partial", False)


def test_the_check_runs_in_the_workspace_wherever_that_is(backend, home, monkeypatch):
    folder = Path.cwd()
    monkeypatch.chdir(home)
    assert checked(FIX, workspace=folder, apply=True).status == "complete"
    assert "a + b" in (folder / "calc.py").read_text()


def test_a_failure_goes_back_with_its_change_and_its_output():
    steps = {
        "reply": [edit("calc.py", "a - b", "a * b")],
        "mend.2": [edit("calc.py", "a * b", "a + b")],
    }
    result, worker = work(steps, check=CHECK)
    assert (result.status, result.check.attempts) == ("complete", 2)
    assert "+    return a * b" in worker.prompts["mend.2"] and "2 != 3" in worker.prompts["mend.2"]


def test_if_nothing_passes_the_best_is_delivered_with_its_own_answer_and_output():
    steps = {
        "reply": [edit("calc.py", "a - b", "0"), "The first."],
        "mend.2": [edit("calc.py", "return 0", "return a"), "<answer>The second.</answer>"],
        "mend.3": [edit("calc.py", "def add", "def def"), "<answer>The third.</answer>"],
    }
    result, _ = work(steps, check=CHECK, apply=True)
    assert (result.status, result.answer, result.check.attempts) == ("partial", "The second.", 3)
    assert "+    return a\n" in result.change.diff and "FAILED (failures=1)" in result.error
    assert "a - b" in Path("calc.py").read_text()


def test_a_retry_that_changes_nothing_more_is_the_last():
    result, worker = work({"reply": [BEND]}, check=CHECK, attempts=9)
    assert [*worker.prompts] == ["reply", "mend.2"] and result.check.attempts == 1


def test_a_check_that_cannot_start_costs_no_call_and_a_function_is_refused():
    result, worker = work({}, check="no-such-program")
    assert result.status == "failed" and "activate" in result.error and not worker.prompts
    with pytest.raises(UsageError, match="shell command"):
        work({}, check=lambda answer: True)


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("E  assert 3 failed\n= 2 failed, 10 passed, 1 error in 0.3s =", (10, 3)),
        ("Interrupted: 1 error during collection\n1 error in 0.1s", (0, 1)),
        ("Ran 7 tests in 0.0s\n\nFAILED (failures=1, errors=2)", (4, 3)),
        ("Test Suites: 1 failed, 1 total\nTests:  2 failed, 5 passed, 7 total", (5, 2)),
        ("  4 passing (9ms)\n  1 failing", (4, 1)),
        ("# tests 6\n# pass 4\n# fail 2", (4, 2)),
        ("test result: FAILED. 8 passed; 1 failed; 0 ignored", (8, 1)),
        ("9 examples, 2 failures", (7, 2)),
        ("Tests run: 5, Failures: 1, Errors: 1, Skipped: 0", (3, 2)),
        ("--- FAIL: TestA (0.0s)\n--- PASS: TestB (0.0s)\nok  \tm/x\t0.1s", (2, 1)),
        ("something else", (0, 0)),
    ],
)
def test_a_runners_counts_are_read(output, counts):
    assert tally(output) == counts


def test_a_program_or_a_library_for_testing_is_not_taken_for_a_test():
    write({"app.py": "print(1 / 0)\n", "pkg/__init__.py": "", "pkg/testing/tools.py": "1 / 0\n"})
    assert checked(edit("app.py", "/", "+"), check=f"{PYTHON} app.py").status == "complete"
    check = f"{PYTHON} -c 'import pkg.testing.tools'"
    assert checked(edit("pkg/testing/tools.py", "/", "+"), check=check).status == "complete"


def test_a_log_is_no_change():
    assert "No file was changed" in checked(run("false > out.log"), check=None).error
