"""`install`, and the hook that it sets up."""

import sys

import click

from think_different.hosts.cli import options
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import install as words

_HOSTS = ["pi", "claude", "codex", "opencode", "gemini", "cursor", "vscode", "antigravity"]


@click.command()
@click.argument("host", type=click.Choice([*_HOSTS, "all"], False))
@click.option(
    "--scope", type=click.Choice(["project", "global"], False), default="global",
    help="This repository, or every one (global).",
)  # fmt: skip
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@click.option("--uninstall", is_flag=True, help="Undo it.")
@options.report
def install(host: str, scope: str, dry_run: bool, uninstall: bool) -> None:
    """Add the tools, the skill and the hats' subagents to an agent."""
    from think_different.config.places import project_root
    from think_different.hosts.install import carry_out, plan, trust

    language = options.settings().language
    project = project_root() if scope == "project" else None
    hosts = _HOSTS if host == "all" else [host]
    changes = plan(hosts, project, undo=uninstall)
    notes = [] if uninstall else [note[language] for note in trust.notes(hosts, project)]
    if not dry_run:
        carry_out(changes)
    if options.wants_json():
        listed = [{"action": each.action, "path": str(each.path)} for each in changes]
        print_json({"changes": listed, "dry_run": dry_run, "notes": notes})
        return
    for change in changes:
        print_text(f"{words.ACTIONS[change.action][language]}  {change.path}")
    done = words.DRY_RUN if dry_run else words.UNINSTALLED if uninstall else words.INSTALLED
    print_text((done if changes else words.NOTHING_TO_DO)[language])
    for note in notes:
        print_text(note)


@click.command(hidden=True)
def hook() -> None:
    """Claude Code's UserPromptSubmit hook."""
    from think_different.hosts.hook import respond

    if reply := respond(sys.stdin.buffer.read()):
        print_json(reply)


COMMANDS = [install, hook]
