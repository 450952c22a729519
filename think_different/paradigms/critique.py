"""Self-critique: write a draft, review it, and fix every defect that is found."""

from dataclasses import replace

from think_different.harness.expected import numbered_labels
from think_different.harness.gates import listing
from think_different.harness.requests import Steps
from think_different.locales import checks
from think_different.locales import gates as words
from think_different.paradigms.base import KEY_FACT, listed, material, plain_answer, shown
from think_different.paradigms.checking import NO_OVERFIT, RETRY_TEMPERATURE, CheckLoop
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

DRAFT = Section("draft", Text("Draft", "初稿"))
CRITICISM = Section("criticism", Text("Criticism", "批评"))
REFINEMENT = Section("refinement", Text("Refinement", "修正"))

DEFECTS = Items(
    ("Defect_1",),
    "what is wrong, the evidence, and the mend",
    Choice(
        "Severity",
        "严重程度|严重性",
        {"minor": "low|轻微|次要", "serious": "major|critical|high|严重"},
    ),
    spare=numbered_labels("Defect_", 30, 2),
    none=("No defects", "没有缺陷", "无缺陷", "未发现缺陷"),
)
_QUESTIONS = Items(numbered_labels("Question_", 2), "…?", spare=numbered_labels("Question_", 9, 3))
_SERIOUS = (
    "A defect is serious if you can show that the person, using the draft as it stands, would be "
    "misled or harmed, or would have to come back for something that they asked for or need."
)
_RUN_IT = "Where it can be run or computed, do that, and go by the output. "
_KEEP = "Keep all that was sound in the draft."


def workflow(job: Job) -> Workflow:
    [draft] = yield [plain_answer("draft", DRAFT.label, DRAFT)]
    blind_checks = ""
    if job.intensity == "deep":
        blind_checks = yield from _check_blind(draft.text)
    [criticism] = yield [_criticism_call(job, material(shown("Draft", draft.text), blind_checks))]
    defects = criticism.read.items
    candidates = tuple(Candidate(defect.label, defect.text) for defect in defects)
    if not (defects or criticism.read.unclear):
        yield Gate("criticism", gate_line(words.DRAFT_KEPT, words.SELF_JUDGED), section=REFINEMENT)
        return draft.text
    unrated = [defect.label for defect in defects if defect.value is None]
    line = gate_line(
        listing(words.MEND, (defect.label for defect in defects)) or words.UNRATED,
        listing(words.UNRATED_SERIOUS, unrated),
        listing(words.MINOR, (defect.label for defect in defects if defect.value == "minor")),
        words.SELF_JUDGED if defects else None,
    )
    decided = (yield from decide(Gate("criticism", line, candidates))).candidates
    if decided != candidates and not any(defect.kept for defect in decided):
        yield Gate("criticism", gate_line(words.DRAFT_KEPT), section=REFINEMENT)
        return draft.text
    remaining = criticism.text if decided == candidates else listed(c for c in decided if c.kept)
    work = (
        "For each defect, minor ones too, say in a line what you change, or why the draft was "
        "right after all."
    )
    notes = material(shown("Draft", draft.text), blind_checks, shown("Criticism", remaining))
    [refined] = yield [closing("refinement", REFINEMENT, notes, _KEEP, work=work, reread=False)]
    return refined.answer


def checked(job: Job, loop: CheckLoop) -> Workflow:
    """Check the draft. While it fails, criticise it with the check's output and refine it."""
    loop.section = CRITICISM
    [draft] = yield [plain_answer("draft", DRAFT.label, DRAFT)]
    yield from loop.check(draft.text)
    if not loop.is_open:
        yield Gate(None, gate_line(checks.NO_REFINEMENT), section=REFINEMENT)
    while loop.is_open:
        suffix = f".{loop.made}" if loop.made > 1 else ""
        instruction = (
            "A program ran the person's check on the latest answer, and it failed. Criticise the "
            "answer as if a stranger wrote it: trace the failing case through it, step by step, to "
            "the point where it goes wrong. Name that defect and its mend, and any other that the "
            "task's wording shows. Do not rewrite the answer yet."
        )
        call = Call(f"criticism{suffix}", CRITICISM.label, CRITICISM, instruction, loop.failure)
        [criticism] = yield [call]
        notes = material(loop.failure, shown("Criticism", criticism.text))
        work = f"Say in a line what you change for each defect. {NO_OVERFIT}"
        call = closing(f"refinement{suffix}", REFINEMENT, notes, _KEEP, work=work, reread=False)
        [refined] = yield [replace(call, temperature=RETRY_TEMPERATURE)]
        loop.section = REFINEMENT
        yield from loop.check(refined.answer)
    return loop.answer


def _criticism_call(job: Job, notes: str) -> Call:
    run_it = _RUN_IT if job.may_run else ""
    return Call(
        "criticism",
        CRITICISM.label,
        CRITICISM,
        "Review this draft as if a stranger wrote it. First test it, in prose: go through the "
        "task's demands one by one, redo the calculations, and trace any code or procedure on a "
        f"real case and an edge case. {run_it}{KEY_FACT} Then list what you found, at most "
        f"{job.by_intensity(2, 4, 6)} defects, and invent none. {_SERIOUS}\n{DEFECTS.shape}",
        notes,
        expects=DEFECTS,
        uses_tools=job.may_run,
        temperature=0,
    )


def _check_blind(draft: str) -> Steps[str]:
    """Check the draft's claims without it, since a model that can see it tends to repeat it."""
    instruction = (
        "Write up to four questions that would expose an error in the claims that this draft most "
        "depends on. Someone who cannot see the draft will answer them, so each must stand alone, "
        f"be open (not yes or no), and not hint at the draft's answer:\n{_QUESTIONS.shape}"
    )
    title = Text("Check questions", "核查问题")
    notes = shown("Draft", draft)
    [output] = yield [Call("questions", title, CRITICISM, instruction, notes, expects=_QUESTIONS)]
    questions = output.read.items[:4]
    if not questions:
        yield Gate("questions", gate_line(words.NO_QUESTIONS))
    answers = yield [
        Call(
            f"check.{n}",
            Text("Check {n}", "核查 {n}").format(n=n),
            CRITICISM,
            "Answer only this question, briefly, showing any working. If you cannot know, say so."
            f"\n{question.text}",
            temperature=0,
        )
        for n, question in enumerate(questions, 1)
    ]
    pairs = (f"Q: {q.text}\nA: {a.text}" for q, a in zip(questions, answers, strict=True))
    return shown("Independent checks, answered without sight of the draft", "\n".join(pairs))


PARADIGM = Paradigm(
    id="critique",
    order=4,
    icon="🔍",
    title=Text("Self-critique", "自我批判修正"),
    suits=Text("output that must be correct", "必须准确无误的产出"),
    aliases=("self-correction", "自我修正", "自我批判"),
    everyday=("critic", "红队"),
    moves={
        DRAFT: "Your honest best attempt at the substance. Plant no flaw in it.",
        CRITICISM: (
            "Review the draft as if a stranger wrote it: go through the request's demands one by"
            " one, redo the calculations, and trace any code or procedure on a real case and an"
            f" edge case. Give each defect with its evidence. {_SERIOUS} If there is none, say so."
        ),
        REFINEMENT: (
            "What you change for each defect, minor ones too. Keep a fact or a result unless a "
            "check contradicted it."
        ),
    },
    answer=_KEEP,
    depth={
        "light": "Look for the one or two defects that would matter most.",
        "standard": "Look for up to four defects.",
        "deep": (
            "Begin the criticism with open questions about the draft's key claims. Answer each "
            "from scratch, and only then compare with the draft."
        ),
    },
    workflow=workflow,
    blind_at=("deep",),
    calls=(3, 8),
    steps=("draft", "questions", "check", "criticism", "refinement"),
    checked=checked,
    edits="think_different.paradigms.hands_on.breaking:workflow",
)
