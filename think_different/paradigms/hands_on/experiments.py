"""`hypothesis` with commands: reproduce the fault, and test each cause in a copy of its own."""

from collections.abc import Sequence
from dataclasses import replace

from think_different.harness.changes import Change, Copy
from think_different.harness.expected import Value
from think_different.harness.gates import gate_line
from think_different.harness.prompts import format_diff
from think_different.harness.reading import Item
from think_different.harness.requests import Call, Candidate, Gate, Job, Output, Steps, Workflow
from think_different.locales import LINES, Text
from think_different.locales import changes as words
from think_different.paradigms import hypothesis
from think_different.paradigms.base import closing, items_of, listed, material, shown
from think_different.paradigms.hands_on.evidence import (
    QUOTE_THE_OUTPUT,
    backing,
    described,
    recorded,
)
from think_different.paradigms.hypothesis import STATUS, VALIDATION, Cause

_REPRODUCE = (
    "First reproduce the fault: run the smallest command that shows it, and look at the code that "
    f"it goes through. {QUOTE_THE_OUTPUT} If you cannot reproduce it, say so, and quote nothing. "
    "Mend nothing yet."
)
_EXPERIMENT = (
    "Test this one cause by experiment. Say what you would see if it were true, and what if it "
    "were not, and then run a command that tells the two apart. The strongest test is to remove "
    "the cause in your copy, and run the reproduction again. It is supported or eliminated only "
    f"by what a command printed. {QUOTE_THE_OUTPUT} Without that, it counts as untested. If the "
    "experiment points elsewhere, say where. End with one line:"
)
_MEND = (
    "If no cause is confirmed yet, find one by experiment, and do not guess. Mend the cause where "
    "it arises, and run the reproduction again. Then look for other inputs and places that the "
    "same cause reaches, and try them too."
)
_KEEP = "Say what the cause was, and what showed it."


def workflow(job: Job) -> Workflow:
    first = hypothesis.propose_call(job)
    instruction = f"{_REPRODUCE}\n\n{first.instruction}"
    first = replace(first, instruction=instruction, copy=_own_copy(job, first.id))
    [proposed] = yield [first]
    clues = shown("The clues", proposed.read.prose if proposed.read.items else "")
    if reproduction := backing(proposed, proposed.text):
        clues = material(clues, shown("The fault was reproduced by", recorded(reproduction[0])))
    said = words.REPRODUCED.format(how=described(*reproduction)) if reproduction else None
    yield Gate(first.id, gate_line(said or words.NOT_REPRODUCED), is_final=True)
    tested = yield from _test(job, items_of(proposed, "Cause_A"), clues)
    if job.intensity != "light" and all(cause.value == "eliminated" for cause in tested):
        ruled_out = material(clues, shown("Already ruled out; look elsewhere", listed(tested)))
        again = replace(hypothesis.propose_call(job), id="hypotheses.2", material=ruled_out)
        [second] = yield [again]
        fresh = zip(hypothesis.SECOND_ROUND, items_of(second, ""), strict=False)
        tested += yield from _test(job, [Item(label, c.text) for label, c in fresh], clues)
    notes = material(clues, *hypothesis.findings(tested))
    work, keep = (_MEND, _KEEP) if job.may_edit else ("", hypothesis.KEEP)
    last = closing("conclude", VALIDATION, notes, keep, work=work, reread=False)
    [reply] = yield [replace(last, title=words.CHANGE) if job.may_edit else last]
    return reply.answer


def _test(job: Job, causes: Sequence[Item], clues: str) -> Steps[list[Cause]]:
    expects = Value(STATUS)
    calls = [
        Call(
            f"validate.{cause.label[-1]}",
            Text("Testing {label}", "验证 {label}").format(label=cause.label),
            VALIDATION,
            f"{_EXPERIMENT}\n{expects.shape}",
            material(clues, shown("A possible cause", cause.text)),
            expects=expects,
            temperature=0,
            uses_tools=True,
            copy=_own_copy(job, cause.label),
        )
        for cause in causes
    ]
    judged = [*map(_judged, causes, (yield calls))]
    tested = [cause for cause, _ in judged]
    options = (Candidate(c.label, c.text, kept=c.value != "eliminated") for c in tested)
    pruned = (call.id for call, c in zip(calls, tested, strict=True) if c.value == "eliminated")
    line = LINES.join([gate_line(words.BY_EXPERIMENT), *(text for _, text in judged)])
    gate = Gate(calls[-1].id, line, tuple(options), tuple(pruned))
    return (yield from hypothesis.apply_gate(gate, tested))


def _judged(cause: Item, output: Output) -> tuple[Cause, Text]:
    """A cause with the status that its experiment bears out, and the gate's line for it."""
    text, status = material(cause.text, shown("The experiment", output.text)), output.read.value
    evidence = backing(output, output.text)
    if status not in ("supported", "eliminated") or not evidence:
        template = words.CLAIM_UNBACKED if status in ("supported", "eliminated") else words.UNTESTED
        return Cause(cause.label, text, "untested"), template.format(label=cause.label)
    text = material(text, shown("Its recorded command", recorded(evidence[0])))
    if status == "supported" and output.change:
        text = material(text, shown("What it had changed", format_diff(output.change.diff)))
    template = words.CONFIRMED if status == "supported" else words.ELIMINATED
    line = template.format(label=cause.label, how=described(*evidence))
    return Cause(cause.label, text, status, is_observed=True), line


def _own_copy(job: Job, name: str) -> Copy:
    return Copy(name, job.change or Change(), "experiment")
