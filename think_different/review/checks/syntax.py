"""Finds syntax errors, and tells them from gaps in our grammars. The code is never run."""

import re
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

from think_different.review import grammar
from think_different.review.code import ParsedFile, text
from think_different.review.rules import Finding

Gaps = tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...]

_JSX_GAPS: Gaps = (("&", "|"),)
_TYPESCRIPT_GAPS: Gaps = (
    (r"""\bimport\(["'][^"'\n]*["']\)""", "Imported"),
    (r"(?m)^[ \t]+global \{", "declare global {"),
    (r"\bexport type \*", "export *"),
    (r"(?<=[<,]) ?(?:in |out ){1,2}(?=\w)", ""),
    (r"(?<=\w)<[^`]{1,600}?>`", lambda generic: _without_type_arguments(generic[0])),
)
# Valid syntax that a grammar lacks, with something like it that the grammar has.
_GAPS: dict[str, Gaps] = {
    "javascript": _JSX_GAPS,
    "typescript": _TYPESCRIPT_GAPS,
    "tsx": (*_JSX_GAPS, *_TYPESCRIPT_GAPS),
    "rust": ((r"\bsafe (?=fn |static )", ""),),
}
_TIMEOUT_SECONDS = 30
# What a compiler takes and Node does not: JSX, Flow and decorators.
_DIALECT = r"(?m)@flow|^\s*@\w|</\w*>|/>|[=(]\s*<\w|\bimport type\b"
_TSC = ("tsc", "--noEmit", "--noResolve", "--jsx", "preserve", "--target", "esnext")


def check(code: ParsedFile, language: str, ruff_line: int | None) -> list[Finding]:
    """Report a syntax error. In Python ruff must agree, as the code may be newer than we are."""
    if not (line := ruff_line or _grammar_error_line(code, language)):
        return []
    can_confirm = ruff_line or language != "python"
    confirmed = _official_error_line(code.source, language) if can_confirm else None
    line = min(ruff_line or confirmed or line, code.source.rstrip().count("\n") + 1)
    if confirmed:
        return [Finding("syntax-error", line, line)]
    if language != "python" and _has_unpaired_brackets(code):
        return [Finding("syntax-error", line, line).lower("medium", "unconfirmed")]
    return [Finding("partly-read", line, line)]


def _has_unpaired_brackets(code: ParsedFile) -> bool:
    """Whether brackets are unbalanced, both with and without strings, which may be misread."""
    literals = code.nodes(*grammar.STRINGS, *grammar.COMMENTS, "regex", "char_literal")
    quoted = "".join(map(text, literals))
    surplus = (
        (code.source.count(a) - code.source.count(b), quoted.count(a) - quoted.count(b))
        for a, b in ("()", "[]", "{}")
    )
    return any(in_all and in_all != in_quoted for in_all, in_quoted in surplus)


def _grammar_error_line(code: ParsedFile, language: str) -> int | None:
    if not code.root.has_error:
        return None
    source = code.source
    for unsupported, supported in _GAPS.get(language, ()):
        source = re.sub(unsupported, supported, source)
    node = grammar.parse(source, language)
    if not node.has_error:
        return None
    while not node.is_error and (inner := next((c for c in node.children if c.has_error), None)):
        node = inner
    return node.start_point[0] + 1


def _without_type_arguments(tagged: str) -> str:
    """Strip the type arguments from a tag such as sql<Row[]>`…`, keeping the line count."""
    depth = 0
    for bracket in reversed(list(re.finditer(r"<|(?<!=)>", tagged))):
        depth += 1 if bracket[0] == ">" else -1
        if not depth:
            return tagged[: bracket.start()] + "\n" * tagged.count("\n", bracket.start()) + "`"
    return tagged


def _official_error_line(source: str, language: str) -> int | None:
    """Ask the language's own parser. None if it accepts the text, or is not installed."""
    if language == "python":
        return _python_error_line(source)
    if language == "go":
        return _run_parser(("gofmt", "-e"), "a.go", source, r"a\.go:(\d+):")
    if language == "rust":
        commands = (("rustfmt", "--emit=stdout", f"--edition={year}") for year in (2021, 2015))
        lines = [_run_parser(c, "", source, r"(?s)error.*?<stdin>:(\d+):") for c in commands]
        return lines[0] if all(lines) else None
    if language != "javascript":
        name = "a.tsx" if language == "tsx" else "a.ts"
        pattern = r"a\.tsx?\((\d+),\d+\): error TS1(?:[01]\d\d|7\d{3})\b"
        return _run_parser(_TSC, name, source, pattern)
    if re.search(_DIALECT, source) or not grammar.parse(source, "tsx").has_error:
        return None
    pattern = r"(?s)a\.[cm]js:(\d+).*SyntaxError"
    lines = [_run_parser(("node", "--check"), name, source, pattern) for name in ("a.mjs", "a.cjs")]
    return max(filter(None, lines)) if all(lines) else None


def _python_error_line(source: str) -> int | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "a.py", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error.lineno or 1
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def _run_parser(command: tuple[str, ...], name: str, source: str, pattern: str) -> int | None:
    """Run a parser in an empty folder, free of project settings. Return its error's line."""
    if not (program := shutil.which(command[0])):
        return None
    with tempfile.TemporaryDirectory() as folder:
        if name:
            Path(folder, name).write_bytes(source.encode())
        try:
            process = subprocess.run(
                [program, *command[1:], *filter(None, [name])],
                input=b"" if name else source.encode(),
                cwd=folder,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
    match = re.search(pattern, (process.stderr + process.stdout).decode(errors="replace"))
    return int(match[1]) if match and process.returncode else None
