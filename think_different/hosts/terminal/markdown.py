"""Renders Markdown for the terminal, as it streams in a few characters at a time."""

import io
import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TextElement
from rich.segment import Segment

LONGEST_STYLED_BLOCK = 30_000


class _Plain(TextElement):
    """A block of text that is wrapped but not styled."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # Given many lines in one segment, rich copies the rest of it for each.
        for line in self.text.wrap(console, options.max_width):
            yield Segment(f"{line.plain}\n")


class _Markdown(Markdown):
    """Rich's Markdown, with an element for unstyled blocks."""

    elements = Markdown.elements | {"plain": _Plain}


def _parser() -> MarkdownIt:
    # With HTML on, `List<String>` would lose its second half.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    return parser.disable(["entity", "reference"])


def _keep_long_blocks_plain(state: StateCore) -> None:
    """Leave very long blocks unstyled, as the time to style one grows faster than its length."""
    lines = state.src.split("\n")
    tokens, state.tokens = state.tokens, []
    plain = False
    for token in tokens:
        if token.level == 0 and token.map:
            source = "\n".join(lines[slice(*token.map)]).rstrip()
            if plain := len(source) > LONGEST_STYLED_BLOCK:
                state.tokens.append(Token("plain", "", 0, content=source))
        if not plain:
            state.tokens.append(token)


_OUTLINE = _parser().disable("inline")
_PARSER = _parser()
_PARSER.core.ruler.after("block", "long", _keep_long_blocks_plain)


def render(text: str) -> Markdown:
    markdown = _Markdown("", code_theme="ansi_dark", hyperlinks=False)
    markdown.parsed = _PARSER.parse(text)
    for token in markdown.parsed:
        for child in token.children or ():
            if child.type == "softbreak":
                child.type = "hardbreak"
    return markdown


class BlockSplitter:
    """Cuts a stream into finished blocks, which are printed once, and a tail that is redrawn."""

    def __init__(self) -> None:
        self._reset("")

    def _reset(self, tail: str) -> None:
        self._tail = io.StringIO()
        # Waiting for the tail to grow by a share of itself keeps a long block's parsing linear.
        self._next_parse = self._tail.write(tail) * 5 // 4
        self._ending = tail[-2:]
        self._has_blank_line = False

    def add(self, text: str) -> str:
        """Return the blocks that this text has finished."""
        self._tail.write(text)
        self._has_blank_line |= bool(re.search(r"\n\n\S", self._ending + text))
        self._ending = (self._ending + text)[-2:]
        if not self._has_blank_line or self._tail.tell() < self._next_parse:
            return ""
        tail = self._tail.getvalue()
        starts = [t.map[0] for t in _OUTLINE.parse(tail) if t.level == 0 and t.map]
        lines = tail.split("\n")
        cut = max((n for n in starts if 0 < n < len(lines) and not lines[n - 1].strip()), default=0)
        self._reset("\n".join(lines[cut:]))
        return "\n".join(lines[:cut])

    def preview(self, width: int, height: int) -> str:
        """The tail's last screenful, under the two lines that may make it a fence or a table."""
        tail = self._tail.getvalue()
        visible = "\n".join(tail[-width * height :].split("\n")[-height:])
        opening = tail[: min(len(tail) - len(visible), width * height)].split("\n", 2)[:-1]
        return "\n".join([*opening, visible])

    def flush(self) -> str:
        finished = self._tail.getvalue()
        self._reset("")
        return finished
