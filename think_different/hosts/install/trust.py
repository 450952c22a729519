"""Notes on the hosts that load a project only once it is trusted. Only the user grants that."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tomlkit.exceptions import TOMLKitError

from think_different.hosts.install import toml
from think_different.hosts.install.targets import codex_home
from think_different.locales import COMMA, Text
from think_different.locales import install as words

_HOSTS_THAT_ASK = {"pi": "Pi", "claude": "Claude Code", "vscode": "VS Code"}


def notes(hosts: Sequence[str], project: Path | None) -> list[Text]:
    found = [words.GEMINI_TRUST] if "gemini" in hosts else []
    if project is None:
        return found
    config = codex_home() / "config.toml"
    if "codex" in hosts and not _codex_trusts(config, project):
        key = json.dumps(str(project), ensure_ascii=False)
        found.append(words.CODEX_TRUST.format(config=config, key=key))
    if asking := [name for host, name in _HOSTS_THAT_ASK.items() if host in hosts]:
        found.append(words.ASKS_FOR_TRUST.format(hosts=COMMA.join(asking)))
    return found


def _codex_trusts(config: Path, project: Path) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError, TOMLKitError):
        projects = toml.loads(config.read_bytes().decode())["projects"]
        return bool(projects[str(project)]["trust_level"] == "trusted")
    return False
