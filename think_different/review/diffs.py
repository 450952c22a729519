"""Reads a unified diff."""

import codecs
import os
import re
import textwrap
from dataclasses import replace
from functools import partial

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from think_different.errors import UsageError
from think_different.locales import review as words
from think_different.review import grammar
from think_different.review.checks.secrets import may_hold_a_key
from think_different.review.kinds import kind_by_text
from think_different.review.sources import TEXT_LIMIT, BaseVersion, Source, language_of

_MAX_LINES = 200_000
_LEFT_OUT = "# … "
_NO_FILE = "/dev/null"


def by_name(diff: str) -> dict[str | None, PatchedFile]:
    """The files of a diff that git wrote, by their new names."""
    return {names(file)[1]: file for file in _patched_files(diff)}


def is_diff(text: str) -> bool:
    return re.search(r"(?m)^\+\+\+ .*\n@@@? |^diff --(?:git|cc) ", text) is not None


def fragments(diff: str) -> list[Source]:
    """Each file's hunks as a source, with real line numbers, for when the files are missing."""
    named = ((names(file)[1], file) for file in parse(diff) if len(file) or file.is_binary_file)
    return [fragment(name, file) for name, file in named if name]


def parse(diff: str) -> list[PatchedFile]:
    """The files of an untrusted diff. One that would be read only in part is refused."""
    if not is_diff(diff):
        raise UsageError(words.NOT_A_DIFF.format(cause="+++, @@"))
    if re.search(r"(?m)^@@@ -", diff):
        raise UsageError(words.NOT_A_DIFF.format(cause=words.MERGE_DIFF))
    diff = diff.replace("\r\n" if "\n" in diff else "\r", "\n")
    files = _patched_files(diff)
    # Lines past a hunk's stated length would go unread.
    written = len(re.findall(r"(?m)^\+(?!\+\+ )", diff.partition("\n@@")[2]))
    if written > sum(file.added for file in files):
        raise UsageError(words.NOT_A_DIFF.format(cause=words.MISCOUNTED))
    return files


def shown_lines(file: PatchedFile, *, old: bool = False) -> dict[int, str]:
    """The lines that a diff shows of a file's new side, or of its old one."""
    lines = (line for hunk in file for line in hunk)
    pairs = ((n.source_line_no if old else n.target_line_no, n.value) for n in lines)
    return {number: value.strip("\ufeff\r\n") for number, value in pairs if number}


def matches(file: PatchedFile, text: str, *, old: bool = False) -> bool:
    """Whether a text has the lines that a diff shows of that side."""
    lines = text.split("\n")
    return all(lines[n - 1 : n] == [line] for n, line in shown_lines(file, old=old).items())


def other_side(file: PatchedFile, text: str, *, old: bool) -> str:
    """Apply a diff to the text of its old side, or undo it on that of its new one."""
    lines = text.split("\n")
    for hunk in reversed(file):
        start = hunk.source_start if old else hunk.target_start
        length = hunk.source_length if old else hunk.target_length
        first = start - 1 if length else start
        other = hunk.target_lines() if old else hunk.source_lines()
        lines[first : first + length] = [line.value.strip("\ufeff\r\n") for line in other]
    return "\n".join(lines)


def fragment(name: str, file: PatchedFile) -> Source:
    """What a diff shows of one file."""
    visible = shown_lines(file)
    language = language_of(name, visible.get(1, ""))
    if file.is_binary_file:
        return Source(name, language, skipped="binary")
    base = BaseVersion(removed_lines(file), partial(_old_fragment, name, language, file))
    if not language:
        text = _text_if_it_holds_a_key(visible)
        return Source(name, None, text, "unsupported", changed_lines(file), base=base)
    old = "\n".join(shown_lines(file, old=True).values())
    source = _code_fragment(name, language, file)
    return replace(source, was_plain=not kind_by_text(name, old), base=base)


def _old_fragment(name: str, language: str | None, file: PatchedFile) -> Source:
    if not language:
        text = _text_if_it_holds_a_key(shown_lines(file, old=True))
        return Source(name, None, text, "unsupported")
    return Source(name, language, _joined(_padded_lines(language, file, old=True)), fragment=True)


def _text_if_it_holds_a_key(visible: dict[int, str]) -> str:
    if not may_hold_a_key("\n".join(visible.values())):
        return ""
    if max(visible) > TEXT_LIMIT:
        raise UsageError(words.NOT_A_DIFF.format(cause=f"@@ +{max(visible)}"))
    pieces, reached = [], 1
    for number, line in sorted(visible.items()):
        pieces += ["\n" * (number - reached), line]
        reached = number
    return "".join(pieces)


def _padded_lines(language: str, file: PatchedFile, *, old: bool = False) -> list[str]:
    """One side of the hunks, padded with blank lines so that each line keeps its number."""
    lines = list[str]()
    make_parsable = language == "python" and not file.is_added_file
    for hunk in file:
        start = hunk.source_start if old else hunk.target_start
        if start > _MAX_LINES:
            raise UsageError(words.NOT_A_DIFF.format(cause=f"@@ {'-' if old else '+'}{start}"))
        lines += [""] * (start - 1 - len(lines))
        lines += _hunk_lines(hunk, old=old, make_parsable=make_parsable)
    return lines


def _joined(lines: list[str]) -> str:
    return "\n".join(lines).removeprefix("\ufeff").replace("\r", " ") + "\n"


def _code_fragment(name: str, language: str, file: PatchedFile) -> Source:
    lines = _padded_lines(language, file)
    changed = changed_lines(file)
    left_out = (n for n, line in enumerate(lines, 1) if line.startswith(_LEFT_OUT) and "(" in line)
    # A lone carriage return ends a line for a compiler, and not for a diff.
    joined = (n for n, line in shown_lines(file).items() if "\r" in line)
    unread = next((n for n in (*left_out, *joined) if n in changed), None)
    source = Source(name, language, _joined(lines), changed=changed, unread=unread)
    return replace(source, fragment=not file.is_added_file)


def _patched_files(diff: str) -> list[PatchedFile]:
    try:
        return list(PatchSet(diff))
    except UnidiffParseError as error:
        raise UsageError(words.NOT_A_DIFF.format(cause=str(error).partition(":")[0])) from error


def names(file: PatchedFile) -> tuple[str | None, str | None]:
    """A file's old and new names, with no prefix. None where it does not exist."""
    old, new = _unquoted(file.source_file), _unquoted(file.target_file)
    # Git's prefixes are a letter each, and `diff -r` compares two folders.
    prefixes = {name.partition("/")[0] for name in (old, new) if name != _NO_FILE}
    has_letters = old != new and prefixes <= set("abciow12")
    if has_letters or (old != new and len(prefixes) == 2 and _is_same_file(file, old, new)):
        old, new = (n if n == _NO_FILE else n.partition("/")[2] or n for n in (old, new))
    elif new.startswith("b/"):
        old, new = old.removeprefix("b/"), new.removeprefix("b/")
    return None if old == _NO_FILE else old, None if new == _NO_FILE else new


def _is_same_file(file: PatchedFile, old: str, new: str) -> bool:
    is_renamed = "\nrename from " in str(file.patch_info or "")
    return not is_renamed and "/" in new and old.partition("/")[2] == new.partition("/")[2]


def _unquoted(name: str) -> str:
    name = name.rstrip()
    if name.startswith('"'):
        return os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0])
    return name


def changed_lines(file: PatchedFile) -> frozenset[float]:
    """The added lines, and `n + 0.5` for a bare deletion after line `n`."""
    added = {line.target_line_no for hunk in file for line in hunk if line.is_added}
    cuts = {hunk.target_start + 0.5 for hunk in file if not hunk.target_length}
    return frozenset(filter(None, added)) | cuts


def removed_lines(file: PatchedFile) -> frozenset[int]:
    removed = (line.source_line_no for hunk in file for line in hunk if line.is_removed)
    return frozenset(filter(None, removed))


def _hunk_lines(hunk: Hunk, *, old: bool, make_parsable: bool) -> list[str]:
    """One side of a hunk. `make_parsable` comments out what does not parse, for ruff's sake."""
    visible = hunk.source_lines() if old else hunk.target_lines()
    lines = [line.value.rstrip("\r\n") for line in visible]
    if not make_parsable:
        return lines
    if _parses(whole := textwrap.dedent("\n".join(lines))):
        return whole.split("\n")
    alone = (
        f"{line.strip()} pass" if line.rstrip().endswith(":") else line.strip() for line in lines
    )
    return [line if _parses(line) else f"{_LEFT_OUT}{line}" for line in alone]


def _parses(source: str) -> bool:
    root = grammar.parse(source, "python")
    aligned = all(node.start_point[1] == 0 or node.type == "comment" for node in root.children)
    return aligned and not root.has_error and not source.rstrip().endswith(":")
