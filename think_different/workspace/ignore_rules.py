"""Matches `.gitignore` patterns without Git: for `--exclude`, and where Git is unavailable."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path, PurePath

from think_different.config.places import project_folders, repository_root
from think_different.errors import UsageError
from think_different.locales import files as words

_TOKEN = re.compile(r"\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]|.", re.DOTALL)
_MAX_STARS = 5
_CLASSES = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:space:]": r"\s",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9a-fA-F",
}


@dataclass(frozen=True, slots=True)
class IgnorePattern:
    """A `.gitignore` line, as one regex for each path component. None stands for `**`.

    One regex for the whole path would take exponential time on a line with many stars.
    """

    parts: tuple[re.Pattern[str] | None, ...]
    is_negated: bool
    only_folders: bool

    def matches(self, names: Sequence[str], is_folder: bool) -> bool:
        if self.only_folders and not is_folder:
            return False
        reached = {0}
        for part in self.parts:
            if part is None:
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {n + 1 for n in reached if n < len(names) and part.fullmatch(names[n])}
            if not reached:
                return False
        return len(names) in reached


Rules = list[tuple[Path, list[IgnorePattern]]]
"""Each file's patterns, with the folder that they start from. A later one outranks an earlier."""


def excludes(lines: Iterable[str], path: str) -> bool:
    """Whether these lines exclude a file. A match on the file outranks one on its folder."""
    patterns, names = _parse_lines(lines), PurePath(path.lstrip("/")).parts
    for depth in range(len(names), 0, -1):
        if (excluded := _last_match(patterns, names[:depth], depth < len(names))) is not None:
            return excluded
    return False


def is_readable(line: str) -> bool:
    try:
        _parse_line(line)
    except UsageError:
        return False
    return True


def walk(top: Path, skipped_names: Collection[str], copy: Path | None = None) -> list[Path]:
    """List what no rule excludes. A folder that cannot be read is listed itself.

    With `copy`, the files are those of that copy of `top`. The rules and the paths are `top`'s.
    """
    inherited = [rule for file, base in _files_above(top) for rule in _read_rules(file, base)]
    found = []
    pending = [(top, inherited)]
    while pending:
        folder, rules = pending.pop()
        try:
            rules = rules + _read_rules(folder / ".gitignore", folder)
            entries = list(os.scandir(copy / folder.relative_to(top) if copy else folder))
        except OSError:
            found.append(folder)
            continue
        for entry in entries:
            path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
            if entry.name in skipped_names or _is_excluded(path, is_folder, rules):
                continue
            if is_folder:
                pending.append((path, rules))
            else:
                found.append(path)
    return found


def costly_line(top: Path) -> str | None:
    """The `file:line` of a pattern with so many stars that Git may take exponential time."""
    above = (file for file, _ in _files_above(top))
    below = (Path(at, ".gitignore") for at, _, names in os.walk(top) if ".gitignore" in names)
    for file in chain(above, below):
        with suppress(OSError):
            for number, line in enumerate(_read_lines(file), 1):
                if not line.startswith("#") and len(re.findall(r"\*+", line)) > _MAX_STARS:
                    return f"{file}:{number}"
    return None


def _files_above(folder: Path) -> Iterator[tuple[Path, Path]]:
    """The ignore files that a folder inherits, each with the base folder of its patterns."""
    root = repository_root(folder)
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    yield config / "git/ignore", root or folder
    if root:
        yield root / ".git/info/exclude", root
        for above in reversed([*project_folders(folder)][1:]):
            yield above / ".gitignore", above


def _read_rules(file: Path, base: Path) -> Rules:
    return [(base, _parse_lines(lines))] if (lines := _read_lines(file)) else []


def _read_lines(file: Path) -> list[str]:
    if not os.path.isfile(file):  # noqa: PTH113 - unlike `Path.is_file`, it never raises
        return []
    return file.read_text("utf-8-sig", "replace").splitlines()


def _is_excluded(path: Path, is_folder: bool, rules: Rules) -> bool:
    for base, patterns in reversed(rules):
        if (excluded := _last_match(patterns, path.relative_to(base).parts, is_folder)) is not None:
            return excluded
    return False


def _last_match(
    patterns: list[IgnorePattern], names: Sequence[str], is_folder: bool
) -> bool | None:
    """Whether the last matching pattern excludes the path. None if no pattern matches."""
    for pattern in reversed(patterns):
        if pattern.matches(names, is_folder):
            return not pattern.is_negated
    return None


def _parse_lines(lines: Iterable[str]) -> list[IgnorePattern]:
    return [pattern for line in lines if (pattern := _parse_line(line))]


@lru_cache(maxsize=4096)
def _parse_line(line: str) -> IgnorePattern | None:
    glob = (line if line.endswith("\\ ") else line.rstrip()).removeprefix("!")
    # Git passes over a pattern that ends in a lone backslash.
    if line.startswith("#") or not glob.strip("/") or glob.endswith("\\"):
        return None
    names = glob.strip("/").split("/")
    if "/" not in glob.rstrip("/"):
        names.insert(0, "**")
    if names[-1] == "**":
        names.append("*")
    try:
        parts = tuple(None if name == "**" else _glob_regex(name) for name in names)
    except (re.error, KeyError) as error:
        raise UsageError(words.BAD_PATTERN.format(line=line[:80])) from error
    return IgnorePattern(parts, line.startswith("!"), glob.endswith("/"))


def _glob_regex(glob: str) -> re.Pattern[str]:
    """Translate one path component. Atomic groups keep the stars from backtracking."""
    pieces = [""]
    for token in _TOKEN.findall(glob):
        if token == "*":
            pieces.append("")
        else:
            pieces[-1] += _character_regex(token)
    first, *rest = pieces
    middle = "".join(f"(?>.*?{piece})" for piece in rest[:-1])
    return re.compile(f"{first}{middle}.*{rest[-1]}" if rest else first, re.DOTALL)


def _character_regex(token: str) -> str:
    if token == "?":
        return "."
    if len(token) < 3:
        return re.escape(token.removeprefix("\\") or token)
    negation, listed = ("^", token[2:-1]) if token[1] in "!^" else ("", token[1:-1])
    members = map(_class_member, re.findall(r"\[:\w+:\]|\\.|.", listed))
    return f"[{negation}{''.join(members)}]"


def _class_member(member: str) -> str:
    if len(member) > 2:
        return _CLASSES[member]
    return member if member == "-" else re.escape(member[-1])
