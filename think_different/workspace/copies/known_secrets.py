"""The secret values in a project, so that they are masked wherever a command or an edit puts them.

The guard finds a secret by the name beside it. Printed alone, or under another name, it has none.
"""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from think_different.harness.changes import Span
from think_different.workspace import secrets
from think_different.workspace.secrets.files import is_source

_SCANNED_BYTES = 6 * 2**20
_LARGEST_HIDDEN = 2**17
_SHORTEST_VALUE, _SHORTEST_WORD, _SHORTEST_LINE = 6, 10, 12
_MAX_VALUES = 2000


class KnownSecrets:
    """`places` has a span for each value in a file that a change may touch."""

    def __init__(self, files: Mapping[str, Path], hidden: Collection[Path]) -> None:
        self.places: dict[bytes, Span] = {}
        self.hidden_values: set[str] = set()
        self._hidden_lines: set[str] = set()
        for path in hidden:
            text = _text_of(path, _LARGEST_HIDDEN)
            self.hidden_values.update(_values_in(path.name, text))
            lines = map(str.strip, text.splitlines())
            self._hidden_lines.update(line for line in lines if len(line) >= _SHORTEST_LINE)
        room = _SCANNED_BYTES
        # Settings are short, so in a large project they come first.
        for name in sorted(files, key=lambda name: _size_of(files[name])):
            if (room := room - _size_of(files[name])) < 0:
                break
            self.learn(name, _text_of(files[name], _SCANNED_BYTES))

    def learn(self, name: str, text: str) -> None:
        for value in map(str.encode, _values_in(name, text)):
            start = text.encode().find(value)
            self.places.setdefault(value, Span(name, start, start + len(value)))

    @property
    def values(self) -> list[str]:
        return [*self.hidden_values, *map(bytes.decode, [*self.places])]

    def masked(self, output: str) -> str:
        """Mask what a command printed."""
        known = [*self._hidden_lines, *self.values]
        present = [value for value in known if value in output][:_MAX_VALUES]
        output = secrets.mask(secrets.mask_variables(output, os.environ))
        return secrets.mask_values(output, present)


def _values_in(name: str, text: str) -> list[str]:
    """A short word may be a password here and a variable's name elsewhere."""
    values = (text[each.start : each.end] for each in secrets.find(text, is_code=is_source(name)))
    return [v for v in values if len(v) >= (_SHORTEST_WORD if v.isalpha() else _SHORTEST_VALUE)]


def _size_of(path: Path) -> int:
    with suppress(OSError):
        return path.lstat().st_size
    return 0


def _text_of(path: Path, limit: int) -> str:
    """A plain UTF-8 file's text, with its own line ends. Anything else has none."""
    with suppress(OSError, UnicodeError):
        if path.is_file() and not path.is_symlink() and _size_of(path) <= limit:
            return "" if b"\0" in (data := path.read_bytes()) else data.decode()
    return ""
