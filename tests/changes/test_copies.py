"""What a model's commands and edits can reach, and what is kept of them."""

import os
import re
import signal
import subprocess
from base64 import b64decode
from pathlib import Path

import pytest

from tests.changes.scripts import (
    FIX,
    PYTHON,
    create,
    edit,
    git,
    read,
    results_of,
    run,
    state_of,
    work,
)
from tests.models.test_agents import eventually
from tests.scripts import COMMAND, calling_tools, cli, on, write
from tests.server import Server

pytestmark = pytest.mark.usefixtures("project")
KEY = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----\n"
PASSWORD = "Tr0ub4dor3xq9"


def test_the_copy_has_uncommitted_work_and_the_folder_never_changes(backend):
    write({"notes.txt": "untracked\n", "calc.py": "staged = 1\n"})
    git("add", "calc.py")
    before = state_of()
    (seen, *_), result = results_of(
        run("cat notes.txt calc.py; git log --format=%s"),
        run("rm notes.txt; echo x >> calc.py; git add -A; git branch new; git stash; rm -rf .git"),
        run(f"echo x >> {Path.cwd()}/test_calc.py"),
    )
    assert seen == "untracked\nstaged = 1\nStart\nExit status 0."
    assert result.change.files == ("calc.py", "notes.txt", "test_calc.py")
    assert state_of() == before


def test_edits_commands_and_reads_see_one_copy(backend):
    results, result = results_of(
        FIX,
        run(f"{PYTHON} -S -c 'import calc; print(calc.add(2, 3))'"),
        run("sed -i s/'a + b'/'a * b'/ calc.py; mkdir build; echo 1 > build/o; echo 2 > $TMPDIR/t"),
        read("calc.py"),
        edit("calc.py", "a * b", "a / b"),
        run(f"cat build/o $TMPDIR/t; {PYTHON} -S -c 'import calc; print(calc.add(3, 2))'"),
    )
    assert results[1].startswith("5\n") and "It changed: calc.py" in results[2]
    assert "2:     return a * b" in results[3] and results[5].startswith("1\n2\n1.5\n")
    assert result.change.files == ("calc.py",)
    assert [call.status for call in result.tool_calls] == [None, 0, 0, None, None, 0]


def test_work_that_the_person_does_meanwhile_is_not_in_the_change():
    def after_their_edit():
        Path("test_calc.py").write_text("theirs\n")
        return run("touch test_calc.py; head -1 test_calc.py")

    results, result = results_of(FIX, after_their_edit)
    assert results[1].startswith("import unittest") and result.change.files == ("calc.py",)


def test_dependencies_are_used_where_they_are(backend):
    write({".venv/pyvenv.cfg": "", ".venv/lib/a": "one\n", "web/node_modules/p/b": "two\n"})
    look = run("cat .venv/lib/a web/node_modules/p/b; echo x > .venv/lib/a")
    results, result = results_of(look, FIX, look, create("web/node_modules/p/b", ""))
    assert results[0].startswith("one\ntwo\n") and results[2].startswith("one\ntwo\n")
    assert results[3].startswith("Error") and result.change.files == ("calc.py",)
    assert Path(".venv/lib/a").read_text() == "one\n"


def test_what_the_guard_leaves_out_is_hidden_from_commands_and_from_history(backend, monkeypatch):
    write(
        {".env": "A=sesame", "prod.env": "B=sesame", "deploy.txt": KEY, "secrets.py": "C='sesame'"}
    )
    git("add", "prod.env", "deploy.txt")
    git("commit", "--quiet", "--message", "More")
    monkeypatch.setenv("PRIVATE", "sesame")
    names = ".env prod.env deploy.txt secrets.py"
    look = f"(cat {names}; cd {Path.cwd()} && cat {names}; git show HEAD; env) 2>&1 | rev"
    results, result = results_of(
        run(f"{look} | grep -c -e emases -e EIIM"),
        create(".env", "A=1"),
        create("deploy.txt", "x"),
        check="true",
        check_env=["PRIVATE"],
    )
    assert results[0].startswith("0\n")
    assert all("may hold secrets" in each for each in results[1:]) and not result.change.files


def test_a_secret_that_was_deleted_is_not_found_in_the_history():
    write({"prod.env": "B=sesame"})
    git("add", "prod.env")
    git("commit", "--quiet", "--message", "Add")
    git("rm", "--quiet", "prod.env")
    git("commit", "--quiet", "--message", "Remove")
    [seen], _ = results_of(run("git show HEAD~1:prod.env | rev"))
    assert "emases" not in seen and "not a git repository" in seen


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (edit("db.py", 'host="a"', 'host="b"'), 'connect(host="b", password="{}")\nn = 1\n'),
        (
            edit("db.py", 'connect(host="a", password="[masked]")', 'open(password="[masked]")'),
            'open(password="{}")\nn = 1\n',
        ),
        (
            create("db.py", 'n = 2\nconnect(password="[masked]")\n'),
            'n = 2\nconnect(password="{}")\n',
        ),
        (edit("db.py", 'password="[masked]"', 'shown="[masked]"'), None),
        (edit("db.py", "n = 1", 'n = "[masked]"'), None),
        (edit("db.py", PASSWORD[:4], "x"), None),
        (run("""echo 'connect(password="[masked]")' > db.py"""), None),
    ],
)
def test_a_mask_is_never_written_over_the_real_value(call, expected, home):
    original = f'connect(host="a", password="{PASSWORD}")\nn = 1\n'
    write({"db.py": original})
    results, result = results_of(call, run("grep -c masked db.py"), apply=True)
    assert Path("db.py").read_text() == (expected.format(PASSWORD) if expected else original)
    assert results[1].startswith("0\n")
    assert PASSWORD not in result.model_dump_json() + str(results) + str(state_of(home))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n", 1).encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_an_edit_keeps_a_files_encoding_and_line_ends(saved):
    text = "# Le café est déjà prêt, et très chaud.\none = 1\ntwo = 2\nthree = 3\n"
    write({"a.py": saved(text)})
    results_of(edit("a.py", "one = 1\ntwo", "one = 1\nnew = 0\nsix"), apply=True)
    assert Path("a.py").read_bytes() == saved(text.replace("two", "new = 0\nsix"))


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (edit("calc.py", "nowhere", "x"), "not in the file"),
        (edit("calc.py", "return", "x"), "more than once"),
        (edit("calc.py", "", "x"), "old"),
        (("edit_file", {"path": "calc.py", "old": "a - b"}), "new: Field required"),
        (edit("calk.py", "a", "b"), "Did you mean calc.py"),
        (create("../outside.txt", "x"), "outside the workspace"),
        (create("link/x", "x"), "outside the workspace"),
        (create(".git/hooks/pre-commit", "x"), "cannot be changed"),
        (create(".GIT/config", "x"), "cannot be changed"),
        (create("calc.py/x", "x"), "below a file"),
        (create("build/kept.txt", "x"), "ignored by Git"),
        (create("a\nb" * 200, "x"), "cannot be changed"),
        (edit("image.bin", "a", "b"), "not a text file"),
        (run("a\0b"), "command"),
    ],
)
def test_a_bad_call_gets_an_error_and_changes_nothing(call, says, home):
    write({"build/kept.txt": "theirs", "image.bin": bytes(range(256))})
    Path("link").symlink_to(home)
    [said], result = results_of(call)
    assert said.startswith("Error") and says in said and not result.change.files


@pytest.mark.parametrize(
    "trick",
    [
        "rm calc.py; ln -s {target}/victim calc.py",
        "mv web moved; ln -s {target} web",
        "mv web moved; mkdir web; ln -s {target} web/node_modules",
        "cd $TMPDIR/..; mv tmp was; ln -s {target} tmp; ln -sf {target}/victim policy.json",
        'cd $TMPDIR/../root; for top in *; do mv "$top" was-$top; ln -s /$top $top; done',
        "chmod 0 . web",
    ],
)
def test_a_link_that_one_command_leaves_leads_no_later_write_outside(trick, backend, home):
    write({home / "private/victim": "untouched", "web/a.js": "a\n", "web/node_modules/p/b": ""})
    before = state_of(), state_of(home / "private"), [*(home / "private").rglob("*")]
    results, _ = results_of(
        run(trick.format(target=home / "private")),
        create("calc.py", "x = 1\n"),
        run("cat calc.py; echo y > web/victim; echo y > $TMPDIR/victim; echo y > test_calc.py"),
    )
    assert results[2].startswith("x = 1")
    assert (state_of(), state_of(home / "private"), [*(home / "private").rglob("*")]) == before


def test_what_a_change_cannot_hold_is_named_to_the_model():
    make = "ln -s calc.py alias; head -c 99 /dev/zero > a.o; chmod +x calc.py"
    results, result = results_of(run(make), run("for n in $(seq 400); do : > f$n; done"), run("ls"))
    assert "alias is a link" in results[0] and "a.o is a new file that is not text" in results[0]
    assert "over 300 files" in results[1] and "f1" not in results[2]
    assert result.change.diff.endswith("old mode 100644\nnew mode 100755\n")


def test_a_long_output_keeps_its_end_and_a_repeat_after_an_edit_is_no_loop():
    again = run("seq 5000")
    results, _ = results_of(again, FIX, again, create("a.txt", "a"), again, read("a.txt"))
    assert len(results) == 6 and len(results[4]) < 9000
    assert results[4].startswith("1\n2\n") and results[4].endswith("5000\nExit status 0.")


def test_commands_alone_give_no_edit_tools_and_no_change():
    steps = {"reply": [FIX, run("echo 1 > calc.py")]}
    result, worker = work(steps, edit=False, allow_commands=True, workspace=".")
    assert worker.tools["reply"] == ["list_files", "search", "read_file", "run_command"]
    assert "There is no tool edit_file" in worker.results["reply"][0]
    assert result.status == "complete" and "change" not in result.model_dump()


def test_with_no_workspace_commands_run_in_an_empty_folder(backend):
    steps = {"reason": [run(f"ls; cat {Path.cwd()}/calc.py 2>/dev/null; echo $((6 * 7))")]}
    _, worker = work(steps, "cot", edit=False, allow_commands=True)
    assert (
        worker.tools["reason"] == ["run_command"] and "with run_command" in worker.prompts["reason"]
    )
    assert worker.results["reason"] == ["42\nExit status 0."]


def test_the_home_is_refused_and_so_is_a_machine_with_no_sandbox(home, monkeypatch):
    assert "more than a project" in cli("--edit", "--model", "pi", "Go", cwd=home).stderr
    write({home / "lib/nono_py.py": "raise SystemExit('no Landlock')"})
    monkeypatch.setenv("PYTHONPATH", str(home / "lib"))
    monkeypatch.setenv("PATH", str(home))
    done = cli("--edit", "--no-sandbox", "--model", "pi", "Go")
    assert done.returncode == 2 and "commands run only in a sandbox" in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_copies_are_removed_however_the_run_ends(ending, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with Server(lambda body: calling_tools(run("touch begun; sleep 300"))) as server:
        command = [*COMMAND, *on(server), "--edit", "Go"]
        variables = os.environ | {"TMPDIR": str(scratch)}
        with subprocess.Popen(command, env=variables, stdin=subprocess.DEVNULL) as process:
            assert eventually(lambda: any("begun" in names for _, _, names in os.walk(scratch)))
            process.send_signal(ending)
    assert eventually(lambda: not any(scratch.iterdir()))


@pytest.mark.parametrize(
    ("move", "is_kept"),
    [
        ("mkdir assets; mv logo.png assets/", True),
        ("mkdir build; mv calc.py build/", False),
        ("mv logo.png .env", False),
        ("mv calc.py calc.py.bak", False),
        ("rm -r tool; echo a > tool", False),
    ],
)
def test_a_file_that_is_moved_is_never_just_deleted(move, is_kept):
    write({"logo.png": bytes(range(256)), "tool/a": "a"})
    [said], result = results_of(run(move), apply=True)
    assert (bool(result.change.files), "is undone" in said) == (is_kept, not is_kept)
    assert Path("assets/logo.png" if is_kept else "logo.png").read_bytes() == bytes(range(256))


@pytest.mark.parametrize(
    "commands",
    [
        ["rm db.py", """echo 'password = "[masked]"' > db.py"""],
        ["""echo 'password = "[masked]"' > new.py; rm db.py; echo x > db.py"""],
        ["sed -i s/password/LOGIN/ db.py"],
        [f"{PYTHON} -SBc 'import db; print(db.password)' | tee shown.txt"],
        ["mv db.py moved.py; echo n = 1 >> moved.py"],
        ["git diff; git diff --cached"],
    ],
)
def test_a_secret_stays_real_in_the_project_and_hidden_everywhere_else(commands, home):
    write({"db.py": f'password = "{PASSWORD}"\n', "credentials.txt": "prod admin sesame-open\n"})
    git("add", "credentials.txt")
    results, result = results_of(*map(run, commands))
    [journal] = home.rglob("runs/*.jsonl")
    stored = b" ".join(map(b64decode, re.findall(r'"data":"(.*?)"', journal.read_text())))
    said = f"{results} {journal.read_text()} {stored}"
    assert PASSWORD not in said and "sesame" not in said
    cli("runs", "apply", "last")
    assert "[masked]" not in str(state_of())
    if "moved.py" in result.change.files:
        assert Path("moved.py").read_text() == f'password = "{PASSWORD}"\nn = 1\n'


def test_a_tracked_secret_that_the_check_prints_is_masked():
    write({"credentials.txt": "prod admin sesame-open\n"})
    git("add", "credentials.txt")
    _, result = results_of(FIX, check="cat calc.py credentials.txt")
    assert result.check.output.endswith("[masked]")


def test_a_rewrite_keeps_the_line_ends_of_the_lines_that_stay():
    write({"a.txt": b"one\r\ntwo\nthree\nfour\r\n"})
    results_of(create("a.txt", "one\nsix\nthree\nfour\n"), apply=True)
    assert Path("a.txt").read_bytes() == b"one\r\nsix\nthree\nfour\r\n"
