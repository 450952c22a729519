import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.generated import ROOT
from tests.scripts import cli, events, on, prompt_of
from tests.server import Server
from think_different.errors import UsageError
from think_different.hosts.mcp import review_prompts
from think_different.review import coverage, patches, sources
from think_different.runs.runner import steps
from think_different.settings.loading import load_settings
from think_different.tools import calls
from think_different.tools.review import tools

KEY = "AKIA" + "Q3F7ZL2MX9VB4TRD"
UNSAFE = "import ast\n\n\ndef load(text):\n    return eval(text) or {}\n"
MEND = (
    "--- a/a.py\n+++ b/a.py\n@@ -9,9 +9,9 @@\n def load(text):\n-    return eval(text) or {}\n+%s\n"
)
GOOD = MEND % "    return ast.literal_eval(text) or {}"
WRAPPERS = "".join(f"def f{n}(x):\n    return g(x)\n" for n in range(5))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())


def git(*arguments, **options):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    subprocess.run(["git", *who, *arguments], check=True, capture_output=True, **options)


def commit():
    git("add", "-A")
    git("commit", "-m", "x")


def review(*arguments):
    done = cli("review", *arguments, "--json")
    return done.returncode, json.loads(done.stdout)


def places(report):
    return [(f["path"], f["line"], f["rule"]) for f in report["findings"]]


def test_a_folder_gates_in_every_format_and_never_shows_a_secret():
    write("src/a b.py", f"x = 1\nkey = '{KEY}'; eval('[/b]\x1b[2J' + key + y)\n")
    write("src/made/b.py", UNSAFE)
    write("src/.gitignore", "\ufeffmade/\r\n")
    write("c.go", "package a\nfunc F() {}\n")
    code, report = review("src", "c.go", "--fail-on", "critical", "--sarif", "out.sarif")
    assert (code, report["verdict"]) == (1, "reject")
    assert places(report) == [("src/a b.py", 2, "code-injection"), ("src/a b.py", 2, "secret")]
    assert report["files"][-1]["symbols"] == ["F"]
    sarif = Path("out.sarif").read_text()
    place = json.loads(sarif)["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("src/a%20b.py", 2)
    shown = cli("review", "src")
    assert shown.returncode == 0 and "[/b]" in shown.stdout and "\x1b" not in shown.stdout
    assert KEY not in json.dumps(report) + sarif + shown.stdout


def test_what_is_skipped_is_never_approved():
    write("blob.py", "\0\1")
    write("big.js", "// x\n" * 300_000)
    write("fine.py", "x = 1\n")
    _, report = review(".")
    assert [file.get("reason") for file in report["files"]] == ["oversized", "binary", None]
    assert (report["verdict"], review("fine.py")[1]["verdict"]) == ("incomplete", "approve")


def test_a_diff_is_judged_on_its_changed_lines():
    assert cli("review", "--git-diff").returncode == 2
    git("init", "-b", "main")
    old = "from pickle import loads\neval(old)\n"
    write('é "q".py', f"{old}key = '{KEY}'\n")
    assert review("--git-diff")[1]["verdict"] == "reject"
    commit()
    write('é "q".py', old)
    assert review("--git-diff", "--fail-on", "medium")[0] == 0
    git("checkout", "-b", "work")
    write('é "q".py', f"{old}loads(new)\n")
    commit()
    write("new.py", "eval(x)\n")
    added = ('é "q".py', 3, "unsafe-deserialisation")
    assert places(review("--git-diff", "main")[1]) == [added, ("new.py", 1, "code-injection")]
    _, ranged = review("--git-diff", "main..work")
    assert places(ranged) == [added] and ranged["files"][0]["churn"]["commits"] == 2
    assert cli("review", "--git-diff=--output=x").returncode == 2


def test_coverage_is_matched_by_whole_names():
    for name in ("flag.go", "pkg/util.py", "other/util.py"):
        write(name, "")
    write("lcov.info", "SF:/ci/golangflag.go\nDA:1,1\nSF:/ci/pkg/util.py\nDA:1,1\nDA:2,0\n")
    paths = ["flag.go", "pkg/util.py", "other/util.py"]
    assert coverage.line_coverage(Path("lcov.info"), paths) == {"pkg/util.py": 0.5}
    lines = '<lines><line number="1" hits="2"/></lines>'
    write(
        "c.xml",
        f'<coverage><source>other</source><class filename="util.py">{lines}</class></coverage>',
    )
    assert coverage.line_coverage(Path("c.xml"), paths) == {"other/util.py": 1.0}
    write("d.xml", Path("c.xml").read_text().replace(">other<", ">/ci/build/other<"))
    assert coverage.line_coverage(Path("d.xml"), paths) == {"other/util.py": 1.0}


def test_the_hooks_take_many_files_and_bloat_is_a_veto():
    write("a.py", WRAPPERS)
    write("b.py", UNSAFE)
    for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()):
        arguments = [*shlex.split(hook["entry"])[1:], *hook.get("args", [])]
        assert cli(*arguments, "a.py", "b.py").returncode == 1
    audit = cli("ponytail", "a.py", "--threshold", "60", "--json")
    assert (audit.returncode, json.loads(audit.stdout)["bloat_score"]) == (0, 50)
    code, report = review("a.py", "--fail-on", "bloat")
    assert (code, report["verdict"]) == (1, "reject")


@pytest.mark.parametrize(
    ("diff", "why"),
    [
        (GOOD.replace("def load", "def other"), "does not apply"),
        (MEND % "    return (", "does not parse"),
        (MEND % "    import os; os.system(text)", "adds: shell-injection"),
        (MEND % "    return eval(text) or []  # noqa", "adds: waiver"),
        (MEND % "    return exec(text) or {}", "adds: code-injection"),
        (GOOD.replace("a.py", "../b.py"), "not reviewed"),
    ],
)
def test_a_bad_patch_is_refused(diff, why):
    with pytest.raises(patches.RefusedError, match=why):
        patches.verified(diff, [sources.from_bytes("a.py", UNSAFE.encode())])


def test_a_patch_keeps_the_byte_order_mark():
    write("a.py", "\ufeff" + UNSAFE.replace("\n\n", "", 1))
    git("apply", "-", input=patches.verified(GOOD, [sources.from_file(Path("a.py"))]).encode())
    assert (
        Path("a.py").read_text("utf-8")
        == "\ufeffimport ast\ndef load(text):\n" + GOOD.rpartition("+")[2]
    )


def hats(risk):
    def script(body):
        step = prompt_of(body).rpartition("Your part:")[2]
        if "blue hat" in step:
            return f"Parse it.\n```diff\n{GOOD}```\n<answer>Change it.</answer>"
        return f"A view.\nRisk: {risk}" if "black hat" in step else "A view."

    return script


def test_a_model_sees_no_secret_and_its_patch_applies_with_git():
    original = f"key = '{KEY}'\n{UNSAFE}".replace("\n", "\r\n")
    write("a.py", original)
    with Server(hats("low")) as server:
        _, report = review("a.py", *on(server))
    assert KEY not in json.dumps(server.requests) and "CWE-95" in prompt_of(server.requests[0])
    assert not [p for p in Path(os.environ["HOME"]).rglob("*.jsonl") if KEY in p.read_text()]
    assert Path("a.py").read_bytes() == original.encode()
    git("apply", "-", input=report["patch"].encode())
    assert b"ast.literal_eval(text) or {}\r\n" in Path("a.py").read_bytes()


def test_a_critical_risk_returns_to_green_twice():
    write("a.py", UNSAFE)
    with Server(hats("critical")) as server:
        _, report = review("a.py", *on(server))
        _, quick = review("a.py", "--quick", *on(server))
        [debated] = events(
            cli("debate", "Delete the backups", "--json", *on(server)).stdout, "result"
        )
    ids = [step["id"] for step in report["result"]["steps"]]
    assert ids[3:] == ["green", "black", "green.2", "black.2", "green.3", "black.3", "blue"]
    assert report["patch"] is None
    assert [step["id"] for step in quick["result"]["steps"]] == ["white", "black", "yellow"]
    assert debated["answer"].startswith("Change it.") and "still stands" in debated["answer"]


def call(name, **arguments):
    return json.loads(
        str(calls.execute(tools(), name, arguments, load_settings().only_given_model()))
    )


def test_the_tools_read_code_and_diffs_and_hand_a_run_to_the_agent():
    go = call("six_hats_quick_check", code_diff="package a\n\nfunc Load(n int) int { return n }\n")
    assert (go["files"][0]["language"], go["files"][0]["symbols"]) == ("go", ["Load"])
    diff = (
        "--- a/a.py\n+++ b/a.py\n@@ -40,3 +40,3 @@\n         eval(old)\n-    else: x\n+    if"
        " eval(y):\n     ]\n"
    )
    assert places(call("six_hats_review", code_diff=diff)) == [("a.py", 41, "code-injection")]
    assert call("six_hats_ponytail_audit", code=WRAPPERS)["is_acceptable"] is False
    assert call("six_hats_debate", architecture_proposal="Use Kafka")["calls"][0]["id"] == "green"
    progress = steps.status(call("six_hats_review", code_diff=UNSAFE, filename="a.py")["run"])
    while progress.calls:
        pending = progress.calls[0]
        reply = hats("low")({"messages": [{"content": pending.prompt}]})
        progress = steps.reply(progress.run, pending.id, reply)
    assert "+    return ast.literal_eval" in progress.result.answer
    with pytest.raises(UsageError, match="threshold"):
        call("six_hats_ponytail_audit", code="x", threshold="high")


def test_a_hunk_is_read_whole_and_needs_no_import():
    diff = "--- a/a.py\n+++ b/a.py\n@@ -9,1 +9,%d @@\n x = 1\n+os.system(command)\n"
    found = call("six_hats_quick_check", code_diff=diff % 2)
    assert places(found) == [("a.py", 10, "shell-injection")]
    with pytest.raises(UsageError, match="longer than its header"):
        call("six_hats_quick_check", code_diff=diff % 1)


def test_the_toolset_is_offered_only_on_request():
    def names(*more):
        return [
            tool["name"]
            for tool in json.loads(cli("export-tools", "--format", "claude", *more).stdout)
        ]

    assert names("--toolset", "review") == names() + [t.definition.name for t in tools()]
    text = review_prompts.text_of("hat_black_adversarial", {"code_content": f"{UNSAFE}k = '{KEY}'"})
    assert "CWE-95" in text and KEY not in text and len(review_prompts.definitions()) == 5
