"""A report for a terminal: the verdict, then what blocks, rule by rule, in the room there is."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from os import terminal_size

from click import style

from think_different.locales import Language
from think_different.locales import review as words
from think_different.markers import HATS
from think_different.review import model_text
from think_different.review.analysis import File
from think_different.review.report import Report
from think_different.review.rules import RULES, SEVERITIES, Finding
from think_different.text import shorten

Group = list[tuple[File, Finding]]

# Places shown for a rule that blocks, and for one that does not, from the fullest layout down.
_LAYOUTS = ((20, 20), (20, 3), (10, 1), (20, 0), (10, 0), (5, 0), (3, 0), (2, 0), (1, 0), (0, 0))
_FOR_THE_PROMPT = 2
_COLOURS = {"critical": "red", "high": "red", "medium": "yellow", "low": "cyan"}
_COLOURS |= {"reject": "red", "caution": "yellow", "incomplete": "yellow", "approve": "green"}


def as_text(report: Report, language: Language, size: terminal_size | None) -> str:
    """With no `size`, all of it. No colour code comes from the code under review."""
    screen = _Screen(report, language, size.columns if size else None)
    groups = _groups(report)
    facts = [f"⚪ {model_text.inline(each[language])}" for each in model_text.facts(report)]
    if size is None:
        body = [line for each in groups for line in screen.group(each, len(each))]
        return "\n\n".join("\n".join(each) for each in (screen.head(), body, facts) if each)
    head = screen.head()
    room = max(size.lines - _FOR_THE_PROMPT - len(head) - 2, 4)
    for blocking, other in _LAYOUTS:
        shown = [blocking if each[0][1].blocks else other for each in groups]
        body = [
            n for each, most in zip(groups, shown, strict=True) for n in screen.group(each, most)
        ]
        if len(body) <= room:
            break
        # Where a blocker is matters more than the name of a rule that does not block.
        needed = sum(len(screen.group(each, blocking)) for each in groups if each[0][1].blocks)
        if 0 < blocking <= 3 and needed < room:
            break
    left_out = len(body) > room or any(len(g) > n for g, n in zip(groups, shown, strict=True))
    if len(body) > room:
        body[room - 1 :] = [words.MORE_RULES.format(n=len(body) - room + 1)[language]]
    spare = min(room - len(body), 3)
    body += [style(screen.fit(each), dim=True) for each in facts[:spare]]
    hint = [style(words.SEE_ALL[language], dim=True)] if left_out or len(facts) > spare else []
    return "\n".join([*head, *([""] if body else []), *body, *hint])


def _groups(report: Report) -> list[Group]:
    groups: dict[tuple[str, str], Group] = defaultdict(list)
    for file, each in report.findings():
        groups[each.rule, each.severity].append((file, each))
    order = list(RULES)
    return sorted(
        groups.values(),
        key=lambda g: (SEVERITIES.index(g[0][1].severity), order.index(g[0][1].rule)),
    )


class _Screen:
    def __init__(self, report: Report, language: Language, columns: int | None) -> None:
        self.report, self.language, self.columns = report, language, max(columns or 10_000, 40)

    def head(self) -> list[str]:
        name = words.VERDICTS[self.report.verdict][self.language]
        lines = self._wrapped(model_text.inline(f"🔵 {name}  {self.report.reason[self.language]}"))
        coloured = style(name, _COLOURS[self.report.verdict], bold=True)
        return [lines[0].replace(name, coloured, 1), *lines[1:]]

    def group(self, group: Group, most: int) -> list[str]:
        file, first = group[0]
        rule, severity = RULES[first.rule], words.SEVERITIES[first.severity][self.language]
        tags = [f"CWE-{rule.cwe}"] if rule.cwe else []
        if not most:
            tags = [f"{file.source.path}:{first.line}{' …' * (len(group) > 1)}"]
        title = f"{HATS[rule.hat].emoji} {severity}  {first.rule} ×{len(group)}  {''.join(tags)}"
        coloured = style(severity, _COLOURS[first.severity], bold=first.blocks)
        lines = [self.fit(model_text.inline(title).rstrip()).replace(severity, coloured, 1)]
        for file, each in group[:most]:
            lines += self._place(file, each, with_code=most > 2 and (each.blocks or most > 3))
        if most > 1 or (most and first.blocks):
            more = words.MORE_PLACES.format(n=len(group) - most)[self.language]
            lines += [f"   {more}"] if len(group) > most > 2 else []
            lines.append(self.fit(f"   🟢 {first.remedy[self.language]}"))
        return lines

    def _place(self, file: File, finding: Finding, *, with_code: bool) -> Iterator[str]:
        message = finding.message[self.language]
        yield self.fit(model_text.inline(f"   {file.source.path}:{finding.line}  {message}"))
        if with_code and not file.source.skipped:
            code = file.source.text.split("\n", finding.line)[finding.line - 1 : finding.line]
            yield style(
                self.fit(f"       {model_text.inline(shorten(''.join(code), 96))}"), dim=True
            )

    def fit(self, line: str) -> str:
        return line if self._fitting(line) == len(line) else f"{line[: self._fitting(line) - 1]}…"

    def _wrapped(self, text: str) -> list[str]:
        lines = []
        while (end := self._fitting(text)) < len(text):
            space = text.rfind(" ", end // 2, end + 1)
            end = space if space > 0 else end
            lines.append(text[:end])
            text = f"   {text[end:].lstrip()}"
        return [*lines, text]

    def _fitting(self, line: str) -> int:
        """How many of its characters fit in a row."""
        used = 0
        for index, character in enumerate(line):
            used += 2 if unicodedata.east_asian_width(character) in "WF" else 1
            if used > self.columns:
                return index
        return len(line)
