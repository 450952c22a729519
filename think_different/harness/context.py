"""What a run's calls are sent: the conversation, the files and each step's prompt."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from think_different.harness import prompts
from think_different.harness.attachments import Attachment, images_of
from think_different.harness.engine import Engine, Slot
from think_different.harness.journal import RunHeader
from think_different.harness.model import Message, Request
from think_different.harness.requests import Ask, Call, Check, Job, OutputCall
from think_different.harness.transcript import Transcript
from think_different.markers import Span, marked


class Context:
    """Builds a run's requests. `history` is the part of the conversation that fits the model.

    `full_contract` replaces a mere reminder of it once history has been dropped.
    """

    def __init__(self, header: RunHeader, full_contract: str) -> None:
        self.history = header.history
        self._header = header
        self._contract = header.contract
        self._full_contract = full_contract
        self.first_job = self._job = self._make_job()

    def seat_of(self, call_id: str) -> str | None:
        """Return the model assigned to a call. The longest matching step name wins."""
        seats = self._header.options.seats
        steps = [step for step in seats if f"{call_id}.".casefold().startswith(f"{step}.")]
        return seats[max(steps, key=len)] if steps else None

    def request(
        self, engine: Engine, call_id: str, tool_results: Sequence[Attachment], *, tools: bool
    ) -> Request:
        """Build the request for a call. For an `Ask`, it has an agent relay the questions."""
        slot = engine.waiting[call_id]
        call, options = slot.request, self._header.options
        if isinstance(call, Ask):
            return Request((*self.history, Message("user", prompts.relay_prompt(call))))
        system = [Message("system", options.system)] if options.system else []
        prompt = self._prompt(engine, slot, self._job, self._contract, tool_results)
        images = images_of([*self._unsent_files(), *tool_results])
        is_all_json = isinstance(call, OutputCall) or (slot.is_whole_turn and not engine.sections)
        return Request(
            (*system, *self.history, Message("user", prompt, images)),
            options.max_output,
            call.temperature,
            options.effort,
            call,
            self._job,
            is_repair=bool(slot.attempts[1:] and slot.attempts[0].text.strip()),
            shared=0 if slot.is_whole_turn else len(prompts.shared_opening(self._job)),
            tools=tools and call.uses_tools and not slot.attempts[1:],
            seat=self.seat_of(call_id),
            schema=self._header.output_schema if is_all_json else None,
        )

    def digest(self, engine: Engine, request_id: str) -> str:
        """Hash a request's content, without the history and the tool results."""
        match request := engine.ready[request_id]:
            case Call():
                slot = engine.waiting[request_id]
                prompt = self._prompt(engine, slot, self.first_job, self._header.contract, ())
                content = f"{request.temperature}\n{prompt}"
            case Ask():
                content = "\n".join(request.questions)
            case Check():
                content = request.subject
        return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:16]

    def drop_oldest_turns(self) -> int:
        """Drop the oldest third of the conversation, and return how many turns that was."""
        starts = [index for index, message in enumerate(self.history) if message.role == "user"]
        count = (len(starts) + 2) // 3
        if count:
            self.history = self.history[starts[count] :] if count < len(starts) else ()
            self._contract = self._full_contract
            self._job = self._make_job()
        return count

    def drop_images(self) -> bool:
        """Drop the conversation's images, and return whether it had any."""
        if not any(message.images for message in self.history):
            return False
        self.history = tuple(replace(message, images=()) for message in self.history)
        self._job = self._make_job()
        return True

    def exchange(self, engine: Engine) -> tuple[Message, Message]:
        """Return this turn's two messages for the history: the prompt and the raw marked reply."""
        prompt = prompts.turn_prompt(self._job, self._contract)
        images = images_of(self._unsent_files())
        return Message("user", prompt, images), Message("assistant", _raw_reply(engine))

    def _make_job(self) -> Job:
        header = self._header
        files = prompts.format_files(self._unsent_files())
        attempts = header.options.attempts if header.is_checked else 0
        return Job(
            header.task, header.options, header.workflow_input, files, attempts, header.access
        )

    def _unsent_files(self) -> list[Attachment]:
        return [file for file in self._header.files if not _is_last_sent(file, self.history)]

    def _prompt(
        self, engine: Engine, slot: Slot, job: Job, contract: str, results: Sequence[Attachment]
    ) -> str:
        call, schema = slot.request, self._header.output_schema
        assert isinstance(call, Call)
        if slot.is_whole_turn:
            prompt = prompts.turn_prompt(job, contract)
        else:
            prompt = prompts.step_prompt(job, call, results, slot.user_notes)
        if schema is not None and (call.role != "step" or isinstance(call, OutputCall)):
            prompt += f"\n\n{prompts.output_instruction(schema)}"
        if slot.attempts[1:] and call.expects:
            first = engine.read(Slot(call, slot.attempts[:1]))
            if first.text or first.answer:
                return prompts.repair_prompt(prompt, first, call.expects)
        return prompt


def _raw_reply(engine: Engine) -> str:
    """Return the reply for the history, without check results that a model would imitate."""
    slots, answer = engine.slots, engine.answer or engine.candidate
    if not (slots and slots[0].is_whole_turn and isinstance(slots[0].request, Call)):
        return marked(Transcript(engine, "en").poll(final=True))
    if not slots[1:]:
        return slots[0].attempts[-1].text
    pieces = engine.split(slots[0].request, slots[0].attempts[-1]).pieces
    structure = [p for p in pieces if not isinstance(p, Span) or p.region == "section"]
    return marked([*structure, Span("answer", answer)]) if engine.sections else answer


def _is_last_sent(file: Attachment, history: Sequence[Message]) -> bool:
    """Whether the file equals its latest copy in the history. An older match does not count."""
    headings = (f"\n{file.name}:\n```", f"\n{file.name}: an attached image")
    for message in reversed(history):
        if message.role == "user" and any(heading in message.content for heading in headings):
            return file.shown in message.content and {*file.images} <= {*message.images}
    return False
