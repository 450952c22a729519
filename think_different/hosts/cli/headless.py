"""Turns with no chat around them: `-p` and `runs resume`."""

import asyncio
import os
import sys
from collections.abc import Sequence

from think_different import models, turns
from think_different.config import Settings
from think_different.errors import UsageError
from think_different.harness.driver import drive
from think_different.harness.model import Message
from think_different.hosts.cli import options
from think_different.hosts.terminal.plain import JsonPrinter, PlainPrinter, Printer
from think_different.locales import Language, harness, terminal
from think_different.session import State, turn_for
from think_different.text import TASK_LIMIT


def answer(lines: Sequence[str]) -> int:
    settings = options.settings()
    *first, last = lines or [""]
    lines = [*first, "\n\n".join(filter(None, (last, _piped())))]
    return asyncio.run(_converse(lines, settings, _printer(settings.language)))


async def _converse(lines: Sequence[str], settings: Settings, printer: Printer) -> int:
    model = turns.open_chosen(settings, printer.status)
    history: list[Message] = []
    code = 0
    try:
        for line in lines:
            run = turns.start(turn_for(State.at_start(settings), line), history, settings=settings)
            printer.begin()
            result = await drive(run, model, turns.budget(settings), printer.emit)
            history += run.exchange()
            code = max(code, int(result.status != "complete"))
    finally:
        await model.aclose()
    return code


def resume(run_id: str) -> int:
    """Carry on with the model that the run began with, unless a flag names another."""
    run = turns.reopen(run_id)
    began_with = {"model": run.spec.model, "base_url": run.spec.base_url}
    if "model" in options.flags() and models.names_its_host(options.flags()["model"]):
        began_with = {}
    settings = options.settings(language=run.spec.language, **began_with)
    printer = _printer(settings.language)
    model = turns.open_chosen(settings, printer.status)

    async def finish() -> int:
        try:
            printer.begin()
            result = await drive(run, model, turns.budget(settings), printer.emit)
        finally:
            await model.aclose()
        return int(result.status != "complete")

    return asyncio.run(finish())


def _piped() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    data = sys.stdin.buffer.read(TASK_LIMIT + 1)
    if len(data) > TASK_LIMIT:
        raise UsageError(harness.TASK_TOO_LARGE)
    try:
        return data.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError as error:
        raise UsageError(terminal.INPUT_NOT_UTF8) from error


def _printer(language: Language) -> Printer:
    if options.wants_json():
        return JsonPrinter(language)
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return PlainPrinter(language)
    from rich.console import Console

    from think_different.hosts.terminal.live import LivePrinter

    if sys.stdout.isatty():
        return LivePrinter(Console(), language)
    return LivePrinter(Console(stderr=True), language, PlainPrinter(language))
