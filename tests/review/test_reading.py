"""What a review reads, however it was saved, and what it refuses."""

import hashlib
import json
import subprocess
from pathlib import Path

import pytest

from tests.review.test_review import GOOD, KEY, UNSAFE, call, git, places, review, write
from tests.review.test_terms import FOUND, GATE, HIGH, OWN, SHELL, TABLE, branch, each_way, piped
from tests.scripts import cli
from think_different.review import analysis, patches, sources
from think_different.workspace.ignore_rules import excludes
from think_different.workspace.secrets import PROVIDERS

SAVED = [
    ("utf-16", "# Größe prüfen\n"),
    ("cp1252", "# Vérifie la clé, déjà créée à côté du répertoire\n"),
    ("gbk", "# 列出用户指定目录中的所有文件，然后把结果打印出来\n"),
]
RANDOM = "q3F7zL2mX9vB4tRdK8wN5cY1hJ6sP0aGe7Uo"
PRIVATE_KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----\n"
STARS = "*a" * 14 + "*b"


@pytest.mark.parametrize(("encoding", "comment"), SAVED)
def test_source_and_settings_are_read_as_they_were_saved(encoding, comment):
    Path("app.py").write_bytes((SHELL + comment).replace("\n", "\r\n").encode(encoding))
    Path("pyproject.toml").write_bytes((comment + TABLE + GATE).encode(encoding))
    done = cli("review", ".", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, places(report)) == (1, FOUND)
    assert "app.py is not UTF-8" in report["reason"] and "pyproject.toml is not" in done.stderr
    assert sources.from_file(Path("app.py")).text == SHELL + comment


@pytest.mark.parametrize(("encoding", "comment"), SAVED)
def test_only_the_changed_lines_count_in_any_encoding(encoding, comment):
    old = f"{comment}eval(old)\n"
    Path("app.py").write_bytes(old.encode(encoding))
    branch()
    Path("app.py").write_bytes(f"{old}{SHELL}".encode(encoding))
    for _, report in each_way():
        assert places(report) == [("app.py", 4, "shell-injection")]


@pytest.mark.parametrize(("encoding", "comment"), SAVED)
def test_a_diff_is_read_as_it_was_saved(encoding, comment):
    added = "".join(f"+{line}\n" for line in (SHELL + comment).splitlines())
    diff = f"--- /dev/null\n+++ b/app.py\n@@ -0,0 +1,3 @@\n{added}"
    Path("a.diff").write_bytes(diff.encode(encoding))
    done = cli("review", "a.diff", "--json")
    assert places(json.loads(done.stdout)) == FOUND and "a.diff is not UTF-8" in done.stderr


@pytest.mark.parametrize(("encoding", "comment"), SAVED)
def test_no_patch_is_offered_in_the_wrong_encoding(encoding, comment):
    with pytest.raises(patches.RefusedError, match="is saved as"):
        patches.verified(GOOD, [sources.from_bytes("a.py", (comment + UNSAFE).encode(encoding))])


def test_a_stored_fingerprint_does_not_depend_on_the_encodings_guess():
    [file] = analysis.analyse([sources.from_bytes("a.py", "eval(x)  # déjà vu\n".encode("cp1252"))])
    stored = hashlib.sha256("code-injection\0a.py\0eval(x)#d\ufffdj\ufffdvu".encode()).hexdigest()
    assert file.findings[0].fingerprint == f"{stored[:16]}:1"


def test_a_lone_carriage_return_hides_no_line():
    branch({"app.py": "x = 1\n"}, {"app.py": "x = 1\n# note\reval(y)\n"})
    assert places(review("--git-diff")[1]) == [("app.py", 3, "code-injection")]
    Path("../a.diff").write_bytes(subprocess.check_output(["git", "diff"]))
    code, report = review("../a.diff", *HIGH)
    assert code == 1 and "went unread: app.py" in report["gate_failure"]


@pytest.mark.parametrize("text", [SHELL + "# x\n" * 300_000, f"\0\1{SHELL}"], ids=["big", "binary"])
def test_a_gate_fails_on_one_unread_source(text):
    branch({}, {"app.py": text, "fine.py": "x = 1\n"})
    for code, report in (review(".", *HIGH), *each_way(*HIGH)):
        assert (code, report["verdict"]) == (1, "incomplete")
        assert "went unread: app.py" in report["gate_failure"]
    assert review("--git-diff", "main..work", *HIGH, "--exclude", "app.py")[0] == 0


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (f"#!/usr/bin/env python3\n{SHELL}", "shell-injection"),
        (f"#!/usr/bin/env -S uv run --script\r\n{SHELL}", "shell-injection"),
        ("#!/usr/bin/node\n\neval(process.argv[2]);\n", "code-injection"),
    ],
)
def test_a_shebang_gives_the_language(text, rule):
    branch({}, {"bin/deploy": text})
    for code, report in (
        review(".", *HIGH),
        review("--git-diff", *HIGH),
        piped(*HIGH, checkout="main"),
    ):
        assert (code, places(report)) == (1, [("bin/deploy", 3, rule)])


def test_a_key_blocks_in_any_text_file_and_is_never_shown():
    texts = {
        ".env": f"A=1\nK={KEY} P=hunter2\n",
        "config.yaml": f"k: {KEY}\n",
        "id_rsa": PRIVATE_KEY,
    }
    branch({}, texts)
    found = [(".env", 2, "secret"), ("config.yaml", 1, "secret"), ("id_rsa", 1, "secret")]
    shown = cli("review", ".", "--all", "--sarif", "../out.sarif").stdout
    shown += Path("../out.sarif").read_text()
    for code, report in (
        review(".", *HIGH),
        review("--git-diff", *HIGH),
        piped(*HIGH, checkout="main"),
    ):
        assert (code, report["verdict"], places(report)) == (1, "reject", found)
        assert "3 critical" in report["reason"]
        shown += json.dumps(report)
    assert [secret for secret in (KEY, RANDOM, "hunter2") if secret in shown] == []


KEYS = {
    "AWS": KEY,
    "GitHub": f"ghp_{RANDOM}",
    "GitLab": f"glpat-{RANDOM}",
    "Slack": f"https://hooks.slack.com/services/T01/B02/{RANDOM}",
    "Stripe": f"sk_live_{RANDOM}",
    "Google": f"GOCSPX-{RANDOM}",
    "Discord": f"https://discord.com/api/webhooks/12/{RANDOM}",
    "Telegram": f"123456789:AA{RANDOM}",
    "API key": f"sk-{RANDOM}",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("provider", sorted(PROVIDERS))
def test_every_providers_key_is_found_in_a_text(provider, encoding):
    data = f"the clé\nkey={KEYS[provider]}\n".encode(encoding)
    [found] = analysis.analyse([sources.from_bytes("tests/notes.md", data)])[0].findings
    assert (found.line, found.subject, found.severity) == (2, provider, "critical")


def test_a_key_is_found_in_a_large_text_and_a_sample_is_none():
    write("dump.sql", "-- x\n" * 300_000 + KEY)
    write("README.md", "AKIA" + "IOSFODNN7EXAMPLE")
    write("tests/server.key", PRIVATE_KEY)
    found = [(f["path"], f["severity"]) for f in review(".")[1]["findings"]]
    assert found == [("dump.sql", "critical"), ("tests/server.key", "low")]


def test_a_key_in_a_text_can_be_accepted_and_is_judged_by_line():
    write("a.py", "x = 1\n")
    branch({"a.yaml": f"k: {KEY}\n"}, {"a.yaml": f"k: {KEY}\nb: 1\n"})
    assert review("--git-diff", *HIGH)[0] == 0
    assert cli("review", "--write-baseline", *HIGH).returncode == 0
    write("a.yaml", "b: 1\n")
    assert ": 0. Commit" in review("--write-baseline")[1]["reason"]


def test_a_tool_finds_a_key_in_a_diff():
    diff = f"--- a/.env\n+++ b/.env\n@@ -7,0 +8 @@\n+K={KEY}\n"
    assert places(call("six_hats_quick_check", code_diff=diff)) == [(".env", 8, "secret")]


def test_a_huge_diff_is_refused():
    with Path("a.diff").open("wb") as file:
        file.truncate(4 * 2**30)
    done = cli("review", "--diff", "a.diff")
    assert done.returncode == 2 and "limit of 32 MB" in done.stderr


@pytest.mark.parametrize("name", [OWN, "pyproject.toml"])
@pytest.mark.parametrize(
    "line",
    ["a = " + "[" * 100_000, "a = " + "{a=" * 100_000, "a" + ".a" * 100_000 + " = 1"],
    ids=["arrays", "tables", "keys"],
)
def test_deep_settings_are_refused(name, line):
    write(name, TABLE + line)
    done = cli("review", ".")
    assert done.returncode == 2 and f"{name}: It is nested too deeply" in done.stderr


def test_a_quoted_number_is_explained():
    write(OWN, 'max-complexity = "30"')
    assert "whole number from 0 to 10000, and '30' is a string" in cli("review", ".").stderr


def test_a_pattern_with_many_stars_works():
    kept = "a" * 60 + ".py"
    write(kept, UNSAFE)
    write("a" * 60 + "b/x.py", UNSAFE)
    assert [file["path"] for file in review(".", "--exclude", STARS)[1]["files"]] == [kept]
    write(OWN, f'exclude = ["{STARS}"]\nkinds = {{ test = ["{STARS}"] }}\n')
    assert [path for path, _, _ in places(review(".")[1])] == [kept]
    assert not excludes(["**/a/" * 20 + "b"], "a/" * 60 + "c")


@pytest.mark.parametrize(
    "lines",
    [
        *("*.py", "/a.py", "src", "src/", "a.py/", "src/*.py", "**/deep", "src/**", "src/**/c.py"),
        *("[!a].py", "[a-b].p?", "[[:digit:]]*", "\\#x", "#x", "x\\ ", "a.py  ", "*.py\n!b.py"),
        *("src/**/", "[]x]*", "a**y", "*/b.py"),
    ],
)
def test_a_pattern_means_what_it_means_to_git(lines):
    names = ["a.py", "src/a.py", "src/b.py", "src/deep/c.py", "1.txt", "#x", "x ", "lib/src/d.js"]
    git("init")
    for name in names:
        write(name, "")
    write(".git/info/exclude", lines)
    ignored = subprocess.check_output(["git", "ls-files", "-zoi", "--exclude-standard"], text=True)
    excluded = {name for name in names if excludes(lines.split("\n"), name)}
    assert excluded == set(ignored.split("\0")[:-1])


def test_a_diff_of_two_folders_is_read():
    write("app.py", SHELL)
    diff = "--- old/app.py\n+++ new/app.py\n@@ -1 +1,2 @@\n " + SHELL.replace("\n", "\n+", 1)
    assert places(json.loads(cli("review", "-", "--json", stdin=diff).stdout)) == FOUND


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("sk-your-key-here-1234567890abcdef", 0),
        ("sk-ant-api03-xxxxxxxxxxxx-YOUR_KEY", 0),
        (f"sk-your-{RANDOM}", 1),
        (f"sk-{RANDOM.lower()}-example", 1),
        (f"sk-{RANDOM[:9]}your{RANDOM[9:]}", 1),
    ],
)
def test_a_placeholder_passes_and_a_labelled_key_does_not(key, expected):
    for name, text in (("README.md", f"export API_KEY={key}\n"), ("a.py", f"API_KEY = '{key}'\n")):
        [file] = analysis.analyse([sources.from_bytes(name, text.encode())])
        assert sum(f.blocks for f in file.findings) == expected


VIDEO = b"G@\x00\x10\x00".ljust(188, b"\xff") * 50


def test_a_video_segment_is_not_source():
    branch()
    Path("seg.ts").write_bytes(VIDEO)
    assert [code for code, _ in (review(".", *HIGH), *each_way(*HIGH))] == [0] * 5


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.ts", b"G=1;/*\0*/eval(process.argv[2]);".ljust(188) * 50),
        ("a.ts", VIDEO[:188] + b"eval(x);" * 50),
        ("a.py", VIDEO),
    ],
    ids=["program", "one packet", "other suffix"],
)
def test_source_cannot_pose_as_a_video(name, data):
    Path(name).write_bytes(data)
    code, report = review(".", *HIGH)
    assert code == 1 and f"went unread: {name}" in report["gate_failure"]
