"""A run: one execution of a workflow, saved to a journal so that it can resume."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

from think_different.harness import prompts, report
from think_different.harness.attachments import Attachment
from think_different.harness.changes import Change
from think_different.harness.context import Context
from think_different.harness.engine import Engine, State
from think_different.harness.events import Result, Step
from think_different.harness.feed import EventFeed
from think_different.harness.journal import (
    Answered,
    Checked,
    Ended,
    InputSplit,
    Journal,
    MemberFailed,
    Received,
    Record,
    RunHeader,
    Steered,
    ToolRan,
    change_in,
    end_of,
    room_in,
)
from think_different.harness.model import Reply, Request
from think_different.harness.observations import (
    TASK,
    Observations,
    Source,
    observations,
    sources_in,
    sources_read,
)
from think_different.harness.recorder import Recorder
from think_different.harness.requests import Ask, Call, Job, ToolRequest, Verdict, Workflow
from think_different.harness.slots import Slot
from think_different.harness.steering import Steering
from think_different.harness.tools import Tool, ToolResult
from think_different.locales import COMMA, Text
from think_different.locales import harness as words
from think_different.locales.changes import NONE_WAS_RUN, NOTHING_WAS_RUN
from think_different.locales.panel import MEMBER_FAILED, UNUSED
from think_different.markers import Section


def _no_requests(job: Job) -> Workflow:
    """Stand in for the workflow of a finished run, which is read from its records alone."""
    yield from ()
    return ""


@dataclass(frozen=True, slots=True)
class Plan:
    """What a paradigm gives a run: its workflow, its sections and its whole contract.

    An agent that takes the steps sees no notices, so its result carries the `caveat`. Any
    result carries the `note`. `read_output` makes its `output` from the answer and the steps.
    `count_calls` estimates the calls for a job whose input is in parts.
    """

    workflow: Callable[[Job], Workflow] = _no_requests
    sections: Sequence[Section] = ()
    contract: str = ""
    caveat: Text | None = None
    note: Text | None = None
    read_output: Callable[[str, Sequence[Step]], object] | None = None
    count_calls: Callable[[Job], int] = lambda job: len(job.parts) + 1


class Run:
    """One execution of a workflow, which records every input that it passes to its engine.

    `engine` steps the workflow, `context` builds the requests, `recorder` keeps the records, and
    `feed` reports the events.
    """

    def __init__(
        self,
        header: RunHeader,
        plan: Plan,
        journal: Journal | None = None,
        records: Sequence[Record] = (),
    ) -> None:
        self.id = journal.id if journal else None
        self.header = header
        self.options = header.options
        self.needs_whole_panel = False
        self.room = None if end_of(records) else room_in(records)
        self.context = Context(header, plan.contract, self.room)
        self._plan = plan
        self._journal = journal
        self.replay(records)

    def replay(self, records: Sequence[Record]) -> None:
        """Start over from these records. Empty replies that ended the run are asked for again."""
        self.recorder = Recorder(self._journal, records)
        if not self.recorder.end and room_in(records) != self.room:
            self.room = room_in(records)
            self.context = Context(self.header, self._plan.contract, self.room)
        usable = _usable(records)
        while True:
            self.engine = self._new_engine()
            self.feed = EventFeed(self.engine, self.options)
            self._unused = list(usable)
            used = self._apply_stored()
            if self.engine.state is not State.NEEDS_RETRY:
                break
            empty = {a.id for slot in self.engine.slots if slot.is_empty for a in slot.attempts}
            for record in used:
                is_last = isinstance(record, Received) and not record.reply.tool_calls
                if is_last and record.call in empty:
                    usable.remove(record)
        if self.recorder.end:
            self.feed.add_finished(self.recorder.end.result)

    @property
    def is_finished(self) -> bool:
        return self.engine.state is State.DONE

    @property
    def closing_notices(self) -> list[Text]:
        """What a finished run did not do, though its answer may read as if it had."""
        slots, notices = self.engine.slots, []
        if not (self.is_finished and slots):
            return []
        calls = (slot.request for slot in slots if isinstance(slot.request, Call))
        if self.options.panel and not any(call.member for call in calls):
            notices.append(UNUSED)
        has_run = self.engine.is_checked or any(slot.commands for slot in slots)
        if self.header.preset and self.header.access != "agent" and not has_run:
            notices.append(NONE_WAS_RUN if self.header.rights != "read" else NOTHING_WAS_RUN)
        return notices

    @property
    def change(self) -> Change:
        return change_in(self.recorder.records) or Change()

    @property
    def paid(self) -> list[Received]:
        """Every reply that this run had from a model, used or not."""
        questions = {slot.request.id for slot in self.engine.slots if isinstance(slot.request, Ask)}
        return [r for r in self.recorder.received if not (r.inherited or r.call in questions)]

    @property
    def expected_calls(self) -> int:
        return self._plan.count_calls(self.context.first_job)

    def request(self, call_id: str, tools: Sequence[Tool] = ()) -> Request:
        return self.context.request(self.engine, call_id, self.recorder.host_results, tools)

    def split(self, room: int) -> None:
        """Start over, with the input in parts of up to `room` bytes."""
        self.recorder.records.append(InputSplit(room=room))
        self.save()
        self.replay(self.recorder.records)

    def digest(self, request_id: str) -> str:
        return self.context.digest(self.engine, request_id)

    def stale_notice(self, request_ids: Sequence[str]) -> Text | None:
        """Say which of these requests are made again, because they have changed."""
        stale = [id_ for id_ in request_ids if any(r.call == id_ for r in self._unused)]
        return words.ASKED_AGAIN.format(calls=COMMA.join(stale)) if stale else None

    def receive(self, call_id: str, reply: Reply, model: str | None = None) -> None:
        self._record(Received(call=call_id, digest=self.digest(call_id), model=model, reply=reply))

    def receive_result(self, request_id: str, result: ToolResult) -> None:
        self._record(ToolRan(call=request_id, digest=self.digest(request_id), result=result))

    def go_on_without(self, member: str, cause: Text) -> bool:
        """Deal a failed member's steps to the others. Return False if none is left."""
        failed = self.context.failed_members
        if self.needs_whole_panel or not {*self.options.panel} - {*failed, member}:
            return False
        if member not in failed:
            failed.add(member)
            notice = MEMBER_FAILED.format(model=member, cause=cause)
            text = notice[self.options.language]
            self.recorder.records.append(MemberFailed(member=member, text=text))
            self.feed.add_notice(notice)
        return True

    def receive_verdict(self, check_id: str, verdict: Verdict) -> None:
        self._record(Checked(call=check_id, digest=self.digest(check_id), verdict=verdict))

    def steer(self, steering: Steering) -> None:
        assert self.engine.pause
        self.recorder.records.append(Steered(at=self.engine.pause.id, steering=steering))
        self.engine.steer(steering)
        self.feed.add_new_gates()
        self._apply_stored()
        self.save()

    def save(self, stop: report.Stop | None = None, *, is_last: bool = False) -> None:
        """Store the new records, and the end if finished. `is_last` stores a partial result."""
        if self.recorder.end:
            return
        self.recorder.save(self.engine, self.options.language)
        if self.is_finished:
            end = Ended(result=self.result(), exchange=self.context.exchange(self.engine))
            self.recorder.close(end)
        elif is_last:
            self.recorder.close(self.result(stop))

    def result(self, stop: report.Stop | None = None) -> Result:
        if self.recorder.end:
            return self.recorder.end.result
        parts = self.context.first_job.parts
        result = report.result_of(self.engine, self.header, self.paid, self.id, stop, parts)
        tool_calls = sum(isinstance(r, ToolRan) and not r.inherited for r in self.recorder.records)
        updates: dict[str, object] = {
            "usage": result.usage.model_copy(update={"tool_calls": tool_calls})
        }
        notes = [self._plan.caveat if result.note else None, self._plan.note, *self.closing_notices]
        notes.append(words.READ_IN_PARTS.format(n=len(parts)) if parts else None)
        texts = [result.note, *(note[self.options.language] for note in notes if note)]
        texts += self._panel_notes()
        updates["note"] = " ".join(dict.fromkeys(filter(None, texts))) or None
        if self._plan.read_output and self.engine.answer:
            updates["output"] = self._plan.read_output(self.engine.answer, result.steps)
        return result.model_copy(update=updates)

    def _panel_notes(self) -> list[str]:
        """Name each member whose steps went to another."""
        dealt = [
            (slot.request.member, slot.author)
            for slot in self.engine.slots
            if isinstance(slot.request, Call)
        ]
        replaced = {
            m or self.options.model for m, author in dealt if author != (m or self.options.model)
        }
        failures = (r for r in self.recorder.records if isinstance(r, MemberFailed))
        return [failure.text for failure in failures if failure.member in replaced]

    def _new_engine(self) -> Engine:
        header, job = self.header, self.context.first_job
        workflow = _no_requests if self.recorder.end else self._plan.workflow
        # So that the gate on a change, or on a lone reply's quotes, comes before the answer.
        has_late_gate = job.may_edit or (job.has_tools and self.options.mode == "scaffold")
        return Engine(
            workflow(job),
            self._plan.sections,
            self.options.starts_in_reasoning,
            prompts.format_files(header.files) + header.task,
            attempts=job.attempts,
            holds_answers=header.is_steered or bool(header.forked_from) or has_late_gate,
            has_tools=job.has_tools,
            waits=self.options.steer,
            steerings={r.at: r.steering for r in self.recorder.records if isinstance(r, Steered)},
        )

    def _record(self, record: Answered) -> None:
        """Apply a record, then save it. In that order, a full disk does not lose the reply."""
        self.recorder.records.append(record)
        if _is_usable(record):
            self._apply(record)
            self._apply_stored()
        self.save()

    def _apply_stored(self) -> list[Answered]:
        """Apply each stored record whose request is ready, and return those records."""
        used = []
        while record := self._next_stored():
            self._unused.remove(record)
            self._apply(record)
            used.append(record)
        return used

    def _next_stored(self) -> Answered | None:
        ready = self.engine.ready if self._unused else {}
        for record in self._unused:
            if record.call in ready and (
                not record.digest or record.digest == self.digest(record.call)
            ):
                return record
        return None

    def _apply(self, record: Answered) -> None:
        match record:
            case Checked():
                self.engine.receive_verdict(record.call, record.verdict)
            case ToolRan():
                request = self.engine.ready[record.call]
                assert isinstance(request, ToolRequest)
                self.engine.receive_result(record.call, record.result)
                self.feed.add_tool_call(request, record.result)
            case Received():
                slot = self.engine.waiting[record.call]
                if record.call == slot.request.id:
                    slot.model = slot.author = record.model
                self.engine.receive(record.call, record.reply, partial(self._observe, record))
                if slot.output:
                    self.feed.add_step(slot)
        self.feed.add_new_gates()

    def _observe(self, record: Received, slot: Slot, text: str) -> Observations:
        """Check a step's quotes against all that it could have seen."""

        def sources() -> list[Source]:
            results = chain(*self.engine.results_before(slot), slot.results)
            read = sources_read(line for result in results for line in result.lines())
            # In a copy, one line may have been read before an edit and after it.
            for result in slot.results if slot.copy else ():
                read += sources_read(result.lines())
            return self._attached + read

        messages = (message.content for message in self.header.history if message.role == "user")
        seen = (other for other in self.engine.slots if other is slot or other.wave < slot.wave)
        printed = [*(ran.text for s in seen for ran in s.commands), *self.engine.checks_printed]
        unplaced = chain(self.recorder.host_outputs_up_to(record), messages, printed)
        return observations(text, sources, unplaced, record.reply.supplied)

    @cached_property
    def _attached(self) -> list[Source]:
        header = self.header
        # What was piped in is numbered from its own first line.
        task = filter(None, (header.piped, header.task.removesuffix(header.piped)))
        return sources_in([*header.files, *header.project, *(Attachment(TASK, t) for t in task)])


def _usable(records: Sequence[Record]) -> list[Answered]:
    """The records to replay. One with no digest would match a part that was cut another way."""
    usable: list[Answered] = []
    for record in records:
        if isinstance(record, InputSplit):
            usable = [earlier for earlier in usable if earlier.digest]
        elif isinstance(record, Answered) and _is_usable(record):
            usable.append(record)
    return usable


def _is_usable(record: Answered) -> bool:
    return not isinstance(record, Received) or record.reply.is_usable
