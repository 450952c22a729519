"""Detects Markdown code spans and fences, inside which a marker is plain text.

Models leave backticks and fences unclosed, so code counts as code around a tag only if it is seen
to close within a bounded distance. Until that is known, the tag waits.
"""

import re
from dataclasses import dataclass

_INLINE_LOOKAHEAD = 200
_FENCE_LOOKAHEAD = 1000


class Undecided(Exception):
    """Raised when a decision depends on text that has not arrived yet."""


def _look_ahead(
    pattern: str, text: str, start: int, limit: int, final: bool
) -> re.Match[str] | None:
    match = re.compile(pattern).search(text, start, start + limit)
    more_to_see = not final and len(text) < start + limit
    if more_to_see and (match is None or match.end() == len(text)):
        raise Undecided
    return match


class InlineCode:
    """A tracker of the open code span on the current line, by the length of its backtick run."""

    def __init__(self) -> None:
        self._open_width = 0
        self._unfinished_run = 0

    def feed(self, text: str) -> None:
        line_start = text.rfind("\n") + 1
        if line_start:
            self._open_width = self._unfinished_run = 0
        if not self._unfinished_run and text.find("`", line_start) < 0:
            return
        line = text[line_start:]
        rest = line.lstrip("`")
        self._unfinished_run += len(line) - len(rest)
        if not rest:
            return
        middle = rest.rstrip("`")
        opened = self._width()
        for run in map(len, re.findall("`+", middle)):
            opened = 0 if run == opened else opened or run
        self._open_width, self._unfinished_run = opened, len(rest) - len(middle)

    def encloses(self, text: str, tag_end: int, final: bool) -> bool:
        """Whether the tag that follows the text fed so far is inside a code span."""
        width = self._width()
        if not width:
            return False
        # A run with a space before it and a word after it opens another span.
        pattern = rf"\n| `{{{width}}}\w|(?<!`)(`{{{width}}})(?!`)"
        match = _look_ahead(pattern, text, tag_end, _INLINE_LOOKAHEAD, final)
        return bool(match and match[1])

    def _width(self) -> int:
        run = self._unfinished_run
        return 0 if run == self._open_width else self._open_width or run


@dataclass(frozen=True, slots=True)
class Fence:
    """A code fence's line: its run of backticks or tildes, and the width of its indent."""

    run: str
    margin: int

    def closed_by(self, other: "Fence") -> bool:
        return other.run.startswith(self.run) and other.margin < self.margin + 4

    def closes_soon(self, text: str, start: int, final: bool) -> bool:
        """Whether the fence closes within reach. One that names a language opens another block."""
        match = _look_ahead(rf"\n[ \t>]*+{self.run}+(\w?)", text, start, _FENCE_LOOKAHEAD, final)
        return bool(match and not match[1])
