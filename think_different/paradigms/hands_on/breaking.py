"""`critique` under `--edit`: make the change, have a fresh step try to break it, and mend that."""

from think_different.harness.changes import Copy
from think_different.harness.gates import decide, gate_line
from think_different.harness.reading import Item
from think_different.harness.requests import Call, Candidate, Gate, Job, Output, Steps, Workflow
from think_different.locales import LINES, Text
from think_different.locales import changes as words
from think_different.paradigms.base import listed, material, shown
from think_different.paradigms.critique import CRITICISM, DEFECTS, DRAFT, REFINEMENT
from think_different.paradigms.hands_on.evidence import (
    QUOTE_THE_OUTPUT,
    backing,
    described,
    recorded,
)
from think_different.paradigms.hands_on.loop import ANSWER, ChangeLoop

_BREAK = (
    "A stranger made this change for the task. Try to break it by running it: the task's own "
    "cases, edge cases, other inputs of the same kind, and the other callers of what was "
    "changed. Then list what you found, and invent none. A defect is serious if the task is not "
    "done, or if something that worked no longer does. For each, give the command. "
    f"{QUOTE_THE_OUTPUT}"
)
_MEND = (
    "A reviewer tried to break the change. Reproduce each defect, and mend it, with a test where "
    "that is natural. If one is not real, or is no part of the task, leave it, and say why."
)


def workflow(job: Job, loop: ChangeLoop) -> Workflow:
    loop.section = DRAFT
    copy = Copy("change", loop.head, "deliver")
    [draft] = yield [
        Call("draft", DRAFT.label, DRAFT, f"Do the task. {ANSWER}", "", "proposal", copy=copy)
    ]
    yield from loop.submit(draft.change, draft.answer, DRAFT.label)
    yield from loop.mend()
    loop.section = REFINEMENT
    for n in range(1, job.by_intensity(1, 1, 2) + 1):
        suffix, reviewed = f".{n}" if n > 1 else "", loop.best
        if reviewed.is_empty or not (defects := (yield from _review(loop, suffix))):
            break
        notes = material(shown("The reply so far", reviewed.answer), shown("Defects", defects))
        copy = Copy("change", reviewed.change, "deliver")
        work = f"{_MEND} {ANSWER}"
        call = Call(
            f"refinement{suffix}", REFINEMENT.label, REFINEMENT, work, notes, "proposal", copy=copy
        )
        [refined] = yield [call]
        loop.supersede()
        yield from loop.submit(refined.change, refined.answer, REFINEMENT.label)
        yield from loop.mend()
        if loop.best.change == reviewed.change:
            break
    return loop.best.answer


def _review(loop: ChangeLoop, suffix: str) -> Steps[str]:
    """Return the defects to mend. The reviewer sees the change, and none of its author's words."""
    call = Call(
        f"criticism{suffix}",
        CRITICISM.label,
        CRITICISM,
        f"{_BREAK}\n{DEFECTS.shape}",
        expects=DEFECTS,
        temperature=0,
        copy=Copy(f"criticism{suffix}", loop.best.change, "experiment"),
    )
    [review] = yield [call]
    ran = (
        words.REVIEWER_RAN.format(n=len(review.commands))
        if review.commands
        else words.REVIEWER_RAN_NONE
    )
    if not (defects := review.read.items):
        is_clean = not review.read.unclear
        said = gate_line(ran, words.NOT_BROKEN if is_clean else None)
        yield Gate(call.id, said, section=REFINEMENT if is_clean else None)
        return "" if is_clean else review.text
    judged = [_judged(defect, review) for defect in defects]
    line = LINES.join([gate_line(ran), *(text for _, text in judged)])
    gate = yield from decide(Gate(call.id, line, tuple(option for option, _ in judged)))
    return listed(option for option in gate.candidates if option.kept)


def _judged(defect: Item, review: Output) -> tuple[Candidate, Text]:
    if not (evidence := backing(review, defect.text)):
        return Candidate(defect.label, defect.text), words.ONLY_ARGUED.format(label=defect.label)
    text = material(defect.text, shown("Its recorded command", recorded(evidence[0])))
    return Candidate(defect.label, text), words.SHOWN.format(
        label=defect.label, how=described(*evidence)
    )
