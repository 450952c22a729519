"""The folders in which people keep their config and their presets."""

import os
from collections.abc import Iterator
from pathlib import Path


def agent_folder() -> Path:
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser()


def own_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "think-different"


def user_folder() -> Path:
    """Where the user's config and presets are written: beside Pi's, only for one who has those."""
    has_pi = os.environ.get("PI_CODING_AGENT_DIR") or os.path.lexists(agent_folder())
    return agent_folder() if has_pi and not os.path.lexists(own_folder()) else own_folder()


def project_folders(cwd: Path | None = None) -> Iterator[Path]:
    """The working folder and those above it, as far as the repository's root."""
    start = cwd or Path.cwd()
    for folder in (start, *start.parents):
        yield folder
        if os.path.lexists(folder / ".git"):
            return


def repository_root(folder: Path | None = None) -> Path | None:
    *_, top = project_folders(folder)
    return top if os.path.lexists(top / ".git") else None


def project_root() -> Path:
    """The repository's root, or the working folder outside one."""
    return repository_root() or Path.cwd()
