"""Markdown that arrives a few characters at a time."""

import re

from markdown_it import MarkdownIt
from rich.markdown import Markdown

# With HTML on, `List<String>` would lose its second half.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable(["entity", "reference"])


def render(text: str, style: str = "none") -> Markdown:
    markdown = Markdown("", style=style, code_theme="ansi_dark", hyperlinks=False)
    markdown.parsed = _PARSER.parse(text)
    for token in markdown.parsed:
        for child in token.children or ():
            if child.type == "softbreak":
                child.type = "hardbreak"
    return markdown


class Blocks:
    """Cuts a stream into finished blocks, which are printed once, and a `tail` that is redrawn."""

    def __init__(self) -> None:
        self.tail = ""

    def add(self, text: str) -> str:
        """Return the blocks that this text has finished."""
        searched = max(len(self.tail) - 2, 0)
        self.tail += text
        if not re.search(r"\n\n\S", self.tail[searched:]):
            return ""
        starts = [t.map[0] for t in _PARSER.parse(self.tail) if t.level == 0 and t.map]
        lines = self.tail.split("\n")
        cut = max((n for n in starts if 0 < n < len(lines) and not lines[n - 1].strip()), default=0)
        self.tail = "\n".join(lines[cut:])
        return "\n".join(lines[:cut])

    def flush(self) -> str:
        finished, self.tail = self.tail, ""
        return finished
