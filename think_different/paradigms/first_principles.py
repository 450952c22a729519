"""First principles: take a design apart, and rebuild it from only what cannot be otherwise."""

from collections.abc import Sequence

from think_different.harness.expected import Value, numbered_labels
from think_different.harness.gates import listing
from think_different.harness.reading import Item
from think_different.harness.requests import Steps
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

DECOMPOSITION = Section("decomposition", Text("Decomposition", "拆解"))
AXIOMS = Section("axioms", Text("Axioms", "公理"))
REBUILD = Section("rebuild", Text("Rebuild", "重建"))

_KIND = Choice(
    "Kind", "类型", {"hard": "hard constraint|硬性?约束|硬性", "assumption": "soft|假设"}
)
_CLAIMS = Items(numbered_labels("Claim_", 2), "one claim", spare=numbered_labels("Claim_", 30, 3))
_TEST = (
    "A claim is hard if physics, mathematics, law, safety or the user's stated need makes it so. "
    "Habit, convention and today's tools are assumptions."
)
_REBUILD = (
    "From the hard constraints alone, derive the simplest thing that meets the goal, and check it "
    "with the real figures. Add a part only when you can name what forces it. If you arrive back "
    "at the usual way, say so."
)
_KEEP = "If something can be dropped, keep any warning about safety, law or cost that goes with it."


def workflow(job: Job) -> Workflow:
    [decomposed], plain = yield from first_wave(job, _decompose_call(job))
    claims, remarks = yield from _classify(items_of(decomposed, "Claim_1"))
    after = "axioms"
    withstood = []
    if job.intensity == "deep" and (doubted := [c for c in claims if c.value != "hard"]):
        calls = [_challenge_call(claim) for claim in doubted]
        challenged = {}
        for claim, output in zip(doubted, (yield calls), strict=True):
            verdict = Item("", output.text, output.read.value or claim.value)
            challenged[claim.label] = _with_verdict(claim, verdict)
        claims = [challenged.get(claim.label, claim) for claim in claims]
        after = calls[-1].id
        withstood = [claim.label for claim in challenged.values() if claim.value == "hard"]
    binding = [claim for claim in claims if claim.value != "assumption"]
    assumed = [claim for claim in claims if claim.value == "assumption"]
    line = gate_line(
        listing(words.BINDING, (claim.label for claim in binding)) or words.NOTHING_BINDS,
        listing(words.WITHSTOOD, withstood),
        listing(words.SET_ASIDE, (claim.label for claim in assumed)),
        listing(words.UNSORTED, (claim.label for claim in claims if claim.value is None)),
        words.SELF_JUDGED,
    )
    candidates = tuple(Candidate(c.label, c.text, kept=c in binding) for c in claims)
    decided = (yield from decide(Gate(after, line, candidates))).candidates
    hard = listed(claim for claim in decided if claim.kept)
    soft = listed(claim for claim in decided if not claim.kept)
    notes = material(
        shown("Notes", material(decomposed.read.prose if decomposed.read.items else "", remarks)),
        shown("Hard constraints", hard or "(none but the task's goal)"),
        shown("Assumptions, which do not bind you", soft),
    )
    [reply] = yield [closing("rebuild", REBUILD, notes, _KEEP, plain, _REBUILD)]
    return reply.answer


def _decompose_call(job: Job) -> Call:
    return Call(
        "decompose",
        DECOMPOSITION.label,
        DECOMPOSITION,
        "First say, in prose, what the real goal is, with no solution in it, and what the task's "
        f"figures imply. {KEY_FACT} Then take the usual way of doing this apart, into at most "
        f"{job.by_intensity(4, 6, 8)} claims about what must be so, including what nobody says "
        f"aloud. Do not judge them yet:\n{_CLAIMS.shape}",
        expects=_CLAIMS,
    )


def _classify(claims: Sequence[Item]) -> Steps[tuple[list[Item], str]]:
    """Return the claims with their kinds and reasons, and the reply's other prose."""
    content = "what makes it so, or who does without it and at what risk"
    expects = Items(tuple(claim.label for claim in claims), content, _KIND, every=True)
    instruction = (
        f"Ask of each claim why it must be so. {_TEST} If only part of one is hard, say which "
        f"part, and call it hard. Reason in prose, then give the kind:\n{expects.shape}"
    )
    notes = shown("Claims", listed(claims))
    call = Call("axioms", AXIOMS.label, AXIOMS, instruction, notes, expects=expects, temperature=0)
    [output] = yield [call]
    verdicts = output.read.by_label
    classified = [_with_verdict(claim, verdicts.get(claim.label, Item("", ""))) for claim in claims]
    return classified, output.read.prose


def _challenge_call(claim: Item) -> Call:
    return Call(
        f"challenge.{claim.label.removeprefix('Claim_')}",
        Text("Challenging {label}", "质疑 {label}").format(label=claim.label),
        AXIOMS,
        "Suppose that we drop this claim. Say what exactly breaks, and whether the goal can still "
        f"be met some other way. {_TEST} End with one line:\n{Value(_KIND).shape}",
        shown("A claim", claim.text),
        expects=Value(_KIND),
        temperature=0,
    )


def _with_verdict(claim: Item, verdict: Item) -> Item:
    return Item(claim.label, "\n".join(filter(None, [claim.text, verdict.text])), verdict.value)


PARADIGM = Paradigm(
    id="first-principles",
    order=8,
    icon="🧱",
    title=Text("First principles", "第一性原理"),
    suits=Text("a design that lives on habit", "靠惯性延续的设计"),
    aliases=("first-principle", "第一性"),
    everyday=("axioms", "decompose", "本质", "从零推"),
    moves={
        DECOMPOSITION: "State the real goal with no solution in it. Then take the usual way apart "
        "into separate claims about what must be so, including those that nobody says aloud.",
        AXIOMS: f"Ask of each claim why it must be so, and mark it hard or an assumption. {_TEST}",
        REBUILD: _REBUILD,
    },
    answer=_KEEP,
    depth={
        "light": "Three or four claims.",
        "standard": "About six claims.",
        "deep": "About eight claims. Challenge each assumption in turn: say what exactly breaks "
        "without it, and mark it hard after all if the goal does.",
    },
    workflow=workflow,
    blind_at=("deep",),
    calls=(3, 8),
    steps=("decompose", "axioms", "challenge", "plain", "rebuild"),
)
