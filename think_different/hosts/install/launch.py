"""How an agent starts us: through this Python, or by name in files that a team shares."""

import json
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Literal

from think_different.hosts.pi import SHIM
from think_different.locales import Text
from think_different.locales import install as words

NAME = "think-different"
# -P keeps the host's working folder, which may be a cloned repository, off the import path.
# The `think-different` script needs no such flag: a script's import path starts at its own folder.
MODULE = ["-P", "-m", "think_different"]
# By this Python's path, by our script's name, or by a command that `install` never writes.
LaunchStyle = Literal["python", "name", "other"]

_PROJECT_LOADER = """\
// Written by `think-different install pi`. It does nothing where think-different is not installed.
import { execFileSync } from "node:child_process";
import { dirname } from "node:path";

export default async (pi) => {
  const python = process.env.THINK_DIFFERENT_PYTHON;
  const [command, ...args] = python ? [python, "-P", "-m", "think_different"] : ["think-different"];
  // Away from the project, whose own files must not be taken for the command.
  const cwd = dirname(process.execPath);
  const options = { cwd, stdio: "pipe", timeout: 15000, windowsHide: true };
  let found, extension;
  try {
    found = JSON.parse(execFileSync(command, [...args, "install", "--locate-pi"], options));
    extension = await import(found.shim);
  } catch {
    return;
  }
  extension.default(pi, found.python);
};
"""


def program(project: Path | None) -> list[str]:
    return [NAME] if project else [sys.executable, *MODULE]


def style_of(command: Sequence[object], subcommand: str) -> LaunchStyle:
    """Classify a command line that should start this subcommand. Flags may follow it."""
    if list(command[1:5]) == [*MODULE, subcommand]:
        return "python"
    return "name" if list(command[:2]) == [NAME, subcommand] else "other"


def hook_for(program: Sequence[str]) -> dict[str, object]:
    """Claude Code's hook entry. On Windows, no quoting suits both Git Bash and PowerShell."""
    command, *arguments = [*program, "hook"]
    windows_path = PureWindowsPath(command)
    if not windows_path.drive:
        return {"type": "command", "command": shlex.join([command, *arguments])}
    if re.fullmatch(r"\w:[\w/.-]+", bare := windows_path.as_posix()):
        return {"type": "command", "command": " ".join([bare, *arguments])}
    # With `args` there is no shell. It is the last resort, as it needs Claude Code 2.1.139.
    return {"type": "command", "command": command, "args": arguments}


def pi_loader(project: Path | None) -> str:
    """The JavaScript file that makes Pi load our extension."""
    if project:
        return _PROJECT_LOADER
    return (
        f"// Written by `{NAME} install pi`.\nexport default async (pi) =>\n  (await"
        f" import({json.dumps(SHIM.as_uri())})).default(pi, {json.dumps(sys.executable)});\n"
    )


def notes(project: Path | None) -> list[Text]:
    """Warn if a project's files will run a command that is not on PATH."""
    if project and not shutil.which(NAME):
        return [words.NOT_ON_PATH.format(folder=sysconfig.get_path("scripts"))]
    return []
