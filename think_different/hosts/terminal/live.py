"""A turn drawn live: dimmed thinking, the steps as they run, and the answer as Markdown."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.live import Live
from rich.segment import Segment
from rich.spinner import Spinner
from rich.style import Style
from rich.text import Text as Styled
from rich.tree import Tree

from think_different.config.options import Options
from think_different.harness.events import (
    Chunk,
    Error,
    Event,
    Notice,
    Result,
    Step,
    StepChanged,
    ToolUsed,
)
from think_different.harness.requests import Candidate
from think_different.hosts.terminal.markdown import BlockSplitter, render
from think_different.hosts.terminal.plain import PlainPrinter, Printer, closing_line, format_warning
from think_different.locales import Text
from think_different.locales import terminal as words
from think_different.markers import inert
from think_different.session import listings
from think_different.text import shorten

_REDRAW_SECONDS = 0.125
_STYLES = {
    "running": "cyan",
    "done": "green",
    "pruned": "dim",
    "cut": "yellow",
    "refused": "red",
    "failed": "red",
}


class LivePrinter(Printer):
    """Draws a turn as it runs. With `piped`, the answer goes through that printer instead.

    With `asks` off, a workflow's questions for the user go unanswered.
    """

    def __init__(
        self,
        console: Console,
        options: Options,
        piped: PlainPrinter | None = None,
        *,
        asks: bool = True,
    ) -> None:
        super().__init__(options)
        self._console = console
        self._piped = piped
        self._asks = asks
        self._live: Live | None = None
        # A redraw in the middle of a print would leave a part of the old drawing behind.
        self._draw_lock = threading.RLock()
        self._spinner = Spinner("dots", style="cyan")
        self._progress = ""
        self._reset()

    def _reset(self) -> None:
        self._began = time.monotonic()
        self._blocks = BlockSplitter()
        self._channel = "thinking"
        self._last_channel = ""
        self._steps: dict[str, Step] = {}
        self._candidates: dict[str, Candidate] = {}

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
        elif isinstance(event, StepChanged):
            self._steps[event.id] = event
            self._candidates |= {candidate.label: candidate for candidate in event.candidates}
        elif isinstance(event, Notice):
            self._say(event.text, "none")
        elif isinstance(event, ToolUsed):
            self._say(listings.tool_line(event, self.options.language), "dim")
        elif isinstance(event, Error):
            self._print(self._blocks.flush())
            self._say(event.text, "red")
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
            return await at_gate(menu)

    @contextmanager
    def _paused(self) -> Iterator[None]:
        with self._draw_lock:
            self._print(self._blocks.flush())
            self._stop()
        try:
            yield
        finally:
            self._start()

    def replay_turn(self, task: str, answer: str) -> None:
        self._say(f"\n› {shorten(task, 300)}", "cyan")
        self._console.print(render(inert(answer)))

    def _show_chunk(self, chunk: Chunk) -> None:
        if chunk.type != self._channel:
            self._print(self._blocks.flush())
            self._draw_tree()
            self._channel = chunk.type
        if self._piped and chunk.type == "text":
            self._piped.emit(chunk)
        else:
            self._print(self._blocks.add(inert(chunk.text)))

    def _show_result(self, result: Result) -> None:
        self._print(self._blocks.flush())
        self._draw_tree()
        self._stop()
        if self._piped and result.answer:
            self._piped.emit(Chunk(type="text", text="\n"))
        if (diff := listings.diff_block(result)) and self._piped:
            self._piped.emit(Chunk(type="text", text=f"\n{diff}\n"))
        elif diff:
            self._print_block(render(inert(diff)), "text")
        if self._last_channel:
            self._console.print()
        if summary := listings.change_summary(result):
            self._say(summary[self.options.language], "none")
        if warning := format_warning(result, self.options.language):
            self._say(warning, "yellow")
        if self._steps and result.usage.calls:
            self._console.print(self._step_line())
        if result.usage.calls:
            seconds = time.monotonic() - self._began
            self._say(closing_line(result, self.options.language, seconds), "dim")

    def _say(self, text: str, style: str) -> None:
        with self._draw_lock:
            self._console.print(Styled(inert(text), style))

    def _print(self, markdown: str) -> None:
        if markdown.strip():
            self._print_block(render(markdown), self._channel)

    def _print_block(self, block: RenderableType, channel: str) -> None:
        self._console.print(_Lines(self._lines(block, channel)), end="", crop=False)
        self._last_channel = channel

    def _lines(self, block: RenderableType, channel: str) -> list[list[Segment]]:
        """A block with the gap above it. Thinking is dimmed, and has a bar in case dim is lost."""
        bar = [Segment("│ ", Style(dim=True))] if channel == "thinking" else []
        options = self._console.options.update(width=max(self._console.width - 2 * len(bar), 8))
        lines = self._console.render_lines(block, options, pad=False)
        while lines and not "".join(segment.text for segment in lines[0]).strip():
            del lines[0]
        if bar:
            lines = [
                [*bar, *Segment.apply_style(line, post_style=Style(dim=True))] for line in lines
            ]
        gap = [bar if self._last_channel == channel else []] if self._last_channel else []
        return gap + lines

    def _draw_tree(self) -> None:
        candidates, self._candidates = self._candidates.values(), {}
        if any(option.score is not None for option in candidates):
            self._print_block(self._tree(candidates), "thinking")

    def _tree(self, candidates: Iterable[Candidate]) -> Tree:
        nodes = {"": Tree("●")}
        for option in sorted(candidates, key=lambda candidate: candidate.label):
            score = "?" if option.score is None else f"{option.score:g}/10"
            mark = "✓" if option.kept else f"✗ {words.STATUSES['pruned'][self.options.language]}"
            label = Styled(f"{option.label} {score} {mark}", "green" if option.kept else "red")
            summary = Styled(" " + " ".join(inert(option.text).split()))
            line = Styled.assemble(label, summary, no_wrap=True, overflow="ellipsis")
            nodes[option.label] = nodes.get(option.label.rpartition(".")[0], nodes[""]).add(line)
        return nodes[""]

    def _step_line(self) -> Styled:
        return Styled("  ").join(map(self._step_label, self._steps.values()))

    def _step_label(self, step: Step) -> Styled:
        label = f"{words.MARKS[step.status]} {step.title}"
        if step.status != "done":
            label += f" ({words.STATUSES[step.status][self.options.language]})"
        return Styled(inert(label).replace(" ", "\N{NO-BREAK SPACE}"), _STYLES[step.status])

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Draw the unfinished text, steps and spinner. They must fit the screen to be redrawn."""
        seconds = words.SECONDS.format(n=time.monotonic() - self._began)[self.options.language]
        waiting = self._progress or words.WORKING[self.options.language]
        self._spinner.update(text=Styled(f"{inert(waiting)} · {seconds}", "dim"))
        tail = self._blocks.preview(console.width, console.height)
        lines = self._lines(render(tail), self._channel) if tail else []
        for part in (self._step_line(), self._spinner) if self._steps else (self._spinner,):
            lines += console.render_lines(part, options.update(height=None), pad=False)
        yield _Lines(lines[-max(console.height - 2, 1) :])


class _Lines:
    """Lines that are rendered already, as something that rich can print."""

    def __init__(self, lines: list[list[Segment]]) -> None:
        self._lines = lines

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in self._lines:
            yield from line
            yield Segment.line()
