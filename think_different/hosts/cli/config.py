"""`list`, which shows the paradigms, and `config`, which shows and changes settings."""

import click

from think_different.config.options import OPTIONS
from think_different.hosts.cli import flags
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import config as words
from think_different.paradigms import catalog
from think_different.session import listings


@click.command("list")
@flags.report
def list_paradigms() -> None:
    """Show the paradigms, and what each suits."""
    language = flags.language()
    if not flags.wants_json():
        print_text(listings.paradigm_list()[language])
        return
    print_json(
        [
            {
                "id": paradigm.id,
                "title": paradigm.title[language],
                "suits": paradigm.suits[language],
                "aliases": list(paradigm.names[1:]),
                "steps": list(paradigm.steps),
                "markers": [section.emoji or section.id for section in paradigm.sections],
            }
            for paradigm in catalog.available()
        ]
    )


@click.group("config", invoke_without_command=True)
@flags.run_options(without=[name for name in OPTIONS if not OPTIONS[name].scope.config])
@click.pass_context
def show_config(context: click.Context) -> None:
    """Show each setting and where it came from, or change one."""
    if context.invoked_subcommand:
        return
    settings = flags.settings()
    flags.output(listings.config_data(settings), listings.config_table(settings)[flags.language()])


@show_config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
@flags.report
def set_key(key: str, value: str) -> None:
    """Save a setting in your own config file. KEY may be a part, as in seats.judge."""
    _save(key, value)


@show_config.command("unset")
@click.argument("key")
@flags.report
def unset_key(key: str) -> None:
    """Take a setting out of your own config file."""
    _save(key, None)


def _save(name: str, raw_value: str | None) -> None:
    from think_different.settings import saving  # Here, so that `list` stays quick.

    language, path = flags.language(), saving.own_file()
    key, value, removed = saving.save(name, raw_value)
    origin = saving.outranked_by(key)
    if flags.wants_json():
        print_json(
            {"key": key, "path": str(path), "origin": origin or str(path), "removed": removed}
        )
        return
    print_text(
        (words.REMOVED if value is None else words.SAVED).format(key=key, path=path)[language]
    )
    if removed:
        print_text(words.ALSO_REMOVED.format(names=", ".join(removed))[language])
    if value is not None and origin:
        print_text(words.OUTRANKED.format(origin=origin)[language])
