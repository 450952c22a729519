"""Runs a workflow in memory, and sends its output to the client as one completion."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass

from think_different.errors import ContextOverflowError, ModelError, ThinkError, UsageError
from think_different.harness.events import Chunk, Event, Result
from think_different.harness.listener import Listener
from think_different.harness.model import Finish, Model
from think_different.hosts.proxy import echoes, wire
from think_different.hosts.proxy.relay import ChunkEditor
from think_different.hosts.proxy.wire import (
    CHANNEL_FIELDS,
    CompletionWriter,
    HttpError,
    ResponseStream,
)
from think_different.locales import Text
from think_different.models import chat
from think_different.models.chat import Json
from think_different.runs import runner

HandOver = Callable[[Result, ChunkEditor], ResponseStream]
"""Gives a finished run's conclusion to a call that has the client's tools."""

_MAX_QUEUED_CHARACTERS = 2**16


class Outbox(Listener):
    """A queue of chunks for the client. While it is full, the run's calls wait."""

    def __init__(self) -> None:
        self._chunks: asyncio.Queue[Chunk | None] = asyncio.Queue()
        self.fault: ThinkError | None = None
        self._size = 0
        self._has_room = asyncio.Event()
        self._has_room.set()

    def emit(self, event: Event | None) -> None:
        if event is None or isinstance(event, Chunk):
            self._chunks.put_nowait(event)
            self._add_to_size(len(event.text) if event else 0)

    def failed(self, fault: ThinkError) -> None:
        self.fault = fault

    async def take(self) -> Chunk | None:
        chunk = await self._chunks.get()
        self._add_to_size(-len(chunk.text) if chunk else 0)
        return chunk

    async def wait_for_room(self) -> None:
        await self._has_room.wait()

    def _add_to_size(self, change: int) -> None:
        self._size += change
        if self._size < _MAX_QUEUED_CHARACTERS:
            self._has_room.set()
        else:
            self._has_room.clear()


async def respond(
    run: runner.Run,
    model: Model,
    completion: CompletionWriter,
    outbox: Outbox,
    hand_over: HandOver | None = None,
) -> ResponseStream:
    # A client must hear of an overflow, to compact its conversation.
    task = asyncio.create_task(runner.execute(run, outbox, model=model, may_split=False))
    task.add_done_callback(lambda _: outbox.emit(None))
    field = CHANNEL_FIELDS["text" if run.options.placement == "answer" else "thinking"]
    last_type = None
    try:
        while chunk := await outbox.take():
            if completion.streams:
                if last_type is None:
                    yield wire.STREAM_HEAD
                gap = "\n\n" if hand_over and last_type not in (None, chunk.type) else ""
                delta = {field if hand_over else CHANNEL_FIELDS[chunk.type]: gap + chunk.text}
                yield completion.chunk(delta if last_type else {"role": "assistant"} | delta)
                last_type = chunk.type
        result = task.result()
    finally:
        task.cancel()
        await asyncio.wait([task])
    finishes = {record.reply.finish for record in run.paid}
    _raise_any_fault(outbox.fault, finishes, result)
    used = wire.usage(result.usage.input_tokens, result.usage.output_tokens)
    is_refused = "refused" in finishes
    if hand_over and not is_refused:
        output = "\n\n".join(filter(None, (result.thinking, result.answer)))
        unsent = "" if last_type else output + echoes.END_OF_WORKFLOW
        if last_type:
            yield completion.chunk({field: echoes.END_OF_WORKFLOW})
        continuation = _Continuation(completion.id, used, field, unsent, result.answer)
        async with aclosing(hand_over(result, continuation)) as rest:
            async for piece in rest:
                if isinstance(piece, bytes) or not last_type:
                    yield piece
        return
    finish = "stop" if result.status == "complete" else "length"
    if is_refused:
        finish = "content_filter"
    extra = result.model_dump(mode="json", exclude={"task", "answer", "thinking", "steps", "type"})
    if completion.streams:
        if last_type is None:
            yield wire.STREAM_HEAD
        yield completion.final_chunks(finish, used, think_different=extra)
    else:
        yield wire.JSON_HEAD
        thinking = {"reasoning_content": result.thinking} if result.thinking else {}
        yield completion.whole(
            {"content": result.answer} | thinking, finish, used, think_different=extra
        )


def _raise_any_fault(fault: ThinkError | None, finishes: set[Finish], result: Result) -> None:
    if isinstance(fault, HttpError):
        raise fault
    has_failed = result.status == "failed" or isinstance(fault, ModelError | UsageError)
    if (has_failed or finishes & {"broken", "clipped"}) and "refused" not in finishes:
        status = 400 if isinstance(fault, ContextOverflowError) or "clipped" in finishes else 502
        raise HttpError.of(status, Text(str(result.error)))


@dataclass(slots=True)
class _Continuation:
    """A `ChunkEditor` that joins the call after a run to its completion, after `unsent` text."""

    id: str
    used: dict[str, int]
    field: str  # The message field that holds the run's output.
    unsent: str
    conclusion: str

    def unfinished_choices(self) -> list[int]:
        return []

    def apply(self, data: Json) -> None:
        data["id"] = self.id
        if usage := chat.as_object(data.get("usage")):
            usage |= {key: count + (usage.get(key) or 0) for key, count in self.used.items()}
        for part in map(chat.delta_or_message, chat.choices(data)):
            if self.unsent:
                part[self.field] = self.unsent + (part.get(self.field) or "")
            else:
                # The SDK would join it to the one that we sent.
                part.pop("role", None)
            for call in chat.objects_in(part.get("tool_calls")):
                if self.conclusion and call.get("id"):
                    call["id"] = echoes.embed_conclusion(call["id"], self.conclusion)
                    self.conclusion = ""
