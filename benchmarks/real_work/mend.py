"""Give one arm a real bug, and score its change with the test that came with the real fix.

python -m benchmarks.real_work.mend FOLDER BUG ARM
python -m benchmarks.real_work.mend FOLDER

ARM is reply, off, hypothesis or tot. The steps appear in FOLDER/steps: see relay.py. With FOLDER
alone, it prints the table.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

from benchmarks.real_work.relay import Relay, seconds_in
from tests.scripts import cli, events, on
from tests.server import Server

HERE = Path(__file__).parent
BUGS = {bug["id"]: bug for bug in json.loads((HERE / "fixes.json").read_text("utf-8"))}
ARMS = ("reply", "off", "hypothesis", "tot")
PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider")
AS_BLOCKS = (
    "Give each edit in this form, where the old text stands exactly once in that file:\n"
    "<edit path=PATH>\n<old>\nlines\n</old>\n<new>\nlines\n</new>\n</edit>"
)
BLOCK = r"(?s)<edit path=[\"']?([^\"'>]+)[\"']?>\s*<old>\n(.*?)</old>\s*<new>\n(.*?)</new>"


def sdist(folder, package, version):
    if not (unpacked := folder / "sdists" / f"{package}-{version}").exists():
        into = unpacked.with_name(f"{unpacked.name}.download")
        fetch = ["download", "--quiet", "--no-deps", "--no-binary", package, "--dest", into]
        subprocess.run([sys.executable, "-m", "pip", *fetch, f"{package}=={version}"], check=True)
        with tarfile.open(next(into.glob("*.tar.gz"))) as archive:
            archive.extractall(into, filter="data")
        next(path for path in into.iterdir() if path.is_dir()).rename(unpacked)
    return unpacked


def environment(path, bug, project):
    """A virtual environment with pytest, what the package needs, and an editable install of it."""
    if not path.exists():
        venv.create(path, symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", path / "bin/python", "install", "--quiet"]
        subprocess.run([*pip, "pytest", *bug["requirements"]], check=True)
    [site] = path.glob("lib/*/site-packages")
    (site / "project.pth").write_text(str(project / bug["path"]))
    return path


def passes(project, variables, *arguments):
    command = ["python", *PYTEST, *arguments]
    return not subprocess.run(command, cwd=project, env=variables, capture_output=True).returncode


def apply_blocks(project, answer):
    for name, old, new in re.findall(BLOCK, answer):
        if (path := project / name).is_file():
            path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


def attempt(folder, bug, arm):
    name, before = f"{bug['id']}-{arm}", sdist(folder, bug["package"], bug["before"])
    shutil.rmtree(project := folder / "projects" / name, ignore_errors=True)
    shutil.copytree(before, project)
    programs = environment(folder / "environments" / name, bug, project) / "bin"
    variables = {
        "HOME": str(folder / "homes" / name),
        "PATH": f"{programs}{os.pathsep}{os.defpath}",
    }
    check = shlex.join(["python", *PYTEST, *bug["check"]])
    task = f"{bug['symptom']}\n\nMend this."
    arguments = ["--think", arm, "--edit", "--check", check, "--check-timeout", "300", "-p", task]
    if arm == "reply":
        sources = bug["source"] + ("" if bug["source"].endswith(".py") else "/**/*.py")
        arguments = ["--file", sources, "-p", f"{task} {AS_BLOCKS}"]
    # The command itself must import none of the package's files.
    own = variables | {"PYTHONSAFEPATH": "1"}
    with Server(Relay(folder / "steps", name)) as server:
        flags = ("--timeout", "9000", "--json", *on(server))
        done = cli(*arguments, *flags, cwd=project, env=own, timeout=None)
    [result] = events(done.stdout, "result")
    if arm == "reply":
        apply_blocks(project, result["answer"])
    else:
        cli("runs", "apply", "last", cwd=project, env=own)
    return result, project, variables


def score(folder, bug, project, variables):
    """Run the tests of the time as they were, and then those that came with the fix."""
    before, after = (sdist(folder, bug["package"], bug[key]) for key in ("before", "after"))
    shutil.rmtree(scored := project.with_name(f"{project.name}-scored"), ignore_errors=True)
    shutil.copytree(before, scored)
    source = bug["source"]
    if source.endswith(".py"):
        shutil.copy(project / source, scored / source)
    else:
        shutil.copytree(project / source, scored / source, dirs_exist_ok=True)
    variables = variables | {"PYTHONPATH": str(scored / bug["path"])}
    keeps_the_old = passes(scored, variables, *bug["check"])
    for name in bug["test_files"]:
        (scored / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (after / name).is_dir() else shutil.copy)(after / name, scored / name)
    return keeps_the_old, passes(scored, variables, *bug["tests"])


def measure(folder, bug, arm):
    result, project, variables = attempt(folder, bug, arm)
    keeps_the_old, passes_the_new = score(folder, bug, project, variables)
    figures = {
        "solved": keeps_the_old and passes_the_new,
        "called_solved": result["status"] == "complete",
        "false_pass": bool(result["check"] and result["check"]["passed"] and not keeps_the_old),
        "seconds": seconds_in(folder / "steps", f"{bug['id']}-{arm}"),
    } | result["usage"]
    (folder / f"{bug['id']}-{arm}.json").write_text(json.dumps(figures | {"result": result}))
    print(json.dumps(figures))


def table(folder):
    for arm in ARMS:
        paths = {bug: folder / f"{bug}-{arm}.json" for bug in BUGS}
        rows = {bug: json.loads(path.read_text()) for bug, path in paths.items() if path.exists()}
        sums = ("solved", "false_pass", "calls", "tool_calls", "input_tokens", "output_tokens")
        totals = {key: sum(row.get(key, 0) for row in rows.values()) for key in (*sums, "seconds")}
        wrong = [bug for bug, row in rows.items() if row["called_solved"] and not row["solved"]]
        print(arm, f"of {len(rows)}:", totals, "wrongly called solved:", wrong)


if __name__ == "__main__":
    top = Path(sys.argv[1]).absolute()
    if sys.argv[2:]:
        measure(top, BUGS[sys.argv[2]], sys.argv[3])
    else:
        table(top)
