"""Forks a run: makes a new one that reuses the old one's replies up to a chosen point."""

from collections.abc import Sequence
from datetime import UTC, datetime

from think_different.config.options import Options, in_groups
from think_different.errors import UsageError
from think_different.harness import steering
from think_different.harness.engine import Decision
from think_different.harness.journal import (
    FORMAT,
    Checked,
    InputSplit,
    LogFile,
    Received,
    Record,
    RunHeader,
    Steered,
    ToolRan,
    end_of,
    log_file_of,
)
from think_different.harness.run import Run
from think_different.harness.slots import Slot
from think_different.harness.steering import Steering
from think_different.locales import COMMA, Text
from think_different.locales import steering as words
from think_different.runs import runner
from think_different.runs.journals import JournalFile, with_history
from think_different.runs.runner import changes
from think_different.text import shorten
from think_different.workspace.tools import Workspace


def fork(
    journal: JournalFile, asked: Steering, at: str | None, options: Options, chat: str | None = None
) -> Run:
    """Fork at the gate that decided the labels, or else before the step `at`, or else the last.

    The old run is only read. The new one has `options`, apart from those that shape its workflow.
    """
    if not (asked or at):
        raise UsageError(words.FORK_NEEDS)
    old, records = journal.read()
    if old.options.mode != "run":
        raise UsageError(words.NOT_A_WORKFLOW)
    changes.require_rights(old, options, journal.id)
    changes.require_same_check(old, records, options)
    panel = old.options.panel and (options.panel or old.options.panel)
    overrides = {
        "created": datetime.now(UTC),
        "format": FORMAT,
        "options": options.changed(**old.options.select(in_groups("thinking")), panel=panel),
        "is_checked": old.is_checked or options.check is not None,
        "chat": chat,
        "forked_from": journal.id,
        "forked_from_chat": old.chat or old.forked_from_chat,
    }
    header = with_history(old).model_copy(update=overrides)
    if (workspace := Workspace.of(options)) and old.access != "workspace":
        given = {"access": "workspace", "project": workspace.introduction()}
        header = header.model_copy(update=given)
    inherited = _inherited(records)
    entries = _replay_to_the_end(header, inherited).engine.entries
    step = _find_step(entries, at)
    if asked.keep or asked.drop or asked.add:
        point = _find_decision(entries, asked, step if at else None)
        change = Steered(at=point.id, steering=_steering_at(point, asked))
        before = entries[: entries.index(point)]
    else:
        # A wave's steps cannot see each other, so a fact reaches all of them or none.
        wave = [e for e in entries if isinstance(e, Slot) and e.wave == step.wave]
        point_id = wave[0].request.id
        earlier = {r.at: r.steering for r in inherited if isinstance(r, Steered)}
        change = Steered(at=point_id, steering=earlier.get(point_id, Steering()).then(asked))
        before = entries[: entries.index(wave[0])]
        if not asked:
            before += [slot for slot in wave if not _is_step(slot, at)]
    return runner.create(header, [*_records_before(before, inherited, change.at), change])


def steer_waiting(journal: JournalFile, asked: Steering) -> None:
    """Record the user's steering for a run that stopped at a gate to wait for it."""
    with journal.locked(runner.LOCK_SECONDS):
        header, records = journal.read()
        steered = {"options": header.options.changed(steer=True)}
        pause = runner.replay(with_history(header).model_copy(update=steered), records).engine.pause
        if not pause:
            raise UsageError(words.NOT_WAITING.format(run=journal.id))
        journal.append(Steered(at=pause.id, steering=_steering_at(pause, asked)))


def move_log(journal: JournalFile, file: LogFile) -> None:
    """Write a run's log so far to a file, and record that the rest goes there too."""
    header, records = journal.read()
    if log_file_of(records) != file:
        with journal.locked(runner.LOCK_SECONDS):
            # Reuse a finished run's replies even if its prompts have changed since.
            if end_of(records):
                run = _replay_to_the_end(header, _inherited(records))
            else:
                run = _replay_to_the_end(with_history(header), records)
            journal.write_log(file, run.engine.log)
            journal.append(file)


def notice(run: Run) -> Text:
    return words.FORKED.format(run=run.header.forked_from, n=len(run.recorder.received))


def _replay_to_the_end(header: RunHeader, records: Sequence[Record]) -> Run:
    options = header.options.changed(steer=False)
    return runner.replay(header.model_copy(update={"options": options}), records)


def _inherited(records: Sequence[Record]) -> list[Record]:
    """Copy the records for a fork. Replies lose their digests, so they match changed prompts."""
    last = {r.call: r for r in records if isinstance(r, Received) and r.reply.is_usable}
    inherited: list[Record] = []
    for record in records:
        if isinstance(record, Checked | Steered | InputSplit):
            inherited.append(record)
        elif isinstance(record, ToolRan):
            inherited.append(record.model_copy(update={"inherited": True}))
        elif isinstance(record, Received):
            final = last.get(record.call)
            led_to_final = final and record.reply.tool_calls and record.digest == final.digest
            if record is final or led_to_final or record.reply.tool_results:
                inherited.append(record.model_copy(update={"digest": None, "inherited": True}))
    return inherited


def _records_before(entries: Sequence[object], records: list[Record], point: str) -> list[Record]:
    calls = {a.id for entry in entries if isinstance(entry, Slot) for a in entry.attempts}
    points = calls | {entry.id for entry in entries if isinstance(entry, Decision)}
    later = (n for n, r in enumerate(records) if isinstance(r, Received) and r.call not in calls)
    first_redone = next(later, len(records))
    return [
        record
        for n, record in enumerate(records)
        if (isinstance(record, Checked) and n < first_redone)
        or (isinstance(record, Received) and record.call in calls)
        or (isinstance(record, ToolRan) and record.call.rpartition(".tool.")[0] in calls)
        or isinstance(record, InputSplit)
        or (isinstance(record, Steered) and record.at in points - {point})
    ]


def _is_step(slot: Slot, name: str | None) -> bool:
    return f"{slot.request.id}.".casefold().startswith(f"{name}.".casefold())


def _find_step(entries: Sequence[object], name: str | None) -> Slot:
    slots = [entry for entry in entries if isinstance(entry, Slot)]
    matching = [slot for slot in slots if _is_step(slot, name)] if name else slots[-1:]
    if matching:
        return matching[0]
    names = COMMA.join(slot.request.id for slot in slots)
    raise UsageError(words.NO_SUCH_STEP.format(step=shorten(name or "", 40), names=names))


def _find_decision(entries: Sequence[object], asked: Steering, step: Slot | None) -> Decision:
    """Find the gate that holds all the labels: the first after `step`, or else the first of all."""
    gates = [e for e in entries if isinstance(e, Decision) and e.gate.candidates]
    if not gates:
        raise UsageError(words.NO_OPTIONS)
    labels = (*asked.keep, *asked.drop)
    options = {gate.id: steering.options_after(gate.steering, gate.gate) for gate in gates}
    for label in labels:
        if not any(steering.find(label, at_gate) for at_gate in options.values()):
            names = COMMA.join(
                dict.fromkeys(c.label for at_gate in options.values() for c in at_gate)
            )
            raise UsageError(words.NO_SUCH_LABEL.format(label=shorten(label, 40), names=names))
    matching = [g for g in gates if all(steering.find(label, options[g.id]) for label in labels)]
    if not matching:
        raise UsageError(words.NOT_ONE_GATE.format(names=COMMA.join(labels)))
    changed = [
        g
        for g in matching
        if steering.options_after(_steering_at(g, asked), g.gate) != options[g.id]
    ]
    if not (changed or asked.notes):
        raise UsageError(words.NO_CHANGE)
    later = [gate for gate in changed if step and gate in entries[entries.index(step) :]]
    return (later or changed or matching)[0]


def _steering_at(point: Decision, asked: Steering) -> Steering:
    return steering.for_gate(asked, point.gate, point.steering)
