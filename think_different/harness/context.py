"""What a run's calls are sent: the conversation, the files, what was read, and each prompt."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from think_different.harness import parts, prompts, reads
from think_different.harness.attachments import Attachment, images_of
from think_different.harness.engine import Engine
from think_different.harness.journal import Exchange, RunHeader
from think_different.harness.model import Message, Request
from think_different.harness.requests import Ask, Call, Check, Job, OutputCall, ToolRequest
from think_different.harness.slots import Slot
from think_different.harness.tools import Tool, ToolResult
from think_different.harness.transcript import Transcript
from think_different.markers import Span, marked
from think_different.text import size_of

_LEAST_SHARE_FOR_READS = 6


class Context:
    """Builds a run's requests. `history` is the part of the conversation that fits the model.

    `full_contract` replaces a mere reminder of it once history has been dropped. With `room`, the
    input is cut into parts of that many bytes. What tools add to a request is bounded by what is
    left of the model's `capacity`, and by the `read_limit` that its refusals have taught.
    """

    def __init__(self, header: RunHeader, full_contract: str, room: int | None = None) -> None:
        self.history = header.history
        self.failed_members: set[str] = set()
        self.capacity: int | None = None
        self.read_limit: int | None = None
        self._header = header
        self._contract = header.contract
        self._full_contract = full_contract
        self._room = room
        self._task, self._parts = header.task, tuple[parts.Part, ...]()
        if room:
            self._task, self._parts = parts.split(header.task, header.files, room, header.piped)
        self.first_job = self._job = self._make_job()

    def seat_of(self, call: Call | Ask) -> str | None:
        """The model assigned to a call: by the longest step name that matches, or by the panel."""
        seats = self._header.options.seats
        steps = [step for step in seats if f"{call.id}.".casefold().startswith(f"{step}.")]
        if steps:
            return seats[max(steps, key=len)]
        member = self.member_for(call)
        return None if member == self._header.options.model else member

    def member_for(self, call: Call | Ask) -> str | None:
        """The member that a call falls to, or the next one that has not failed."""
        panel = self._header.options.panel
        first = isinstance(call, Call) and (call.member or self._header.options.model)
        if first not in panel:
            return None
        turn = panel.index(first)
        working = (m for m in panel[turn:] + panel[:turn] if m not in self.failed_members)
        return next(working, panel[turn])

    def request(
        self,
        engine: Engine,
        call_id: str,
        host_results: Sequence[Attachment],
        tools: Sequence[Tool],
    ) -> Request:
        """Build the request for a call. For an `Ask`, it has an agent relay the questions.

        `host_results` are from the tools of the host's own agent.
        """
        slot = engine.waiting[call_id]
        call, options = slot.request, self._header.options
        if isinstance(call, Ask):
            return Request((*self.history, Message("user", prompts.relay_prompt(call))))
        job = _job_for(call, self._job)
        earlier, own = self._results_that_fit(engine, slot)
        tools = tools if slot.may_call_tools else ()
        blocks = [*reads.blocks(earlier), *filter(None, [prompts.format_results(host_results)])]
        # Providers refuse earlier tool calls in a request with no tools, so there they are text.
        own_calls = "" if tools else prompts.format_own_calls(slot.tool_calls, own)
        prompt = self._prompt(engine, slot, job, self._contract, "".join(blocks) + own_calls)
        shared = 0 if slot.is_whole_turn else len(prompts.shared_opening(job))
        is_all_json = isinstance(call, OutputCall) or (slot.is_whole_turn and not engine.sections)
        system = [Message("system", options.system)] if options.system else []
        images = images_of([*self._unsent_files(), *host_results])
        return Request(
            (*system, *self.history, Message("user", prompt, images)),
            options.max_output,
            call.temperature,
            options.effort,
            call,
            job,
            is_repair=bool(slot.attempts[1:] and slot.attempts[0].text.strip()),
            shared=tuple(accumulate(map(len, blocks), initial=shared)) if shared else (),
            tools=tuple(tools),
            rounds=slot.rounds_with(own) if tools else (),
            seat=self.seat_of(call),
            # A server that holds a reply to a schema lets it call no tool.
            schema=self._header.output_schema if is_all_json and not tools else None,
        )

    def digest(self, engine: Engine, request_id: str) -> str:
        """Hash a request's content, without the history and the tool results."""
        match request := engine.ready[request_id]:
            case Call():
                slot, job = engine.waiting[request_id], _job_for(request, self.first_job)
                prompt = self._prompt(engine, slot, job, self._header.contract, "")
                content = f"{request.temperature}\n{prompt}"
            case Ask():
                content = "\n".join(request.questions)
            case Check():
                content = request.subject
            case ToolRequest():
                content = f"{request.call.name}\n{request.call.arguments}"
                content += f"\n{request.copy.change.digest}" if request.copy else ""
        return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:16]

    def size_of_reads(self, engine: Engine, slot: Slot) -> int:
        """The bytes of tool results that a call's request holds."""
        earlier, own = self._results_that_fit(engine, slot)
        return sum(map(size_of, [*reads.blocks(earlier), *(result.text for result in own)]))

    def shortens_reads(self, engine: Engine, slot: Slot) -> bool:
        return self._results_that_fit(engine, slot) != (engine.results_before(slot), slot.results)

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

    def exchange(self, engine: Engine) -> Exchange:
        """Return what this turn adds to the history. An input that was cut would not fit there."""
        files = tuple(self._header.files.index(file) for file in self._unsent_files())
        task = None
        if self._parts:  # A workflow's reply holds its notes, and a lone reply does not.
            whole = engine.whole_turn.request if engine.whole_turn else None
            task = (whole.files or "" if isinstance(whole, Call) else "") + self._task
        return Exchange(files=files, task=task, contract=self._contract, reply=_raw_reply(engine))

    def _make_job(self) -> Job:
        header = self._header
        return Job(
            self._task,
            header.options,
            header.workflow_input,
            prompts.format_files(self._unsent_files()),
            header.options.attempts if header.is_checked else 0,
            header.access,
            has_history=bool(header.history),
            attachments=header.files,
            project=prompts.format_project(header.project),
            parts=self._parts,
            room=self._room,
            rights=header.rights,
            change=header.change,
        )

    def _unsent_files(self) -> list[Attachment]:
        files = [file for file in self._header.files if file.images or not self._parts]
        return [file for file in files if not _is_last_sent(file, self.history)]

    def _results_that_fit(
        self, engine: Engine, slot: Slot
    ) -> tuple[list[list[ToolResult]], list[ToolResult]]:
        """The tool results of each earlier wave, and the call's own, which have first claim."""
        earlier, own = engine.results_before(slot), slot.results
        if (room := self._room_for_reads(slot)) is None:
            return earlier, own
        own = reads.fitted(own, room)
        room -= sum(size_of(result.text) for result in own)
        distinct = [*dict.fromkeys(result for wave in earlier for result in wave)]
        shortened = dict(zip(distinct, reads.fitted(distinct, room), strict=True))
        return [[shortened[result] for result in wave] for wave in earlier], own

    def _room_for_reads(self, slot: Slot) -> int | None:
        if self.capacity is None or not isinstance(slot.request, Call):
            return self.read_limit
        job = _job_for(slot.request, self._job)
        left = self.capacity - size_of(job.files + job.task + slot.request.material)
        room = max(left, self.capacity // _LEAST_SHARE_FOR_READS)
        return min(room, self.read_limit or room)

    def _prompt(self, engine: Engine, slot: Slot, job: Job, contract: str, results: str) -> str:
        call, schema = slot.request, self._header.output_schema
        assert isinstance(call, Call)
        if slot.is_whole_turn:
            guide = prompts.turn_guide(job, call, results, has_sections=bool(engine.sections))
            prompt = guide + prompts.turn_prompt(job.files, job.task, contract)
        else:
            prompt = prompts.step_prompt(job, call, results, slot.user_notes, slot.looks)
        if schema is not None and (call.role != "step" or isinstance(call, OutputCall)):
            prompt += f"\n\n{prompts.output_instruction(schema)}"
        if slot.attempts[1:] and call.expects:
            first = engine.read(Slot(call, slot.attempts[:1]))
            if first.text or first.answer:
                return prompts.repair_prompt(prompt, first, call.expects)
        return prompt


def _job_for(call: Call, job: Job) -> Job:
    return job if call.files is None else replace(job, files=job.files + call.files)


def _raw_reply(engine: Engine) -> str:
    """Return the reply for the history, without check results that a model would imitate."""
    slot, answer = engine.whole_turn, engine.answer or engine.candidate
    if not (slot and isinstance(slot.request, Call)):
        return marked(Transcript(engine, "en", for_history=True).poll(final=True))
    if slot is engine.slots[-1]:
        return slot.attempts[-1].text
    pieces = engine.split(slot.request, slot.attempts[-1]).pieces
    structure = [p for p in pieces if not isinstance(p, Span) or p.region == "section"]
    return marked([*structure, Span("answer", answer)]) if engine.sections else answer


def _is_last_sent(file: Attachment, history: Sequence[Message]) -> bool:
    """Whether the file equals its latest copy in the history. An older match does not count."""
    headings = (f"\n{file.name}:\n```", f"\n{file.name}: an attached image")
    for message in reversed(history):
        if message.role == "user" and any(heading in message.content for heading in headings):
            return file.shown in message.content and {*file.images} <= {*message.images}
    return False
