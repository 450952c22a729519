"""Tells the person's tests, and what decides how they are run, from the rest of a project."""

import re
import sys
from functools import cached_property

from think_different.harness.changes import Change, FileEdit
from think_different.workspace.copies import doctests
from think_different.workspace.copies.contents import Contents
from think_different.workspace.copies.scripts import CheckScripts
from think_different.workspace.copies.snapshot import Snapshot

_FOLDER = re.compile(
    r"""(?ix) (?:^|/) (?: tests? | specs? | testing | test[_-]?data | e2e | cypress | t
        | __tests__ | __mocks__ | __snapshots__ | [\w.-]+[._-]tests? ) (?=/)"""
)
_FILE = re.compile(
    r"""(?x) (?:^|/) (?: (?i: tests? (?:[_.-][^/]*)? | [^/]*[._-](?:tests?|spec)\.[^/]+ )
        | [^/]*Tests?\.\w+ | [^/]*\.(?:snap|golden|feature|bats) ) $"""
)
_SETTINGS = re.compile(
    r"""(?ix) (?:^|/) (?: conftest\.py | (?:site|user)customize\.py | [^/]*\.pth | noxfile\.py
        | pyproject\.toml | setup\.cfg | \.?(?:pytest|tox|mypy|ruff)\.(?:ini|toml) | \.coveragerc
        | package\.json | tsconfig[^/]*\.json | setupTests\.\w+
        | (?:jest|vite|vitest|playwright|karma|cypress|babel|eslint|ava|wdio)\.\w+\.\w+
        | \.[\w-]+rc(?:\.\w+)? | \.rspec | \.flake8 | \.[\w-]*(?<!git)ignore | phpunit\.xml[^/]*
        | (?:gnu)?makefile | justfile | rakefile | taskfile\.ya?ml | cmakelists\.txt
        | cargo\.toml | \.cargo/.* | pom\.xml | build\.gradle(?:\.kts)?
        | [^/]*\.(?:dist|egg)-info/.* ) $"""
)
_RUST_TESTS = re.compile(rb"(?ms)^#\[cfg\(test\)\]\s*mod \w+ \{.*?^\}\r?\n?")


class OwnTests:
    """The tests of a snapshot, for one check command."""

    def __init__(self, snapshot: Snapshot, command: str) -> None:
        self._snapshot = snapshot
        self._scripts = CheckScripts(snapshot, command)
        self._has_tests = any(map(self.is_test, snapshot.names))

    def restored_in(self, change: Change) -> Change:
        """The change, with the person's tests and their settings as they were."""
        return Change().then(filter(None, map(self._without_tests, change.edits)))

    def is_test(self, name: str) -> bool:
        folders = (name[: match.end()] for match in _FOLDER.finditer(name))
        return is_test_file(name) or not all(map(self._is_a_library, folders))

    def _is_a_library(self, folder: str) -> bool:
        """Whether a folder is what a package gives others to test with, as `numpy/testing` is."""
        package, _, name = folder.rpartition("/")
        top = self._snapshot.path
        is_in_a_package = bool(package) and (top / package / "__init__.py").exists()
        is_named_so = is_in_a_package and name in ("test", "testing")
        return is_named_so and not any((top / folder).glob("test_*"))

    def _without_tests(self, edit: FileEdit) -> FileEdit | None:
        name = edit.path
        is_for_tests = self.is_test(name) or bool(_SETTINGS.search(name))
        if edit.before is None:
            # With no test of the person's to go by, the change's own are all that there is.
            if name in self._scripts.words or (self.is_test(name) and not self._has_tests):
                return edit
            return None if is_for_tests or self._shadows_a_tool(name) else edit
        if is_for_tests or name in self._scripts.names:
            return None
        return self._with_inline_tests(edit) if name.endswith(".rs") else self._with_doctests(edit)

    def _shadows_a_tool(self, name: str) -> bool:
        """Whether a new file would be imported in the place of a tool, as a `pytest.py` would."""
        top = name.partition("/")[0]
        module = top.removesuffix(".py")
        is_a_tool = module in sys.stdlib_module_names or module in self._scripts.words
        is_new = name.endswith(".py") and not (self._snapshot.path / top).exists()
        return is_a_tool and is_new

    def _with_inline_tests(self, edit: FileEdit) -> FileEdit:
        """Rust keeps a module of tests in the file that they test."""
        before = self._snapshot.read(edit.path)
        after = self._snapshot.read(edit.path, Change((edit,)))
        if not (before and after):
            return edit
        if (tests := _RUST_TESTS.findall(before.data)) == _RUST_TESTS.findall(after.data):
            return edit
        data = b"\n".join([_RUST_TESTS.sub(b"", after.data), *tests])
        return self._snapshot.edit(edit.path, Contents(data, after.is_executable))

    def _with_doctests(self, edit: FileEdit) -> FileEdit | None:
        before = self._snapshot.read(edit.path)
        if not (before and doctests.examples_in(before.data)):
            return edit
        if b"doctest.testmod" not in before.data and not self._runs_doctests:
            return edit
        if not (after := self._snapshot.read(edit.path, Change((edit,)))):
            return None
        data = doctests.restored(edit.path, before.data, after.data)
        if data == after.data:
            return edit
        if data == before.data:
            return None
        return self._snapshot.edit(edit.path, Contents(data, after.is_executable))

    @cached_property
    def _runs_doctests(self) -> bool:
        """Whether the check, its settings or a test speaks of them. Other examples are prose."""
        if any("doctest" in word for word in self._scripts.words):
            return True
        names = (
            name
            for name in self._snapshot.names
            if name in self._scripts.names or _SETTINGS.search(name) or self.is_test(name)
        )
        files = filter(None, map(self._snapshot.read, names))
        return any(b"doctest" in file.data for file in files)


def is_test_file(name: str) -> bool:
    return bool(_FILE.search(name)) and not name.endswith((".md", ".log"))
