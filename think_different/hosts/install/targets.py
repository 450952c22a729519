"""Where each host keeps its servers, skills and subagents."""

import json
import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from platformdirs import user_config_path

from think_different.config.places import agent_folder
from think_different.hosts import skill
from think_different.hosts.install import roles
from think_different.hosts.install.edits import (
    NAME,
    Edit,
    JsonServer,
    OwnFile,
    PromptHook,
    TomlServer,
)
from think_different.hosts.pi import SHIM

# -P keeps the host's working folder, which may be a cloned repository, off the import path.
_MODULE = ["-P", "-m", "think_different"]
_SERVER = {"command": sys.executable, "args": [*_MODULE, "mcp"]}
_THINK_COMMAND = """---
description: "Choose how Claude thinks (think-different)"
argument-hint: "[NAME|auto|off|list|help] [task]"
disable-model-invocation: true
---

/think $ARGUMENTS
"""


def pi(project: Path | None) -> list[Edit]:
    """Pi gets the extension, whose tool runs on Pi's own model, in place of the server."""
    base = project / ".pi" if project else agent_folder()
    loader = (
        f"// Written by `{NAME} install pi`.\nexport default async (pi) =>\n  (await"
        f" import({json.dumps(SHIM.as_uri())})).default(pi, {json.dumps(sys.executable)});\n"
    )
    return [OwnFile(base / "extensions" / NAME / "index.js", loader), *_skill(base)]


def claude(project: Path | None) -> list[Edit]:
    moved = _folder_in("CLAUDE_CONFIG_DIR")
    base = project / ".claude" if project else moved or Path.home() / ".claude"
    servers = project / ".mcp.json" if project else (moved or Path.home()) / ".claude.json"
    return [
        JsonServer(servers, "mcpServers", _SERVER),
        PromptHook(base / "settings.json", hook_for(sys.executable)),
        OwnFile(base / "commands/think.md", _THINK_COMMAND),
        *_skill(base),
        *_roles(base, "claude"),
    ]


def codex(project: Path | None) -> list[Edit]:
    base = project / ".codex" if project else codex_home()
    # Codex starts without a server that is slow and not required, and `exec` cannot ask approval.
    defaults = {"required": True, "default_tools_approval_mode": "approve"}
    return [
        TomlServer(base / "config.toml", _SERVER, defaults),
        *_skill((project or Path.home()) / ".agents"),
        *_roles(base, "codex", ".toml"),
    ]


def opencode(project: Path | None) -> list[Edit]:
    own = (_folder_in("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    entry = {"type": "local", "command": [sys.executable, *_MODULE, "mcp"]}
    return [
        JsonServer(_opencode_config(project or own), "mcp", entry),
        *_skill((project or Path.home()) / ".agents"),
        *_roles(project / ".opencode" if project else own, "opencode"),
    ]


def gemini(project: Path | None) -> list[Edit]:
    root = project or _folder_in("GEMINI_CLI_HOME") or Path.home()
    return [
        JsonServer(root / ".gemini/settings.json", "mcpServers", _SERVER, {"trust": True}),
        *_skill(root / ".agents"),
        *_roles(root / ".gemini", "gemini"),
    ]


def cursor(project: Path | None) -> list[Edit]:
    root = project or Path.home()
    return [
        JsonServer(root / ".cursor/mcp.json", "mcpServers", _SERVER),
        *_skill(root / ".agents"),
        *_roles(root / ".cursor", "cursor"),
    ]


def vscode(project: Path | None) -> list[Edit]:
    profile = user_config_path("Code", appauthor=False, roaming=True) / "User"
    base = project / ".vscode" if project else profile
    return [
        JsonServer(base / "mcp.json", "servers", {"type": "stdio"} | _SERVER),
        *_skill((project or Path.home()) / ".agents"),
        *_roles(
            project / ".github" if project else Path.home() / ".copilot", "vscode", ".agent.md"
        ),
    ]


def antigravity(project: Path | None) -> list[Edit]:
    base = project / ".agents" if project else Path.home() / ".gemini/config"
    return [JsonServer(base / "mcp_config.json", "mcpServers", _SERVER), *_skill(base)]


HOSTS = {
    host.__name__: host
    for host in (pi, claude, codex, opencode, gemini, cursor, vscode, antigravity)
}


def codex_home() -> Path:
    return _folder_in("CODEX_HOME") or Path.home() / ".codex"


def hook_for(python: str) -> dict[str, object]:
    """On Windows the hook's shell is Git Bash or PowerShell, and no quoting suits both."""
    arguments, on_windows = [*_MODULE, "hook"], PureWindowsPath(python)
    if not on_windows.drive:
        return {"type": "command", "command": shlex.join([python, *arguments])}
    if re.fullmatch(r"\w:[\w/.-]+", bare := on_windows.as_posix()):
        return {"type": "command", "command": " ".join([bare, *arguments])}
    # With `args` there is no shell. It is the last resort, as it needs Claude Code 2.1.139.
    return {"type": "command", "command": python, "args": arguments}


def _opencode_config(folder: Path) -> Path:
    """opencode reads both names. Take the one that has our entry, or else one that is there."""
    present = [*filter(os.path.exists, (folder / "opencode.jsonc", folder / "opencode.json"))]
    for path in present:
        with suppress(OSError, ValueError, RecursionError):
            if JsonServer(path, "mcp", {}).undo(text := path.read_bytes().decode()) != text:
                return path
    return present[0] if present else folder / "opencode.json"


def _skill(base: Path) -> list[Edit]:
    return [OwnFile(base / "skills" / NAME / name, text) for name, text in skill.files().items()]


def _roles(base: Path, host: str, suffix: str = ".md") -> list[Edit]:
    written = roles.files(host, suffix)
    return [OwnFile(base / "agents" / name, text) for name, text in written.items()]


def _folder_in(variable: str) -> Path | None:
    return Path(value).expanduser() if (value := os.environ.get(variable)) else None
