"""Makes a run from a turn or from a stored journal, and carries it out."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from think_different import models, paradigms
from think_different.config import CALL_KEYS, Mode, Settings
from think_different.errors import ThinkError
from think_different.harness.attachments import Attachment
from think_different.harness.driver import AskPerson, Budget, Emit, Judge, drive
from think_different.harness.events import Result
from think_different.harness.journal import Record, RunHeader, end_of
from think_different.harness.model import Message, Model
from think_different.harness.requests import Access, Job, Workflow
from think_different.harness.run import Plan, Run, no_requests
from think_different.harness.steering import AskLine, with_steering
from think_different.models.endpoint import Endpoint
from think_different.models.panel import Panel
from think_different.paradigms import Paradigm, catalog, contract, features
from think_different.paradigms.checking import CheckLoop, under_check
from think_different.runs import histories, storage
from think_different.runs.chats import ChatFile
from think_different.runs.journals import JournalFile
from think_different.session import Turn, seats
from think_different.workspace.checks import Checker

# Long enough to outlast another process that is only looking.
_LOCK_SECONDS = 1


def start(
    turn: Turn,
    history: Sequence[Message] = (),
    *,
    settings: Settings | None = None,
    save: bool = True,
    chat: str | None = None,
    files: Sequence[Attachment] = (),
    checker: Checker | None = None,
    access: Access = None,
    **each_call: object,
) -> Run:
    """Begin a paradigm's run. `settings` name its model.

    Without them the host has its own, and may say what goes with `each_call`, such as `system`.
    """
    paradigm = catalog.get(turn.paradigm) if turn.paradigm else None
    seen = contract.Seen.in_history(history)
    fields = {
        "paradigm": paradigm.id if paradigm else None,
        "seats": _seats_at(paradigm, turn.mode, turn.seats),
        "mode": turn.mode if paradigm else "scaffold",
        "history": tuple(history),
        "contract": contract.for_turn(paradigm, turn.mode, turn.intensity, seen)[0],
        "preset": paradigm.source if paradigm else "",
        "chat": chat,
        "files": tuple(files),
        "attempts": checker.attempts if checker and checker.check else 0,
        "access": access,
    }
    return create(spec_of(turn, settings).model_copy(update=fields | each_call), save=save)


def _seats_at(paradigm: Paradigm | None, mode: Mode, given: Mapping[str, str]) -> dict[str, str]:
    """Keep the seats that this turn has steps for, so that no other model need be reachable."""
    steps = paradigm.steps if paradigm and mode == "run" else ()
    return {step: model for step, model in given.items() if seats.fits(step, steps)}


def spec_of(turn: Turn, settings: Settings | None, given: str = "") -> RunHeader:
    each_call: dict[str, Any] = {key: getattr(settings, key, None) for key in CALL_KEYS}
    seated = _seats_at(
        paradigms.find(turn.paradigm or ""), turn.mode, settings.seats if settings else {}
    )
    each_call["seats"] = seated
    return RunHeader(
        **asdict(turn) | each_call | (model_of(settings) if settings else {}), given=given
    )


def model_of(settings: Settings) -> dict[str, Any]:
    """Say in a `RunHeader` which model is chosen, without any login in its address."""
    url = Endpoint.parse(settings.base_url).url if settings.base_url else None
    return {
        "model": settings.model,
        "base_url": url,
        "starts_in_reasoning": settings.starts_in_reasoning,
    }


def create(spec: RunHeader, records: Sequence[Record] = (), *, save: bool = True) -> Run:
    return Run(
        spec, _plan(spec), JournalFile.create(spec, records=records) if save else None, records
    )


def reopen(run_id: str) -> Run:
    return replay(JournalFile.open(run_id))


def replay(journal: JournalFile) -> Run:
    spec, records = journal.read()
    if end_of(records):
        return Run(spec, Plan(no_requests), journal, records)
    return Run(with_history(spec), _plan(spec), journal, records)


def with_history(spec: RunHeader) -> RunHeader:
    """Load the conversation and the files that a header only names."""
    history = histories.load(spec.history_id) if spec.history_id else spec.history
    files = histories.load_files(spec.files_id) if spec.files_id else spec.files
    return spec.model_copy(update={"history": history, "files": files})


def outcome(journal: JournalFile) -> Result:
    """Say how a run stands, from its records alone if it has finished or stopped."""
    spec, records = journal.read()
    if end := end_of(records):
        return end.result
    if records and isinstance(records[-1], Result):
        return records[-1]
    with suppress(ThinkError):  # Without them, it still shows what was asked.
        spec = with_history(spec)
    return Run(spec, _plan(spec), journal, records).result()


async def carry_out(
    run: Run,
    model: Model,
    budget: Budget,
    emit: Emit = lambda event: None,
    ask: AskPerson | None = None,
    judge: Judge | None = None,
    at_gate: AskLine | None = None,
) -> Result:
    """Drive a stored run under its lock, and add the finished turn to its chat.

    With `at_gate` it waits for the person at each gate.
    """
    assert isinstance(run.journal, JournalFile)
    with run.journal.locked(_LOCK_SECONDS):
        # Another process may have carried it on since it was read.
        run.waits = at_gate is not None
        run.replay(run.journal.read()[1])
        try:
            return await drive(run, model, budget, emit, ask, judge, at_gate)
        finally:
            add_to_chat(run)


def add_to_chat(run: Run) -> None:
    if path := storage.find("chats", run.spec.chat or ""):
        ChatFile(path).add_turn(run)


async def finish(
    run: Run,
    settings: Settings,
    emit: Emit = lambda event: None,
    on_status: models.OnStatus = models.ignore,
    ask: AskPerson | None = None,
    judge: Judge | None = None,
    at_gate: AskLine | None = None,
) -> Result:
    """Carry a run out on the chosen model, opened for it alone."""
    model = open_chosen(settings, on_status)
    try:
        model.seat(run.spec.seats.values())
        return await carry_out(run, model, budget(settings), emit, ask, judge, at_gate)
    finally:
        await model.aclose()


def open_chosen(settings: Settings, on_status: models.OnStatus = models.ignore) -> Panel:
    return Panel(settings, on_status)


def budget(settings: Settings) -> Budget:
    return Budget(
        settings.max_calls, settings.max_tokens, settings.max_seconds, settings.concurrency
    )


def _plan(spec: RunHeader) -> Plan:
    plan = _unchecked_plan(spec)
    own = next((p.checked for p in paradigms.built_in() if p.workflow is plan.workflow), None)

    def workflow(job: Job) -> Workflow:
        return with_steering(plan.workflow(job), stops_before_answer=spec.steer)

    def own_heeding(job: Job, checks: CheckLoop) -> Workflow:
        assert own
        return with_steering(own(job, checks), stops_before_answer=spec.steer)

    checked = partial(under_check, workflow, own_heeding if own else None)
    return replace(plan, workflow=checked if spec.attempts else workflow)


def _unchecked_plan(spec: RunHeader) -> Plan:
    if spec.paradigm is None:
        return Plan(contract.one_reply)
    claimed = (feature.plan(spec) for feature in features.registered())
    return next(filter(None, claimed), None) or plan_of(paradigms.get(spec.paradigm), spec)


def plan_of(paradigm: Paradigm, spec: RunHeader) -> Plan:
    if spec.mode == "run":
        return Plan(paradigm.workflow, paradigm.sections)
    return Plan(contract.one_reply, paradigm.sections, contract.in_full(paradigm, spec.intensity))
