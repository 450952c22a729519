"""The top of the command line: it tells a question from a command, and reports every fault."""

import difflib
import errno
import os
import re
import sys
import warnings
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import click

from think_different.config.values import choice
from think_different.errors import ThinkError, ThinkWarning, UsageError
from think_different.hosts.cli import file_lists, flags, subcommands
from think_different.hosts.terminal.output import print_json
from think_different.locales import terminal as words
from think_different.markers import inert


class Root(click.Group):
    """The top command. Words that are no command are a question, left in `meta["words"]`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        args = [part for arg in args for part in re.split(r"(?<=^--continue)=", arg)]
        args = file_lists.joined(args, self.commands) if self._file_takes_many(args) else args
        if args[:1] == ["help"] and all(name in self.commands for name in args[1:2]):
            args = [*args[1:], "--help"]
        rest = self.make_parser(ctx).parse_args(args[:])[1]
        if rest and rest[0] in self.commands:
            self.commands[rest[0]] = subcommands.load(rest[0])
        if {"-h", "--help"} & {*args}:
            from think_different.hosts.cli.help import translate_if_asked

            translate_if_asked(self, args)
        if not rest or rest[0] in self.commands:
            return super().parse_args(ctx, args)
        is_chat_id = rest[0] == "last" and {"-c", "--continue"} & {*args}
        if not is_chat_id and (meant := self._suggest_command(rest)):
            ctx.meta["typo"] = words.NO_SUCH_COMMAND.format(word=rest[0], meant=meant)
            args = args[: -len(rest)]
        ctx.allow_interspersed_args = True
        ctx.meta["words"], ctx.args = click.Command.parse_args(self, ctx, args), []
        return []

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, names in subcommands.GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(n.ljust(width), self.commands[n].get_short_help_str(80)) for n in names]
                )

    def invoke(self, ctx: click.Context) -> object:
        warnings.showwarning = partial(_show_warning, ctx, warnings.showwarning)
        try:
            if "typo" in ctx.meta:
                raise UsageError(ctx.meta["typo"])
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)  # 128 + SIGINT, as shells report it.
        except ThinkError as error:
            _exit_with_error(ctx, error)
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            # Standard output may be what failed, and would fail again on the way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            _exit_with_error(ctx, ThinkError(words.SYSTEM_FAULT.format(cause=error)))
        return None

    def _file_takes_many(self, args: list[str]) -> bool:
        """Whether `--file` takes many paths. In `step reply` and most of `council` it takes one."""
        pairs = {*pairwise(args)}
        single_file = [("council", word) for word in ("fact", "ask", "save", "answer")]
        return pairs.isdisjoint([*single_file, ("step", "reply")])

    def _suggest_command(self, rest: list[str]) -> str | None:
        """The command that the first word may be a typo of. Sending a typo would cost money."""
        word, names = rest[0].lower(), [n for n, c in self.commands.items() if not c.hidden]
        if not re.fullmatch(r"[a-z_-]{2,20}", word):
            return None
        anagrams = [name for name in names if sorted(name) == sorted(word)]
        return next(iter(anagrams or difflib.get_close_matches(word, names, 1, 0.75)), None)


def _show_warning(
    context: click.Context, fallback: Callable[..., None], warning: Warning | str, *location: object
) -> None:
    """Print each `ThinkWarning` once, with no source location. Others go to `fallback`."""
    if not isinstance(warning, ThinkWarning):
        fallback(warning, *location)
    elif warning.text not in (seen := context.meta.setdefault("warnings", set())):
        seen.add(warning.text)
        # Unlike `click.echo`, this goes above a live display, and not through it.
        print(inert(warning.text[context.meta.get("language", "en")]), file=sys.stderr)


def _exit_with_error(context: click.Context, error: ThinkError) -> None:
    # A refusal may come before the settings are loaded.
    flagged = choice("language", flags.given().get("language", ""))
    text = error.text[context.meta.get("language", flagged or "en")]
    if flags.wants_json():
        print_json({"type": "error", "text": text})
    click.echo(inert(text), err=True)
    context.exit(error.exit_code)
