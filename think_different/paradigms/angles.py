"""Angles: blind reviews from several points of view, with the findings ranked by severity."""

from dataclasses import dataclass

from think_different.harness.expected import numbered_labels
from think_different.harness.gates import evidence_summary, listing
from think_different.harness.reading import Item
from think_different.harness.requests import Output, Steps
from think_different.locales import gates as words
from think_different.paradigms.base import KEY_FACT, first_wave, material, shown
from think_different.paradigms.kit import (
    Call,
    Candidate,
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
# An unrated finding is taken to be serious.
_RANK = ["high", None, "medium", "low"]
_SYNTHESIS = (
    "Check the findings against the task, and drop any that is wrong. Say which share a root "
    "cause, which one matters most, and what can wait."
)
_KEEP = "Let what is severe stand out from what is small."


def workflow(job: Job) -> Workflow:
    angles, plain = list(_STANDARD_ANGLES), ""
    if job.intensity == "deep":
        further, plain = yield from _choose_angles(job)
        angles += further
    reviews = yield [_review_call(job, angle) for angle in angles]
    findings = [f for a, review in zip(angles, reviews, strict=True) for f in _findings(a, review)]
    rated = [
        (finding, words.SEVERITIES[level])
        for level in _RANK
        for finding in findings
        if finding.value == level
    ]
    names = (words.RATED.format(label=finding.label, rating=level) for finding, level in rated)
    line = gate_line(
        listing(words.RANKED, names) or words.NO_FINDINGS,
        listing(words.UNRATED_SERIOUS, (f.label for f in findings if f.value is None)),
        evidence_summary({f.label: f.text for f in findings}, reviews) if job.can_observe else None,
        words.SELF_JUDGED,
    )
    candidates = tuple(Candidate(finding.label, finding.text) for finding, _ in rated)
    gate = yield from decide(Gate(angles[-1].name, line, candidates, section=SYNTHESIS))
    levels = {finding.label: level for finding, level in rated}
    ranking = "\n".join(
        f"[{finding.label}] ({levels.get(finding.label, 'unrated')}) {finding.text}"
        for finding in gate.candidates
        if finding.kept
    )
    notes = material(
        shown("Findings from blind reviews, the most severe first", ranking or "(none)"),
        shown("Their other notes", material(*(r.read.prose for r in reviews if r.read.items))),
    )
    [reply] = yield [closing("synthesis", SYNTHESIS, notes, _KEEP, plain, _SYNTHESIS)]
    return reply.answer


def _review_call(job: Job, angle: _Angle) -> Call:
    name = angle.name.capitalize()
    expects = Items(
        (f"{name}_1",),
        "the problem, exactly where, its effect, and the mend",
        _SEVERITY,
        spare=numbered_labels(f"{name}_", 30, 2),
        none=("No findings", "没有发现", "无发现"),
    )
    further = Text("Angle {name}", "视角 {name}").format(name=name)
    return Call(
        angle.name,
        further if angle.section is FURTHER else angle.section.label,
        angle.section,
        "Review the work that the task presents or refers to; if there is none, the obvious way to "
        f"do what it asks. {angle.brief} {KEY_FACT} Give at most "
        f"{job.by_intensity(2, 4, 5)} findings, each in prose and then rated. "
        f"{_SCALE}\n{expects.shape}",
        expects=expects,
        uses_tools=True,
    )


def _findings(angle: _Angle, review: Output) -> tuple[Item, ...]:
    """Return a review's findings. An unparsed review counts as one, unless it reports none."""
    if review.read.items or not (review.read.unclear and review.text):
        return review.read.items
    return (Item(f"{angle.name.capitalize()}_1", review.text),)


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
        "light": "At most one finding an angle, pointing to exactly where.",
        "standard": "Up to four findings an angle, each pointing to exactly where.",
        "deep": (
            "Up to five findings an angle. Open the synthesis with two further points of view "
            "that this task needs, and their findings."
        ),
    },
    workflow=workflow,
    calls=(4, 8),
    steps=("system", "adversary", "pragmatist", "choose", "fourth", "fifth", "plain", "synthesis"),
)
