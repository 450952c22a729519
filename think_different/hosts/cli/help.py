"""`--help` in Chinese. The English stands beside each command, and is its key."""

import inspect
import re
from collections.abc import Iterator

import click

from think_different.config.values import choice
from think_different.locales.help import CHINESE
from think_different.session.settings import load_settings


def translate_if_asked(root: click.Command, args: list[str]) -> None:
    flagged = re.findall(r"(?:^|\n)--lang[=\n](.+)", "\n".join(args))
    if (choice("language", flagged[-1]) if flagged else load_settings().language) != "zh":
        return
    for each in described(root):
        each.help = CHINESE.get(key_of(each), each.help)
        if isinstance(each, click.Command):
            each.short_help = re.split("[。\n]", each.help or "")[0]
            click.help_option("-h", "--help", help=CHINESE["Show this message and exit."])(each)
    click.Context.formatter_class = _Formatter


def described(command: click.Command) -> Iterator[click.Command | click.Option]:
    """Yield all that has a text in some command's help."""
    shown: list[click.Command | click.Option] = [command]
    shown += [each for each in command.params if isinstance(each, click.Option)]
    yield from (each for each in shown if each.help and not each.hidden)
    for each in command.commands.values() if isinstance(command, click.Group) else ():
        yield from () if each.hidden else described(each)


def key_of(each: click.Command | click.Option) -> str:
    """Its first line."""
    return inspect.cleandoc(each.help or "").partition("\n")[0]


class _Formatter(click.HelpFormatter):
    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        super().write_usage(prog, args, CHINESE["Usage: "])

    def write_heading(self, heading: str) -> None:
        super().write_heading(CHINESE.get(heading, heading))
