"""Finds and reads the files that hold review's settings."""

import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from think_different.config.places import project_folders
from think_different.errors import UsageError
from think_different.locales import harness
from think_different.locales import review as words
from think_different.review.policy import Policy
from think_different.text import decode, fold, text_of

PYPROJECT = "pyproject.toml"
FILES = (".think-different-review.toml", "think-different-review.toml", PYPROJECT)
MENTION = r"(?i)think.different\W*review|tool\W*think"
_LIMIT = 2**20
# tomllib takes quadratic time and memory on the parts of a key.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){64}""")

Table = dict[str, Any]


def candidate_paths(start: Path) -> list[Path]:
    """Where settings for this folder may be, the nearest first."""
    return [folder / name for folder in project_folders(start) for name in FILES]


def find_policy(start: Path, read: Callable[[Path], bytes | None]) -> Policy:
    """The settings of every file from the project's root down to `start`. The nearest wins."""
    policy = Policy()
    for path in reversed(candidate_paths(start)):
        if (data := read(path)) is not None and (table := table_in(path, data)) is not None:
            text_of(data, os.path.relpath(path))  # It warns if the encoding had to be guessed.
            policy.folder = path.parent
            _update(policy, path, table)
    return policy


def policy_from(path: Path, data: bytes) -> Policy:
    """The settings of one file, whose paths start at the working folder wherever it is kept."""
    policy = Policy()
    _update(policy, path, _review_table(path, _parse_toml(path, text_of(data, path))) or {})
    return policy


def table_in(path: Path, data: bytes | None) -> Table | None:
    """A file's table of review settings, or None if it has none."""
    if data is None:
        return None
    try:
        if (decoded := decode(data)) is None:
            raise UsageError(harness.NOT_TEXT.format(name=path))
        return _review_table(path, _parse_toml(path, decoded.text))
    except UsageError:
        # What is wrong with a project's other settings is no reason to refuse a review.
        is_ours = re.search(MENTION.encode(), data.replace(b"\0", b""))
        if path.name == PYPROJECT and not is_ours:
            return None
        raise


def _parse_toml(path: Path, text: str) -> Table:
    if len(text) > _LIMIT:
        raise UsageError(harness.FILE_TOO_LARGE.format(path=path, limit=_LIMIT // 2**20))
    too_deep = UsageError(words.IN_FILE.format(path=path, cause=words.NESTED_TOO_DEEPLY))
    if _DEEP_KEY.search(text):
        raise too_deep
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise UsageError(words.IN_FILE.format(path=path, cause=error)) from error


def _review_table(path: Path, table: Table) -> Table | None:
    for key in ("tool", "think-different", "review"):
        inner = next((v for k, v in table.items() if fold(k) == key and type(v) is dict), None)
        if inner is None and path.name == PYPROJECT:
            return None
        table = table if inner is None else inner
    return table


def _update(policy: Policy, path: Path, table: Table) -> None:
    try:
        policy.update(table)
    except UsageError as error:
        raise UsageError(words.IN_FILE.format(path=path, cause=error.text)) from error
