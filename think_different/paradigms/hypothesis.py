"""Hypothesis elimination: list the possible causes, and rule them out on the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from think_different.harness.expected import Value
from think_different.harness.gates import evidence_summary, listing
from think_different.harness.reading import Item
from think_different.harness.requests import Output, Steps
from think_different.locales import gates as words
from think_different.paradigms.base import (
    KEY_FACT,
    first_wave,
    items_of,
    listed,
    material,
    shown,
)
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

MATRIX = Section("hypothesis_matrix", Text("Hypotheses", "假设矩阵"))
VALIDATION = Section("validation_process", Text("Validation", "验证过程"))

STATUS = Choice(
    "Status",
    "状态",
    {
        "supported": "surviv(?:es|ing|ed)|confirmed|成立|已?支持|有证据支持",
        "eliminated": "ruled out|refuted|已?排除|不成立",
        "untested": "unknown|未验证|未检验|待验证|未测试|未排除",
    },
)
_CAUSES = tuple(f"Cause_{letter}" for letter in "ABCDEFGHI")
SECOND_ROUND = ("Cause_J", "Cause_K", "Cause_L")
_RULE = (
    "Go by the facts that you were given or have seen, and never invent a test result. A cause is "
    "eliminated if a fact contradicts it, supported if a fact points to it, and otherwise "
    "untested: then name the cheapest check that would settle it."
)
KEEP = (
    "Be as sure as the evidence is. If the cause is evident, give its fix first; if not, the check "
    "that tells most for its cost. Say what rules out a cause that they suspect. Call a cause "
    "confirmed only if it was observed, and then say where."
)


@dataclass(frozen=True, slots=True)
class Cause(Item):
    """A possible cause. Its `value` is its status, which may rest on an observation."""

    is_observed: bool = False

    @property
    def heading(self) -> str:
        if self.value in ("untested", None):
            return "A cause that is untested"
        basis = "by what was observed" if self.is_observed else "by reasoning alone"
        return f"A cause that is {self.value}, {basis}"


def workflow(job: Job) -> Workflow:
    if job.may_run:
        from think_different.paradigms.hands_on import experiments

        return (yield from experiments.workflow(job))
    [proposed], plain = yield from first_wave(job, propose_call(job))
    causes = items_of(proposed, "Cause_A")
    clues = shown("The clues", proposed.read.prose if proposed.read.items else "")
    if job.intensity == "deep":
        tested = yield from _test_singly(causes, clues)
        if all(cause.value == "eliminated" for cause in tested):
            ruled_out = shown("Already ruled out; look elsewhere", listed(tested))
            [second] = yield [replace(propose_call(job), id="hypotheses.2", material=ruled_out)]
            # Relabelled, so that no label or call id is used twice.
            fresh = zip(SECOND_ROUND, items_of(second, ""), strict=False)
            tested += yield from _test_singly([Item(label, c.text) for label, c in fresh], clues)
        remarks = ""
    else:
        tested, remarks = yield from _test_together(causes, clues)
    notes = material(clues, *findings(tested), shown("Also noted", remarks))
    [reply] = yield [closing("conclude", VALIDATION, notes, KEEP, plain)]
    return reply.answer


def findings(tested: Sequence[Cause]) -> list[str]:
    return [
        shown(cause.heading, cause.text)
        for status in ("supported", "untested", "eliminated")
        for cause in tested
        if (cause.value or "untested") == status
    ]


def propose_call(job: Job) -> Call:
    content = "the mechanism, and what we would see if it were true and not otherwise"
    expects = Items(_CAUSES[:2], content, spare=_CAUSES[2:] + SECOND_ROUND)
    return Call(
        "hypotheses",
        MATRIX.label,
        MATRIX,
        "First go through the clues, in prose: what changed, what is affected and what is not, "
        f"and which detail the obvious story fails to explain. {KEY_FACT} Then give up to "
        f"{job.by_intensity(3, 4, 5)} causes that an expert would really consider, with any that "
        f"the person suspects. Do not judge them yet:\n{expects.shape}",
        expects=expects,
    )


def _test_together(causes: Sequence[Item], clues: str) -> Steps[tuple[list[Cause], str]]:
    """Return the tested causes, and the other prose: it may name a cause in passing."""
    labels = tuple(cause.label for cause in causes)
    spare = tuple(label for label in _CAUSES + SECOND_ROUND if label not in labels)
    expects = Items(labels, "the evidence, or the check to run", STATUS, spare, every=True)
    [output] = yield [
        Call(
            "validate",
            VALIDATION.label,
            VALIDATION,
            f"Try to rule out each cause, against every clue. {_RULE} If a better cause occurs to "
            f"you, add it under the next letter. Reason in prose, and end each with its status:\n"
            + expects.shape,
            material(clues, shown("Possible causes", listed(causes))),
            expects=expects,
            temperature=0,
            uses_tools=True,
        )
    ]
    verdicts = output.read.by_label
    tested = [
        _with_verdict(cause, verdicts.pop(cause.label, Item("", "")), output) for cause in causes
    ]
    tested += (_with_verdict(Item(label, ""), added, output) for label, added in verdicts.items())
    tested = yield from apply_gate(_status_gate("validate", tested, [output]), tested)
    return tested, output.read.prose


def _test_singly(causes: Sequence[Item], clues: str) -> Steps[list[Cause]]:
    expects = Value(STATUS)
    calls = [
        Call(
            f"validate.{cause.label[-1]}",
            Text("Testing {label}", "验证 {label}").format(label=cause.label),
            VALIDATION,
            f"Try to rule out this cause, against every clue. {_RULE} End with one line:\n"
            + expects.shape,
            material(clues, shown("A possible cause", cause.text)),
            expects=expects,
            temperature=0,
            uses_tools=True,
        )
        for cause in causes
    ]
    outputs = yield calls
    tested = [
        _with_verdict(cause, Item("", output.text, output.read.value), output)
        for cause, output in zip(causes, outputs, strict=True)
    ]
    eliminated = (call.id for call, c in zip(calls, tested, strict=True) if c.value == "eliminated")
    gate = replace(_status_gate(calls[-1].id, tested, outputs), pruned=tuple(eliminated))
    return (yield from apply_gate(gate, tested))


def apply_gate(gate: Gate, tested: Sequence[Cause]) -> Steps[list[Cause]]:
    """Yield the gate. A cause that the user restores or adds is untested; one dropped is gone."""
    decided = yield from decide(gate)
    by_label = {cause.label: cause for cause in tested}
    return [
        by_label[option.label] if option in gate.candidates else Cause(option.label, option.text)
        for option in decided.candidates
        if option.kept or option in gate.candidates
    ]


def _with_verdict(cause: Item, verdict: Item, output: Output) -> Cause:
    text = material(cause.text, shown("Evidence", verdict.text)) if cause.text else verdict.text
    return Cause(cause.label, text, verdict.value, output.observed.supports(verdict.text))


def _status_gate(after: str, tested: Sequence[Cause], outputs: Sequence[Output]) -> Gate:
    def with_status(template: Text, *statuses: str | None) -> Text | None:
        return listing(template, (cause.label for cause in tested if cause.value in statuses))

    settled = {cause.label: cause.text for cause in tested if cause.value not in ("untested", None)}
    line = gate_line(
        with_status(words.ELIMINATED, "eliminated") or words.NONE_ELIMINATED,
        with_status(words.SURVIVING, "supported"),
        with_status(words.UNTESTED, "untested", None),
        with_status(words.STATUS_UNREAD, None),
        words.ALL_FELL if all(cause.value == "eliminated" for cause in tested) else None,
        evidence_summary(settled, outputs),
        words.SELF_JUDGED,
    )
    judged = (Candidate(t.label, t.text, kept=t.value != "eliminated") for t in tested)
    return Gate(after, line, tuple(judged))


PARADIGM = Paradigm(
    id="hypothesis",
    order=5,
    icon="🧪",
    title=Text("Hypothesis elimination", "假设排他法"),
    suits=Text("something broke, cause unknown", "出了故障，原因不明"),
    aliases=("假设排除法",),
    everyday=("hypotheses", "elimination", "diagnose", "debug", "排查", "假设", "归因", "定位"),
    moves={
        MATRIX: (
            "Go through the clues: what changed, what is affected and what is not, and which "
            "detail the obvious story fails to explain. Then give the causes that an expert would "
            "really consider, with any that the user suspects:\n"
            "[Cause_A] the mechanism, and what we would see if it were true and not otherwise"
        ),
        VALIDATION: (
            "Try to rule out each one. If you have tools, look, run what is safe, and quote what"
            " you saw after `Observed:`. Never invent a test result. Eliminate a cause when a"
            " fact contradicts it. With no evidence either way it"
            " is untested, and you name the cheapest check that would settle it:\n[Cause_A] the"
            f" evidence, or the check to run | {Value(STATUS).shape}"
        ),
    },
    answer=KEEP,
    depth={
        "light": "Up to three causes.",
        "standard": "Up to four causes.",
        "deep": (
            "Up to five causes, each tested against every known fact. If all fall, propose new "
            "ones and test those."
        ),
    },
    workflow=workflow,
    blind_at=("deep",),
    calls=(3, 8),
    steps=("hypotheses", "validate", "plain", "conclude"),
)
