"""Runs Git with a time limit, and so that no repository setting can start another program."""

import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from think_different.errors import UsageError
from think_different.locales import files as words
from think_different.workspace import ignore_rules

# Under a hook these name the hook's own repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_READS_IGNORE_RULES = {"--exclude-standard", "check-ignore"}
# Seconds of processor time, so that a slow disk or a busy machine uses up none.
_FIRST_TRY_SECONDS = 3
_MAX_SECONDS = 300
_SHELL = Path("/bin/sh")


class GitError(UsageError):
    """Git is not installed, or it refused."""


@dataclass(frozen=True, slots=True)
class GitOutput:
    """Git's output: the file names that it listed, and its warnings in English."""

    names: list[str]
    warnings: str


def run(*arguments: str, folder: Path | None = None) -> bytes:
    """Run Git in the current repository, which under a hook is the hook's."""
    return _run(["--literal-pathspecs", *arguments], folder, dict(os.environ)).stdout


def run_in(folder: Path, *arguments: str) -> GitOutput:
    """Run Git in whichever repository holds this folder."""
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    result = _run([*arguments], folder, environment | {"LC_ALL": "C"})
    names = [os.fsdecode(name) for name in result.stdout.split(b"\0") if name]
    return GitOutput(names, os.fsdecode(result.stderr))


def names_in_history(folder: Path) -> list[str] | None:
    """Every path in any commit or in the index, or None if listing them would take long."""
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    command = [
        "git",
        "rev-list",
        "--objects",
        "--all",
        "--reflog",
        "--indexed-objects",
        "--missing=allow-any",
    ]
    result = _run_limited(_FIRST_TRY_SECONDS, command, folder, environment)
    if result is None or result.returncode:
        return None
    return [line.partition(" ")[2] for line in os.fsdecode(result.stdout).split("\n")]


def _run(
    arguments: list[str], folder: Path | None, environment: dict[str, str]
) -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    seconds = None if _READS_IGNORE_RULES.isdisjoint(arguments) else _FIRST_TRY_SECONDS
    # A timeout is not a `GitError`, which callers take to mean that Git is unavailable.
    if (result := _run_limited(seconds, command, folder, environment)) is None:
        if costly := ignore_rules.costly_line((folder or Path()).absolute()):
            raise UsageError(words.COSTLY_PATTERN.format(place=costly))
        if (result := _run_limited(_MAX_SECONDS, command, folder, environment)) is None:
            raise UsageError(words.GIT_TOO_SLOW.format(seconds=_MAX_SECONDS))
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip()[:300] or " ".join(arguments)
        raise GitError(words.GIT_FAILED.format(cause=cause))
    return result


def _run_limited(
    seconds: int | None, command: list[str], folder: Path | None, environment: dict[str, str]
) -> subprocess.CompletedProcess[bytes] | None:
    """Run a command, or return None on a timeout. `ulimit` holds even if we are killed."""
    is_limited = seconds is not None and _SHELL.exists()
    script = f'{{ ulimit -c 0; ulimit -t {seconds}; }} 2>/dev/null; exec "$@"'
    try:
        result = subprocess.run(
            [str(_SHELL), "-c", script, "sh", *command] if is_limited else command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=None if is_limited else seconds,
        )
    except subprocess.TimeoutExpired:
        return None
    except OSError as error:
        raise GitError(words.GIT_FAILED.format(cause=error.strerror)) from error
    return None if is_limited and -result.returncode in (signal.SIGKILL, signal.SIGXCPU) else result
