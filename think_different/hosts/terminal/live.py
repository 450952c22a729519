"""A turn drawn live: a line for each step, then the decisions, and the answer as Markdown."""

import io
import re
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.live import Live
from rich.segment import Segment
from rich.spinner import Spinner
from rich.style import Style
from rich.text import Text as Styled

from think_different.config.options import Options
from think_different.harness.events import (
    Chunk,
    Error,
    Event,
    Notice,
    Result,
    StepChanged,
    ToolUsed,
)
from think_different.hosts.terminal import decisions
from think_different.hosts.terminal.markdown import BlockSplitter, render
from think_different.hosts.terminal.plain import PlainPrinter, Printer, closing_line, format_warning
from think_different.hosts.terminal.steps import StepLines
from think_different.locales import Text
from think_different.locales import terminal as words
from think_different.markers import inert
from think_different.session import listings, readable
from think_different.text import shorten

_REDRAW_SECONDS = 0.125
_GLIMPSE = 600
# A fence, a rule or a table's border says nothing.
_PROSE = re.compile(r"(?!\s*(```|~~~))\W*\w")


class LivePrinter(Printer):
    """Draws a turn as it runs. With `piped`, the answer goes through that printer instead.

    The thinking stays folded, and `how_to_unfold` says where it is. With `asks` off, a workflow's
    questions for the user go unanswered.
    """

    def __init__(
        self,
        console: Console,
        options: Options,
        piped: PlainPrinter | None = None,
        *,
        asks: bool = True,
        how_to_unfold: Text = words.UNFOLD_WITH_RUNS,
    ) -> None:
        super().__init__(options)
        self._console = console
        self._piped = piped
        self._asks = asks
        self._how_to_unfold = how_to_unfold
        self._live: Live | None = None
        # A redraw in the middle of a print would leave a part of the old drawing behind.
        self._draw_lock = threading.RLock()
        self._spinner = Spinner("dots", style="cyan")
        self._progress = ""
        self._reset()

    def _reset(self) -> None:
        self._began = time.monotonic()
        self._blocks = BlockSplitter()
        self._steps = StepLines()
        self._thinking = io.StringIO()
        self._glimpse = ""
        self._opening: str | None = None
        self._has_answer = self._has_printed = False

    def begin(self) -> None:
        self._reset()
        self._start()

    def _start(self) -> None:
        """Start a new live view. A restarted one would erase as many lines as it last had."""
        self._stop()
        live = Live(
            self, console=self._console, transient=True, auto_refresh=False, redirect_stdout=False
        )
        self._live = live
        live.start()
        threading.Thread(target=self._redraw, args=[live], daemon=True).start()

    def _redraw(self, live: Live) -> None:
        while live.is_started:
            with self._draw_lock:
                if live.is_started:
                    live.refresh()
            time.sleep(_REDRAW_SECONDS)

    def _stop(self) -> None:
        with self._draw_lock:
            if self._live:
                self._live.stop()

    def emit(self, event: Event) -> None:
        with self._draw_lock:
            self._show(event)

    def _show(self, event: Event) -> None:
        if isinstance(event, Chunk):
            self._progress = ""
            self._show_chunk(event)
        elif isinstance(event, StepChanged | ToolUsed):
            self._steps.add(event)
            self._glimpse = ""
        elif isinstance(event, Notice):
            self._say(event.text, "none")
        elif isinstance(event, Error):
            self._flush()
            self._say(readable.gate(event.text), "red")
        else:
            self._show_result(event)

    def status(self, text: Text, fraction: float | None) -> None:
        if fraction is None:
            self._say(text[self.options.language], "dim")
        self._progress = (
            "" if fraction in (None, 1) else f"{text[self.options.language]} {fraction:.0%}"
        )

    async def ask(self, questions: Sequence[str]) -> Sequence[str]:
        if not (self._asks and sys.stdin.isatty()):
            return ()
        from think_different.hosts.terminal.questions import ask

        with self._paused():
            return await ask(questions, self.options.language)

    async def at_gate(self, menu: str) -> str | None:
        if not sys.stdin.isatty():
            return None
        from think_different.hosts.terminal.questions import at_gate

        with self._paused():
            return await at_gate(readable.names(menu))

    @contextmanager
    def _paused(self) -> Iterator[None]:
        with self._draw_lock:
            self._flush()
            self._stop()
        try:
            yield
        finally:
            self._start()

    def replay_turn(self, task: str, answer: str) -> None:
        self._say(f"\n› {shorten(task, 300)}", "cyan")
        self._console.print(render(inert(answer)))

    def unfold(self, thinking: str) -> None:
        """Dimmed, and with a bar in case dim is lost."""
        dim = Style(dim=True)
        lines = self._lines(render(inert(thinking)), margin=2)
        barred = [[Segment("│ ", dim), *Segment.apply_style(s, post_style=dim)] for s in lines]
        self._console.print(_Lines(barred), end="", crop=False)

    def _show_chunk(self, chunk: Chunk) -> None:
        if chunk.type == "thinking":
            self._thinking.write(chunk.text)
            self._glimpse = (self._glimpse + chunk.text)[-_GLIMPSE:]
            return
        self._glimpse = ""
        if self._has_answer or self._opening is not None:
            self._begin_answer()
            self._add_to_answer(chunk.text)
        else:
            # The gate before an answer may be reported just after its first words.
            self._opening = chunk.text

    def _begin_answer(self) -> None:
        if self._opening is not None:
            self._print_steps()
            opening, self._opening, self._has_answer = self._opening, None, True
            self._add_to_answer(opening if self._piped else readable.answer(opening))

    def _add_to_answer(self, text: str) -> None:
        if self._piped:
            self._piped.emit(Chunk(type="text", text=text))
        else:
            self._print_markdown(self._blocks.add(inert(text)))

    def _flush(self) -> None:
        self._begin_answer()
        self._print_markdown(self._blocks.flush())
        self._print_steps()

    def _print_steps(self) -> None:
        """Print the finished steps and their decisions, for good."""
        lines, decided = self._steps.take(self.options.language, has_answer=self._has_answer)
        if lines:
            self._print(Group(*lines))
        thinking, self._thinking = self._thinking.getvalue(), io.StringIO()
        if self.options.placement == "answer":  # It holds the gates.
            return
        for block in decisions.of_steps(decided) if self._steps else decisions.of_a_reply(thinking):
            self._print(block)

    def _show_result(self, result: Result) -> None:
        language = self.options.language
        if self._piped and result.answer:
            self._begin_answer()
            self._piped.emit(Chunk(type="text", text="\n"))
        self._flush()
        self._stop()
        if (diff := listings.diff_block(result)) and self._piped:
            self._piped.emit(Chunk(type="text", text=f"\n{diff}\n"))
        elif diff:
            self._print_markdown(inert(diff))
        if self._has_printed:
            self._console.print()
        if summary := listings.change_summary(result):
            self._say(summary[language], "none")
        if warning := format_warning(result, language):
            self._say(warning, "yellow")
        if result.usage.calls:
            self._say(closing_line(result, language, time.monotonic() - self._began), "dim")
        if result.thinking and result.run:
            self._say(self._how_to_unfold[language], "dim")

    def _say(self, text: str, style: str) -> None:
        with self._draw_lock:
            self._console.print(Styled(inert(text), style))

    def _print_markdown(self, markdown: str) -> None:
        if markdown.strip():
            self._print(render(markdown))

    def _print(self, block: RenderableType) -> None:
        self._console.print(_Lines(self._with_gap(block)), end="", crop=False)
        self._has_printed = True

    def _with_gap(self, block: RenderableType) -> list[list[Segment]]:
        return [[], *self._lines(block)] if self._has_printed else self._lines(block)

    def _lines(self, block: RenderableType, margin: int = 0) -> list[list[Segment]]:
        options = self._console.options.update(width=max(self._console.width - margin, 8))
        lines = self._console.render_lines(block, options, pad=False)
        while lines and not "".join(segment.text for segment in lines[0]).strip():
            del lines[0]
        return lines

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Draw the steps, unfinished text and spinner. They must fit the screen to be redrawn."""
        language = self.options.language
        seconds = words.SECONDS.format(n=time.monotonic() - self._began)[language]
        waiting = f"{inert(self._progress) or words.WORKING[language]} · {seconds}"
        room = console.width - len(waiting) - 12
        glimpse = f" · {latest}" if (latest := _last_words(self._glimpse, room)) else ""
        self._spinner.update(text=Styled(waiting + glimpse, "dim"))
        lines = [] if self._has_answer else self._lines(Group(*self._steps.live(language)))
        tail = self._blocks.preview(console.width, console.height)
        if self._opening and not self._piped:
            tail = inert(self._opening[-console.width * console.height :])
        lines += self._with_gap(render(tail)) if tail else []
        lines += self._lines(self._spinner)[:1]
        yield _Lines(lines[-max(console.height - 2, 1) :])


def _last_words(thinking: str, room: int) -> str:
    """The end of the thinking's latest line, less a label or a value that is half written."""
    lines = reversed(readable.thinking(thinking).splitlines())
    line = next((line for line in lines if _PROSE.match(line)), "")
    words = " ".join(inert(line).partition("|")[0].partition("[")[0].replace("*", "").split())
    return words if len(words) <= room else f"…{words[len(words) - max(room, 0) :]}"


class _Lines:
    """Lines that are rendered already, as something that rich can print."""

    def __init__(self, lines: list[list[Segment]]) -> None:
        self._lines = lines

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in self._lines:
            yield from line
            yield Segment.line()
