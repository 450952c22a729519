"""Code that does not parse: the language's fault to find, or else our own limit."""

import re
from collections.abc import Callable

from think_different.review.checks.parsers import broken_line
from think_different.review.code import COMMENTS, STRINGS, Code, parser, text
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


def check(code: Code, language: str, from_ruff: int | None) -> list[Finding]:
    """Python may be newer than the interpreter that runs us, so ruff must refuse it too."""
    if not (line := from_ruff or _stumble(code, language)):
        return []
    confirmed = broken_line(code.source, language) if from_ruff or language != "python" else None
    line = min(from_ruff or confirmed or line, code.source.rstrip().count("\n") + 1)
    if confirmed:
        return [Finding("syntax-error", line, line)]
    if language != "python" and _has_unpaired_brackets(code):
        return [Finding("syntax-error", line, line).lower("medium", "unconfirmed")]
    return [Finding("partly-read", line, line)]


def _has_unpaired_brackets(code: Code) -> bool:
    """No new syntax explains that. Strings may be misread, so it must hold with them too."""
    quoted = "".join(map(text, code.nodes(*STRINGS, *COMMENTS, "regex", "char_literal")))
    surplus = (
        (code.source.count(a) - code.source.count(b), quoted.count(a) - quoted.count(b))
        for a, b in ("()", "[]", "{}")
    )
    return any(in_all and in_all != in_quoted for in_all, in_quoted in surplus)


def _stumble(code: Code, language: str) -> int | None:
    if not code.root.has_error:
        return None
    source = code.source
    for lacked, known in _GAPS.get(language, ()):
        source = re.sub(lacked, known, source)
    node = parser(language).parse(source.encode()).root_node
    if not node.has_error:
        return None
    while not node.is_error and (inner := next((c for c in node.children if c.has_error), None)):
        node = inner
    return node.start_point[0] + 1


def _without_type_arguments(written: str) -> str:
    """For sql<Row[]>`…`. The text may open with an earlier `<`, which stays, as do its lines."""
    depth = 0
    for bracket in reversed(list(re.finditer(r"<|(?<!=)>", written))):
        depth += 1 if bracket[0] == ">" else -1
        if not depth:
            return written[: bracket.start()] + "\n" * written.count("\n", bracket.start()) + "`"
    return written
