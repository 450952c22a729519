"""A report as coloured text for a terminal: the verdict, then the findings by rule."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from os import terminal_size

from click import style

from think_different.locales import Language
from think_different.locales import review as words
from think_different.markers import HATS
from think_different.review.analysis import ReviewedFile
from think_different.review.model_text import facts, one_line
from think_different.review.report import Report
from think_different.review.rules import RULES, SEVERITIES, Finding
from think_different.text import shorten

Group = list[tuple[ReviewedFile, Finding]]
"""The findings of one rule at one severity."""

# Places shown for a rule that blocks, and for one that does not, from the fullest layout down.
_LAYOUTS = ((20, 20), (20, 3), (10, 1), (20, 0), (10, 0), (5, 0), (3, 0), (2, 0), (1, 0), (0, 0))
_PROMPT_LINES = 2
_COLOURS = {"critical": "red", "high": "red", "medium": "yellow", "low": "cyan"}
_COLOURS |= {"reject": "red", "caution": "yellow", "incomplete": "yellow", "approve": "green"}


def as_text(report: Report, language: Language, size: terminal_size | None) -> str:
    """As much as fits in `size`, or else everything. Control codes in the source are escaped."""
    renderer = _Renderer(report, language, size.columns if size else None)
    head = renderer.head()
    groups = _groups(report)
    fact_lines = [f"⚪ {one_line(fact[language])}" for fact in facts(report)]
    if size is None:
        body = [line for group in groups for line in renderer.group(group, len(group))]
        return "\n\n".join("\n".join(part) for part in (head, body, fact_lines) if part)
    room = max(size.lines - _PROMPT_LINES - len(head) - 2, 4)
    for blocking, other in _LAYOUTS:
        layout = [(group, blocking if _blocks(group) else other) for group in groups]
        body = [line for group, limit in layout for line in renderer.group(group, limit)]
        if len(body) <= room:
            break
        # Where a blocker is matters more than the name of a rule that does not block.
        needed = sum(len(renderer.group(group, blocking)) for group in groups if _blocks(group))
        if 0 < blocking <= 3 and needed < room:
            break
    left_out = len(body) > room or any(len(group) > limit for group, limit in layout)
    if len(body) > room:
        body[room - 1 :] = [words.MORE_RULES.format(n=len(body) - room + 1)[language]]
    spare = min(room - len(body), 3)
    body += [style(renderer.fit(line), dim=True) for line in fact_lines[:spare]]
    lines = [*head, "", *body] if body else head
    if left_out or len(fact_lines) > spare:
        lines.append(style(words.SEE_ALL[language], dim=True))
    return "\n".join(lines)


def _blocks(group: Group) -> bool:
    return group[0][1].blocks


def _groups(report: Report) -> list[Group]:
    groups: dict[tuple[str, str], Group] = defaultdict(list)
    for file, finding in report.findings():
        groups[finding.rule, finding.severity].append((file, finding))
    order = list(RULES)
    return sorted(
        groups.values(),
        key=lambda g: (SEVERITIES.index(g[0][1].severity), order.index(g[0][1].rule)),
    )


class _Renderer:
    """Renders the parts of a report as lines that fit the terminal's width."""

    def __init__(self, report: Report, language: Language, columns: int | None) -> None:
        self.report = report
        self.language = language
        self.columns = max(columns or 10_000, 40)

    def head(self) -> list[str]:
        name = words.VERDICTS[self.report.verdict][self.language]
        lines = self._wrapped(one_line(f"🔵 {name}  {self.report.reason[self.language]}"))
        coloured = style(name, _COLOURS[self.report.verdict], bold=True)
        return [lines[0].replace(name, coloured, 1), *lines[1:]]

    def group(self, group: Group, limit: int) -> list[str]:
        """A rule's title, up to `limit` of its places, and its remedy."""
        file, first = group[0]
        rule = RULES[first.rule]
        severity = words.SEVERITIES[first.severity][self.language]
        if limit:
            tag = f"CWE-{rule.cwe}" if rule.cwe else ""
        else:
            tag = f"{file.source.path}:{first.line}{' …' if len(group) > 1 else ''}"
        title = f"{HATS[rule.hat].emoji} {severity}  {first.rule} ×{len(group)}  {tag}"
        coloured = style(severity, _COLOURS[first.severity], bold=first.blocks)
        lines = [self.fit(one_line(title).rstrip()).replace(severity, coloured, 1)]
        for file, finding in group[:limit]:
            lines += self._finding(
                file, finding, with_code=limit > 2 and (finding.blocks or limit > 3)
            )
        if limit > 1 or (limit and first.blocks):
            if len(group) > limit > 2:
                lines.append(f"   {words.MORE_PLACES.format(n=len(group) - limit)[self.language]}")
            lines.append(self.fit(f"   🟢 {first.remedy[self.language]}"))
        return lines

    def _finding(self, file: ReviewedFile, finding: Finding, *, with_code: bool) -> Iterator[str]:
        message = finding.message[self.language]
        yield self.fit(one_line(f"   {file.source.path}:{finding.line}  {message}"))
        if with_code and not file.source.skipped:
            code = file.source.text.split("\n", finding.line)[finding.line - 1 : finding.line]
            yield style(self.fit(f"       {one_line(shorten(''.join(code), 96))}"), dim=True)

    def fit(self, line: str) -> str:
        end = self._fitting(line)
        return line if end == len(line) else f"{line[: end - 1]}…"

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
