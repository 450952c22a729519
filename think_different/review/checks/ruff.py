"""Python's security rules and its syntax errors, from ruff."""

import json
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ruff import find_ruff_bin

from think_different.errors import ThinkError
from think_different.locales import review as words
from think_different.review.code import Call, found, text
from think_different.review.flow import Flow
from think_different.review.rules import Finding, Reach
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
_HARMLESS_IF_FIXED = ("S102", "S307", "S602", "S604", "S605", "S308", "S704")
_TEMPLATES = ("S701", "S702")
_MODULES = (
    r"(?<![\w.])(os|subprocess|pickle|marshal|shelve|dill|yaml|requests|httpx|ssl|hashlib|tempfile|"
    r"tarfile|jinja2|paramiko|markupsafe)\b(\.)?"
)

Report = tuple[str, int, int]
"""A code, and the row and column at which it starts."""


def run(sources: Sequence[str]) -> list[list[Report]]:
    """On copies, so that no project setting applies and a text need not be a file."""
    reports: list[list[Report]] = [[] for _ in sources]
    if not sources:
        return reports
    with tempfile.TemporaryDirectory() as folder:
        for number, source in enumerate(sources):
            Path(folder, f"{number}.py").write_bytes(
                f"{_implied_imports(source)}\n{source}".encode()
            )
        flags = "--isolated --no-cache --exit-zero --no-respect-gitignore --target-version py314"
        command = [find_ruff_bin(), "check", *flags.split(), "--output-format=json"]
        command += ["--ignore-noqa", f"--select={','.join(_RULES)}", "."]
        done = subprocess.run(command, cwd=folder, env={}, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise ThinkError(words.TOOL_FAILED.format(tool="ruff", cause=done.stderr.strip()[-300:]))
    for each in json.loads(done.stdout):
        place = each["location"]
        reports[int(Path(each["filename"]).stem)].append(
            (each["code"], max(place["row"] - 1, 1), place["column"])
        )
    return reports


def _implied_imports(source: str) -> str:
    """ruff knows a module by its import, which a hunk or a snippet often leaves out."""
    mentions = set(re.findall(_MODULES, source)) if "__future__" not in source else set()
    unbound = sorted(name for name, dot in mentions if dot and (name, "") not in mentions)
    return f"import {', '.join(unbound)}" if unbound else ""


def broken_line(reports: Sequence[Report]) -> int | None:
    return next((row for code, row, _ in reports if code not in _RULES), None)


def findings(reports: Sequence[Report], values: Values) -> list[Finding]:
    lines = values.code.source.split("\n")
    calls = {call.node.id: call for call in values.code.calls}
    flow, result = Flow(values), []
    for code, row, column in reports:
        if code not in _RULES:
            continue
        point = (row - 1, len(lines[row - 1][: column - 1].encode()))
        node = values.code.root.named_descendant_for_point_range(point, point)
        around = (calls.get(each.id) for each in values.code.ancestors(node)) if node else ()
        call = next(filter(None, around), None)
        if call is None:
            result.append(Finding(_RULES[code], row, row, code))
        elif not _is_harmless(code, call, values):
            result.append(
                found(_RULES[code], call.node, call.name, _reach(code, call, flow, values))
            )
    return result


def _reach(code: str, call: Call, flow: Flow, values: Values) -> Reach | None:
    if code in _TEMPLATES:
        # Most templates that do not escape make no web page.
        meant = re.search(r"autoescape\s*=\s*False", text(call.node))
        is_page = re.search(r"""["'][^\s:"']*\.html?["']|</\w+>""", values.code.source)
        return Reach.GIVEN if meant or is_page else Reach.UNKNOWN
    if not _RULES[code].endswith(("injection", "deserialisation")):
        return None
    by_position = [each for each in call.arguments[:1] if each.type != "keyword_argument"]
    return max(flow.reach(*by_position or call.arguments), Reach.UNKNOWN)


def _is_harmless(code: str, call: Call, values: Values) -> bool:
    if code == "S202":
        return "filter=" in text(call.node)
    if code == "S301":
        return re.match(r"\w+\.loads\(\w+\.dumps\(", text(call.node)) is not None
    return code in _HARMLESS_IF_FIXED and any(map(values.is_fixed, call.arguments[:1]))
