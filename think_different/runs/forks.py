"""Makes a new run that follows an old one up to a point, and there goes another way."""

from collections.abc import Sequence
from datetime import UTC, datetime

from think_different.config import Settings
from think_different.errors import UsageError
from think_different.harness import steering
from think_different.harness.engine import Decision, Slot
from think_different.harness.journal import FORMAT, Checked, Received, Record, Steered
from think_different.harness.run import Run
from think_different.harness.steering import Steering
from think_different.locales import COMMA, Text
from think_different.locales import steering as words
from think_different.runs import turns
from think_different.runs.journals import JournalFile
from think_different.text import shorten
from think_different.workspace.checks import Checker


def fork(
    run_id: str,
    asked: Steering,
    at: str | None = None,
    settings: Settings | None = None,
    checker: Checker | None = None,
    **changes: object,
) -> Run:
    """Fork at the gate that decided the labels, or else before the step `at`, or else the last.

    The new run has the model that `settings` choose, any check, and `changes` to its `RunHeader`.
    The old run is only read.
    """
    if not (asked or at):
        raise UsageError(words.FORK_NEEDS)
    spec, records = (journal := JournalFile.open(run_id)).read()
    if spec.mode != "run":
        raise UsageError(words.NOT_A_WORKFLOW)
    own = {"created": datetime.now(UTC), "format": FORMAT, "chat": None, "forked_from": journal.id}
    own["forked_from_chat"] = spec.chat or spec.forked_from_chat
    changes |= turns.model_of(settings) if settings else {}
    changes |= {"attempts": spec.attempts or checker.attempts} if checker and checker.check else {}
    spec = turns.with_history(spec).model_copy(update=own | changes)
    inherited = _inherited(records)
    entries = turns.create(spec, inherited, save=False).entries
    step = _step(entries, at)
    if asked.keep or asked.drop or asked.add:
        point = _decision(entries, asked, step if at else None)
        turn = Steered(at=point.id, steering=_at(point, asked))
        before = entries[: entries.index(point)]
    else:
        # A wave's steps cannot see each other, so a fact reaches all of them or none.
        wave = [e for e in entries if isinstance(e, Slot) and e.wave == step.wave]
        point_id = wave[0].request.id
        given = {each.at: each.steering for each in inherited if isinstance(each, Steered)}
        earlier = given.get(point_id, Steering())
        turn = Steered(at=point_id, steering=earlier.then(asked))
        before = entries[: entries.index(wave[0])]
        before += [] if asked else [each for each in wave if not _is_step(each, at)]
    return turns.create(spec, [*_records_of(before, inherited, turn.at), turn])


def steer_waiting(run_id: str, asked: Steering) -> None:
    """Give a run the person's word at the gate where it stopped for want of one."""
    with (journal := JournalFile.open(run_id)).locked(wait=1):
        run = turns.replay(journal)
        run.waits = True
        run.replay(run.records)
        if not run.pause:
            raise UsageError(words.NOT_WAITING.format(run=journal.id))
        journal.append(Steered(at=run.pause.id, steering=_at(run.pause, asked)))


def notice(run: Run) -> Text:
    reused = sum(isinstance(each, Received) for each in run.records)
    return words.FORKED.format(run=run.spec.forked_from, n=reused)


def _inherited(records: Sequence[Record]) -> list[Record]:
    """Take each call's last reply, whatever has become of its prompt since."""
    last = {r.call: r for r in records if isinstance(r, Received) and r.reply.is_whole}
    return [
        each.model_copy(update={"digest": None, "inherited": True})
        if isinstance(each, Received)
        else each
        for each in records
        if isinstance(each, Checked | Steered)
        or (isinstance(each, Received) and (each is last.get(each.call) or each.reply.saw))
    ]


def _records_of(before: Sequence[object], records: list[Record], point: str) -> list[Record]:
    calls = {a.id for each in before if isinstance(each, Slot) for a in each.attempts}
    points = calls | {each.id for each in before if isinstance(each, Decision)}
    later = (n for n, r in enumerate(records) if isinstance(r, Received) and r.call not in calls)
    first_redone = next(later, len(records))
    return [
        each
        for n, each in enumerate(records)
        if (isinstance(each, Checked) and n < first_redone)
        or (isinstance(each, Received) and each.call in calls)
        or (isinstance(each, Steered) and each.at in points - {point})
    ]


def _is_step(slot: Slot, name: str | None) -> bool:
    return f"{slot.request.id}.".casefold().startswith(f"{name}.".casefold())


def _step(entries: Sequence[object], name: str | None) -> Slot:
    slots = [each for each in entries if isinstance(each, Slot)]
    if found := [each for each in slots if _is_step(each, name)] if name else slots[-1:]:
        return found[0]
    names = COMMA.join(each.request.id for each in slots)
    raise UsageError(words.NO_SUCH_STEP.format(step=shorten(name or "", 40), names=names))


def _decision(entries: Sequence[object], asked: Steering, step: Slot | None) -> Decision:
    """Find the gate that holds all the labels: the first after `step`, or else the first of all."""
    gates = [e for e in entries if isinstance(e, Decision) and e.gate.candidates]
    if not gates:
        raise UsageError(words.NO_OPTIONS)
    labels = (*asked.keep, *asked.drop)
    options = {gate.id: steering.options_after(gate.steering, gate.gate) for gate in gates}
    for label in labels:
        if not any(steering.find(label, each) for each in options.values()):
            names = COMMA.join(dict.fromkeys(c.label for each in options.values() for c in each))
            raise UsageError(words.NO_SUCH_LABEL.format(label=shorten(label, 40), names=names))
    holding = [g for g in gates if all(steering.find(label, options[g.id]) for label in labels)]
    if not holding:
        raise UsageError(words.NOT_ONE_GATE.format(names=COMMA.join(labels)))
    changed = [g for g in holding if steering.options_after(_at(g, asked), g.gate) != options[g.id]]
    if not (changed or asked.notes):
        raise UsageError(words.NO_CHANGE)
    later = [gate for gate in changed if step and gate in entries[entries.index(step) :]]
    return (later or changed or holding)[0]


def _at(point: Decision, asked: Steering) -> Steering:
    return steering.for_gate(asked, point.gate, point.steering)
