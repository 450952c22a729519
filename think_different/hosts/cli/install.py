"""`install`, and the hook that it sets up."""

import sys
from collections.abc import Iterator

import click

from think_different.hosts.cli import options
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import Text
from think_different.locales import install as words

_HOSTS = ["pi", "claude", "codex", "opencode", "gemini", "cursor", "vscode", "antigravity"]
_SIX_HATS_HOSTS = ["claude", "cursor", "vscode", "antigravity"]
_SCOPE = click.Choice(["project", "global"], False)
_shared = options.together(
    click.argument("host", type=click.Choice([*_HOSTS, "all"], False)),
    click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing."),
    click.option("--uninstall", is_flag=True, help="Undo it."),
    options.report,
)


@click.command()
@click.option(
    "--scope", type=_SCOPE, default="global", help="This repository, or every one (global)."
)
@click.option(
    "--toolset", type=click.Choice(["review"], False), help="Add the six-hats review tools."
)
@click.option("--review", "--six-hats", is_flag=True, hidden=True)
@_shared
def install(
    host: str, scope: str, toolset: str | None, review: bool, dry_run: bool, uninstall: bool
) -> None:
    """Add the tools, the skill and the hats' subagents to an agent."""
    hosts = _HOSTS if host == "all" else [host]
    _install(hosts, scope, "review" if review else toolset, dry_run, uninstall)


@click.group()
def plugin() -> None:
    """Install the review tools, as six-hats' command does."""


@plugin.command("install")
@click.option(
    "--scope", "-s", type=_SCOPE, default="project", help="This repository (project), or every one."
)
@click.option("--method", "-m", type=click.Choice(["local", "uvx"], False), hidden=True)
@_shared
def install_plugin(
    host: str, scope: str, method: str | None, dry_run: bool, uninstall: bool
) -> None:
    """The same as `install --toolset review`."""
    if method == "uvx":
        click.echo(words.NO_UVX[options.settings().language], err=True)
    _install(_SIX_HATS_HOSTS if host == "all" else [host], scope, "review", dry_run, uninstall)


def _install(
    hosts: list[str], scope: str, toolset: str | None, dry_run: bool, uninstall: bool
) -> None:
    from think_different.config.places import project_root
    from think_different.hosts.install import carry_out, plan, trust

    language = options.settings().language
    project = project_root() if scope == "project" else None
    changes = plan(hosts, project, undo=uninstall, toolset=toolset)
    said = [*trust.notes(hosts, project), *_review_notes(hosts, toolset)]
    notes = [] if uninstall else [note[language] for note in said]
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
    if not (toolset or uninstall) and hosts != ["pi"]:
        print_text(words.OFFERS_REVIEW[language])
    for note in notes:
        print_text(note)


def _review_notes(hosts: list[str], toolset: str | None) -> Iterator[Text]:
    from think_different.locales.review import NEEDS_EXTRA
    from think_different.review import extra

    if toolset and "pi" in hosts:
        yield words.NO_REVIEW_IN_PI
    if toolset and not extra.is_installed():
        yield NEEDS_EXTRA


@click.command(hidden=True)
def hook() -> None:
    """Claude Code's UserPromptSubmit hook."""
    from think_different.hosts.hook import respond

    if reply := respond(sys.stdin.buffer.read()):
        print_json(reply)


COMMANDS = [install, plugin, hook]
