import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tests import generated
from tests.generated import ROOT
from tests.scripts import cli, obedient_server, on, turn
from tests.server import Server
from think_different.runs.runner import steps

MANUAL = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
PAGES = [*MANUAL, *sorted(ROOT.glob("skills/**/*.md"))]


def test_generated_text_is_current():
    for path, text in generated.expected():
        assert path.read_text("utf-8") == text, "run: python -m tests.generated"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_in(target), (name, anchor)


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_site_builds_with_no_broken_link():
    command = [sys.executable, "-m", "sphinx", "-q", "--fail-on-warning", ROOT / "docs", "site"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "--check-timeout" in Path("site/reference/cli.html").read_text("utf-8")


def test_the_headless_example_runs():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with Server(obedient_server) as server:
        done = subprocess.run(
            ["bash", ROOT / "examples/headless.sh", *on(server)],
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0 and "branch -> Harness gate" in done.stdout


def test_the_checked_example_fails_a_wrong_answer_and_passes_a_right_one():
    shutil.copytree(ROOT / "examples", "examples")
    bodies = ["t.lower()", "re.sub('[^a-z0-9]+', '-', t.lower()).strip('-')"]
    answers = (f"```python\nimport re\ndef slugify(t): return {each}\n```" for each in bodies)
    [command] = blocks(ROOT / "docs/grounding.md", "bash")
    with Server(lambda body: next(answers)) as server:
        done = cli(*shlex.split(command.replace("\\\n", ""))[1:], *on(server))
    assert done.returncode == 0 and "should give 'hello-world'" in done.stderr


def test_the_skill_is_valid_and_names_only_real_paradigms():
    from skills_ref import validate

    from think_different import paradigms
    from think_different.tools import think

    folder = ROOT / "skills/think-different"
    assert validate(folder) == []
    text = (folder / "SKILL.md").read_text("utf-8")
    advice = text.partition("When two seem to fit")[2].partition("##")[0]
    assert set(re.findall(r"`([\w-]+)`", advice)) <= {each.id for each in paradigms.built_in()}
    example = json.loads(re.search(r"```json\n(.*)", text)[1])
    assert example.keys() <= think.definition().parameters["properties"].keys()


@pytest.fixture
def server(home):
    """A scripted model, as the user's default."""
    with Server(obedient_server) as server:
        (home / ".pi/agent").mkdir(parents=True)
        chosen = {"model": "scripted", "base_url": server.url}
        (home / ".pi/agent/pi-think-different.json").write_text(json.dumps(chosen))
        yield server


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def python_of(page):
    return [each for each in blocks(page, "python") if each.startswith("from think_different")]


def as_tested(line, server):
    """A documented command, on the scripted model. One that would not end is only parsed."""
    words = shlex.split(line.rpartition("| ")[2], comments=True)
    if words[:1] != ["think-different"]:
        return None
    for flag in ("--base-url", "--model"):
        if flag in words:
            at = words.index(flag)
            words[at : at + 2] = on(server) if flag == "--model" else []
    waits = (
        words[1:] in ([], ["--lang", "zh"])
        or words[1] in ("serve", "mcp", "livecheck", "setup")
        or bool({"gsm8k.jsonl", "debug.yml", "apply"} & {*words})
    )
    return [*words[1:], *["--help"] * waits]


@pytest.mark.parametrize(
    "page",
    [page for page in MANUAL if "think-different " in "".join(blocks(page, "sh"))],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_a_pages_commands_run(page, server):
    subprocess.run(["git", "init", "-q"], check=True)
    shutil.copytree(ROOT / "examples", "examples")
    Path("src").mkdir()
    Path("src/a.py").write_text("x = 1\n")
    run = steps.start(turn("tot")).run
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        words = as_tested(line, server)
        if words and (words != ["install", "pi"] or shutil.which("pi")):
            resumed = on(server) if "resume" in words else []
            done = cli(*(run if word == "ID" else word for word in words), *resumed)
            is_unmended = "--edit" in words and "No file was changed" in done.stderr
            assert done.returncode == 0 or is_unmended, (line, done.stderr)


@pytest.mark.parametrize("page", [page for page in PAGES if python_of(page)], ids=lambda p: p.name)
def test_a_pages_python_runs(page, server):
    for example in python_of(page):
        done = subprocess.run([sys.executable, "-c", example], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("path", sorted(ROOT.glob("benchmarks/*.py")), ids=lambda path: path.stem)
def test_a_benchmark_still_imports(path):
    assert import_module(f"benchmarks.{path.stem}").__doc__
