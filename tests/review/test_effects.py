"""A change answers for what it brings about on lines that it leaves alone."""

import subprocess
from pathlib import Path

import pytest

from tests.review.test_review import KEY, call, places, review, write
from tests.review.test_terms import HIGH, branch, each_way, piped
from tests.scripts import cli
from think_different.review import analysis, diffs, git_change

START, QUOTE = "import os, sys, shlex\np = sys.argv[1]\n", "p = shlex.quote(p)\n"
SINK, GAP = 'os.system("ls " + p)\n', "x = 1\n" * 10
SAFE, OPEN = START + QUOTE + SINK, START + SINK
CAUSES = {
    "guard": (SAFE, OPEN),
    "constant": (OPEN.replace("sys.argv[1]", "'.'"), OPEN),
    "untraced": ("import os, sys\nfrom jobs import p\n" + SINK, OPEN),
    "waiver": (f"{START}# nosec\n{SINK}", OPEN),
}


@pytest.mark.parametrize(("old", "new"), CAUSES.values(), ids=CAUSES)
def test_a_finding_that_the_base_lacked_blocks(old, new):
    branch({"app.py": old}, {"app.py": new})
    for code, report in each_way(*HIGH):
        assert (code, places(report)) == (1, [("app.py", 3, "shell-injection")])
        assert "another line" in report["findings"][0]["message"]


@pytest.mark.parametrize("checkout", [None, "main"])
@pytest.mark.parametrize("shape", [(), ("-U0",)])
def test_a_piped_diff_is_compared_through_the_file_at_hand(shape, checkout):
    old = "eval(input())\n"
    branch({"app.py": START + QUOTE + GAP + SINK + old}, {"app.py": START + GAP + SINK + old})
    code, report = piped(*HIGH, shape=shape, checkout=checkout)
    assert (code, places(report)) == (1, [("app.py", 13, "shell-injection")])


def test_hunks_alone_are_compared():
    old = "eval(input())\n"
    branch({"app.py": SAFE + old}, {"app.py": OPEN + old})
    diff = subprocess.check_output(["git", "diff"], text=True)
    assert places(call("six_hats_quick_check", code_diff=diff)) == [
        ("app.py", 3, "shell-injection")
    ]


def test_a_key_in_a_hunks_context_is_old():
    diff = f"--- a/.env\n+++ b/.env\n@@ -7,2 +7 @@\n-A=1\n K={KEY}\n"
    assert analysis.analyse(diffs.fragments(diff))[0].findings == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_finding_that_the_base_had_does_not_block_where_it_moves(encoding):
    Path("app.py").write_bytes(f"a = 1\nb = 2\n{GAP}{OPEN}c = 3\n".encode(encoding))
    branch({}, {"app.py": None})
    Path("moved.py").write_bytes(f"{GAP}{START}d = 4\n{SINK}".encode(encoding))
    subprocess.run(["git", "add", "-A"], check=True)
    for code, report in each_way(*HIGH):
        assert (code, places(report)) == (0, [])


def twins(*guarded):
    bodies = (f"p = sys.argv[1]\n{QUOTE * is_guarded}{SINK}".splitlines() for is_guarded in guarded)
    functions = (f"def f{n}():\n    " + "\n    ".join(body) for n, body in enumerate(bodies))
    return "import os, sys, shlex\n" + "\n".join(functions) + "\n"


def test_mending_one_call_does_not_excuse_its_twin():
    branch({"app.py": twins(True, False)}, {"app.py": twins(False, True)})
    assert review("--git-diff", *HIGH)[0] == 1


def test_a_twin_in_the_baseline_does_not_excuse_it():
    write("app.py", twins(True, False))
    cli("review", "--write-baseline")
    branch({}, {"app.py": twins(False, False)})
    assert places(review("--git-diff", *HIGH)[1]) == [("app.py", 4, "shell-injection")]


def test_a_lower_gate_counts_lesser_findings():
    branch(
        {"app.py": f"import os\np = '.'\n{SINK}"}, {"app.py": f"import os\nfrom a import p\n{SINK}"}
    )
    assert review("--git-diff", *HIGH)[0] == 0
    assert review("--git-diff", "--fail-on", "medium")[0] == 1


def test_the_base_is_read_only_for_a_serious_finding_on_another_line(monkeypatch):
    branch({"app.py": SAFE}, {"app.py": SAFE + "eval(input())\n"})
    monkeypatch.setattr(git_change.GitChange, "_old_source", lambda *_: pytest.fail("It was read."))
    change = git_change.since("main")
    [file] = analysis.analyse([change.source(change.edits[0], whole=False)])
    assert [finding.line for finding in file.findings] == [5]
