"""A run: an engine, the journal that can rebuild it, and the events that report it."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from think_different.harness import prompts, report
from think_different.harness.attachments import Attachment, images_of
from think_different.harness.engine import Decision, Engine, Slot
from think_different.harness.events import Chunk, Event, Notice, Result, StepChanged
from think_different.harness.journal import (
    Checked,
    Decided,
    Ended,
    Journal,
    Received,
    Record,
    RunHeader,
    Steered,
    end_of,
)
from think_different.harness.model import Delta, Message, Reply, Request
from think_different.harness.requests import AnyRequest, Ask, Call, Check, Job, Verdict, Workflow
from think_different.harness.steering import Steering
from think_different.harness.transcript import Transcript
from think_different.locales import COMMA, Text
from think_different.locales import harness as words
from think_different.markers import Layout, Piece, Section, Span, marked

_MOST_LOOKS = 6


@dataclass(frozen=True, slots=True)
class Plan:
    """What a paradigm gives a run. `contract` replaces a reminder when history is dropped.

    An agent that takes the steps sees no notices, so its result carries the `caveat`.
    """

    workflow: Callable[[Job], Workflow]
    sections: Sequence[Section] = ()
    contract: str = ""
    caveat: Text | None = None


def no_requests(job: Job) -> Workflow:
    """Stand in for the workflow of a finished run, which is read from its records alone."""
    yield from ()
    return ""


class Run:
    """`history` is the part of the conversation that still fits the model.

    A run `waits` at its gates only while somebody is steering it.
    """

    def __init__(
        self,
        spec: RunHeader,
        plan: Plan,
        journal: Journal | None = None,
        records: Sequence[Record] = (),
    ) -> None:
        self.spec, self.journal, self._plan = spec, journal, plan
        self.history, self._contract = spec.history, spec.contract
        self.waits = False
        self.stop: report.Stop | None = None
        self._first_job = self._job = self._job_after(spec.history)
        self.replay(records)

    def replay(self, records: Sequence[Record]) -> None:
        """Start over from these records. Empty replies that ended the run are asked for again."""
        self.records, self._saved = list(records), len(records)
        self.end = end_of(records)
        usable = [r for r in records if isinstance(r, Received | Checked) and _is_usable(r)]
        while True:
            workflow = no_requests if self.end else self._plan.workflow
            self._engine = Engine(
                workflow(self._first_job),
                self._plan.sections,
                self.spec.starts_in_reasoning,
                prompts.files_shown(self.spec.files) + self.spec.task,
                attempts=self.spec.attempts,
                holds_answers=self.spec.steer or bool(self.spec.forked_from),
                waits=self.waits,
                steerings={r.at: r.steering for r in records if isinstance(r, Steered)},
            )
            self._events: list[Event] = []
            self._gates_announced = 0
            self._unused = list(usable)
            used = self._reuse()
            if not (empty := self._engine.worth_retrying):
                break
            for record in (each for each in used if each.call in empty):
                usable.remove(record)
        self._transcript = Transcript(self._engine, self.spec.language)
        self._layout = Layout(self.spec.placement, self.spec.language)
        self._shown: list[Piece] = []
        if self.end:
            result = self.end.result
            self._events += [StepChanged.model_validate(dict(step)) for step in result.steps]
            self._events += [Chunk(type="thinking", text=result.thinking)] * bool(result.thinking)
            self._events += [Chunk(type="text", text=result.answer)] * bool(result.answer)

    @property
    def id(self) -> str | None:
        return self.journal.id if self.journal else None

    @property
    def ready(self) -> dict[str, AnyRequest]:
        """The requests that can be made now, by id."""
        return self._engine.ready

    @property
    def is_finished(self) -> bool:
        return not (self.ready or self.pause or self._engine.worth_retrying)

    @property
    def pause(self) -> Decision | None:
        """The gate at which the run waits for the person."""
        return self._engine.pause

    @property
    def entries(self) -> list[Slot | Decision]:
        return list(self._engine.entries)

    @property
    def replies(self) -> list[Reply]:
        return [record.reply for record in self._paid]

    @property
    def _paid(self) -> list[Received]:
        """Every reply that this run had from a model, used or not."""
        asked = {s.request.id for s in self._engine.slots if isinstance(s.request, Ask)}
        received = (each for each in self.records if isinstance(each, Received))
        return [each for each in received if not (each.inherited or each.call in asked)]

    @property
    def seen(self) -> list[Attachment]:
        """What tools have returned to any step. Like the history, every later step is shown it."""
        replies = (each.reply for each in self.records if isinstance(each, Received))
        return [*dict.fromkeys(each for reply in replies for each in reply.saw)]

    def seat_of(self, call_id: str) -> str | None:
        """The model that is seated at a call. Of `judge` and `judge.swapped`, the nearer wins."""
        steps = [
            step for step in self.spec.seats if f"{call_id}.".casefold().startswith(f"{step}.")
        ]
        return self.spec.seats[max(steps, key=len)] if steps else None

    def stale_notice(self, request_ids: Sequence[str]) -> str | None:
        """Say which of these requests are made again, because they have changed."""
        stale = [each for each in request_ids if any(r.call == each for r in self._unused)]
        return (
            words.ASKED_AGAIN.format(calls=COMMA.join(stale))[self.spec.language] if stale else None
        )

    def request(self, call_id: str) -> Request:
        """Build what a model is sent for a call. An agent is also given the person's questions."""
        slot = self._engine.waiting[call_id]
        call = slot.request
        if isinstance(call, Ask):
            return Request((*self.history, Message("user", prompts.relay_prompt(call))))
        system = [Message("system", self.spec.system)] if self.spec.system else []
        prompt = self._prompt(slot, call, self._job, self._contract, self.seen)
        images = images_of([*self._files_not_in(self.history), *self.seen])
        return Request(
            (*system, *self.history, Message("user", prompt, images)),
            self.spec.max_output,
            call.temperature,
            self.spec.effort,
            call,
            self._job,
            is_repair=bool(slot.attempts[1:] and slot.attempts[0].text.strip()),
            shared=0 if slot.is_whole_turn else len(prompts.shared_opening(self._job)),
            tools=call.uses_tools and self.spec.access == "tools" and self._may_look(slot, call_id),
            seat=self.seat_of(call_id),
        )

    def digest(self, request_id: str) -> str:
        """Identify what a request asks. The history and what tools returned are left out."""
        match request := self.ready[request_id]:
            case Call():
                slot = self._engine.waiting[request_id]
                prompt = self._prompt(slot, request, self._first_job, self.spec.contract)
                asked = f"{request.temperature}\n{prompt}"
            case Ask():
                asked = "\n".join(request.questions)
            case Check():
                asked = request.subject
        return hashlib.sha256(asked.encode(errors="replace")).hexdigest()[:16]

    def begin(self, call_id: str, model: str | None = None) -> None:
        self._engine.waiting[call_id].model = model
        if notice := self.stale_notice([call_id]):
            self._events.append(Notice(text=notice))
        self._announce(self._engine.waiting[call_id], "running")

    def stream(self, call_id: str, delta: Delta) -> None:
        self._engine.waiting[call_id].attempts[-1].deltas.append(delta)

    def fail(self, call_id: str) -> None:
        slot = self._engine.waiting[call_id]
        self._announce(slot, None if slot.is_refused else "failed")

    def refusal(self, call_id: str, model: str) -> Reply | None:
        """Find this model's refusal of this very request. To send it again would only cost more."""
        asked = (call_id, model, self.digest(call_id))
        received = (each for each in self.records if isinstance(each, Received))
        refused = (r for r in received if r.reply.finish == "refused")
        found = next((r.reply for r in refused if (r.call, r.model, r.digest) == asked), None)
        self._engine.waiting[call_id].is_refused = found is not None
        return found

    def receive(self, call_id: str, reply: Reply, model: str | None = None) -> None:
        self._take(Received(call=call_id, digest=self.digest(call_id), model=model, reply=reply))

    def receive_verdict(self, check_id: str, verdict: Verdict) -> None:
        self._take(Checked(call=check_id, digest=self.digest(check_id), verdict=verdict))

    def steer(self, steering: Steering) -> None:
        assert self.pause
        self.records.append(Steered(at=self.pause.id, steering=steering))
        self._engine.steer(steering)
        self._announce_gates()
        self._reuse()
        self.save()

    def save(self, *more: Record) -> None:
        """Append the new replies and gates, and the end if it has come, in one write."""
        for gate in self._engine.gates:
            text = gate.text[self.spec.language]
            decided = Decided(
                after=gate.after, text=text, candidates=gate.candidates, pruned=gate.pruned
            )
            self.records += [decided] * (decided not in self.records)
        end = None
        if self.is_finished and not self.end:
            end = Ended(result=self._result(None), messages=self.exchange())
        if self.journal and (new := [*self.records[self._saved :], *more, *filter(None, [end])]):
            self.journal.append(*new)
        self._saved, self.end = len(self.records), self.end or end

    def forget_oldest(self) -> int:
        """Drop the oldest third of the conversation, and return how many turns that was."""
        starts = [index for index, message in enumerate(self.history) if message.role == "user"]
        turns = (len(starts) + 2) // 3
        if turns:
            self.history = self.history[starts[turns] :] if turns < len(starts) else ()
            self._contract, self._job = self._plan.contract, self._job_after(self.history)
        return turns

    def forget_images(self) -> bool:
        """Drop the conversation's images, and return whether it had any."""
        if not any(message.images for message in self.history):
            return False
        self.history = tuple(replace(message, images=()) for message in self.history)
        self._job = self._job_after(self.history)
        return True

    def events(self, *, final: bool = False) -> list[Event]:
        """Return what has happened since the last time of asking."""
        pieces = self._transcript.poll(final=final)
        self._shown += pieces
        if final:
            pieces += report.stand_in_answer(self._engine, self._shown, self.spec.language)
        chunks = [Chunk(type=each.channel, text=each.text) for each in self._layout.add(pieces)]
        others, self._events = self._events, []
        return [*chunks, *others]

    def result(self, stop: report.Stop | None = None) -> Result:
        return self.end.result if self.end else self._result(stop or self.stop)

    def exchange(self) -> tuple[Message, Message]:
        """This turn as later requests carry it: the message as sent, and the raw marked reply."""
        asked = prompts.turn_prompt(self._job, self._contract)
        images = images_of(self._files_not_in(self.history))
        return Message("user", asked, images), Message("assistant", self._raw_reply())

    def _raw_reply(self) -> str:
        """A turn in one reply is kept without its checks, or the model would imitate them."""
        slots, answer = self._engine.slots, self._engine.answer or self._engine.candidate
        if not (slots and slots[0].is_whole_turn and isinstance(slots[0].request, Call)):
            return marked(Transcript(self._engine, "en").poll(final=True))
        if not slots[1:]:
            return slots[0].attempts[-1].text
        pieces = self._engine.split(slots[0].request, slots[0].attempts[-1]).pieces
        structure = [p for p in pieces if not isinstance(p, Span) or p.region == "section"]
        return marked([*structure, Span("answer", answer)]) if self._plan.sections else answer

    def _files_not_in(self, history: Sequence[Message]) -> list[Attachment]:
        """A file is not sent again if its latest copy in the conversation is unchanged."""
        return [file for file in self.spec.files if not _is_latest(file, history)]

    def _job_after(self, history: Sequence[Message]) -> Job:
        spec, files = self.spec, prompts.files_shown(self._files_not_in(history))
        return Job(
            spec.task,
            spec.intensity,
            spec.language,
            spec.given,
            files,
            spec.attempts,
            spec.access,
            spec.threshold,
        )

    def _may_look(self, slot: Slot, call_id: str) -> bool:
        """A step's looking ends after a few rounds, or with one that showed it nothing new."""
        own = (r.reply for r in self.records if isinstance(r, Received) and r.call == call_id)
        rounds = [{*reply.saw} for reply in own if reply.finish == "looked"]
        is_stuck = bool(rounds) and rounds[-1] <= set().union(*rounds[:-1])
        return len(rounds) < _MOST_LOOKS and not (is_stuck or slot.attempts[1:])

    def _result(self, stop: report.Stop | None) -> Result:
        result = report.result_of(self._engine, self.spec, self._paid, self.id, stop)
        if result.note and (caveat := self._plan.caveat):
            return result.model_copy(update={"note": f"{result.note} {caveat[self.spec.language]}"})
        return result

    def _prompt(
        self, slot: Slot, call: Call, job: Job, contract: str, seen: Sequence[Attachment] = ()
    ) -> str:
        if slot.is_whole_turn:
            return prompts.turn_prompt(job, contract)
        prompt = prompts.step_prompt(job, call, seen, slot.told)
        if slot.attempts[1:] and call.expects:
            first = self._engine.read(Slot(call, slot.attempts[:1]))
            if first.text or first.answer:
                return prompts.repair_prompt(prompt, first, call.expects)
        return prompt

    def _take(self, record: Received | Checked) -> None:
        """Use a record and then save it, so that on a full disk it still counts."""
        self.records.append(record)
        if _is_usable(record):
            self._apply(record)
            self._reuse()
        self.save()

    def _reuse(self) -> list[Received | Checked]:
        """Apply each stored record whose own request is ready, and return those."""
        used = []
        while record := next(filter(self._answers, self._unused), None):
            self._unused.remove(record)
            self._apply(record)
            used.append(record)
        return used

    def _answers(self, record: Received | Checked) -> bool:
        return record.call in self.ready and record.digest in (None, self.digest(record.call))

    def _apply(self, record: Received | Checked) -> None:
        if isinstance(record, Checked):
            self._engine.receive_verdict(record.call, record.verdict)
        else:
            slot = self._engine.waiting[record.call]
            slot.model = record.model if record.call == slot.request.id else slot.model
            self._engine.receive(record.call, record.reply, self._sources(record))
            if slot.output:
                self._announce(slot)
        self._announce_gates()

    def _announce_gates(self) -> None:
        gates = self._engine.gates[self._gates_announced :]
        self._gates_announced += len(gates)
        touched = {call_id for gate in gates for call_id in (gate.after, *gate.pruned)}
        for slot in self._engine.slots:
            if slot.request.id in touched:
                self._announce(slot)

    def _sources(self, record: Received) -> Iterator[str]:
        """What had been shown when a reply came. A replay must judge it by no more than that."""
        earlier = takewhile(lambda each: each is not record, self.records)
        replies = [record.reply, *(r.reply for r in earlier if isinstance(r, Received))]
        yield from (each.text for reply in replies for each in reply.saw)
        yield from (each.text for each in self.spec.files)
        yield from (each.content for each in self.spec.history if each.role == "user")

    def _announce(self, slot: Slot, status: str | None = None) -> None:
        if report.is_step(self._engine, slot):
            step = dict(report.step_of(self._engine, slot, self.spec.language))
            self._events.append(
                StepChanged.model_validate(step | {"status": status or step["status"]})
            )


def _is_usable(record: Received | Checked) -> bool:
    return isinstance(record, Checked) or record.reply.is_whole


def _is_latest(file: Attachment, history: Sequence[Message]) -> bool:
    """An edit may have been undone, and then the model has last seen the edited text."""
    shown, headings = file.shown, (f"{file.name}:\n```", f"{file.name}: an attached image")
    for message in reversed(history):
        if message.role == "user" and any(f"\n{each}" in message.content for each in headings):
            return shown in message.content and {*file.images} <= {*message.images}
    return False
