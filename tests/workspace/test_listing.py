"""A folder's files are those that Git lists."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.review.test_review import commit, git
from tests.scripts import cli, write
from think_different.errors import UsageError
from think_different.workspace import git as runner
from think_different.workspace.listing import files_in

FILES = ["a.log", "z.txt", "a1.tmp", "cache/x", "logs/x", "sub/b.py", "sub/deep/c.py", "a" * 40]


def listed(folder="."):
    return [path.as_posix() for path in files_in(Path(folder))]


@pytest.mark.parametrize("in_a_repository", [True, False])
@pytest.mark.parametrize(
    "line",
    [
        *("[a-Z]*.log", "*.[a-Z]", "[z-a].txt", "cache\\/", "logs\\  ", "a[[:digit:]].tmp"),
        *("sub/**/", "*a" * 14 + "*b", "\ufeff*.log\r", "!", "[", "*\n!*/\n!*.py"),
    ],
)
def test_an_odd_ignore_line_means_what_it_means_to_git(line, in_a_repository):
    write(dict.fromkeys(FILES, "x") | {".gitignore": f"{line}\n"})
    git("init")
    by_git = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], text=True)
    if not in_a_repository:
        Path(".git").rename("../elsewhere")
    assert sorted(listed()) == by_git.split()


@pytest.mark.parametrize("has_git", [True, False])
def test_what_git_ignores_elsewhere_is_left_out(home, has_git, monkeypatch):
    git("init")
    write({".git/info/exclude": "my-notes.md", home / ".config/git/ignore": "*.local.json"})
    write(dict.fromkeys(["src/app.py", "src/my-notes.md", "src/a.local.json", "src/a.log"], "x"))
    write({".gitignore": "*.log", "src/node_modules/a.js": "x"})
    if not has_git:
        monkeypatch.setenv("PATH", str(home))
    assert listed("src") == ["src/app.py"]


def test_without_git_a_line_that_cannot_be_read_is_refused(home, monkeypatch):
    write({".gitignore": "[z-a].txt", "a.py": "x = 1"})
    assert cli("review", ".").returncode == 0
    assert "[z-a]" in cli("review", ".", "--exclude", "[z-a]").stderr
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(UsageError, match="install Git"):
        listed()


def test_tracked_files_and_inner_repositories_count_and_links_do_not(monkeypatch):
    git("init")
    write(dict.fromkeys(["kept.log", "gone.py", "moved/a.py", "../outside/a.py"], "x"))
    commit()
    write({".gitignore": "*.log\nbuild/", "inner/a.py": "x", "inner/b.py": "x", "build/out": "x"})
    git("init", "inner")
    write({"inner/.git/info/exclude": "b.py"})
    Path("gone.py").unlink()
    Path("moved").rename("../moved")
    Path("moved").symlink_to("../outside")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert listed() == [".gitignore", "inner/a.py", "kept.log"]
    assert listed("build") == ["build/out"]


def test_a_repositorys_settings_start_no_program():
    git("init")
    write({"a.py": "x"})
    commit()
    git("config", "core.fsmonitor", "touch ran; false")
    assert listed() == ["a.py"] and not Path("ran").exists()


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads every folder")
def test_a_folder_that_cannot_be_read_is_listed_itself():
    git("init")
    write({"src/a.py": "x", "src/shut/b.py": "x"})
    Path("src/shut").chmod(0)
    assert listed("src") == ["src/a.py", "src/shut"]


def test_a_deep_folder_is_listed():
    deep = "d/" * 1100
    subprocess.run(["mkdir", "-p", deep], check=True)
    Path(deep, "a").write_text("x")
    found = listed()
    subprocess.run(["rm", "-rf", "d"], check=True)
    assert found == [f"{deep}a"]


@pytest.mark.parametrize(
    ("in_a_repository", "arguments"), [(True, "."), (True, "--git-diff"), (False, ".")]
)
def test_a_pattern_that_git_cannot_finish_is_refused(in_a_repository, arguments):
    if in_a_repository:
        git("init")
    write({"src/.gitignore": "*.log\n" + "*a" * 14 + "*b\n", f"src/{'a' * 60}.py": "x = 1\n"})
    done = cli("review", arguments)
    if done.returncode == 0:
        pytest.skip("This Git matches the pattern quickly.")
    assert done.returncode == 2 and "src/.gitignore:2" in done.stderr


def test_a_slow_listing_with_plain_patterns_gets_more_time(monkeypatch):
    git("init")
    write({".gitignore": "**/logs/**/*.log.*\n", "a.py": "x"})
    within = runner._run_limited

    def slow(seconds, *rest):
        return None if seconds and seconds < 60 else within(seconds, *rest)

    monkeypatch.setattr(runner, "_run_limited", slow)
    assert listed() == [".gitignore", "a.py"]
    monkeypatch.setattr(runner, "_run_limited", lambda *_: None)
    with pytest.raises(UsageError, match="300 seconds"):
        listed()
