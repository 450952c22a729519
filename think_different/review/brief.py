"""What a model is shown of a review. Its secrets are masked, since the journal keeps it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from think_different.harness.attachments import Attachment
from think_different.harness.events import FrozenModel
from think_different.locales import COMMA, SPACE, Language
from think_different.locales import review as words
from think_different.review import model_text
from think_different.review.report import Report
from think_different.review.sources import Source
from think_different.text import TASK_LIMIT, size_of


class ReviewBrief(FrozenModel):
    """The input of a review's workflow: the measured facts, the verdict, and the files to patch.

    A source that is attached whole has no text here. The `unread` files were past the size limit.
    """

    facts: str
    verdict: str
    sources: tuple[Source, ...]
    unread: tuple[str, ...] = ()

    def sources_from(self, attachments: Sequence[Attachment]) -> list[Source]:
        texts = {file.name: file.text for file in reversed(attachments)}
        return [replace(s, text=s.text or texts.get(s.path, "")) for s in self.sources]


def brief_of(report: Report, language: Language) -> tuple[ReviewBrief, list[Attachment]]:
    """Return the brief, and the code or the diff to attach."""
    attached: dict[str, Attachment] = {}
    hidden, unread = [], []
    room = TASK_LIMIT
    for path, file in _material(report):
        if file is None:
            hidden.append(path)
        elif size_of(file.text) > room:
            unread.append(path)
        else:
            attached[path] = file
            room -= size_of(file.text)
    verdict = words.COMPUTED.format(verdict=words.VERDICTS[report.verdict], why=report.reason)
    if hidden:
        verdict = SPACE.join([verdict, words.NOT_SHOWN.format(names=COMMA.join(hidden))])
    sources = (f.source for f in report.files if f.metrics and f.source.path in attached)
    brief = ReviewBrief(
        facts=f"Measured facts:\n{model_text.as_text(report)}",
        verdict=verdict[language],
        sources=tuple(s if report.is_diff else replace(s, text="") for s in sources),
        unread=tuple(unread),
    )
    return brief, [*attached.values()]


def _material(report: Report) -> Iterator[tuple[str, Attachment | None]]:
    """Each file's path, with its diff or its code. Files with the most findings come first."""
    counts = {file.source.path: len(file.findings) for file in report.files}
    if report.is_diff:
        for path, diff in sorted(report.read_diffs(), key=lambda pair: -counts.get(pair[0], 0)):
            yield path, None if diff is None else Attachment(f"The change to {path}", diff)
        return
    for file in sorted(report.files, key=lambda file: -len(file.findings)):
        source = file.source
        if file.metrics and source.text.strip():
            yield source.path, Attachment(source.path, source.text)
        elif source.is_code and not file.metrics:
            yield source.path, None
