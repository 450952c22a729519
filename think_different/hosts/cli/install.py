"""`install` and `plugin install`, which set think-different up in a coding agent."""

import sys
from collections.abc import Iterator

import click

from think_different.config.places import project_root
from think_different.hosts.cli import flags
from think_different.hosts.install import InstallPlan, apply_plan, launch, plan, trust
from think_different.hosts.pi import SHIM
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import Text
from think_different.locales import install as words
from think_different.locales.review import NEEDS_EXTRA
from think_different.review import extra

_HOSTS = ["pi", "claude", "codex", "opencode", "gemini", "cursor", "vscode", "antigravity"]
_SIX_HATS_HOSTS = ["claude", "cursor", "vscode", "antigravity"]
_SCOPE = click.Choice(["project", "global"], False)
_shared_options = flags.together(
    click.argument("host", type=click.Choice([*_HOSTS, "all"], False)),
    click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing."),
    click.option("--uninstall", is_flag=True, help="Undo it."),
    flags.report,
)


def _locate_pi(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    """Tell a project's Pi loader, which holds no path, where the extension and its Python are."""
    if is_asked:
        print_json({"shim": SHIM.as_uri(), "python": sys.executable})
        context.exit()


@click.command()
# Not a subcommand: an older release would send an unknown one to a model as a question.
@click.option(
    "--locate-pi", is_flag=True, hidden=True, is_eager=True, expose_value=False, callback=_locate_pi
)
@click.option(
    "--scope", type=_SCOPE, default="global", help="This repository, or every one (global)."
)
@click.option(
    "--toolset", type=click.Choice(["review"], False), help="Add the six-hats review tools."
)
@_shared_options
def install(host: str, scope: str, toolset: str | None, dry_run: bool, uninstall: bool) -> None:
    """Add the tools, the skill and the hats' subagents to an agent."""
    hosts = _HOSTS if host == "all" else [host]
    _install(hosts, scope, toolset, dry_run, uninstall)


@click.group()
def plugin() -> None:
    """Install the review tools, as six-hats' command does."""


@plugin.command("install")
@click.option(
    "--scope", "-s", type=_SCOPE, default="project", help="This repository (project), or every one."
)
@click.option("--method", "-m", type=click.Choice(["local", "uvx"], False), hidden=True)
@_shared_options
def install_plugin(
    host: str, scope: str, method: str | None, dry_run: bool, uninstall: bool
) -> None:
    """The same as `install --toolset review`."""
    if method == "uvx":
        flags.say(words.NO_UVX)
    _install(_SIX_HATS_HOSTS if host == "all" else [host], scope, "review", dry_run, uninstall)


def _install(
    hosts: list[str], scope: str, toolset: str | None, dry_run: bool, uninstall: bool
) -> None:
    language = flags.language()
    project = project_root() if scope == "project" else None
    planned = plan(hosts, project, undo=uninstall, toolset=toolset)
    notes = []
    if not uninstall:
        notes = [*trust.notes(hosts, project), *_review_notes(hosts, toolset)]
        notes += launch.notes(project)
    if not dry_run:
        apply_plan(planned)
    if flags.wants_json():
        texts = [note[language] for note in notes]
        print_json(_as_json(planned) | {"dry_run": dry_run, "notes": texts})
        return
    done = words.UNINSTALLED if uninstall else words.INSTALLED
    if dry_run:
        done = words.DRY_RUN
    lines = [*_as_lines(planned), done if planned.changes else words.NOTHING_TO_DO]
    if planned.kept and not uninstall:
        lines.append(words.TO_REPLACE)
    if not (toolset or uninstall) and hosts != ["pi"]:
        lines.append(words.OFFERS_REVIEW)
    for line in (*lines, *notes):
        print_text(line[language])


def _as_json(planned: InstallPlan) -> dict[str, object]:
    return {
        "changes": [{"action": item.action, "path": str(item.path)} for item in planned.changes],
        "kept": [{"path": str(path), "reason": reason} for path, reason in planned.kept.items()],
        "saved": [{"path": str(item.path), "copy": str(item.copy)} for item in planned.saved],
    }


def _as_lines(planned: InstallPlan) -> Iterator[Text]:
    for change in planned.changes:
        yield Text("  ").join([words.ACTIONS[change.action], str(change.path)])
    for path, reason in planned.kept.items():
        yield words.KEPT.format(path=path, why=words.REASONS[reason])
    for saved in planned.saved:
        yield words.SAVED.format(path=saved.path, copy=saved.copy)


def _review_notes(hosts: list[str], toolset: str | None) -> Iterator[Text]:
    if toolset and "pi" in hosts:
        yield words.NO_REVIEW_IN_PI
    if toolset and not extra.is_installed():
        yield NEEDS_EXTRA
