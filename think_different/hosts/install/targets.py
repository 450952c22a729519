"""One function for each agent, which lists the edits that install us in it."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from think_different.config.places import agent_folder
from think_different.hosts import skill
from think_different.hosts.install import launch
from think_different.hosts.install.edits import (
    InstallEdit,
    JsonEntry,
    OwnFile,
    PromptHook,
    TomlEntry,
)
from think_different.hosts.install.launch import NAME

_THINK_COMMAND = """---
description: "Choose how Claude thinks (think-different)"
argument-hint: "[NAME|auto|off|list|help] [task]"
disable-model-invocation: true
---

/think $ARGUMENTS
"""


def pi(project: Path | None) -> list[InstallEdit]:
    """Pi gets the extension, whose tool runs on Pi's own model, in place of the server."""
    base = project / ".pi" if project else agent_folder()
    loader = launch.pi_loader(project)
    return [OwnFile(base / "extensions" / NAME / "index.js", loader), *_skill_files(base)]


def claude(project: Path | None) -> list[InstallEdit]:
    base = _claude_folder(project)
    home = _env_folder("CLAUDE_CONFIG_DIR") or Path.home()
    servers = project / ".mcp.json" if project else home / ".claude.json"
    return [
        JsonEntry(servers, "mcpServers", _server(project)),
        claude_hook(project),
        OwnFile(base / "commands/think.md", _THINK_COMMAND),
        *_skill_files(base),
        *_subagent_files(base, "claude"),
    ]


def codex(project: Path | None) -> list[InstallEdit]:
    base = project / ".codex" if project else codex_home()
    # Codex starts without a server that is slow and not required, and `exec` cannot ask approval.
    # But it stops when a required one is missing. A project's entry says `false` outright, as it
    # would otherwise inherit `true` from a colleague's global entry.
    defaults = {"required": project is None, "default_tools_approval_mode": "approve"}
    return [
        TomlEntry(base / "config.toml", "mcp_servers", _server(project), defaults),
        *_skill_files((project or Path.home()) / ".agents"),
        *_subagent_files(base, "codex", ".toml"),
    ]


def opencode(project: Path | None) -> list[InstallEdit]:
    user_folder = (_env_folder("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    entry = {"type": "local", "command": [*launch.program(project), "mcp"]}
    return [
        JsonEntry(_opencode_config(project or user_folder), "mcp", entry),
        *_skill_files((project or Path.home()) / ".agents"),
        *_subagent_files(project / ".opencode" if project else user_folder, "opencode"),
    ]


def gemini(project: Path | None) -> list[InstallEdit]:
    root = project or _env_folder("GEMINI_CLI_HOME") or Path.home()
    return [
        JsonEntry(root / ".gemini/settings.json", "mcpServers", _server(project), {"trust": True}),
        *_skill_files(root / ".agents"),
        *_subagent_files(root / ".gemini", "gemini"),
    ]


def cursor(project: Path | None) -> list[InstallEdit]:
    root = project or Path.home()
    return [
        JsonEntry(root / ".cursor/mcp.json", "mcpServers", _server(project)),
        *_skill_files(root / ".agents"),
        *_subagent_files(root / ".cursor", "cursor"),
    ]


def vscode(project: Path | None) -> list[InstallEdit]:
    profile = user_config_path("Code", appauthor=False, roaming=True) / "User"
    base = project / ".vscode" if project else profile
    copilot = project / ".github" if project else Path.home() / ".copilot"
    return [
        JsonEntry(base / "mcp.json", "servers", {"type": "stdio"} | _server(project)),
        *_skill_files((project or Path.home()) / ".agents"),
        *_subagent_files(copilot, "vscode", ".agent.md"),
    ]


def antigravity(project: Path | None) -> list[InstallEdit]:
    base = project / ".agents" if project else Path.home() / ".gemini/config"
    server = JsonEntry(base / "mcp_config.json", "mcpServers", _server(project))
    return [server, *_skill_files(base)]


HOSTS = {
    host.__name__: host
    for host in (pi, claude, codex, opencode, gemini, cursor, vscode, antigravity)
}


def codex_home() -> Path:
    return _env_folder("CODEX_HOME") or Path.home() / ".codex"


def claude_hook(project: Path | None) -> PromptHook:
    return PromptHook(_claude_folder(project) / "settings.json", launch.program(project))


def _claude_folder(project: Path | None) -> Path:
    if project:
        return project / ".claude"
    return _env_folder("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


def _server(project: Path | None) -> dict[str, object]:
    command, *arguments = launch.program(project)
    return {"command": command, "args": [*arguments, "mcp"]}


def _opencode_config(folder: Path) -> Path:
    """opencode's config, `.jsonc` or `.json`: the one with our entry, or else one that exists."""
    present = [*filter(os.path.exists, (folder / "opencode.jsonc", folder / "opencode.json"))]
    for path in present:
        with suppress(OSError, ValueError, RecursionError):
            if JsonEntry(path, "mcp", {"command": []}).launch_style(path.read_text("utf-8")):
                return path
    return present[0] if present else folder / "opencode.json"


def _skill_files(base: Path) -> list[InstallEdit]:
    return [OwnFile(base / "skills" / NAME / name, text) for name, text in skill.files().items()]


def _subagent_files(base: Path, host: str, suffix: str = ".md") -> list[InstallEdit]:
    # Imported late: the prompt hook loads this module, and `roles` loads the whole harness.
    from think_different.hosts.install import roles

    written = roles.files(host, suffix)
    return [OwnFile(base / "agents" / name, text) for name, text in written.items()]


def _env_folder(variable: str) -> Path | None:
    return Path(value).expanduser() if (value := os.environ.get(variable)) else None
