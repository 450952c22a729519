"""`tot` under `--edit`: each branch is carried out in its own copy, and the check prunes them."""

from collections.abc import Sequence
from dataclasses import replace

from think_different.harness.changes import Copy
from think_different.harness.expected import Choice, Value
from think_different.harness.gates import decide, gate_line, listing
from think_different.harness.prompts import format_diff
from think_different.harness.requests import Call, Candidate, Gate, Job, NotesCall, Steps, Workflow
from think_different.locales import COMMA, Text
from think_different.locales import changes as words
from think_different.paradigms import tot
from think_different.paradigms.base import listed, material, shown
from think_different.paradigms.hands_on.loop import ANSWER, Attempt, ChangeLoop
from think_different.paradigms.tot import TREE

_PROPOSE = (
    "Each approach that scores well will be carried out for real, by someone else, and tested. So "
    "first find where the work lies, reproducing any fault, and then give approaches that differ "
    "in what they change or where. Change nothing yet."
)
_CARRY_OUT = (
    "Carry this approach out. Others are trying other approaches, so keep to it, and if it proves "
    "wrong, mend only what you must to make it work."
)
_COMPARE = (
    "These changes were made for the task, and no test tells them apart. Compare them side by "
    "side. Which does all that the task asks, for inputs that were not tested too, and breaks "
    "nothing else? Trace a case on which they differ. Only then weigh which is plainer. End with "
    "one line:"
)


def workflow(job: Job, loop: ChangeLoop) -> Workflow:
    loop.section = TREE
    branches, facts = yield from tot.surviving_branches(job, _PROPOSE)
    calls = [_carry_out_call(branch, facts, loop) for branch in branches]
    outputs = yield calls
    made = {Text(b.label): (o.change, o.answer) for b, o in zip(branches, outputs, strict=True)}
    attempts = yield from loop.submit_all(made)
    good = [attempt for attempt in attempts if attempt.is_good]
    if good:
        yield from loop.choose((yield from _best_of(good)))
    winner = loop.best
    by_label = {branch.label: attempt for branch, attempt in zip(branches, attempts, strict=True)}
    options = [replace(branch, kept=by_label[branch.label] is winner) for branch in branches]
    line = gate_line(
        listing(
            words.PRUNED_BY_CHECK, (a.name for a in attempts if not a.is_good and a is not winner)
        ),
        (words.CHOSEN if good else words.CLOSEST).format(name=winner.name),
    )
    pruned = (call.id for call, option in zip(calls, options, strict=True) if not option.kept)
    gate = yield from decide(Gate(None, line, tuple(options), tuple(pruned), needs_one=True))
    kept = (by_label.get(option.label) for option in gate.candidates if option.kept)
    if preferred := next((each for each in kept if each and each is not winner), None):
        yield from loop.choose(preferred)
    return loop.best.answer


def _carry_out_call(branch: Candidate, facts: str, loop: ChangeLoop) -> Call:
    return Call(
        f"explore.{tot.suffix(branch)}",
        words.CARRYING_OUT.format(label=branch.label),
        TREE,
        f"{_CARRY_OUT} {ANSWER}",
        material(facts, shown("The approach to take", listed([branch]))),
        "proposal",
        copy=Copy(branch.label, loop.start, "deliver"),
    )


def _best_of(attempts: Sequence[Attempt]) -> Steps[Attempt]:
    """Compare in both orders, as a judge favours a place. The smaller diff breaks a tie."""
    distinct = [*{attempt.change: attempt for attempt in reversed(attempts)}.values()][::-1]
    if len(distinct) == 1:
        return distinct[0]
    orders = (distinct, distinct[::-1])
    outputs = yield [_compare_call(n, order) for n, order in enumerate(orders, 1)]
    picks = [
        {f"change {k}": attempt for k, attempt in enumerate(order, 1)}.get(str(output.read.value))
        for order, output in zip(orders, outputs, strict=True)
    ]
    if picks[0] and picks[0] is picks[1]:
        yield Gate(None, gate_line(words.BEST_IN_BOTH.format(name=picks[0].name)), is_final=True)
        return picks[0]
    tied = [*filter(None, picks)] if all(picks) else distinct
    smallest = min(tied, key=lambda attempt: (attempt.change.size, distinct.index(attempt)))
    sizes = (words.SIZE.format(name=a.name, n=a.change.size) for a in tied)
    is_level = len({attempt.change.size for attempt in tied}) == 1
    template = words.SAME_SIZE if is_level else words.SMALLER_DIFF
    yield Gate(None, gate_line(listing(template, sizes)), is_final=True)
    return smallest


def _compare_call(n: int, attempts: Sequence[Attempt]) -> Call:
    numbers = {f"change {k}": f"(?:change|改动)?[ _]?{k}" for k in range(1, len(attempts) + 1)}
    expects = Value(Choice("Best", "最佳", numbers | {"tie": "a tie|none|平局"}))
    diffs = (shown(f"Change {k}", format_diff(a.change.diff)) for k, a in enumerate(attempts, 1))
    return NotesCall(
        f"choose.{n}",
        words.COMPARING.format(order=COMMA.join(attempt.name for attempt in attempts)),
        TREE,
        f"{_COMPARE}\n{expects.shape}",
        material(*diffs),
        expects=expects,
        temperature=0,
        is_view=False,
    )
