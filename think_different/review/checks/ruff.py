"""Python's security rules and its syntax errors, from ruff."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ruff import find_ruff_bin

from think_different.errors import ThinkError
from think_different.locales import review as words
from think_different.review.code import CallSite, finding_at, text
from think_different.review.flow import TaintTracker
from think_different.review.rules import Finding, Taint
from think_different.review.values import Values

_CODES = {
    "code-injection": "S102 S307",
    "shell-injection": "S602 S604 S605",
    "sql-injection": "S610 S611",
    "html-injection": "S308 S701 S702 S704",
    "unsafe-deserialisation": "S301 S302 S506",
    "tls-unverified": "S323 S501 S507",
    "weak-crypto": "S303 S304 S305 S324 S502 S505",
    "check-then-use": "S306",
    "no-timeout": "S113",
    "unsafe-setting": "S103 S201 S202",
}
_RULES = {code: rule for rule, codes in _CODES.items() for code in codes.split()}
_HARMLESS_IF_TRUSTED = ("S102", "S307", "S602", "S604", "S605", "S308", "S704")
_TEMPLATES = ("S701", "S702")
_MODULES = (
    r"(?<![\w.])(os|subprocess|pickle|marshal|shelve|dill|yaml|requests|httpx|ssl|hashlib|tempfile|"
    r"tarfile|jinja2|paramiko|markupsafe)\b(\.)?"
)

Diagnostic = tuple[str, int, int]
"""A code, and the row and column at which it starts."""


def run(sources: Sequence[str]) -> list[list[Diagnostic]]:
    """Each source's diagnostics. ruff reads copies, so that no project setting applies."""
    diagnostics: list[list[Diagnostic]] = [[] for _ in sources]
    if not sources:
        return diagnostics
    with tempfile.TemporaryDirectory() as folder:
        for number, source in enumerate(sources):
            with_imports = f"{_implied_imports(source)}\n{source}"
            Path(folder, f"{number}.py").write_bytes(with_imports.encode())
        flags = "--isolated --no-cache --exit-zero --no-respect-gitignore --target-version py314"
        command = [find_ruff_bin(), "check", *flags.split(), "--output-format=json"]
        command += ["--ignore-noqa", f"--select={','.join(_RULES)}", "."]
        process = subprocess.run(command, cwd=folder, env={}, capture_output=True, encoding="utf-8")
    if process.returncode:
        raise ThinkError(words.TOOL_FAILED.format(tool="ruff", cause=process.stderr.strip()[-300:]))
    for entry in json.loads(process.stdout):
        number = int(Path(entry["filename"]).stem)
        row = max(entry["location"]["row"] - 1, 1)  # The first row holds the implied imports.
        diagnostics[number].append((entry["code"], row, entry["location"]["column"]))
    return diagnostics


def _implied_imports(source: str) -> str:
    """An import line for modules that a hunk uses without importing, so that ruff knows them."""
    mentions = set(re.findall(_MODULES, source)) if "__future__" not in source else set()
    unbound = sorted(name for name, dot in mentions if dot and (name, "") not in mentions)
    return f"import {', '.join(unbound)}" if unbound else ""


def syntax_error_line(diagnostics: Sequence[Diagnostic]) -> int | None:
    return next((row for code, row, _ in diagnostics if code not in _RULES), None)


def findings(diagnostics: Sequence[Diagnostic], values: Values) -> Iterator[Finding]:
    lines = values.code.source.split("\n")
    calls = {call.node.id: call for call in values.code.calls}
    tracker = TaintTracker(values)
    for code, row, column in diagnostics:
        if code not in _RULES:
            continue
        point = (row - 1, len(lines[row - 1][: column - 1].encode()))
        node = values.code.root.named_descendant_for_point_range(point, point)
        around = (calls.get(outer.id) for outer in values.code.ancestors(node)) if node else ()
        call = next(filter(None, around), None)
        if call is None:
            yield Finding(_RULES[code], row, row, code)
        elif not _is_harmless(code, call, values):
            taint = _taint(code, call, tracker, values)
            yield finding_at(_RULES[code], call.node, call.name, taint)


def _taint(code: str, call: CallSite, tracker: TaintTracker, values: Values) -> Taint | None:
    if code in _TEMPLATES:
        # Most templates that do not escape make no web page.
        is_explicit = re.search(r"autoescape\s*=\s*False", text(call.node))
        is_page = re.search(r"""["'][^\s:"']*\.html?["']|</\w+>""", values.code.source)
        return Taint.CALLER if is_explicit or is_page else Taint.UNKNOWN
    if not _RULES[code].endswith(("injection", "deserialisation")):
        return None
    by_position = [node for node in call.arguments[:1] if node.type != "keyword_argument"]
    return max(tracker.taint(*by_position or call.arguments), Taint.UNKNOWN)


def _is_harmless(code: str, call: CallSite, values: Values) -> bool:
    if code == "S202":
        return "filter=" in text(call.node)
    if code == "S301":
        return re.match(r"\w+\.loads\(\w+\.dumps\(", text(call.node)) is not None
    return code in _HARMLESS_IF_TRUSTED and any(map(values.is_trusted, call.arguments[:1]))
