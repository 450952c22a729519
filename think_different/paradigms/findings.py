"""A review's findings: merged by their place, tested against the source, and none lost unseen."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from think_different.harness.expected import Choice, Items
from think_different.harness.gates import decide, gate_line, listing
from think_different.harness.lines import Place
from think_different.harness.observations import QUOTE_PREFIX, is_same_file, mask_quotes
from think_different.harness.reading import Item
from think_different.harness.requests import Call, Candidate, Gate, Job, Output, Steps
from think_different.locales import COMMA, LINES, Language, Text, panel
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
        "confirmed": "supported|成立|已?确认",
        "refuted": "eliminated|不成立|已?排除",
        "duplicate": r"duplicate of \S+|重复",
        "unsure": "untested|不确定|未验证",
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
_TAG = rf"[\[【(]{_LABEL}(?:[,，、/ ]+{_LABEL})*[\]】)]"
_WRITTEN_PLACE = r"(?<![\w./-])([\w./-]{1,200}\.[A-Za-z]\w{0,9}):(\d{1,9})"
_BATCH_SIZE = 30
_REPEATED_SHARE, _LEAST_REPEATED = 0.4, 8
# Beside a full part, findings may take this much of what is kept for instructions and notes.
_SPARE_SHARE = 6


@dataclass(frozen=True, slots=True)
class Finding:
    """One fault that a review reports, and the `part` of the input that it read.

    Its `place` is not `is_exact` if its quote stands at several lines.
    """

    label: str
    text: str
    severity: str | None = None
    place: Place | None = None
    is_exact: bool = False
    part: int | None = None
    also_by: tuple[str, ...] = ()
    further_texts: tuple[str, ...] = ()
    remark: str = ""
    models: frozenset[str] = frozenset()

    @classmethod
    def of(cls, item: Item, review: Output, label: str, part: int | None) -> "Finding":
        """Its place is where code found its first quote, or else where it says."""
        severity = item.value if isinstance(item.value, str) else None
        finding = cls(label, item.text, severity, part=part, models=frozenset([str(review.model)]))
        for quote in review.observed.within(item.text):
            if quote.place:
                return replace(finding, place=quote.place, is_exact=quote.is_exact)
        written = next(_places_in(item.text), None)
        return replace(finding, place=written, is_exact=bool(written))

    @property
    def rating(self) -> Text:
        level = words.SEVERITIES[self.severity]
        if self.place is None:
            return level
        place = (
            str(self.place) if self.is_exact else words.OR_A_LINE_LIKE_IT.format(place=self.place)
        )
        return Text(", ", "，").join([level, place])

    @property
    def whole_text(self) -> str:
        others = (f"Another review, on the same line: {text}" for text in self.further_texts)
        return "\n\n".join(filter(None, [self.text, *others, self.remark]))

    @property
    def entry(self) -> str:
        return f"[{self.label}] ({self.rating}) {self.whole_text}"


def ranked(findings: Sequence[Finding], *, by_model: bool = False) -> list[Finding]:
    """Sort by severity, and make one finding of those that stand at the same line.

    With `by_model`, two models' findings stay apart: one line may have two faults.
    """
    merged: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda each: _RANK.index(each.severity)):
        is_one_line = finding.is_exact and finding.place and not finding.place.page
        key = (finding.place, by_model and finding.models) if is_one_line else finding.label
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
    if job.options.panel:
        yield Gate(calls[-1].id, LINES.join(_by_model(findings, verdicts)), names_models=True)
    line = LINES.join([summary, *reasons.values()])
    options = (replace(option, kept=option.label not in reasons) for option in candidates(tested))
    return kept_by((yield from decide(Gate(calls[-1].id, line, tuple(options)))), tested)


def accounted_for(job: Job, findings: Sequence[Finding], reply: Output, step: str) -> Steps[str]:
    """Return the answer, with each finding added that it neither gives nor drops with a reason."""
    answer = _without_labels(reply.answer, findings)
    if not (answer and (absent := _absent(findings, reply.answer))):
        return answer
    reasons = dict(re.findall(rf"(?im)^\W*Left out[^\w\n]*({_LABEL})[^\w\n]+(\w.*)", reply.text))
    dropped = [
        words.LEFT_OUT.format(label=finding.label, reason=shorten(reasons[finding.label], 300))
        for finding in absent
        if finding.label in reasons
    ]
    missing = [finding for finding in absent if finding.label not in reasons]
    labels = [finding.label for finding in missing]
    # A typed answer is put into its form again afterwards.
    if missing and _is_json(answer) and job.options.output_type is None:
        line = gate_line(listing(words.NOT_IN_THE_JSON, labels))
        yield Gate(step, LINES.join([line, *dropped]), stops=True)
        return answer
    line = gate_line(listing(words.ADDED_TO_ANSWER, labels) or words.ALL_ACCOUNTED_FOR)
    yield Gate(step, LINES.join([line, *dropped]))
    rows = "\n".join(_as_a_row(finding, job.language) for finding in missing)
    return f"{answer}\n\n{words.ALSO_FOUND[job.language]}\n\n{rows}" if rows else answer


def is_thinking(answer: str, findings: Sequence[Finding]) -> bool:
    """Whether an answer talks of findings by their labels, which the person has never seen."""
    named = re.findall(_LABEL, _without_labels(answer, findings))
    return any(finding.label in named for finding in findings) or "Left out [" in answer


def _absent(findings: Sequence[Finding], answer: str) -> list[Finding]:
    """The findings whose label the answer lacks, and whose place too, if that is theirs alone."""
    given = {label for tag in re.findall(_TAG, answer) for label in re.findall(_LABEL, tag)}
    for place in set(_places_in(answer)):
        there = [
            finding.label
            for finding in findings
            if finding.place
            and finding.place.line == place.line
            and is_same_file(place.path, finding.place.path)
        ]
        given.update(there if len(there) == 1 else ())
    return [finding for finding in findings if given.isdisjoint((finding.label, *finding.also_by))]


def _without_labels(answer: str, findings: Sequence[Finding]) -> str:
    known = {label for finding in findings for label in (finding.label, *finding.also_by)}

    def removed(tag: re.Match[str]) -> str:
        return tag[0] if known.isdisjoint(re.findall(_LABEL, tag[0])) else ""

    return re.sub(rf" ?(\*\*|[*`]|){_TAG}\1", removed, answer).strip()


def _places_in(text: str) -> Iterator[Place]:
    return (Place(path, int(line)) for path, line in re.findall(_WRITTEN_PLACE, text))


def _is_json(answer: str) -> bool:
    try:
        return isinstance(json.loads(re.sub(r"\A```\w*\n|\n```\Z", "", answer)), dict | list)
    except (ValueError, RecursionError):
        return False


def _batches(job: Job, findings: Sequence[Finding]) -> Iterator[list[Finding]]:
    """Group findings by the part that they came from, as many as fit beside it."""
    in_order = sorted(findings, key=lambda f: (f.place.path, f.place.line) if f.place else ("", 0))
    if not (job.parts and job.room):
        yield from _packed(in_order, math.inf)
        return
    for part in job.parts:
        room = job.room + job.room // _SPARE_SHARE - size_of(part.shown)
        yield from _packed([finding for finding in in_order if finding.part == part.number], room)


def _packed(findings: Sequence[Finding], room: float) -> Iterator[list[Finding]]:
    batch: list[Finding] = []
    for finding in findings:
        is_full = sum(size_of(each.entry) for each in (*batch, finding)) > room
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
        is_view=False,
        files=job.parts[number - 1].shown if number else None,
    )


def _with_verdict(finding: Finding, verdict: Item | None) -> Finding:
    if not (verdict and verdict.value):
        return finding
    return replace(finding, remark=f"Tested against the source, {verdict.value}: {verdict.text}")


def _reasons_to_drop(findings: Sequence[Finding], verdicts: dict[str, Item]) -> dict[str, Text]:
    """A finding falls only to a stated reason, or as the duplicate of one that stands."""
    reasons = {}
    for finding in findings:
        verdict = verdicts.get(finding.label, Item("", ""))
        if verdict.value == "refuted" and verdict.text.strip():
            reason = shorten(verdict.text, 300)
            reasons[finding.label] = words.REFUTED.format(label=finding.label, reason=reason)
        elif twin := _twin_of(finding, verdicts):
            reasons[finding.label] = words.DUPLICATE.format(label=finding.label, other=twin)
    return reasons


def _twin_of(finding: Finding, verdicts: dict[str, Item]) -> str | None:
    """The standing finding that this one was judged to repeat."""
    verdict = verdicts.get(finding.label, Item("", ""))
    for label in re.findall(_LABEL, verdict.text) if verdict.value == "duplicate" else ():
        if label in verdicts and verdicts[label].value in ("confirmed", "unsure"):
            return str(label)
    return None


def _by_model(findings: Sequence[Finding], verdicts: dict[str, Item]) -> Iterator[Text]:
    """Say which findings several models made, and what became of each that only one made."""
    models = {finding.label: {*finding.models} for finding in findings}
    repeats = {}
    for finding in findings:
        if twin := _twin_of(finding, verdicts):
            repeats[finding.label] = twin
            models[twin] |= finding.models
    for label in (label for label in models if label not in repeats and models[label]):
        verdict, names = verdicts.get(label, Item("", "")), COMMA.join(sorted(models[label]))
        is_refuted = verdict.value == "refuted" and bool(verdict.text.strip())
        if len(models[label]) > 1:
            template = panel.SHARED_BUT_REJECTED if is_refuted else panel.AGREED
        else:
            template = panel.ONLY_REJECTED if is_refuted else panel.ONLY_KEPT
        reason = shorten(verdict.text, 200) or panel.NOT_TESTED
        yield template.format(
            models=names, point=Text("{label}. {reason}").format(label=label, reason=reason)
        )


def _as_a_row(finding: Finding, language: Language) -> str:
    # Two reviews may see different faults in one line, so only a text that repeats is dropped.
    texts = [finding.text]
    for further in finding.further_texts:
        own = _words_of(further)
        if len(own & _words_of(" ".join(texts))) < max(len(own) * _REPEATED_SHARE, _LEAST_REPEATED):
            texts.append(further)
    text = re.sub(rf"{QUOTE_PREFIX}\s*", "", "\n".join(texts)).replace("\n", "\n  ")
    return f"- ({finding.rating[language]}) {text}"


def _words_of(text: str) -> set[str]:
    """A finding's longer words, less those of its quotes."""
    [unquoted], _ = mask_quotes([text])
    return set(re.findall(r"\w{4,}", unquoted.casefold()))
