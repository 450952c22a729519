"""Angles: blind reviews from several points of view, with the findings ranked and tested."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from think_different.harness.expected import numbered_labels
from think_different.harness.gates import evidence_summary, listing
from think_different.harness.reading import Item
from think_different.harness.requests import Output, Steps
from think_different.locales import gates as words
from think_different.paradigms import findings
from think_different.paradigms.base import KEY_FACT, first_wave, material, shown
from think_different.paradigms.findings import LEFT_OUT, Finding
from think_different.paradigms.in_parts import for_part
from think_different.paradigms.kit import (
    Call,
    Choice,
    Gate,
    Items,
    Job,
    Paradigm,
    Section,
    Text,
    Workflow,
    closing,
    decide,
    gate_line,
)
from think_different.paradigms.panel import who_took_what
from think_different.text import size_of


@dataclass(frozen=True, slots=True)
class _Angle:
    """A point of view to review from, and the instruction for taking it."""

    name: str
    section: Section
    brief: str


_STANDARD_ANGLES = (
    _Angle(
        "system",
        Section("angle:system", Text("System angle", "系统视角")),
        "Look at it as part of a whole: what it depends on, what depends on it, and what happens "
        "at ten times the scale or a year from now.",
    ),
    _Angle(
        "adversary",
        Section("angle:adversary", Text("Adversary angle", "对抗视角")),
        "Look at it as someone who wants it to fail: the input, misuse or objection that breaks "
        "it, and what that costs.",
    ),
    _Angle(
        "pragmatist",
        Section("angle:pragmatist", Text("Pragmatist angle", "务实视角")),
        "Look at it as the person who must deliver it and live with it: the effort, the upkeep, "
        "what is missing, and what could be cut.",
    ),
)
FURTHER = Section("angle:further", Text("Further angles", "更多视角"))
VERIFICATION = Section("verification", Text("Verification", "核实"))
SYNTHESIS = Section("synthesis", Text("Synthesis", "综合"))

_SEVERITY = Choice(
    "Severity",
    "严重程度|严重性",
    {"high": "critical|serious|高", "medium": "moderate|中等?", "low": "minor|低"},
)
_SCALE = (
    "High: you can show that it does real harm or fails its purpose as it stands. Medium: it "
    "works, but will cost something. Low: worth a mention. Few findings are high."
)
_SYNTHESIS = (
    "Check the findings against the task, and drop any that is wrong. Say which share a root "
    "cause, which one matters most, and what can wait. For each finding that the answer will not "
    f"give, write one line:\n{LEFT_OUT}"
)
_KEEP = "Let what is severe stand out from what is small."
_THE_ANSWER = (
    "Last, between <answer> and </answer>, write the complete reply to the person, in the form "
    "that they asked for. Give every other finding, briefly: its file and line as shown in its "
    f"brackets, what is wrong, and the mend. {_KEEP} End each with its label, as in [System_1], or "
    "with several if it stands for several. A program checks that none is missing, and takes the "
    "labels out. The person sees nothing else, so say nothing of the reviews or their method."
)
_FROM_FINDINGS = f"{_SYNTHESIS}\n\n{_THE_ANSWER}"
_QUOTE_THE_PLACE = (
    "Open each with the very line that is at fault, quoted exactly. Work that is pasted into the "
    "task counts as a file. If the same line stands elsewhere in its file, quote the line after it "
    "too:\nObserved: `the line` (path:line)"
)
_MAX_FINDINGS = 200  # of one call, whose reply could hardly hold more
_LINES_OF_A_SOURCE = 8


def workflow(job: Job) -> Workflow:
    angles, plain = list(_STANDARD_ANGLES), ""
    if job.intensity == "deep":
        further, plain = yield from _choose_angles(job)
        angles += further
    calls = [_review_call(job, angle) for angle in angles]
    calls = [for_part(call, part) for part in job.parts for call in calls] or calls
    reviews = yield calls
    if job.options.panel:
        yield Gate(
            calls[-1].id, who_took_what(job, [*zip(calls, reviews, strict=True)]), names_models=True
        )
    found = findings.ranked([*_findings(calls, reviews)], by_model=bool(job.options.panel))
    gate = yield from decide(_ranking_gate(job, calls[-1].id, found, reviews))
    found = findings.kept_by(gate, found)
    remarks = material(*(review.read.prose for review in reviews if review.read.items))
    if found and job.options.panel and not _has_source(job):
        found = yield from findings.verified(job, found, VERIFICATION)
    if not (_has_source(job) and found):
        notes = _notes(job, found, remarks)
        [reply] = yield [closing("synthesis", SYNTHESIS, notes, _KEEP, plain, _SYNTHESIS)]
        return reply.answer
    found = yield from findings.verified(job, found, VERIFICATION)
    first = shown("An answer that was written without the findings", plain)
    notes = material(first, _notes(job, found, remarks))
    call = Call("synthesis", SYNTHESIS.label, SYNTHESIS, _FROM_FINDINGS, notes, "proposal")
    [reply] = yield [call]
    if findings.is_thinking(reply.answer, found):
        thinking = material(reply.text, reply.answer)
        notes = material(notes, shown("Your thinking, which stopped before the answer", thinking))
        call = replace(call, id="synthesis.2", instruction=_THE_ANSWER, material=notes)
        [reply] = yield [call]
        reply = replace(reply, text=material(thinking, reply.text))
    return (yield from findings.accounted_for(job, found, reply, call.id))


def _has_source(job: Job) -> bool:
    """Whether there is work to point into: files, a workspace, a conversation or a long task."""
    return job.can_observe or job.has_history or job.task.count("\n") >= _LINES_OF_A_SOURCE


def _count_calls(job: Job) -> int:
    """Each angle and a test of the findings for each part, and the synthesis."""
    angles, choosing = (5, 1) if job.intensity == "deep" else (3, 0)
    return choosing + (angles + 1) * len(job.parts) + 1


def _review_call(job: Job, angle: _Angle) -> Call:
    name = angle.name.capitalize()
    expects = Items(
        (f"{name}_1",),
        "the problem, exactly where, its effect, and the mend",
        _SEVERITY,
        spare=numbered_labels(f"{name}_", _MAX_FINDINGS, 2),
        none=("No findings", "没有发现", "无发现"),
    )
    further = Text("Angle {name}", "视角 {name}").format(name=name)
    scope = "Give every finding that you can show, and invent none, each in prose and then rated. "
    if _has_source(job):
        scope = (
            "Go through all that is under review, to its end. Give every fault that you can show, "
            "also one that is outside your point of view, and invent none. Give each its own "
            f"entry, in a few sentences, and then rate it. {_QUOTE_THE_PLACE}\n"
        )
    return Call(
        angle.name,
        further if angle.section is FURTHER else angle.section.label,
        angle.section,
        "Review the work that the task presents or refers to; if there is none, the obvious way to "
        f"do what it asks. {angle.brief} {KEY_FACT} {scope}{_SCALE}\n{expects.shape}",
        expects=expects,
        uses_tools=True,
    )


def _findings(calls: Sequence[Call], reviews: Sequence[Output]) -> Iterator[Finding]:
    """Yield the findings. An unparsed review counts as one, unless it reports none.

    Each part's review counts from 1, so its labels are made to go on from the last part's.
    """
    counts: Counter[str] = Counter()
    for call, review in zip(calls, reviews, strict=True):
        name, items = call.id.partition(".")[0].capitalize(), review.read.items
        if not items and review.read.unclear and review.text:
            items = (Item(f"{name}_1", review.text),)
        numbers = [counts[name] + int(item.label.rpartition("_")[2]) for item in items]
        counts[name] = max(numbers, default=counts[name])
        for item, number in zip(items, numbers, strict=True):
            yield Finding.of(item, review, f"{name}_{number}", call.part)


def _ranking_gate(
    job: Job, after: str, found: Sequence[Finding], reviews: Sequence[Output]
) -> Gate:
    names = (words.RATED.format(label=finding.label, rating=finding.rating) for finding in found)
    merged = (" = ".join([finding.label, *finding.also_by]) for finding in found if finding.also_by)
    texts = {finding.label: finding.text for finding in found}
    line = gate_line(
        listing(words.RANKED, names) or words.NO_FINDINGS,
        listing(words.SAME_LINE, merged),
        listing(words.UNRATED_SERIOUS, (f.label for f in found if f.severity is None)),
        evidence_summary(texts, reviews) if job.can_observe else None,
        words.SELF_JUDGED,
    )
    section = VERIFICATION if found and (_has_source(job) or job.options.panel) else SYNTHESIS
    return Gate(after, line, findings.candidates(found), section=section)


def _notes(job: Job, found: Sequence[Finding], remarks: str) -> str:
    """The findings, as many as fit, and if need be without their repeats. Code adds the rest."""
    blocks = [finding.entry for finding in found] or ["(none)"]
    blocks += filter(None, [shown("\nTheir other notes", remarks)])
    if job.room and sum(map(size_of, blocks)) > job.room:
        blocks = [replace(finding, further_texts=(), remark="").entry for finding in found]
        sizes = accumulate(map(size_of, blocks))
        blocks = [block for block, size in zip(blocks, sizes, strict=True) if size <= job.room]
    return shown("Findings from blind reviews, the most severe first", "\n".join(blocks))


def _choose_angles(job: Job) -> Steps[tuple[list[_Angle], str]]:
    """Return two angles chosen for the task, and the plain answer."""
    expects = Items(numbered_labels("Angle_", 2), "who is looking, and what they look for")
    call = Call(
        "choose",
        Text("Choosing", "选择视角"),
        FURTHER,
        "This will be reviewed as a system, by an adversary and by a pragmatist. Name the two "
        "further points of view that this task most needs, and that those three lack:\n"
        + expects.shape,
        expects=expects,
    )
    if job.parts:  # No call can see the whole, so there is no plain answer.
        [chosen], plain = (yield [replace(call, files=job.parts[0].shown)]), ""
    else:
        [chosen], plain = yield from first_wave(job, call)
    if not chosen.read.items:
        yield Gate("choose", gate_line(words.NO_MORE_ANGLES))
    views = zip(("fourth", "fifth"), chosen.read.items, strict=False)
    brief = "Take this point of view: {}."
    return [_Angle(name, FURTHER, brief.format(v.text.rstrip("."))) for name, v in views], plain


PARADIGM = Paradigm(
    id="angles",
    order=9,
    icon="📐",
    title=Text("Multi-angle scan", "多角度扫描"),
    suits=Text("checking what was just written", "检查刚写好的东西"),
    aliases=("multi-angle", "multiple-angles"),
    everyday=("perspectives", "多角度", "多视角", "换个角度"),
    moves={
        **{angle.section: f"{angle.brief} Rate each finding." for angle in _STANDARD_ANGLES},
        SYNTHESIS: f"{_SCALE} {_SYNTHESIS}",
    },
    answer=_KEEP,
    depth={
        "light": "Only the findings that matter, a line each, pointing to exactly where.",
        "standard": "Every finding that you can show, each with its file and line if it has one.",
        "deep": (
            "Every finding that you can show, each with its file and line if it has one. Open the "
            "synthesis with two further points of view that this task needs, and their findings."
        ),
    },
    workflow=workflow,
    compares_models=True,
    calls=(4, 8),
    steps=(
        "system",
        "adversary",
        "pragmatist",
        "choose",
        "fourth",
        "fifth",
        "plain",
        "verify",
        "synthesis",
    ),
    calls_in_parts=_count_calls,
)
