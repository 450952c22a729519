"""A run in memory, sent as one completion."""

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

_MOST_UNSENT = 2**16


class Outbox(Listener):
    """The chunks that wait for the client. While it is full, the run's calls wait for `room`."""

    def __init__(self) -> None:
        self._chunks: asyncio.Queue[Chunk | None] = asyncio.Queue()
        self.fault: ThinkError | None = None
        self._size = 0
        self._has_room = asyncio.Event()
        self._has_room.set()

    def emit(self, event: Event | None) -> None:
        if event is None or isinstance(event, Chunk):
            self._chunks.put_nowait(event)
            self._count(len(event.text) if event else 0)

    def failed(self, fault: ThinkError) -> None:
        self.fault = fault

    async def take(self) -> Chunk | None:
        chunk = await self._chunks.get()
        self._count(-len(chunk.text) if chunk else 0)
        return chunk

    async def room(self) -> None:
        await self._has_room.wait()

    def _count(self, change: int) -> None:
        self._size += change
        if self._size < _MOST_UNSENT:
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
    driving = asyncio.create_task(runner.execute(run, outbox, model=model))
    driving.add_done_callback(lambda task: outbox.emit(None))
    structure = CHANNEL_FIELDS["text" if run.options.placement == "answer" else "thinking"]
    last = None
    try:
        while chunk := await outbox.take():
            if completion.streams:
                if last is None:
                    yield wire.STREAM_HEAD
                gap = "\n\n" if hand_over and last not in (None, chunk.type) else ""
                delta = {structure if hand_over else CHANNEL_FIELDS[chunk.type]: gap + chunk.text}
                yield completion.chunk(delta if last else {"role": "assistant"} | delta)
                last = chunk.type
        result = driving.result()
    finally:
        driving.cancel()
        await asyncio.wait([driving])
    finishes = {record.reply.finish for record in run.paid}
    _raise_any_fault(outbox.fault, finishes, result)
    used = wire.usage(result.usage.input_tokens, result.usage.output_tokens)
    is_refused = "refused" in finishes
    if hand_over and not is_refused:
        unsent = (
            "\n\n".join(filter(None, (result.thinking, result.answer))) + echoes.END_OF_WORKFLOW
        )
        if last:
            yield completion.chunk({structure: echoes.END_OF_WORKFLOW})
        continuation = _Continuation(
            completion.id, used, structure, "" if last else unsent, result.answer
        )
        async with aclosing(hand_over(result, continuation)) as rest:
            async for piece in rest:
                if isinstance(piece, bytes) or not last:
                    yield piece
        return
    finish = "stop" if result.status == "complete" else "length"
    if is_refused:
        finish = "content_filter"
    about = result.model_dump(mode="json", exclude={"task", "answer", "thinking", "steps", "type"})
    if completion.streams:
        if last is None:
            yield wire.STREAM_HEAD
        yield completion.final_chunks(finish, used, think_different=about)
    else:
        yield wire.JSON_HEAD
        thinking = {"reasoning_content": result.thinking} if result.thinking else {}
        yield completion.whole(
            {"content": result.answer} | thinking, finish, used, think_different=about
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
    """Edits the call after a run into the same completion. `unsent` is yet to be shown."""

    id: str
    used: dict[str, int]
    structure: str
    unsent: str
    conclusion: str

    def unfinished_choices(self) -> list[int]:
        return []

    def apply(self, data: Json) -> None:
        data["id"] = self.id
        if own := chat.as_object(data.get("usage")):
            own |= {key: count + (own.get(key) or 0) for key, count in self.used.items()}
        for part in map(chat.delta_or_message, chat.choices(data)):
            if self.unsent:
                part[self.structure] = self.unsent + (part.get(self.structure) or "")
            else:
                # The SDK would join it to the one that we sent.
                part.pop("role", None)
            for call in chat.objects_in(part.get("tool_calls")):
                if self.conclusion and call.get("id"):
                    call["id"] = echoes.embed_conclusion(call["id"], self.conclusion)
                    self.conclusion = ""
