"""The programs and paths that a shell command names."""

import glob
import os
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from string import Template


def words_of(command: str, environment: Mapping[str, str]) -> set[str]:
    """The command's words once expanded, and the paths in `--flag=x` and `x::test`."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    variables = {**environment, "HOME": str(Path.home()), "PWD": str(Path.cwd())}
    words = set()
    # An unclosed quote is the shell's to report.
    with suppress(ValueError):
        for word in lexer:
            for part in (word, word.partition("=")[2], word.partition("::")[0]):
                words.add(os.path.expanduser(Template(part).safe_substitute(variables)))  # noqa: PTH111
    return words - {""}


def paths_among(words: set[str]) -> set[Path]:
    """The existing paths among words. A glob needs a folder, since `*` is also an operator."""
    found = {word for word in words if os.path.exists(word)}  # noqa: PTH110 - it never raises
    for word in words - found:
        folder, pattern = os.path.split(word)
        if folder.strip("/") and pattern.strip("*"):
            found |= {*glob.glob(f"{glob.escape(folder)}/{pattern}")}  # noqa: PTH207
    return set(map(_absolute, found))


def programs_among(words: set[str]) -> set[Path]:
    """The programs, and whatever else is named in a `bin` folder, such as `bin/activate`."""
    on_the_path = {_absolute(found) for word in words if (found := shutil.which(word))}
    return on_the_path | {path for path in paths_among(words) if path.parent.name == "bin"}


def _absolute(word: str) -> Path:
    return Path(os.path.abspath(word))  # noqa: PTH100 - unlike `resolve`, it keeps links
