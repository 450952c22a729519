"""One file's diff as a model is shown it, with secrets masked. None for one that is not shown."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from unidiff.patch import PatchedFile

from think_different.workspace import secrets
from think_different.workspace.secrets.files import is_secret_file, is_source

Names = tuple[str | None, str | None]
_CONTEXT_LINES = 10


@dataclass(frozen=True, slots=True)
class _Row:
    """A line of a diff, with the numbers that the old and the new file have reached."""

    margin: str
    text: str
    old: int
    new: int


def between(
    names: Names, texts: tuple[str, str], removed: Container[int], added: Container[float]
) -> str | None:
    """Show two known versions. Each is masked whole, since a secret may begin outside a hunk."""
    sides = []
    for name, text in zip(names, texts, strict=True):
        if _is_left_out(name or "", text):
            return None
        sides.append(_masked(name or "", text).removesuffix("\n").split("\n") if text else [])
    rows = [*_rows(sides[0], sides[1], removed, added)]
    reach = range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
    near = {n + step for n, row in enumerate(rows) if row.margin != " " for step in reach}
    lines = _headers(names)
    for is_shown, group in groupby(range(len(rows)), near.__contains__):
        if is_shown:
            lines += _hunk([rows[n] for n in group])
    return "\n".join(lines)


def from_patch(names: Names, file: PatchedFile) -> str | None:
    """Show a diff whose files are not at hand. The masking expects lines with no margin."""
    hunks = [[line for line in hunk if line.line_type in "+- "] for hunk in file]
    body = "\n".join(line.value.removesuffix("\n") for hunk in hunks for line in hunk)
    if file.is_binary_file or any(_is_left_out(name or "", body) for name in names):
        return None
    masked = iter(_masked(names[1] or names[0] or "", body).split("\n"))
    lines = _headers(names)
    for hunk, written in zip(file, hunks, strict=True):
        start = (hunk.source_start, hunk.target_start)
        lines += _hunk([_Row(line.line_type, next(masked, ""), *start) for line in written])
    return "\n".join(lines)


def _rows(
    old: Sequence[str], new: Sequence[str], removed: Container[int], added: Container[float]
) -> Iterator[_Row]:
    i = j = 1
    while i <= len(old) or j <= len(new):
        if i <= len(old) and (i in removed or j > len(new)):
            yield _Row("-", old[i - 1], i, j)
            i += 1
        elif j in added or i > len(old):
            yield _Row("+", new[j - 1], i, j)
            j += 1
        else:
            yield _Row(" ", new[j - 1], i, j)
            i, j = i + 1, j + 1


def _hunk(rows: Sequence[_Row]) -> list[str]:
    if not rows:
        return []
    old, new = (sum(row.margin != other for row in rows) for other in "+-")
    header = f"@@ -{rows[0].old},{old} +{rows[0].new},{new} @@"
    return [header, *(row.margin + row.text for row in rows)]


def _headers(names: Names) -> list[str]:
    old, new = names
    return [f"--- a/{old}" if old else "--- /dev/null", f"+++ b/{new}" if new else "+++ /dev/null"]


def _is_left_out(name: str, text: str) -> bool:
    """Code is what is under review, so it is masked and never left out."""
    return not is_source(name) and is_secret_file(name, text)


def _masked(name: str, text: str) -> str:
    return secrets.mask(text, secrets.find(text, is_code=is_source(name)))
