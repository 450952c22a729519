"""Turns with no chat around them: `-p` and `runs resume`."""

import asyncio
import os
import sys
import threading
from collections.abc import Sequence

from think_different import models, session
from think_different.config import CALL_KEYS, Settings
from think_different.errors import NoSandboxError, UsageError
from think_different.harness.events import Error, Notice
from think_different.harness.journal import RunHeader
from think_different.harness.run import Run
from think_different.hosts import chat_commands
from think_different.hosts.cli import options
from think_different.hosts.cli.setup import settings_with_model
from think_different.hosts.conversation import LEAVING, Conversation, chat_word
from think_different.hosts.terminal.plain import JsonPrinter, PlainPrinter, Printer
from think_different.locales import Text, checks, terminal
from think_different.paradigms import catalog
from think_different.runs import continuing, turns
from think_different.session import State, seats
from think_different.text import read_text

_SILENT_SECONDS = 0.7


def answer(lines: Sequence[str], resume: bool, chat_id: str | None) -> int:
    settings = options.settings()
    attached, checker = options.attached(), options.checker()
    earlier = continuing.find(chat_id) if resume else None
    *first, last = lines or [""]
    given = [*((line, "") for line in first), (last, _piped(settings, is_optional=bool(lines)))]
    if earlier:
        settings = continuing.settings_for(earlier, settings)
    elif any(session.advance(State(), "".join(line), settings).turn for line in given):
        settings = settings_with_model()
    conversation = Conversation(settings, printer_for(settings), attached, checker, asks=False)
    if earlier:
        conversation.restore(earlier)
    return asyncio.run(_converse(given, conversation))


async def _converse(lines: Sequence[tuple[str, str]], conversation: Conversation) -> int:
    """As in a chat, a line that fails does not stop the next. The worst exit code is returned."""
    code = 0
    try:
        for typed, piped in lines:
            if chat_word(typed + piped) in LEAVING:
                break
            try:
                if found := chat_commands.find(typed):
                    command, argument = found
                    code = max(code, int(await command(conversation, argument) is False))
                elif (outcome := conversation.read(typed, piped)).refused:
                    code = UsageError.exit_code
                elif outcome.turn and not await conversation.answer(outcome.turn):
                    code = code or 1
            except NoSandboxError:
                raise  # The later lines were meant to be checked.
            except UsageError as error:
                conversation.printer.emit(Error(text=error.text[conversation.state.language]))
                code = error.exit_code
    finally:
        await conversation.model.aclose()
    return code


def as_flagged(spec: RunHeader) -> tuple[RunHeader, Settings]:
    """Keep the models and settings that a run began with, unless a flag gives another."""
    began_with = {"model": spec.model, "base_url": spec.base_url}
    if "model" in options.flags() and models.names_its_host(options.flags()["model"]):
        began_with = {}
    settings = options.settings(language=spec.language, **began_with)
    flagged = {key: getattr(settings, key) for key in CALL_KEYS if key in options.flags()}
    if catalog.find(spec.paradigm or ""):
        seats.check(settings.flagged_seats, spec.paradigm)
    is_moved = options.flags().keys() & {"model", "base_url"}
    kept = settings.without_config_seats(spec.seats) if is_moved else spec.seats
    flagged["seats"] = kept | {s: settings.seats[s] for s in settings.flagged_seats}
    return spec.model_copy(update=flagged), settings


def carry_on(run: Run, notice: Text | None = None) -> int:
    run.spec, settings = as_flagged(run.spec)
    checker = options.checker()
    if checker.check and not run.spec.attempts:
        raise UsageError(checks.RUN_HAS_NONE.format(run=run.id))
    printer = printer_for(settings)
    if notice:
        printer.emit(Notice(text=notice[settings.language]))
    printer.begin()
    person = (printer.ask, checker.judge, printer.at_gate if settings.steer else None)
    work = turns.finish(run, settings, printer.emit, printer.status, *person)
    return int(asyncio.run(work).status != "complete")


def _piped(settings: Settings, *, is_optional: bool) -> str:
    """A parent may leave the pipe open and silent. A slow one looks the same, so we wait, aloud."""
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    said = terminal.WAITING_FOR_INPUT[settings.language]
    timer = threading.Timer(_SILENT_SECONDS, lambda: print(said, file=sys.stderr, flush=True))
    timer.start() if is_optional else None
    try:
        return read_text(sys.stdin.buffer)
    finally:
        timer.cancel()


def printer_for(settings: Settings) -> Printer:
    state = State.at_start(settings)
    if options.wants_json():
        return JsonPrinter(state)
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return PlainPrinter(state)
    from rich.console import Console

    from think_different.hosts.terminal.live import LivePrinter

    if sys.stdout.isatty():
        return LivePrinter(Console(), state)
    return LivePrinter(Console(stderr=True), state, PlainPrinter(state))
