"""Tells the person's tests, and what decides how they are run, from the rest of a project."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import PurePosixPath

from think_different.harness.changes import Change, FileEdit
from think_different.workspace.copies.contents import Contents
from think_different.workspace.copies.snapshot import Snapshot
from think_different.workspace.sandbox import shell

_TEST = re.compile(
    r"""(?x) (?:^|/) (?: (?i: tests? | specs? | testing | test[_-]?data | e2e | cypress | t
                            | __tests__ | __mocks__ | __snapshots__ | [\w.-]+[._-]tests? ) / .*
                       | (?i: tests? (?:[_.-][^/]*)? | [^/]*[._-](?:tests?|spec)\.[^/]+ )
                       | [^/]*Tests?\.\w+ | [^/]*\.(?:snap|golden|feature|bats) ) $"""
)
_SETTINGS = re.compile(
    r"""(?ix) (?:^|/) (?: conftest\.py | (?:site|user)customize\.py | [^/]*\.pth | noxfile\.py
        | pyproject\.toml | setup\.cfg | \.?(?:pytest|tox|mypy|ruff)\.(?:ini|toml) | \.coveragerc
        | package\.json | [^/]*\.(?:config|setup)\.(?:[cm]?[jt]s|json) | tsconfig[^/]*\.json
        | \.[\w-]+rc(?:\.\w+)? | \.rspec | \.flake8 | \.[\w-]*(?<!git)ignore | phpunit\.xml[^/]*
        | (?:gnu)?makefile | justfile | rakefile | taskfile\.ya?ml | cmakelists\.txt
        | cargo\.toml | \.cargo/.* | pom\.xml | build\.gradle(?:\.kts)?
        | [^/]*\.(?:dist|egg)-info/.* ) $"""
)
_INTERPRETER = (
    r"python[\d.]*|pypy3?|(?:ba|z|da)?sh|node|tsx|ts-node|bun|deno|ruby|perl|php|Rscript|run"
)
_RUST_TESTS = b"#[cfg(test)]"


class OwnTests:
    """The tests of a snapshot, for one check command."""

    def __init__(self, snapshot: Snapshot, command: str) -> None:
        self._snapshot = snapshot
        self._words = {*map(self._name, shell.words_of(command, {}, snapshot.root))}
        self._scripts = {*map(self._name, _scripts_in(command))}
        self._has_tests = any(map(is_test, snapshot.names))

    def restored_in(self, change: Change) -> Change:
        """The change, with the person's tests and their settings as they were."""
        return Change().then(filter(None, map(self._without_tests, change.edits)))

    def _without_tests(self, edit: FileEdit) -> FileEdit | None:
        name = edit.path
        if edit.before is None:
            # With no test of the person's to go by, the change's own are all that there is.
            is_asked_for = name in self._words or (is_test(name) and not self._has_tests)
            is_for_tests = _is_for_tests(name) or self._shadows_a_tool(name)
            return None if is_for_tests and not is_asked_for else edit
        if _is_for_tests(name) or name in self._scripts or _module_of(name) in self._scripts:
            return None
        return self._with_inline_tests(edit) if name.endswith(".rs") else edit

    def _shadows_a_tool(self, name: str) -> bool:
        """Whether a new file would be run in the place of a tool, as a `pytest.py` would."""
        top = name.partition("/")[0]
        return top.removesuffix(".py") in self._scripts and not (self._snapshot.path / top).exists()

    def _with_inline_tests(self, edit: FileEdit) -> FileEdit:
        """Rust keeps a file's tests at its end."""
        before = self._snapshot.read(edit.path)
        after = self._snapshot.read(edit.path, Change((edit,)))
        if not (before and after and _RUST_TESTS in before.data):
            return edit
        data = after.data.partition(_RUST_TESTS)[0] + b"".join(
            before.data.partition(_RUST_TESTS)[1:]
        )
        return self._snapshot.edit(edit.path, Contents(data, after.is_executable))

    def _name(self, word: str) -> str:
        return os.path.normpath(word).removeprefix(f"{self._snapshot.root}/")


def is_test(name: str) -> bool:
    return bool(_TEST.search(name))


def _is_for_tests(name: str) -> bool:
    return is_test(name) or bool(_SETTINGS.search(name))


def _module_of(name: str) -> str:
    return ".".join(PurePosixPath(name).with_suffix("").parts)


def _scripts_in(command: str) -> Iterator[str]:
    """The files that a command runs, as opposed to those that it hands to a tool."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    with suppress(ValueError):
        for _, part in groupby(lexer, key=lambda word: not word.strip("();|&")):
            is_run = True
            for word in part:
                if word.startswith("-") or "=" in word:
                    continue
                if is_run:
                    yield word
                is_run = bool(re.fullmatch(_INTERPRETER, PurePosixPath(word).name))
