"""The programs and paths that a shell command names."""

import glob
import os
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from string import Template


def words_of(command: str, environment: Mapping[str, str], folder: Path) -> set[str]:
    """The command's words once expanded, and the paths in `--flag=x` and `x::test`."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    variables = {**environment, "HOME": str(Path.home()), "PWD": str(folder)}
    words = set()
    # An unclosed quote is the shell's to report.
    with suppress(ValueError):
        for word in lexer:
            for part in (word, word.partition("=")[2], word.partition("::")[0]):
                words.add(os.path.expanduser(Template(part).safe_substitute(variables)))  # noqa: PTH111
    return words - {""}


def paths_among(words: set[str], folder: Path) -> set[Path]:
    """The existing paths among words. A glob needs a folder, since `*` is also an operator."""
    found = {word for word in words if os.path.exists(folder / word)}  # noqa: PTH110 - never raises
    for word in words - found:
        parent, pattern = os.path.split(word)
        if parent.strip("/") and pattern.strip("*"):
            found |= {*glob.glob(f"{glob.escape(parent)}/{pattern}", root_dir=folder)}  # noqa: PTH207
    return {_absolute(folder / word) for word in found}


def programs_among(words: set[str], folder: Path) -> set[Path]:
    """The programs, and whatever else is named in a `bin` folder, such as `bin/activate`."""
    commands = (folder / word if os.sep in word else word for word in words)
    programs = {_absolute(found) for command in commands if (found := shutil.which(command))}
    return programs | {path for path in paths_among(words, folder) if path.parent.name == "bin"}


def _absolute(word: str | Path) -> Path:
    return Path(os.path.abspath(word))  # noqa: PTH100 - unlike `resolve`, it keeps links
