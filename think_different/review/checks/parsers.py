"""Asks a language's own parser, if it is installed, whether a text is broken. None runs it."""

import re
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

from think_different.review.code import parser

_SECONDS = 30
# What a compiler takes and Node does not: JSX, Flow and decorators.
_DIALECT = r"(?m)@flow|^\s*@\w|</\w*>|/>|[=(]\s*<\w|\bimport type\b"
_TSC = ("tsc", "--noEmit", "--noResolve", "--jsx", "preserve", "--target", "esnext")


def broken_line(source: str, language: str) -> int | None:
    """None if the parser takes the text, or if there is no parser to ask."""
    if language == "python":
        return _python(source)
    if language == "go":
        return _ask(("gofmt", "-e"), "a.go", source, r"a\.go:(\d+):")
    if language == "rust":
        editions = (("rustfmt", "--emit=stdout", f"--edition={each}") for each in (2021, 2015))
        lines = [_ask(each, "", source, r"(?s)error.*?<stdin>:(\d+):") for each in editions]
        return lines[0] if all(lines) else None
    if language != "javascript":
        name = "a.tsx" if language == "tsx" else "a.ts"
        return _ask(_TSC, name, source, r"a\.tsx?\((\d+),\d+\): error TS1(?:[01]\d\d|7\d{3})\b")
    if re.search(_DIALECT, source) or not parser("tsx").parse(source.encode()).root_node.has_error:
        return None
    says = r"(?s)a\.[cm]js:(\d+).*SyntaxError"
    lines = [_ask(("node", "--check"), name, source, says) for name in ("a.mjs", "a.cjs")]
    return max(filter(None, lines)) if all(lines) else None


def _python(source: str) -> int | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "a.py", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error.lineno or 1
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def _ask(command: tuple[str, ...], name: str, source: str, says: str) -> int | None:
    """In an empty folder, so that no setting of the project's chooses what is run."""
    if not (program := shutil.which(command[0])):
        return None
    with tempfile.TemporaryDirectory() as folder:
        if name:
            Path(folder, name).write_bytes(source.encode())
        try:
            done = subprocess.run(
                [program, *command[1:], *filter(None, [name])],
                input=b"" if name else source.encode(),
                cwd=folder,
                capture_output=True,
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
    found = re.search(says, (done.stderr + done.stdout).decode(errors="replace"))
    return int(found[1]) if found and done.returncode else None
