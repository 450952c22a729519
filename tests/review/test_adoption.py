"""A review in a repository: its baseline, settings, changes, gate and output."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.generated import ROOT
from tests.review.test_review import KEY, UNSAFE, call, commit, git, places, review, write
from tests.review.test_review_rules import TWINS
from tests.scripts import cli
from think_different.errors import UsageError
from think_different.hosts.mcp import review_prompts

RACE = "import os\ndef f(p):\n    if os.path.exists(p):\n        os.remove(p)\n"
BRANCHES = "def f(a):\n" + "    if a:\n        g()\n" * 26
HIGH = ("--fail-on", "high")


def test_a_baseline_survives_moves_and_hides_nothing_new():
    git("init")
    write("src/a.py", UNSAFE)
    write("b.py", "from jobs import text\neval(text)\n")
    assert cli("review", "--write-baseline", *HIGH).returncode == 0
    write("src/a.py", "\nclass A:\n    def load(text):\n        return eval( text ) or {}\n")
    inside = cli("review", ".", *HIGH, cwd="src")
    assert inside.returncode == 0 and "In the baseline: 1." in inside.stdout
    assert review(".", "--no-baseline", *HIGH)[0] == 1
    assert cli("review", "--write-baseline", "src").returncode == 0
    assert review(".")[1]["baselined"] == 2
    write("src/a.py", UNSAFE * 2)
    write("b.py", "text = input()\neval(text)\n")
    code, report = review(".", *HIGH)
    assert (code, [place[:2] for place in places(report)]) == (1, [("b.py", 2), ("src/a.py", 10)])


def test_a_baseline_holds_no_secret_and_accepts_no_other():
    write("a.py", f"key = '{KEY}'\n")
    cli("review", "a.py", "--baseline", "known.json", "--write-baseline")
    assert KEY not in Path("known.json").read_text()
    assert review("a.py", "--baseline", "known.json", *HIGH)[0] == 0
    write("a.py", f"key = '{KEY[:-1]}E'\n")
    assert review("a.py", "--baseline", "known.json", *HIGH)[0] == 1


def test_a_file_that_is_no_baseline_is_refused_and_kept():
    write("a.py", UNSAFE)
    write("package.json", "{}")
    assert "--write-baseline" in cli("review", "a.py", "--baseline", "none.json").stderr
    assert cli("review", "a.py", "--write-baseline", "package.json").returncode == 2
    assert Path("package.json").read_text() == "{}"


SETTINGS = """
exclude = ["old/"]
fail_on = "High"
severity = { races = "high", code-injection = "critical" }
per-file-ignores = { "repl.py" = ["code-injection"] }
kinds = { test = ["qa/"], source = ["examples/"] }
"""


@pytest.mark.parametrize(
    ("name", "head"),
    [("pyproject.toml", "[tool.think-different.review]"), (".think-different-review.toml", "")],
)
def test_settings_choose_rules_severities_and_paths(name, head):
    write(name, f"\ufeff{head}{SETTINGS}".replace("\n", "\r\n"))
    for path in ("old/a.py", "repl.py", "qa/a.py", "examples/a.py"):
        write(path, UNSAFE)
    write("race.py", RACE)
    code, report = review(".")
    found = {f["path"]: f["severity"] for f in report["findings"]}
    assert (code, found) == (1, {"examples/a.py": "critical", "qa/a.py": "low", "race.py": "high"})
    assert cli("review", "a.py", cwd="old").returncode == 0
    assert review(".", "--fail-on", "none")[0] == review("race.py", "--ignore", "races")[0] == 0


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ('ignore = ["sql-injektion"]', "sql-injection"),
        ("exclud = []", "exclude"),
        ('severity = { secret = "huge" }', "huge"),
        ("threshold = true", "threshold"),
        ("exclude = [1]", "strings"),
        ("exclude = [", "own.toml"),
    ],
)
def test_a_wrong_setting_is_named(line, says):
    write("own.toml", line)
    done = cli("review", ".", "--config", "own.toml")
    assert done.returncode == 2 and says in done.stderr and "own.toml" in done.stderr


def test_complexity_and_races_can_trip_the_gate():
    write("a.py", BRANCHES)
    write("b.py", RACE)
    assert review(".", *HIGH)[0] == 0
    assert review(".", "--fail-on", "complexity,race")[1]["gate_failure"].endswith(
        "complexity, races."
    )
    assert review("a.py", "--fail-on", "complexity", "--max-complexity", "26")[0] == 0
    assert review("a.py", *HIGH, "--severity", "complex-function=high")[0] == 1


def test_the_hook_judges_the_staged_lines(monkeypatch):
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[0]
    arguments = [*shlex.split(hook["entry"])[2:], *hook["args"]]
    git("init")
    write("old.py", UNSAFE)
    write("gone.py", "z = 0\n")
    git("add", "-A")
    assert review(*arguments, "old.py")[0] == 1
    commit()
    assert review(*arguments, "old.py")[0] == 1, "with nothing staged, as under --all-files"
    git("mv", "old.py", "a.py")
    git("rm", "gone.py")
    write("a.py", f"{UNSAFE}x = 1\n")
    git("add", "a.py")
    write("a.py", f"exec(y)\n{UNSAFE}x = 1\n")
    assert review(*arguments, "a.py")[0] == 0
    git("add", "a.py")
    write("a.py", "")
    assert places(review(*arguments, "a.py")[1]) == [("a.py", 1, "code-injection")]
    git("commit", "-m", "x")
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD~1")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "HEAD")
    assert places(review(*arguments, "a.py")[1]) == [("a.py", 1, "code-injection")]


def test_a_diff_comes_from_a_file_or_a_pipe():
    git("init")
    old = "from pickle import loads\neval(old)\n" + "x = 1\n" * 9
    write("a.py", old)
    commit()
    write("a.py", f"{old}loads(new)\neval(new)\n")
    diff = subprocess.run(["git", "diff"], capture_output=True, text=True).stdout
    write("change.patch", "\ufeff" + diff.replace("\n", "\r\n"))
    both = [("a.py", 12, "unsafe-deserialisation"), ("a.py", 13, "code-injection")]
    for how in (["--diff", "change.patch"], ["change.patch"], ["--diff", "-"], ["-"], []):
        assert places(json.loads(cli("review", *how, "--json", stdin=diff).stdout)) == both
    write("a.py", old)
    assert places(review("--diff", "change.patch")[1]) == both
    write("a.py", "neither = 1\n")
    assert places(review("--diff", "change.patch")[1]) == both[1:]
    for ending in ("\r", " \n"):
        write("change.patch", diff.replace("\n", ending))
        assert places(review("change.patch")[1]) == both[1:]
    assert cli("review", "-", *HIGH, stdin="fatal: bad revision").returncode == 2


def test_a_gate_does_not_pass_on_what_it_did_not_read():
    git("init", "-b", "main")
    write("README.md", "x")
    commit()
    git("checkout", "-b", "work")
    write("README.md", "y")
    done = cli("review", "--git-diff", *HIGH)
    assert done.returncode == 0 and "touches no code" in done.stdout
    write("src/A.java", "class A {}")
    write("src/__init__.py", "")
    for how in (["src"], ["--git-diff"]):
        done = cli("review", *how, *HIGH)
        assert done.returncode == 1 and "1 .java" in done.stderr
    assert (cli("review", "src").returncode, cli("ponytail", "src").returncode) == (0, 1)
    commit()
    code, report = review("--git-diff", *HIGH)
    assert (code, report["verdict"]) == (1, "incomplete")
    assert "no change" in report["reason"] and "--git-diff main" in report["reason"]


def test_the_folders_above_a_project_do_not_make_it_a_test():
    write("tests/project/a.py", UNSAFE)
    git("init", "tests/project")
    assert review("tests/project", *HIGH)[0] == 1


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_output_fits_a_screen_and_leads_with_what_blocks(monkeypatch, language):
    for number, (_, suffix, defect, _) in enumerate(TWINS):
        write(f"{number}.{suffix}", defect)
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli("review", ".", "--lang", language).stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "sql-injection ×8" in lines[lines.index("") + 1] and "--all" in lines[-1]
    whole = cli("review", ".", "--all", "--lang", language).stdout
    assert all(f" {path}:{line} " in whole for path, line, _ in places(review(".")[1]))


def test_sarif_has_what_code_scanning_reads():
    def scan():
        log = json.loads(cli("review", ".", "--sarif", "-").stdout)
        assert "2.1.0" in log["$schema"] and log["runs"][0]["columnKind"] == "utf16CodeUnits"
        return log["runs"][0]["tool"]["driver"]["rules"], log["runs"][0]["results"]

    write("a.py", UNSAFE * 2)
    write("tests/b.py", UNSAFE)
    rules, results = scan()
    scores = {rule["id"]: rule["properties"]["security-severity"] for rule in rules}
    assert scores == {"code-injection": "9.5", "code-injection/low": "2.0"}
    assert all(r[k]["text"] for r in rules for k in ("shortDescription", "fullDescription", "help"))
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in results)
    prints = [result["partialFingerprints"]["thinkDifferent/v1"] for result in results]
    write("a.py", "x = 1\n" + UNSAFE * 2)
    assert [[*r["partialFingerprints"].values()] for r in scan()[1]] == [[p] for p in prints]
    assert len(set(prints)) == 3


@pytest.mark.parametrize(
    ("text", "says"),
    [
        *((path, "a path") for path in ("src/app.py", "app.py\n", r"C:\my code\a.ts", "./src")),
        ("We should move the sessions to Redis, then drop the old table.", "prose"),
        ("Plan:\n- call eval(x) less often than we do\n- ship it", "prose"),
        ("Use Kafka", "prose"),
        ("我们应该把会话迁移到缓存里", "prose"),
        ("请审查这段方案，谢谢。", "prose"),
    ],
)
def test_what_is_not_code_gets_no_verdict(text, says):
    with pytest.raises(UsageError, match=says):
        call("six_hats_review", code_diff=text)
    assert "not code" in review_prompts.text_of("hat_black_adversarial", {"code_content": text})


def test_install_names_the_flag_that_adds_the_tools():
    def flags(path, *keys):
        found = json.loads(Path(path).read_text())[keys[0]]["think-different"][keys[1]]
        return found[found.index("mcp") + 1 :]

    wanted, here = ["--toolset", "review"], ["--scope", "project"]
    assert "--toolset review" in cli("install", "claude", *here).stdout
    assert flags(".mcp.json", "mcpServers", "args") == []
    for again in (wanted, wanted, []):
        cli("install", "all", *here, *again)
        assert flags(".mcp.json", "mcpServers", "args") == wanted
        assert flags("opencode.json", "mcp", "command") == wanted
        assert Path(".codex/config.toml").read_text().count('"--toolset", "review"') == 1
    cli("install", "all", *here, "--uninstall")
    assert cli("plugin", "install", "all", "--method", "local").returncode == 0
    assert flags(".vscode/mcp.json", "servers", "args") == wanted
    assert not Path("opencode.json").exists()


def test_a_tool_reads_fenced_and_broken_code_and_guides_the_agent():
    fenced = call("six_hats_quick_check", code_diff=f"Look at this one:\n```python\n{UNSAFE}```\n")
    assert places(fenced) == [("code.py", 7, "code-injection")]
    assert "Mend" in fenced["agent_guidance"] and "guidance" not in fenced
    assert "think_reply" in call("six_hats_debate", architecture_proposal="Go")["agent_guidance"]
    broken = call("six_hats_quick_check", code_diff="def f(x:\n    return x\n")
    assert places(broken)[0][2] == "syntax-error"
