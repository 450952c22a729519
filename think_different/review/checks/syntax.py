"""Syntax errors outside Python, whose own come from ruff."""

import re
from collections.abc import Callable

from think_different.review.code import Code, parser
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


def check(code: Code, language: str) -> list[Finding]:
    if not code.root.has_error:
        return []
    source = code.source
    for lacked, known in _GAPS.get(language, ()):
        source = re.sub(lacked, known, source)
    node = parser(language).parse(source.encode()).root_node
    if not node.has_error:
        return []
    while not node.is_error and (inner := next((c for c in node.children if c.has_error), None)):
        node = inner
    line = min(node.start_point[0], code.source.rstrip().count("\n")) + 1
    return [Finding("syntax-error", line, line)]


def _without_type_arguments(written: str) -> str:
    """For sql<Row[]>`…`. The text may open with an earlier `<`, which stays, as do its lines."""
    depth = 0
    for bracket in reversed(list(re.finditer(r"<|(?<!=)>", written))):
        depth += 1 if bracket[0] == ">" else -1
        if not depth:
            return written[: bracket.start()] + "\n" * written.count("\n", bracket.start()) + "`"
    return written
