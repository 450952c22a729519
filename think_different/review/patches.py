"""Checks a model's patch, which is offered only if it applies, parses and adds no finding."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from think_different.errors import ThinkError
from think_different.harness.requests import Verdict
from think_different.locales import COMMA, Language
from think_different.locales import review as words
from think_different.review.analysis import ReviewedFile, analyse
from think_different.review.rules import RULES
from think_different.review.sources import Source
from think_different.review.waivers import ANY_WAIVER
from think_different.text import UTF_8
from think_different.workspace.secrets import MASK

# An unclosed fence matches too, or the search would read to the end again from each later one.
_FENCED = r"(?ms)^(`{3,})(?:diff|patch)?[ \t]*\n(?=diff |--- )(.*?)(?:^(\1)[ \t]*$|\Z)"
_HEADER = r"(?m)^--- .*\n\+\+\+ (.*)\n"


class RefusedError(ThinkError):
    """A patch failed its check. The message says why."""


def split_prose_and_diff(reply: str) -> tuple[str, str]:
    if diff := "".join(body for _, body, closed in re.findall(_FENCED, reply) if closed):
        return re.sub(_FENCED, lambda match: "" if match[3] else match[0], reply).strip(), diff
    start = re.search(_HEADER, reply)
    return (reply[: start.start()].strip(), reply[start.start() :]) if start else (reply, "")


def check_patch(sources: Sequence[Source], language: Language, diff: str) -> Verdict:
    """Check a diff. The output is the diff to offer, or else why there is none."""
    try:
        return Verdict(True, verified(diff, sources))
    except RefusedError as refusal:
        return Verdict(False, refusal.text[language])


def verified(diff: str, sources: Sequence[Source]) -> str:
    """Apply a diff in memory, check it, and return it regenerated, since models miscount lines."""
    before = {s.path: replace(s, changed=None) for s in sources if not s.fragment}
    after: dict[str, Source] = {}
    _, *parts = re.split(_HEADER, diff)
    for name, hunks in zip(parts[::2], parts[1::2], strict=True):
        name = name.partition("\t")[0].strip()
        path = next((p for p in (name.removeprefix("b/"), name, name[1:]) if p in before), None)
        if path is None:
            raise RefusedError(words.OTHER_FILE.format(path=name[:80]))
        if (encoding := before[path].encoding) != UTF_8:
            raise RefusedError(words.NOT_UTF_8.format(path=path, encoding=encoding))
        current = after.get(path, before[path])
        after[path] = replace(current, text=_applied(current, hunks))
    pairs = [(before[path], new) for path, new in after.items() if new.text != before[path].text]
    if not pairs:
        raise RefusedError(words.CHANGES_NOTHING)
    for old, new in pairs:
        _refuse_if_worse(old, new)
    return "".join(_unified_diff(old, new) for old, new in pairs)


def _applied(source: Source, hunks: str) -> str:
    """Apply hunks by their content. A line number only chooses among equal matches."""
    lines = source.text.split("\n")
    trimmed = [line.rstrip() for line in lines]
    result: list[str] = []
    position = 0
    for hint, body in _hunks(hunks):
        old = [line[1:].rstrip() for line in body if line[0] != "+"]
        places = [n for n in range(position, len(lines)) if trimmed[n : n + len(old)] == old]
        if not places:
            raise RefusedError(words.DOES_NOT_APPLY.format(path=source.path))
        start = min(places, key=lambda n: abs(n - hint + bool(old)))
        result += lines[position:start]
        position = start
        for line in body:
            if line[0] == "+":
                result.append(line[1:])
                continue
            if line[0] == " ":
                result.append(lines[position])
            position += 1
    return "\n".join(result + lines[position:])


def _hunks(text: str) -> Iterator[tuple[int, list[str]]]:
    _, *parts = re.split(r"(?m)^@@(?: -(\d{1,9}))?.*\n", text)
    for hint, body in zip(parts[::2], parts[1::2], strict=True):
        lines = [line or " " for line in body.rstrip("\n").split("\n")]
        yield int(hint or 0), [line for line in lines if line[0] in " +-"]


def _refuse_if_worse(old: Source, new: Source) -> None:
    [before], [after] = analyse([old]), analyse([new])
    broken = any(finding.rule == "syntax-error" for finding in after.findings)
    if not after.metrics or broken or after.partly_read > before.partly_read:
        raise RefusedError(words.DOES_NOT_PARSE.format(path=new.path))
    new_findings = _finding_counts(after) - _finding_counts(before)
    added = list(dict.fromkeys(rule for rule, _ in new_findings))
    if added or len(re.findall(ANY_WAIVER, new.text)) > len(re.findall(ANY_WAIVER, old.text)):
        raise RefusedError(words.ADDS_FINDINGS.format(rules=COMMA.join(added or ["waiver"])))


def _finding_counts(file: ReviewedFile) -> Counter[tuple[str, str]]:
    """Count findings by rule, and critical ones by subject too: `exec` for `eval` is a new one."""
    return Counter(
        (f.rule, f.subject if RULES[f.rule].severity == "critical" else "") for f in file.findings
    )


def _unified_diff(old: Source, new: Source) -> str:
    """Write a diff, shrinking its context to avoid masked lines, which would not apply."""
    ending = "\r\n" if old.crlf else "\n"
    bom = "\ufeff" if old.bom else ""
    saved = (bom + source.text.replace("\n", ending) for source in (old, new))
    sides = [re.findall(r"[^\n]*\n|[^\n]+", text) for text in saved]
    names = [f"{side}/{old.path.lstrip('/')}" for side in "ab"]
    for context in (3, 2, 1):
        lines = difflib.unified_diff(sides[0], sides[1], names[0], names[1], n=context)
        diff = "".join(
            n if n.endswith("\n") else f"{n}\n\\ No newline at end of file\n" for n in lines
        )
        if MASK not in diff:
            return diff
    raise RefusedError(words.TOUCHES_SECRET)
