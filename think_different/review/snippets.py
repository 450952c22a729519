"""Reviews a text that an agent sent: code, a diff, or by mistake something else."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from think_different.errors import UsageError
from think_different.locales import review as words
from think_different.review import analysis, diffs, grammar, shown_diffs, sources
from think_different.review.report import FileDiff, Report
from think_different.workspace.secrets import mask

_SUFFIXES = (".py", ".js", ".ts", ".tsx", ".go", ".rs")
_PATH = r"(?:\w:|file:|https?:)?[\w.~@/\\*-]+|(?:\w:|[.~]*)[/\\][\w.~@/\\ -]+"
_FENCED = r"(?ms)^```[\w+-]*[ \t]*\n(.*?)^```"
_LIKE_CODE = r"[{};]\s*$|^\s*(?:def|class|import|from|func|fn|use|package) \S+(?: import|[(:]|$)"
_LIKE_PROSE = r"(?:[^\W\d_]+,? ){3}[^\W\d_]|[一-鿿]{4}|^[^=(){}\[\];]*$"


class NotCodeError(UsageError):
    """The text is a path or prose, on which a verdict would mislead."""


def review(text: str, filename: str = "", is_diff: bool | None = None) -> Report:
    if is_diff or (is_diff is None and diffs.is_diff(text)):
        return Report(
            analysis.analyse(diffs.fragments(text)), is_diff=True, read_diffs=partial(_diffs, text)
        )
    lines = [line.strip().strip("`\"'") for line in text.splitlines() if line.strip()]
    if lines and all(re.fullmatch(_PATH, n) and re.search(r"[./\\]", n) for n in lines):
        raise NotCodeError(words.ONLY_A_PATH.format(path=mask(lines[0])[:200]))
    suffix, errors = _best_grammar(text)
    if errors and re.search(_FENCED, text):
        text = _only_fenced(text)
        suffix, errors = _best_grammar(text)
    source = sources.from_bytes(filename or f"code{suffix}", text.encode())
    if len(text.split()) < 2 and re.fullmatch(r"\s*\w*\s*", text):
        raise NotCodeError(words.ONLY_PROSE)
    may_be_prose = errors or not re.search(r"[=(#/]|^[\0-\x7f]*$", text)
    if source.language and may_be_prose and _is_prose(text):
        raise NotCodeError(words.ONLY_PROSE)
    [file] = analysis.analyse([source])
    # Java is not broken JavaScript, though that grammar may fit it best.
    if not filename and suffix != ".py":
        for index, finding in enumerate(file.findings):
            if finding.rule == "syntax-error":
                unparsed = replace(finding, rule="partly-read", severity_override=None, lowered="")
                file.findings[index] = unparsed
    return Report([file])


def _diffs(text: str) -> Iterator[FileDiff]:
    for file in diffs.parse(text):
        old, new = diffs.names(file)
        yield new or old or "", shown_diffs.from_patch((old, new), file)


def _best_grammar(text: str) -> tuple[str, int]:
    """The suffix whose grammar finds the fewest errors, and their number."""

    def errors(suffix: str) -> int:
        root = grammar.parse(text[:20_000], sources.LANGUAGES[suffix])
        return max(len(re.findall(r"\((?:ERROR|MISSING)", str(root))), 1) if root.has_error else 0

    preferred = (".js",) if re.search(r"(?m);$", text) else ()
    counts = {suffix: errors(suffix) for suffix in (*preferred, *_SUFFIXES)}
    return min(counts.items(), key=lambda pair: pair[1])


def _only_fenced(text: str) -> str:
    """The code in Markdown fences. Other lines are left blank, so that it keeps its numbers."""
    parts = re.split(_FENCED, text)
    outside = ("\n" * (prose.count("\n") + 1) for prose in parts[::2])
    return "".join(gap + code for gap, code in zip(outside, parts[1::2], strict=False))


def _is_prose(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    if any(re.search(_LIKE_CODE, line) for line in lines):
        return False
    return sum(bool(re.search(_LIKE_PROSE, line)) for line in lines) > len(lines) / 2
