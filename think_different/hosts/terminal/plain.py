"""Prints a turn's events as plain text or JSON lines, for pipes and programs."""

import sys
import threading
import time
from typing import TextIO

from think_different.config.options import Options
from think_different.harness.events import Chunk, Error, Event, Notice, Result, ToolUsed
from think_different.harness.listener import Listener
from think_different.hosts.terminal.output import print_json
from think_different.locales import COMMA, Language, Text
from think_different.locales import terminal as words
from think_different.markers import inert
from think_different.session import listings


class Printer(Listener):
    """A listener that knows the options in force, for their language."""

    def __init__(self, options: Options) -> None:
        self.options = options

    def use_options(self, options: Options) -> None:
        self.options = options

    def unfold(self, thinking: str) -> None:
        """Show a finished turn's whole thinking."""
        self.emit(Notice(text=thinking))


def closing_line(result: Result, language: Language, seconds: float | None = None) -> str:
    return listings.usage_lines(result.paradigm, result.usage, language, seconds)


def format_warning(result: Result, language: Language) -> str | None:
    is_contract = result.paradigm and result.mode == "scaffold"
    if result.status == "complete" and is_contract and result.markers.status == "absent":
        return words.MARKERS_MISSING.format(names=COMMA.join(result.markers.missing))[language]
    return None


class PlainPrinter(Printer):
    """The answer on standard output, and everything else on standard error."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._began = time.monotonic()
        self._mid_line: list[TextIO] = []
        self._tenths: dict[Text, int] = {}
        self._lock = threading.Lock()

    def begin(self) -> None:
        self._began = time.monotonic()

    def emit(self, event: Event) -> None:
        if isinstance(event, Chunk):
            if event.type == "text":
                self._end_line(sys.stderr)
            self._write(sys.stdout if event.type == "text" else sys.stderr, event.text)
        elif isinstance(event, Notice):
            self._say(event.text)
        elif isinstance(event, ToolUsed):
            self._say(listings.tool_line(event, self.options.language))
        elif isinstance(event, Error):
            self._end_line(sys.stdout)
            self._say(event.text)
        elif isinstance(event, Result):
            self._end_line(sys.stdout)
            if diff := listings.diff_block(event):
                self._write(sys.stdout, f"\n{diff}\n")
            if summary := listings.change_summary(event):
                self._say(summary[self.options.language])
            if warning := format_warning(event, self.options.language):
                self._say(warning)
            if event.usage.calls:
                seconds = time.monotonic() - self._began
                self._say(closing_line(event, self.options.language, seconds))

    def status(self, text: Text, fraction: float | None) -> None:
        if fraction is None:
            self._say(text[self.options.language])
        elif self._tenths.get(text) != int(fraction * 10):
            self._tenths[text] = int(fraction * 10)
            self._say(f"{text[self.options.language]} {fraction:.0%}")

    def _say(self, line: str) -> None:
        self._end_line(sys.stderr)
        self._write(sys.stderr, line + "\n")

    def _end_line(self, stream: TextIO) -> None:
        if stream in self._mid_line:
            self._write(stream, "\n")

    def _write(self, stream: TextIO, text: str) -> None:
        with self._lock:
            stream.write(inert(text))
            stream.flush()
            self._mid_line = [other for other in self._mid_line if other is not stream]
            if not text.endswith("\n"):
                self._mid_line.append(stream)


class JsonPrinter(PlainPrinter):
    """One object a line on standard output. A download's progress stays on standard error."""

    def emit(self, event: Event) -> None:
        print_json(listings.with_state(event, self.options).model_dump(mode="json"))
