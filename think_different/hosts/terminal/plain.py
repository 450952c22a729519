"""Output for pipes and programs."""

import sys
import threading
import time
from collections.abc import Sequence
from typing import Protocol, TextIO

from think_different.harness.events import Chunk, Error, Event, Notice, Result, Usage
from think_different.hosts.terminal.output import print_json
from think_different.locales import COMMA, Language, Text
from think_different.locales import terminal as words
from think_different.markers import inert
from think_different.session import State


class Printer(Protocol):
    state: State

    def begin(self) -> None:
        """A turn starts. Its `Result` ends it."""

    def emit(self, event: Event) -> None: ...

    def status(self, text: Text, fraction: float | None) -> None:
        """What the model is waiting for. It may be called from any thread."""

    async def ask(self, questions: Sequence[str]) -> Sequence[str]:
        """The person's answers. Output that is no terminal has nobody to ask."""
        return ()

    async def at_gate(self, menu: str) -> str | None:
        """The person's line at a gate, or None with nobody to ask."""
        return None


def closing_line(result: Result, language: Language, seconds: float | None = None) -> str:
    return usage_lines(result.paradigm, result.usage, language, seconds)


def usage_lines(
    name: str | None, usage: Usage, language: Language, seconds: float | None = None
) -> str:
    """With several models, a line follows for each."""
    lines = [f"  {_usage_line(model, own, language)}" for model, own in usage.by_model.items()]
    return "\n".join([_usage_line(name, usage, language, seconds), *lines])


def _usage_line(
    name: str | None, usage: Usage, language: Language, seconds: float | None = None
) -> str:
    calls = words.ONE_CALL if usage.calls == 1 else words.CALLS.format(n=usage.calls)
    parts = (
        name,
        words.USAGE.format(**dict(usage) | {"calls": calls})[language],
        words.CACHED.format(n=usage.cached_tokens)[language] if usage.cached_tokens else None,
        words.SECONDS.format(n=seconds)[language] if seconds is not None else None,
        f"${usage.cost:.4f}" if usage.cost else None,
    )
    return " · ".join(filter(None, parts))


def format_warning(result: Result, language: Language) -> str | None:
    if result.status == "complete" and result.paradigm and result.markers.status == "absent":
        return words.MARKERS_MISSING.format(names=COMMA.join(result.markers.missing))[language]
    return None


class PlainPrinter(Printer):
    """The answer on standard output, and everything else on standard error."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._began = time.monotonic()
        self._open: list[TextIO] = []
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
        elif isinstance(event, Error):
            self._end_line(sys.stdout)
            self._say(event.text)
        elif isinstance(event, Result):
            self._end_line(sys.stdout)
            if warning := format_warning(event, self.state.language):
                self._say(warning)
            if event.usage.calls:
                self._say(closing_line(event, self.state.language, time.monotonic() - self._began))

    def status(self, text: Text, fraction: float | None) -> None:
        if fraction is None:
            self._say(text[self.state.language])
        elif self._tenths.get(text) != int(fraction * 10):
            self._tenths[text] = int(fraction * 10)
            self._say(f"{text[self.state.language]} {fraction:.0%}")

    def _say(self, line: str) -> None:
        self._end_line(sys.stderr)
        self._write(sys.stderr, line + "\n")

    def _end_line(self, stream: TextIO) -> None:
        if stream in self._open:
            self._write(stream, "\n")

    def _write(self, stream: TextIO, text: str) -> None:
        with self._lock:
            stream.write(inert(text))
            stream.flush()
            self._open = [each for each in self._open if each is not stream]
            if not text.endswith("\n"):
                self._open.append(stream)


class JsonPrinter(PlainPrinter):
    """One object a line on standard output. A download's progress stays on standard error."""

    def emit(self, event: Event) -> None:
        state = {"state": self.state.public()} if isinstance(event, Notice) else {}
        print_json(event.model_dump(mode="json") | state)
