"""A review's findings: merged by their place, tested against the source, and none lost unseen."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from think_different.harness.expected import Choice, Items
from think_different.harness.gates import decide, gate_line, listing
from think_different.harness.reading import Item
from think_different.harness.requests import Call, Candidate, Gate, Job, Output, Steps
from think_different.locales import LINES, Language, Text
from think_different.locales import gates as words
from think_different.markers import Section
from think_different.paradigms.base import shown
from think_different.text import shorten, size_of

LEFT_OUT = "Left out [LABEL]: the reason"
"""The line with which the step that answers may drop a finding."""

# An unrated finding is taken to be serious.
_RANK = ["high", None, "medium", "low"]
_STATUS = Choice(
    "Status",
    "状态",
    {
        "confirmed": "supported|holds|成立|已?确认",
        "refuted": "eliminated|wrong|不成立|已?排除",
        "duplicate": r"duplicate of \S+|重复",
        "unsure": "unclear|untested|unknown|不确定|未验证",
    },
)
_VERIFY = (
    "Others reported these findings. Test each against the source itself: find the place, read "
    "what surrounds it, and trace a real case. It is confirmed if any fault that it describes is "
    "there, however small. It is refuted only if you can say what shows it to be wrong. It is a "
    "duplicate if another entry here is the very same fault: name that one, and confirm it there. "
    "If what would settle it is not shown, it is unsure. Give a sentence or two for each:"
)
_LABEL = r"[A-Z][a-z]+_\d+"
_LABELS = rf" ?[\[【(]{_LABEL}(?:[,，、/ ]+{_LABEL})*[\]】)]"
_WRITTEN_PLACE = r"(?<![\w./-])[\w./-]{1,200}\.[A-Za-z]\w{0,9}:\d{1,9}"
_BATCH_SIZE = 30
_BATCH_SHARE = 8


@dataclass(frozen=True, slots=True)
class Finding:
    """One fault that a review reports. `place` is its file and line, and `part` what was read."""

    label: str
    text: str
    severity: str | None = None
    place: str = ""
    part: int | None = None
    also_by: tuple[str, ...] = ()
    further_texts: tuple[str, ...] = ()
    remark: str = ""

    @classmethod
    def of(cls, item: Item, review: Output, label: str, part: int | None) -> "Finding":
        """Its place is where code found its first quote, or else where it says."""
        quoted = (str(each.place) for each in review.observed.within(item.text) if each.place)
        written = re.search(_WRITTEN_PLACE, item.text)
        severity = item.value if isinstance(item.value, str) else None
        return cls(label, item.text, severity, next(quoted, written[0] if written else ""), part)

    @property
    def rating(self) -> Text:
        level = words.SEVERITIES[self.severity]
        return Text(", ", "，").join([level, self.place]) if self.place else level

    @property
    def whole_text(self) -> str:
        others = (f"Another review, on the same line: {text}" for text in self.further_texts)
        return "\n".join(filter(None, [self.text, *others, self.remark]))

    @property
    def entry(self) -> str:
        return f"[{self.label}] ({self.rating}) {self.whole_text}"


def ranked(findings: Sequence[Finding]) -> list[Finding]:
    """Sort by severity, and make one finding of those that stand at the same line."""
    merged: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda each: _RANK.index(each.severity)):
        # A page holds much more than a line does.
        key = finding.place if re.search(r":\d+$", finding.place) else finding.label
        if first := merged.get(key):
            also_by, texts = (*first.also_by, finding.label), (*first.further_texts, finding.text)
            merged[key] = replace(first, also_by=also_by, further_texts=texts)
        else:
            merged[key] = finding
    return [*merged.values()]


def candidates(findings: Sequence[Finding]) -> tuple[Candidate, ...]:
    return tuple(Candidate(finding.label, finding.whole_text) for finding in findings)


def kept_by(gate: Gate, findings: Sequence[Finding]) -> list[Finding]:
    """The findings that a gate kept, with any that the person added there."""
    by_label = {finding.label: finding for finding in findings}
    return [by_label.get(c.label, Finding(c.label, c.text)) for c in gate.candidates if c.kept]


def verified(job: Job, findings: Sequence[Finding], section: Section) -> Steps[list[Finding]]:
    """Have fresh steps test the findings, and return those that stand."""
    if not (batches := [*_batches(job, findings)]):
        return [*findings]
    calls = [_verify_call(job, batch, n, section) for n, batch in enumerate(batches, 1)]
    outputs = yield calls
    verdicts = {label: item for output in outputs for label, item in output.read.by_label.items()}
    tested = [_with_verdict(finding, verdicts.get(finding.label)) for finding in findings]
    reasons = _reasons_to_drop(findings, verdicts)
    confirmed = [
        f.label for f in findings if verdicts.get(f.label, Item("", "")).value == "confirmed"
    ]
    unsettled = (f.label for f in findings if f.label not in (*confirmed, *reasons))
    summary = gate_line(listing(words.CONFIRMED, confirmed), listing(words.UNSETTLED, unsettled))
    line = LINES.join([summary, *reasons.values()])
    options = (replace(option, kept=option.label not in reasons) for option in candidates(tested))
    return kept_by((yield from decide(Gate(calls[-1].id, line, tuple(options)))), tested)


def accounted_for(
    findings: Sequence[Finding], reply: Output, language: Language, step: str
) -> Steps[str]:
    """Return the answer, with each finding added that it neither gives nor drops with a reason."""
    given = {
        label for tag in re.findall(_LABELS, reply.answer) for label in re.findall(_LABEL, tag)
    }
    known = {label for finding in findings for label in (finding.label, *finding.also_by)}
    answer = re.sub(
        _LABELS, lambda tag: "" if known & {*re.findall(_LABEL, tag[0])} else tag[0], reply.answer
    )
    reasons = dict(re.findall(rf"(?im)^\W*Left out\W*({_LABEL})\W+(\w.*)", reply.text))
    absent = [
        finding
        for finding in findings
        if given.isdisjoint((finding.label, *finding.also_by)) and not _names_place(answer, finding)
    ]
    missing = [finding for finding in absent if finding.label not in reasons]
    lines = [
        words.LEFT_OUT.format(label=finding.label, reason=shorten(reasons[finding.label], 300))
        for finding in absent
        if finding not in missing
    ]
    if not (absent and answer):
        return answer
    added = listing(words.ADDED_TO_ANSWER, (finding.label for finding in missing))
    yield Gate(step, LINES.join([gate_line(added or words.ALL_ACCOUNTED_FOR), *lines]))
    rows = [f"- ({finding.rating[language]}) {_as_a_row(finding.text)}" for finding in missing]
    return "\n\n".join([answer, words.ALSO_FOUND[language], "\n".join(rows)]) if rows else answer


def _batches(job: Job, findings: Sequence[Finding]) -> Iterator[list[Finding]]:
    """Group findings by the part that they came from, and keep those of one file together."""
    room = job.room // _BATCH_SHARE if job.room else None
    numbers: list[int | None] = [part.number for part in job.parts]
    for number in numbers or [None]:
        batch: list[Finding] = []
        for finding in sorted((f for f in findings if f.part == number), key=lambda f: f.place):
            is_full = room and sum(size_of(each.entry) for each in (*batch, finding)) > room
            if batch and (is_full or len(batch) == _BATCH_SIZE):
                yield batch
                batch = []
            batch.append(finding)
        if batch:
            yield batch


def _verify_call(job: Job, batch: Sequence[Finding], n: int, section: Section) -> Call:
    expects = Items(tuple(f.label for f in batch), "what the source shows", _STATUS, every=True)
    number = batch[0].part
    return Call(
        f"verify.{n}" if n > 1 else "verify",
        words.VERIFYING_MORE.format(n=n) if n > 1 else section.label,
        section,
        f"{_VERIFY}\n{expects.shape}",
        shown("Findings", "\n\n".join(finding.entry for finding in batch)),
        expects=expects,
        temperature=0,
        files=job.parts[number - 1].shown if number else None,
        part=0 if number else None,
    )


def _with_verdict(finding: Finding, verdict: Item | None) -> Finding:
    if not (verdict and verdict.value):
        return finding
    return replace(finding, remark=f"Tested against the source, {verdict.value}: {verdict.text}")


def _reasons_to_drop(findings: Sequence[Finding], verdicts: dict[str, Item]) -> dict[str, Text]:
    """A finding falls only to a stated reason, or as the duplicate of one that stands."""
    standing = {label for label, each in verdicts.items() if each.value in ("confirmed", "unsure")}
    reasons = {}
    for finding in findings:
        verdict = verdicts.get(finding.label, Item("", ""))
        twins = [label for label in re.findall(_LABEL, verdict.text) if label in standing]
        if verdict.value == "refuted" and verdict.text.strip():
            reason = shorten(verdict.text, 300)
            reasons[finding.label] = words.REFUTED.format(label=finding.label, reason=reason)
        elif verdict.value == "duplicate" and twins:
            reasons[finding.label] = words.DUPLICATE.format(label=finding.label, other=twins[0])
    return reasons


def _names_place(answer: str, finding: Finding) -> bool:
    name = finding.place.rpartition("/")[2]
    return bool(re.search(r":\d+$", name) and re.search(rf"{re.escape(name)}(?!\d)", answer))


def _as_a_row(text: str) -> str:
    return text.strip().replace("\n", "\n  ")
