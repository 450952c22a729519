"""Commands that describe the tool itself."""

import click

from think_different import listings, paradigms
from think_different.hosts.cli import options
from think_different.hosts.terminal.output import print_json, print_text


@click.command("list")
@options.report
def list_paradigms() -> None:
    """Show the paradigms, and what each suits."""
    language = options.settings().language
    if not options.wants_json():
        print_text(listings.paradigm_list(language))
        return
    print_json(
        [
            {
                "id": each.id,
                "title": each.title[language],
                "suits": each.suits[language],
                "aliases": list(each.names[1:]),
                "markers": [section.emoji or section.id for section in each.sections],
            }
            for each in paradigms.built_in()
        ]
    )
