"""Commands that describe the tool itself."""

from dataclasses import asdict

import click

from think_different import config
from think_different.hosts.cli import options
from think_different.hosts.terminal.output import print_json, print_text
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


@click.command("config")
@options.thinking
@options.model
@options.as_json
def show_config() -> None:
    """Show each setting, and where it came from."""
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
