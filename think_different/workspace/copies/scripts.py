"""Finds the project's files that a check command runs, through its scripts and recipes too."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import PurePosixPath

from think_different.workspace.copies.snapshot import Snapshot

_RUNS_A_FILE = (
    r"python[\d.]*|pypy3?|(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|deno|ruby|perl|php|Rscript"
)
_RUNS_TESTS = r"py\.?test|unittest|nose2|mocha|jest|vitest|ava|tap|rspec|bats|prove|phpunit"
_RECIPES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile",),
    "tox": ("tox.ini",),
}
_PACKAGE_MANAGERS = ("npm", "yarn", "pnpm", "bun")
_JUDGES_BY_NAME = r"(?i)check|verif|test|grade|valid|repro|spec|assert|judge|expect|golden|answer"
_JUDGES_BY_TEXT = r"\bassert|\bexpect\(|FAIL"


class CheckScripts:
    """`names` are the files that judge, and `words` all that the check and its scripts say."""

    def __init__(self, snapshot: Snapshot, command: str) -> None:
        self.names: set[str] = set()
        self.words: set[str] = set()
        self._snapshot = snapshot
        self._stems = {PurePosixPath(name).stem for name in snapshot.names if _is_code(name)}
        self._followed: set[str] = set()
        self._follow(command)

    def _follow(self, text: str) -> None:
        if text in self._followed:
            return
        self._followed.add(text)
        for words in _simple_commands(text):
            self._read_command(words)

    def _read_command(self, words: list[str]) -> None:
        runs_next, runs_all = True, False
        for word in words:
            self.words.add(self._relative(word))
            program = PurePosixPath(word).name or word
            for name in (found := self._files_named(word)):
                if runs_all or (runs_next and self._judges(name)) or _is_expected_output(name):
                    self.names.add(name)
                if runs_next and not _is_code(name):
                    self._follow(self._text(name))
            self._follow_recipes(program)
            runs_all |= bool(re.fullmatch(_RUNS_TESTS, program))
            if found or word in ("cd", "cat"):
                runs_next = False
            elif re.fullmatch(_RUNS_A_FILE, program):
                runs_next = True
            elif word is words[0] and "=" not in word:
                runs_next = False

    def _follow_recipes(self, program: str) -> None:
        for name in _RECIPES.get(program, ()):
            self._follow(re.sub(r"(?m)^\s+[@-]", "", self._text(name)))
        if program in _PACKAGE_MANAGERS:
            with suppress(ValueError, KeyError, TypeError, AttributeError):
                scripts = json.loads(self._text("package.json"))["scripts"]
                for name, script in scripts.items():
                    if name in self.words or "test" in name or "check" in name:
                        self._follow(str(script))

    def _judges(self, name: str) -> bool:
        """A script that neither tests anything nor uses the project is itself the program."""
        text, own = self._text(name), PurePosixPath(name).stem
        if (
            not _is_code(name)
            or re.search(_JUDGES_BY_NAME, name)
            or re.search(_JUDGES_BY_TEXT, text)
        ):
            return True
        packages = {other.partition("/")[0] for other in self._snapshot.names if "/" in other}
        return bool({*re.findall(r"\w+", text)} & (self._stems | packages) - {own})

    def _files_named(self, word: str) -> list[str]:
        """The files that a word may name, in whichever folder the command has moved to."""
        path = re.sub(
            r"^(?:.*\$[\w{(][^/]*/|(?:\.\./)+)", "", self._relative(word.partition("::")[0])
        )
        endings = (f"/{path}", f"/{path.replace('.', '/')}.py")
        return [name for name in self._snapshot.names if f"/{name}".endswith(endings)]

    def _relative(self, word: str) -> str:
        return os.path.normpath(word).removeprefix(f"{self._snapshot.root}/")

    def _text(self, name: str) -> str:
        contents = self._snapshot.read(name)
        return contents.data.decode(errors="replace") if contents else ""


def _is_code(name: str) -> bool:
    return bool(re.search(r"\.(?:py|[cm]?[jt]sx?|rb|pl|php|R)$", name))


def _is_expected_output(name: str) -> bool:
    return not _is_code(name) and bool(re.search(r"(?i)expect|golden|answer", name))


def _simple_commands(text: str) -> Iterator[list[str]]:
    for line in text.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        with suppress(ValueError):
            for is_operator, words in groupby(lexer, key=lambda word: not word.strip("();|&")):
                if not is_operator:
                    yield [*words]
