"""Runs a workflow in memory, and sends its output to the client as one completion."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from think_different.errors import ModelError, ThinkError, UsageError
from think_different.harness.events import Chunk, Event, Result
from think_different.harness.listener import Listener
from think_different.harness.model import Delta, Finish, Model, Reply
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

    async def take(self, *, is_begun: bool) -> Chunk | Delta | None:
        chunk = await wire.next_or_idle(self._chunks, is_begun=is_begun)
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
    left_out: Sequence[str] = (),
) -> ResponseStream:
    # A client must hear of an overflow, to compact its conversation.
    task = asyncio.create_task(runner.execute(run, outbox, model=model, may_split=False))
    task.add_done_callback(lambda _: outbox.emit(None))
    field = CHANNEL_FIELDS["text" if run.options.placement == "answer" else "thinking"]
    is_begun, last_type = False, None
    try:
        while chunk := await outbox.take(is_begun=is_begun or not completion.streams):
            if not completion.streams:
                continue
            delta: Json = {} if is_begun else {"role": "assistant"}
            if isinstance(chunk, Chunk):
                gap = "\n\n" if hand_over and last_type not in (None, chunk.type) else ""
                delta[field if hand_over else CHANNEL_FIELDS[chunk.type]] = gap + chunk.text
                last_type = chunk.type
            if not is_begun:
                is_begun = True
                yield wire.STREAM_HEAD
            yield completion.chunk(delta)
        result = task.result()
    finally:
        task.cancel()
        await asyncio.wait([task])
    replies = [record.reply for record in run.paid]
    finishes = {reply.finish for reply in replies}
    _raise_any_fault(outbox.fault, finishes, result)
    extra = result.model_dump(mode="json", exclude={"task", "answer", "thinking", "steps", "type"})
    extra |= {"left_out": [*left_out]} if left_out else {}
    if hand_over and "refused" not in finishes:
        output = "\n\n".join(filter(None, (result.thinking, result.answer)))
        unsent = "" if is_begun else output + echoes.END_OF_WORKFLOW
        if is_begun:
            yield completion.chunk({field: echoes.END_OF_WORKFLOW})
        conclusion = "" if field == "content" else result.answer
        context = _size_of_context(replies)["prompt_tokens"]
        continuation = _Continuation(completion.id, extra, field, unsent, conclusion, context)
        async with aclosing(hand_over(result, continuation)) as rest:
            async for piece in rest:
                if isinstance(piece, bytes) or not is_begun:
                    yield piece
        return
    finish = "stop" if result.status == "complete" else "length"
    if "refused" in finishes:
        finish = "content_filter"
    used = _size_of_context(replies)
    if completion.streams:
        if not is_begun:
            yield wire.STREAM_HEAD
        yield completion.final_chunks(finish, used, think_different=extra)
    else:
        yield wire.JSON_HEAD
        thinking = {"reasoning_content": result.thinking} if result.thinking else {}
        yield completion.whole(
            {"content": result.answer} | thinking, finish, used, think_different=extra
        )


def _size_of_context(replies: Sequence[Reply]) -> Json:
    """What an agent reads as its context: the shortest of the requests, and the last reply."""
    if not replies:
        return wire.usage(0, 0)
    return wire.usage(min(reply.input_tokens for reply in replies), replies[-1].output_tokens)


def _raise_any_fault(fault: ThinkError | None, finishes: set[Finish], result: Result) -> None:
    if "clipped" in finishes:
        raise HttpError.overflow(Text(str(result.error)))
    if isinstance(fault, ModelError | UsageError) and "refused" not in finishes:
        raise HttpError.from_model(fault)
    if (result.status == "failed" or "broken" in finishes) and "refused" not in finishes:
        raise HttpError.of(502, Text(str(result.error)))


@dataclass(slots=True)
class _Continuation:
    """A `ChunkEditor` that joins the call after a run to its completion, after `unsent` text.

    The `conclusion` goes beside the first tool call, as text, since every client sends that back.
    """

    id: str
    extra: Json
    field: str  # The message field that holds the run's output.
    unsent: str
    conclusion: str
    context: int  # Stands for that call's input, if the upstream does not count it.
    has_text: bool = False
    needs_a_gap: bool = False

    def unfinished_choices(self) -> list[int]:
        return []

    def apply(self, data: Json) -> None:
        data["id"] = self.id
        usage = chat.as_object(data.get("usage"))
        if usage or any(choice.get("finish_reason") for choice in chat.choices(data)):
            theirs = chat.as_object(data.get("think_different"))
            data["think_different"] = self.extra | theirs | {"usage": self._total_with(usage)}
        for part in map(chat.delta_or_message, chat.choices(data)):
            if self.unsent:
                part[self.field], self.unsent = self.unsent + (part.get(self.field) or ""), ""
            else:
                # The SDK would join it to the one that we sent.
                part.pop("role", None)
            if self.needs_a_gap and wire.text_of(part):
                part["content"], self.needs_a_gap = f"\n\n{wire.text_of(part)}", False
            self.has_text |= bool(wire.text_of(part).strip())
            if self.conclusion and part.get("tool_calls"):
                gap = "\n\n" if self.has_text else ""
                part["content"], self.conclusion = f"{wire.text_of(part)}{gap}{self.conclusion}", ""
                self.needs_a_gap = True

    def _total_with(self, usage: Json) -> Json:
        total = self.extra["usage"]
        return dict(total) | {
            "calls": total["calls"] + 1,
            "input_tokens": total["input_tokens"] + (usage.get("prompt_tokens") or self.context),
            "output_tokens": total["output_tokens"] + (usage.get("completion_tokens") or 0),
            "cost": None,
        }
