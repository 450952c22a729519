"""Non-interactive use: answers the lines of `-p`, and prints other commands' runs."""

import asyncio
import os
import sys
from collections.abc import Sequence

from think_different import commands
from think_different.api import Session
from think_different.config.options import NEED_A_CHECK, Options
from think_different.errors import NoSandboxError, UsageError
from think_different.harness.events import Error, Notice
from think_different.hosts.cli import flags
from think_different.hosts.cli.setup import settings_with_model
from think_different.hosts.terminal.commands import CHAT_COMMANDS
from think_different.hosts.terminal.plain import JsonPrinter, PlainPrinter, Printer
from think_different.locales import Text
from think_different.runs import runner
from think_different.runs.chats import ChatFile
from think_different.session import chat_commands
from think_different.session.conversation import EXIT_COMMANDS, chat_word, settings_for
from think_different.session.state import State, advance


def answer(lines: Sequence[str], resumed: ChatFile | None) -> int:
    """Take each line as a chat would, and return the exit code. Piped input joins the last."""
    settings = flags.settings()
    if all(commands.argument_after("check", line) is None for line in lines):
        settings.require("check", NEED_A_CHECK)
    *first, last = lines or [""]
    typed = [*((line, "") for line in first), (last, flags.piped_text(is_optional=bool(lines)))]
    if resumed:
        settings = settings_for(resumed, settings)
    elif any(advance(State(settings), "".join(line)).turn for line in typed):
        settings = settings_with_model()
    session = Session.for_host(settings, _printer(settings.options, asks=False))
    if resumed:
        session.restore(resumed)
    return asyncio.run(_handle_lines(typed, session))


def execute(run: runner.Run, notice: Text | None = None) -> int:
    """Drive a run and print it. Return the exit code."""
    printer = _printer(run.options, asks=True)
    if notice:
        printer.emit(Notice(text=notice[run.options.language]))
    return int(asyncio.run(runner.execute(run, printer)).status != "complete")


async def _handle_lines(lines: Sequence[tuple[str, str]], session: Session) -> int:
    """Handle each (typed, piped) line, even after one fails, and return the worst exit code."""
    code = 0
    try:
        for typed, piped in lines:
            if chat_word(typed + piped) in EXIT_COMMANDS:
                break
            try:
                code = max(code, await _handle_line(typed, piped, session))
            except NoSandboxError:
                raise  # The later lines were meant to be checked.
            except UsageError as error:
                session.listener.emit(Error(text=error.text[session.options.language]))
                code = error.exit_code
    finally:
        await session.aclose()
    return code


async def _handle_line(typed: str, piped: str, session: Session) -> int:
    if found := chat_commands.find(typed, CHAT_COMMANDS):
        command, argument = found
        return int(await command(session, argument) is False)
    line = session.read(typed, piped)
    if line.outcome.turn:
        return int((await session.answer(line)).status != "complete")
    return UsageError.exit_code if line.outcome.refused else 0


def _printer(options: Options, *, asks: bool) -> Printer:
    if flags.wants_json():
        return JsonPrinter(options)
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return PlainPrinter(options)
    from rich.console import Console

    from think_different.hosts.terminal.live import LivePrinter

    if sys.stdout.isatty():
        return LivePrinter(Console(), options, asks=asks)
    return LivePrinter(Console(stderr=True), options, PlainPrinter(options), asks=asks)
