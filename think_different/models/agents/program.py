"""Finds an agent's installed program, and refuses one that is missing or too old."""

import hashlib
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from think_different.errors import ModelError
from think_different.locales import agents as words
from think_different.models import agents
from think_different.models.agents.agent import Agent

_VERSION_SECONDS = 60


def checked_program(name: str, agent: Agent, environment: dict[str, str]) -> str:
    if os.environ.get(agents.STEP_VARIABLE):
        raise ModelError(words.INSIDE_A_STEP)
    if (program := agents.find_program(name)) is None:
        details = {"program": agents.PROGRAMS[name], "package": agent.package}
        raise ModelError(words.NOT_INSTALLED.format(agent=agent.title, **details))
    # Asking for the version takes as long as a call, so it is done once for each install.
    status = Path(program).stat()
    install = (os.path.realpath(program), status.st_ctime_ns, status.st_size, agent.oldest)
    passed = _cache() / "checked" / hashlib.sha256(repr(install).encode()).hexdigest()[:32]
    if not passed.exists():
        _refuse_if_old(program, agent, environment)
        with suppress(OSError):
            passed.parent.mkdir(parents=True, exist_ok=True)
            passed.touch()
    return program


def empty_folder() -> Path:
    """Where an agent runs. It is always the same, as its path is in prompts that are cached."""
    (folder := _cache() / "empty").mkdir(parents=True, exist_ok=True)
    return folder


def _cache() -> Path:
    return user_cache_path("think-different", appauthor=False) / "agents"


def _refuse_if_old(program: str, agent: Agent, environment: dict[str, str]) -> None:
    try:
        done = subprocess.run(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=empty_folder(),
            env=environment,
            timeout=_VERSION_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ModelError(words.CANNOT_START.format(agent=agent.title, cause=error)) from error
    found = re.search(rb"\d{1,9}\.\d{1,9}\.\d{1,9}", done.stdout or done.stderr)
    version = found[0].decode() if found and not done.returncode else "?"
    if version == "?" or tuple(map(int, version.split("."))) < agent.oldest:
        oldest = ".".join(map(str, agent.oldest))
        details = {"path": program, "version": version, "oldest": oldest, "package": agent.package}
        raise ModelError(words.TOO_OLD.format(agent=agent.title, **details))
