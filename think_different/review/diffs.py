"""Reads a unified diff."""

import codecs
import os
import re
import textwrap

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from think_different.errors import UsageError
from think_different.locales import review as words
from think_different.review.code import parser
from think_different.review.sources import Source, language_of

_MOST_LINES = 200_000
_LEFT_OUT = "# … "


def changed_lines(diff: str) -> dict[str, frozenset[float]]:
    return {_name(file): _changed(file) for file in _files(diff)}


def is_diff(text: str) -> bool:
    return re.search(r"(?m)^\+\+\+ .*\n@@@? |^diff --(?:git|cc) ", text) is not None


def fragments(diff: str) -> list[Source]:
    """What a diff shows of each file, at its true lines, for when the files are out of reach."""
    return [source for source, _ in shown(diff)]


def shown(diff: str) -> list[tuple[Source, dict[int, str]]]:
    """Each fragment, and its lines by number as the diff has them."""
    if not is_diff(diff):
        raise UsageError(words.NOT_A_DIFF.format(cause="+++, @@"))
    if re.search(r"(?m)^@@@ -", diff):
        raise UsageError(words.NOT_A_DIFF.format(cause=words.MERGE_DIFF))
    files = _files(diff := re.sub(r"\r\n" if "\n" in diff else r"\r", "\n", diff))
    # Lines past a hunk's stated length would go unread.
    written = len(re.findall(r"(?m)^\+(?!\+\+ )", diff.partition("\n@@")[2]))
    if written > sum(file.added for file in files):
        raise UsageError(words.NOT_A_DIFF.format(cause=words.MISCOUNTED))
    return [(_fragment(file), _numbered(file)) for file in files]


def _numbered(file: PatchedFile) -> dict[int, str]:
    lines = (line for hunk in file for line in hunk.target_lines())
    return {n.target_line_no: n.value.strip("\ufeff\r\n") for n in lines if n.target_line_no}


def _fragment(file: PatchedFile) -> Source:
    name, lines = _name(file), list[str]()
    language, changed = language_of(name), _changed(file)
    if file.is_binary_file or not language:
        return Source(name, language, skipped="binary" if language else "unsupported")
    for hunk in file:
        if hunk.target_start > _MOST_LINES:
            raise UsageError(words.NOT_A_DIFF.format(cause=f"@@ +{hunk.target_start}"))
        lines += [""] * (hunk.target_start - 1 - len(lines))
        lines += _new_side(hunk, mend=language == "python" and not file.is_added_file)
    left_out = (n for n, line in enumerate(lines, 1) if line.startswith(_LEFT_OUT) and "(" in line)
    unread = next((n for n in left_out if n in changed), None)
    text = "\n".join(lines).removeprefix("\ufeff") + "\n"
    return Source(
        name, language, text, None, changed, fragment=not file.is_added_file, unread=unread
    )


def _files(diff: str) -> list[PatchedFile]:
    try:
        kept = (file for file in PatchSet(diff) if not file.is_removed_file)
        return [file for file in kept if len(file) or file.is_binary_file]
    except UnidiffParseError as error:
        raise UsageError(words.NOT_A_DIFF.format(cause=str(error).partition(":")[0])) from error


def _name(file: PatchedFile) -> str:
    name = file.target_file.rstrip()
    if name.startswith('"'):
        name = os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0])
    return name.removeprefix("b/")


def _changed(file: PatchedFile) -> frozenset[float]:
    added = {line.target_line_no for hunk in file for line in hunk if line.is_added}
    cuts = {hunk.target_start + 0.5 for hunk in file if not hunk.target_length}
    return frozenset(filter(None, added)) | cuts


def _new_side(hunk: Hunk, *, mend: bool) -> list[str]:
    """ruff checks nothing in Python that does not parse, so a hunk is cut down to what does."""
    lines = [line.value.rstrip("\r\n") for line in hunk.target_lines()]
    if not mend:
        return lines
    if _parses(whole := textwrap.dedent("\n".join(lines))):
        return whole.split("\n")
    alone = (
        f"{line.strip()} pass" if line.rstrip().endswith(":") else line.strip() for line in lines
    )
    return [line if _parses(line) else f"{_LEFT_OUT}{line}" for line in alone]


def _parses(source: str) -> bool:
    root = parser("python").parse(source.encode()).root_node
    aligned = all(node.start_point[1] == 0 or node.type == "comment" for node in root.children)
    return aligned and not root.has_error and not source.rstrip().endswith(":")
