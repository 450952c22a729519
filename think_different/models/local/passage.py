"""Deciding how much of a free passage to keep, as it streams."""

import re

from think_different.models.local.prose import LIST_MARKER, sentence_end

_FENCE = re.compile(r"^[ \t]*```", re.MULTILINE)
_STUTTER = re.compile(r"(.{1,60}?)\1{7,}$")
_STUTTER_CHARACTERS = 100
# After an answer in tags, a small model makes up more of them from its notes' headings.
_MORE_THINKING = ("<criticism>", "<draft>", "<notes>", "<reasoning>")
# How many sentences or lines in a row may be repeats. Code repeats itself for good reasons.
_LOOP_IN_PROSE = 3
_LOOP_IN_CODE = 8


class PassageFilter:
    """A filter that stops a passage once it loops. It compares units: sentences or lines."""

    def __init__(self) -> None:
        self.done = False
        self._text = ""
        self._unit_start = 0
        self._released = 0
        self._seen: set[str] = set()
        self._repeats = 0

    def feed(self, piece: str, *, enough: bool) -> str:
        """Return the text that is now safe to show. Once `enough`, stop at the next unit's end."""
        self._text += piece
        safe = self._released
        while not self.done and (end := self._unit_end()) is not None:
            unit = _normalized(self._text[self._unit_start : end])
            in_code = self._in_code(self._unit_start)
            if not in_code and unit.startswith(_MORE_THINKING):
                self.done = True
                break
            self._unit_start = end
            if not unit:
                continue
            self._repeats = self._repeats + 1 if unit in self._seen else 0
            self._seen.add(unit)
            if not self._repeats:
                safe = end
            looping = self._repeats >= (_LOOP_IN_CODE if in_code else _LOOP_IN_PROSE)
            self.done = looping or (enough and not self._repeats and not unit.endswith(":"))
        if not self.done:
            unit = _normalized(self._text[self._unit_start :])
            stutter = _STUTTER.search(unit[-500:])
            self.done = stutter is not None and len(stutter[0]) >= _STUTTER_CHARACTERS
            is_new = not any(seen.startswith(unit) for seen in (*self._seen, *_MORE_THINKING))
            # A unit with no letter yet may be only the number of a repeated list item.
            if is_new and not enough and not self.done and any(map(str.isalpha, unit)):
                safe = len(self._text)
        return self._release(safe)

    def finish(self, *, cut: bool) -> str:
        """The rest of the passage. `cut` says that the model did not stop by itself."""
        is_begun = self._released > self._unit_start
        rest = self._release(len(self._text)) if not self.done and (is_begun or not cut) else ""
        if not self._released:
            rest = self._release(len(self._text))
        return rest + ("\n```" if self._in_code(self._released) else "")

    def _unit_end(self) -> int | None:
        line, newline, _ = self._text[self._unit_start :].partition("\n")
        if not self._in_code(self._unit_start):
            end = sentence_end(line, finished=False)
            if end is not None:
                return self._unit_start + end
        return self._unit_start + len(line) + 1 if newline else None

    def _in_code(self, position: int) -> bool:
        return len(_FENCE.findall(self._text[:position])) % 2 == 1

    def _release(self, end: int) -> str:
        text = self._text[self._released : end].rstrip()
        self._released += len(text)
        return text


def _normalized(unit: str) -> str:
    return LIST_MARKER.sub("", unit).strip()
