"""Translates `--help` into Chinese, looking each text up by its English."""

import inspect
import re
from collections.abc import Iterator

import click

from think_different.config.values import choice
from think_different.locales.help import CHINESE
from think_different.settings.loading import load_settings


def translate_if_asked(root: click.Command, args: list[str]) -> None:
    flagged = re.findall(r"(?:^|\n)--lang[=\n](.+)", "\n".join(args))
    language = choice("language", flagged[-1]) if flagged else load_settings().options.language
    if language != "zh":
        return
    for item in described(root):
        item.help = CHINESE.get(key_of(item), item.help)
        if isinstance(item, click.Command):
            item.short_help = re.split("[。\n]", item.help or "")[0]
            click.help_option("-h", "--help", help=CHINESE["Show this message and exit."])(item)
    click.Context.formatter_class = _Formatter


def described(command: click.Command) -> Iterator[click.Command | click.Option]:
    """Yield each visible command and option that has a help text, recursively."""
    items: list[click.Command | click.Option] = [command]
    items += [item for item in command.params if isinstance(item, click.Option)]
    yield from (item for item in items if item.help and not item.hidden)
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        if not subcommand.hidden:
            yield from described(subcommand)


def key_of(item: click.Command | click.Option) -> str:
    """The first line of its help, which is the key to the Chinese."""
    return inspect.cleandoc(item.help or "").partition("\n")[0]


class _Formatter(click.HelpFormatter):
    """Click's formatter, with its own headings in Chinese."""

    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        super().write_usage(prog, args, CHINESE["Usage: "])

    def write_heading(self, heading: str) -> None:
        super().write_heading(CHINESE.get(heading, heading))
