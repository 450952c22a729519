"""Installs us in an agent, or uninstalls. All edits are made in memory before any is written."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from think_different.hosts.install import disk, targets
from think_different.hosts.install.planner import InstallPlan, Planner
from think_different.hosts.install.record import record_path
from think_different.runs import storage

__all__ = ["InstallPlan", "apply_plan", "is_second_hook", "plan"]


def plan(
    hosts: Sequence[str], project: Path | None, *, undo: bool, toolset: str | None = None
) -> InstallPlan:
    planner = Planner(project)
    return planner.uninstall(hosts) if undo else planner.install(hosts, with_review=bool(toolset))


def apply_plan(planned: InstallPlan) -> None:
    """Write a plan's backups and changes, then remove the folders that it leaves empty."""
    for saved in planned.saved:
        storage.save(saved.copy, saved.text)
    for change in planned.changes:
        if change.after and change.path == record_path(None):
            # Its folder is also that of the chats, which only their owner may read.
            storage.save(change.path, change.after)
        else:
            disk.commit(change)
    for folder in planned.folders:
        with suppress(OSError):
            folder.rmdir()


def is_second_hook() -> bool:
    """Whether this is a project's hook, and Claude Code runs a global one for the same prompt."""
    # The global hook runs `python -m`, and a project's runs the script.
    if "-m" in sys.orig_argv:
        return False
    hook = targets.claude_hook(None)
    with suppress(*disk.EDIT_ERRORS):
        return hook.launch_style(hook.path.read_text("utf-8")) == "python"
    return False
