"""Gives each step of a workflow its copy of the workspace, and sees a change through the check."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from think_different.harness.changes import Change, Copy
from think_different.harness.requests import Call, Job, Output, Steps, Workflow, WorkflowRequest
from think_different.locales import changes as words
from think_different.paradigms.base import material, shown
from think_different.paradigms.hands_on.loop import ANSWER, CHANGE, ChangeLoop

_SHARED = "change"
# Where Ralph's presets tell their hats to keep notes for each other.
_NOTES = (".ralph/", ".eval-sandbox/")


def under_edit(workflow: Callable[[ChangeLoop], Workflow], job: Job, *, shares: bool) -> Workflow:
    """Run the check, then the workflow, and then mend its change for as long as that fails."""
    loop = ChangeLoop(job)
    yield from loop.check_before()
    copies = Copies(job, loop, shares=shares)
    answer = yield from copies.around(workflow(loop))
    if not (copies.has_unjudged_work or loop.attempts):
        # Code wrote this answer, so no step has had the chance to act on it.
        notes = material(loop.evidence, shown("What was decided", answer))
        work = f"Carry out what was decided. {ANSWER}"
        copy = Copy(_SHARED, loop.head, "deliver")
        [reply] = yield [Call("change", CHANGE.label, CHANGE, work, notes, "proposal", copy=copy)]
        yield from loop.submit(reply.change, reply.answer, words.THE_CHANGE)
    elif copies.has_unjudged_work:
        loop.supersede()
        change = _without_notes(loop.head) if shares else loop.head
        yield from loop.submit(change, answer, words.THE_CHANGE)
    return (yield from loop.finish())


def _without_notes(change: Change) -> Change:
    return Change(tuple(e for e in change.edits if e.before or not e.path.startswith(_NOTES)))


class Copies:
    """Hands out copies. With a `loop`, the step that answers makes the change.

    If the workflow `shares` one copy, its steps take turns in it, and each may change it.
    """

    def __init__(self, job: Job, loop: ChangeLoop | None, *, shares: bool) -> None:
        self.has_unjudged_work = False
        self._start = self._latest = job.change or Change()
        self._loop = loop
        self._shares = shares

    def around(self, workflow: Workflow) -> Workflow:
        outputs: list[Output] | None = None
        while True:
            try:
                yielded = next(workflow) if outputs is None else workflow.send(outputs)
            except StopIteration as finished:
                return str(finished.value)
            if not isinstance(yielded, Sequence):
                outputs = yield yielded
                continue
            outputs = []
            for wave in [[request] for request in yielded] if self._shares else [yielded]:
                outputs += yield from self._wave(wave)

    def _wave(self, requests: Sequence[WorkflowRequest]) -> Steps[list[Output]]:
        unplaced = [r for r in requests if isinstance(r, Call) and r.copy is None]
        answering = [call for call in unplaced if self._loop and call.role != "step"]
        maker = next(iter(unplaced if self._shares else answering), None)
        outputs = yield [self._equipped(request, request is maker) for request in requests]
        for request, output in zip(requests, outputs, strict=True):
            if request is maker and output.change is not None:
                self._latest, self.has_unjudged_work = output.change, True
                if self._loop:
                    self._loop.head = output.change
        return outputs

    def _equipped(self, request: WorkflowRequest, is_maker: bool) -> WorkflowRequest:
        if not isinstance(request, Call):
            return request
        copy = request.copy or Copy(request.id, self._start)
        if is_maker and self._loop:
            copy = Copy(_SHARED, self._loop.head, "take_a_turn" if self._shares else "deliver")
        elif is_maker:
            copy = Copy(_SHARED, self._latest, "take_a_turn")
        evidence = self._loop.evidence if self._loop else ""
        return replace(request, copy=copy, material=material(evidence, request.material))
