"""`list` and `config`."""

from dataclasses import asdict

import click

from think_different import config
from think_different.hosts.cli import options
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import config as words
from think_different.paradigms import catalog
from think_different.session import listings


@click.command("list")
@options.report
def list_paradigms() -> None:
    """Show the paradigms, and what each suits."""
    language = options.settings().language
    if not options.wants_json():
        print_text(listings.paradigm_list()[language])
        return
    print_json(
        [
            {
                "id": each.id,
                "title": each.title[language],
                "suits": each.suits[language],
                "aliases": list(each.names[1:]),
                "steps": list(each.steps),
                "markers": [section.emoji or section.id for section in each.sections],
            }
            for each in catalog.available()
        ]
    )


@click.group("config", invoke_without_command=True)
@options.thinking
@options.model
@options.as_json
@click.pass_context
def show_config(context: click.Context) -> None:
    """Show each setting and where it came from, or change one."""
    if context.invoked_subcommand:
        return
    settings = options.settings()
    values = asdict(settings) | {"mode": settings.mode_in_force}
    if not options.wants_json():
        print_text(listings.config_table(values, settings.origins, ())[settings.language])
        return
    print_json(
        {
            key: {
                "value": listings.shown_value(key, values[key]),
                "origin": settings.origins.get(key, "default"),
            }
            for key in config.KEYS
        }
    )


@show_config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
@options.report
def set_key(key: str, value: str) -> None:
    """Save a setting in your own config file. KEY may be a part, as in seats.judge."""
    _save(key, value)


@show_config.command("unset")
@click.argument("key")
@options.report
def unset_key(key: str) -> None:
    """Take a setting out of your own config file."""
    _save(key, None)


def _save(name: str, written: str | None) -> None:
    from think_different.hosts import saving

    language, path = options.settings().language, saving.own_file()
    key, value, removed = saving.save(name, written)
    origin = options.settings().origins.get(key, str(path))
    if options.wants_json():
        print_json({"key": key, "path": str(path), "origin": origin, "removed": removed})
        return
    print_text(
        (words.REMOVED if value is None else words.SAVED).format(key=key, path=path)[language]
    )
    if removed:
        print_text(words.ALSO_REMOVED.format(names=", ".join(removed))[language])
    if value is not None and origin not in (str(path), "flag"):
        print_text(words.OUTRANKED.format(origin=origin)[language])
