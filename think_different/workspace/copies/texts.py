"""Edits a file's text as a model sees it, and keeps what it does not see.

That is the file's encoding, its line ends, and the real value behind each mask.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

from think_different.harness.attachments import Attachment
from think_different.text import decode
from think_different.workspace import documents, screening
from think_different.workspace.folder import BadCallError
from think_different.workspace.secrets import MASK

_BOM = "\ufeff"
_LINE_END = r"\r\n|\r|\n"
_KEEP_THE_MASK = (
    f"{MASK} stands for a secret, and cannot be written into a file. Keep each one after the same "
    "name as before, or leave its line out of the edit."
)


@dataclass(frozen=True, slots=True)
class SavedText:
    """A text file's lines, `real` and `masked`. Each but the last has one of the `ends`."""

    real: list[str]
    masked: list[str]
    ends: list[str]
    bom: str
    encoding: str

    @classmethod
    def of(cls, name: str, data: bytes) -> Self | None:
        """None for a document, and for anything else that could not be saved again as it was."""
        if documents.may_be_document(data) or (decoded := decode(data)) is None:
            return None
        if decoded.as_saved.encode(decoded.encoding, "replace") != data:
            return None
        masked = screening.masked(Attachment(name, decoded.text)).text
        bom = _BOM if decoded.as_saved.startswith(_BOM) else ""
        ends = re.findall(_LINE_END, decoded.as_saved)
        return cls(decoded.text.split("\n"), masked.split("\n"), ends, bom, decoded.encoding)

    @property
    def shown_lines(self) -> list[str]:
        """The masked lines as they are saved, which a diff is made of."""
        text = self.bom + "".join(map(str.__add__, self.masked, [*self.ends, ""]))
        return re.findall(r"[^\n]*\n|[^\n]+", text)

    @property
    def has_secrets(self) -> bool:
        return self.real != self.masked

    def replaced(self, old: str, new: str) -> bytes:
        text, old = "\n".join(self.masked), _with_plain_ends(old)
        if (start := text.find(old)) < 0:
            raise BadCallError(
                "The text in old is not in the file. Copy it exactly, with its indentation and "
                "without line numbers."
            )
        if text.find(old, start + 1) >= 0:
            raise BadCallError("The text in old is there more than once. Add a line beside it.")
        end = start + len(old)
        head, tail = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
        first, last = text.count("\n", 0, start), text.count("\n", 0, end)
        return self._with_lines(first, last + 1, head + _with_plain_ends(new) + tail)

    def rewritten(self, content: str) -> bytes:
        lines = _with_plain_ends(content.removeprefix(_BOM)).split("\n")
        # Lines that stay keep their own ends. Two masked lines may look alike, and not be.
        start = 0 if self.has_secrets else _common_lines(self.real[:-1], lines[:-1])
        rests = self.real[:start:-1], lines[:start:-1]
        kept = 0 if self.has_secrets else _common_lines(*rests)
        middle = "\n".join(lines[start : len(lines) - kept])
        return self._with_lines(start, len(self.real) - kept, middle)

    def _with_lines(self, start: int, stop: int, masked: str) -> bytes:
        values = _masked_values(self.real[start:stop], self.masked[start:stop])
        if MASK in masked and (values or MASK not in "\n".join(self.real)):
            masked = _unmasked(masked, values)
        usual = max(sorted({*self.ends}), key=self.ends.count, default="\n")
        lines = masked.split("\n")
        ends = [*self.ends[:start], *[usual] * (len(lines) - 1), *self.ends[stop - 1 :], ""]
        text = "".join(map(str.__add__, [*self.real[:start], *lines, *self.real[stop:]], ends))
        try:
            return (self.bom + text).encode(self.encoding)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise BadCallError(
                f"The file is in {self.encoding}, which lacks {character}."
            ) from None


def _common_lines(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(str.__eq__, one, other)))


def _with_plain_ends(text: str) -> str:
    return re.sub(_LINE_END, "\n", text)


def _masked_values(real: Sequence[str], masked: Sequence[str]) -> list[tuple[str, str]]:
    """Each value that is masked in these lines, in order, with the word that comes before it."""
    if real == masked:
        return []
    values: list[tuple[str, str]] = []
    for line, shown in zip(real, masked, strict=True):
        pieces = shown.split(MASK)
        found = re.fullmatch("(.+?)".join(map(re.escape, pieces)), line)
        values += zip(map(_last_word, pieces), found.groups() if found else (), strict=False)
    return values


def _unmasked(text: str, values: Sequence[tuple[str, str]]) -> str:
    """Put the values back. One under another name might be shown, or be the wrong one."""
    *pieces, last = text.split(MASK)
    names = [*map(_last_word, pieces)]
    if names == [name for name, _ in values]:
        restored = [value for _, value in values]
    else:
        choices = [{value for known, value in values if known == name} for name in names]
        if any(len(choice) != 1 for choice in choices):
            raise BadCallError(_KEEP_THE_MASK)
        restored = [choice.pop() for choice in choices]
    return "".join(map(str.__add__, pieces, restored)) + last


def _last_word(text: str) -> str:
    return str(next(reversed(re.findall(r"\w+", text.rpartition("\n")[2])), ""))
