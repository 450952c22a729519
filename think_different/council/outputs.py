"""Writes a council's reports: a Markdown brief, JSON data, a table and an HTML page."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from think_different import pages
from think_different.council import brief, changes, comparisons, findings, stages
from think_different.council.brief import MeetingReport
from think_different.council.contribution import Claim
from think_different.council.folder import FORMAT, Folder
from think_different.council.meeting import CLASH_ROUND, Meeting
from think_different.errors import ThinkError
from think_different.locales import COMMA, Language, Text
from think_different.locales import council as words
from think_different.markers import HATS, inert
from think_different.workspace.outputs import OutputFile

_TABLE_HEAD = Text(" | ").join(words.TABLE_HEADS)
_DATA_KEYS = {"question", "matrix"}


def build(folder: Folder, language: Language) -> list[Path]:
    """Write the reports for the latest sitting and for each finished one before it."""
    meeting = folder.meeting
    if missing := [
        stage.title for stage in stages.pending_stages(meeting) if stage.round <= CLASH_ROUND
    ]:
        raise ThinkError(words.UNFINISHED.format(names=COMMA.join(missing)))
    paths = _write(meeting, folder.path, language)
    for sitting in meeting.earlier:
        if sitting.is_finished:
            paths += _write(sitting, folder.path / f"sitting-{sitting.sitting}", language)
    return paths


def files_in(path: Path) -> list[OutputFile]:
    """Return the four report files. An unrelated file under one of these names is refused."""
    return [
        OutputFile(path / "brief.md", lambda data: _contains(words.YOUR_CHOICE, data)),
        OutputFile(path / "council.json", lambda data: set(json.loads(data)) >= _DATA_KEYS),
        OutputFile(path / "six-grid.md", lambda data: _contains(_TABLE_HEAD, data)),
        OutputFile(path / "six-grid.html", pages.is_page),
    ]


def _contains(text: Text, data: bytes) -> bool:
    return text.en.encode() in data or text.zh.encode() in data


def _write(meeting: Meeting, path: Path, language: Language) -> list[Path]:
    texts = (
        as_brief(meeting, language),
        json.dumps(as_data(meeting, language), ensure_ascii=False, indent=2),
        as_table(meeting, language),
        as_page(meeting, language),
    )
    files = files_in(path)
    for file, text in zip(files, texts, strict=True):
        file.write(f"{text}\n".encode())
    return [file.path for file in files]


def escaped(text: str) -> str:
    """Escape a text so that Markdown shows it literally, with no tag, link, heading or fence."""
    text = re.sub(r"[\\`*\[\]|~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", inert(text))
    text = re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"(?m)^([ \t]*)(#|[=-]+[ \t]*$)", r"\1\\\2", text)


def with_emphasis(text: str) -> str:
    """Escape a hat's text, but keep its bold and its plain code spans, as the page does."""
    text = re.sub(r"\\\*\\\*(?=\S)([^*\n]+?)(?<=[^\s\\])\\\*\\\*", r"**\1**", escaped(text))
    return re.sub(r"\\`([^\\&`\n]+)\\`", r"`\1`", text)


def as_brief(
    meeting: Meeting, language: Language, quote: Callable[[str], str] = with_emphasis
) -> str:
    blocks = [f"# {quote(' '.join(meeting.question.split()))}", words.YOUR_CHOICE[language]]
    for heading, body in MeetingReport(meeting, language, quote).sections():
        # What was given up is the settled part of the disagreement.
        blocks += [f"{'###' if heading == words.GIVEN_UP else '##'} {heading[language]}", body]
    blocks += [f"## {words.OWN_WORDS[language]}", as_record(meeting, language, quote)]
    return "\n\n".join(blocks)


def as_record(
    meeting: Meeting,
    language: Language,
    quote: Callable[[str], str],
    hat: str | None = None,
    round_: int | None = None,
) -> str:
    """Render the transcript of the meeting, or of one hat or round."""
    report = MeetingReport(meeting, language, quote)
    blocks = []
    if hat in (None, "white") and round_ in (None, 1):
        if meeting.first_try:
            blocks.append(f"### {HATS['white'].emoji} {words.FIRST_TRY[language]}")
            blocks.append(report.spoken(meeting.first_try))
        if meeting.answered and meeting.answered.text:
            blocks += [f"### {words.YOUR_ANSWERS[language]}", quote(meeting.answered.text)]
    for (who, n), contribution in meeting.speeches.items():
        if hat in (None, who) and round_ in (None, n):
            blocks.append(f"### {HATS[who].emoji} {_turn_title(who, n)[language]}")
            if follow_up := meeting.follow_ups.get((who, n)):
                blocks.append(f"> {quote(' '.join(follow_up.split()))}")
            blocks.append(report.spoken(contribution))
            blocks += [quote(text[language]) for text in findings.warnings(who, n, contribution)]
    return "\n\n".join(blocks)


def as_table(meeting: Meeting, language: Language) -> str:
    def cell(text: str) -> str:
        return "<br>".join(filter(None, with_emphasis(text).splitlines()))

    def claim_line(claim: Claim) -> str:
        line = f"{claim.id}: {claim.text}"
        return f"{line} ({words.LOST[language]})" if claim.id in given_up else line

    conflicts = findings.conflicts(meeting)
    given_up = _given_up_ids(meeting)
    rows = [[heading[language] for heading in words.TABLE_HEADS], ["---"] * len(words.TABLE_HEADS)]
    for hat, section in HATS.items():
        contribution = meeting.speeches[hat, 1]
        hat_conflicts = (
            f"{c.claim.id} → {c.opposes.id} ({words.STATUSES[c.status][language]})"
            for c in conflicts
            if hat in (c.hat, c.target_hat)
        )
        claims = "\n".join(map(claim_line, contribution.claims))
        label = f"{section.emoji} {section.label[language]}"
        texts = (contribution.speech, claims, "\n".join(hat_conflicts))
        rows.append([label, *map(cell, texts)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def as_data(meeting: Meeting, language: Language) -> dict[str, Any]:
    changed = changes.since_last(meeting)
    return {
        "format": FORMAT,
        "question": meeting.question,
        "language": language,
        "sitting": meeting.sitting,
        "facts": meeting.facts,
        "changes": comparisons.changes_data(changed, language) if changed else None,
        "table": comparisons.table_data(meeting.table) if meeting.table else None,
        "given_up": _given_up_ids(meeting),
        "unanswered": [claim.id for _, claim in findings.unanswered_risks(meeting)],
        "conflicts": [
            {"claim": conflict.claim.id, "opposes": conflict.opposes.id, "status": conflict.status}
            for conflict in findings.conflicts(meeting)
        ],
        "matrix": findings.matrix(meeting),
        "open_questions": [{"hat": hat, "text": text} for hat, text in meeting.open_questions()],
        "blind_spots": [
            {"text": spot.text[language], "origin": spot.origin, "dimension": spot.dimension}
            for spot in findings.blind_spots(meeting)
        ],
        "warnings": [
            warning[language]
            for turn, contribution in meeting.speeches.items()
            for warning in findings.warnings(*turn, contribution)
        ],
        "answers": meeting.answered.model_dump(exclude={"type"}) if meeting.answered else None,
        "first_try": meeting.first_try.model_dump() if meeting.first_try else None,
        "contributions": [
            contribution.model_dump()
            | {"hat": hat, "round": n, "asked": meeting.follow_ups.get((hat, n))}
            for (hat, n), contribution in meeting.speeches.items()
        ],
    }


def as_page(meeting: Meeting, language: Language) -> str:
    return pages.render(
        "council",
        language,
        words=words,
        meeting=meeting,
        hats=HATS,
        findings=findings,
        brief=brief,
        turn=_turn_title,
        lost=_given_up_ids(meeting),
        report=MeetingReport(meeting, language),
    )


def _given_up_ids(meeting: Meeting) -> list[str]:
    return [claim.id for _, claim in findings.given_up(meeting)]


def _turn_title(hat: str, round_: int) -> Text:
    return words.TURN.format(hat=HATS[hat].label, round=round_)
