"""Run one case of the benchmark through the real command line, and save what came of it.

python -m benchmarks.real_work.run FOLDER CASE

CASE is a bug's id, or plain, angles or third. The steps appear in FOLDER/steps: see relay.py.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.real_work.relay import Relay, input_tokens, tokens_in
from tests.scripts import cli, events, obedient_server, on
from tests.server import Server

HERE = Path(__file__).parent
REVIEW = "Review this code. List every defect that you find, with its file and line."


def planted(folder, package, changes):
    """Install a package, keep its Python files alone, and change the given lines."""
    install = ["install", "--quiet", "--no-deps", "--no-compile", "--upgrade", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", *install, package["requirement"]], check=True)
    source = folder / package["folder"]
    for path in [*source.rglob("*")]:
        name = path.relative_to(source).as_posix()
        if path.is_file() and not (path.suffix == ".py" and name in package.get("files", [name])):
            path.unlink()
    for change in changes:
        lines = (source / change["file"]).read_text("utf-8").split("\n")
        assert lines[change["line"] - 1].count(change["old"]) == 1, change
        lines[change["line"] - 1] = lines[change["line"] - 1].replace(change["old"], change["new"])
        (source / change["file"]).write_text("\n".join(lines), "utf-8")
    return source


def ask(script, source, *arguments):
    home = source.parent / "home"
    limits = ("--timeout", "9000", "--concurrency", "30", "--json")
    variables = {"HOME": str(home), "PATH": os.environ["PATH"]}
    # A package's own `types.py` must not stand in for Python's.
    variables |= {"PYTHONSAFEPATH": "1", "PYTHONPATH": str(HERE.parents[1])}
    with Server(script) as server:
        done = cli(*arguments, *limits, *on(server), cwd=source, env=variables, timeout=None)
    return events(done.stdout, "result")[-1], server.requests


def find_bug(folder, bug):
    source = planted(folder / "code" / bug["id"], bug, [bug])
    task = ("--think", "hypothesis", "--run", "-p", bug["symptom"])
    # Only its size is measured, so its replies are scripted. Real ones would add to it.
    _, attached = ask(obedient_server, source, *task, "--file", ".")
    result, _ = ask(Relay(folder / "steps", bug["id"]), source, *task, "--workspace", ".")
    return result, {"tokens_with_file": sum(map(input_tokens, attached))}, source


def review(folder, case, package):
    source = planted(folder / "code" / case, package, package["defects"])
    size = tokens_in([path.read_text("utf-8") for path in source.rglob("*.py")])
    window = round(size / 3) if case == "third" else None
    thinking = () if case == "plain" else ("--think", "angles", "--run")
    relay = Relay(folder / "steps", case, window)
    result, _ = ask(relay, source, *thinking, "--file", ".", "-p", REVIEW)
    return result, {"window": window}, source


def main(folder, case):
    folder = Path(folder).absolute()
    bugs = {bug["id"]: bug for bug in json.loads((HERE / "bugs.json").read_text("utf-8"))}
    if case in bugs:
        result, figures, source = find_bug(folder, bugs[case])
    else:
        package = json.loads((HERE / "defects.json").read_text("utf-8"))
        result, figures, source = review(folder, case, package)
    lines = sum(path.read_text("utf-8").count("\n") for path in source.rglob("*.py"))
    figures |= {"case": case, "lines": lines, "status": result["status"], "usage": result["usage"]}
    (folder / f"{case}.json").write_text(json.dumps(figures | {"result": result}), "utf-8")
    print(json.dumps(figures), result["answer"], sep="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
