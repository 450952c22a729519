"""A run in memory, told as one completion."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass

from think_different.errors import ContextOverflowError, ThinkError
from think_different.harness.driver import Budget, drive
from think_different.harness.events import Chunk, Event, Result
from think_different.harness.model import Delta, Model, Reply, Request
from think_different.harness.run import Run
from think_different.hosts.proxy import wire
from think_different.hosts.proxy.relay import Edit
from think_different.hosts.proxy.wire import FIELDS, Completion, HttpError, Json, Response
from think_different.locales import Text

HandOver = Callable[[Result, Edit], Response]
"""Gives a finished run's conclusion to a call that has the client's tools."""


class _Watched:
    """Keeps a call's refusal, which a result only describes."""

    def __init__(self, model: Model) -> None:
        self._model, self.name = model, model.name
        self.refusal: HttpError | None = None

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        try:
            return await self._model.complete(request, on_delta)
        except ThinkError as error:
            status = 400 if isinstance(error, ContextOverflowError) else 502
            self.refusal = (
                error if isinstance(error, HttpError) else HttpError.of(status, error.text)
            )
            raise

    async def aclose(self) -> None:
        await self._model.aclose()


async def tell(
    run: Run, model: Model, budget: Budget, completion: Completion, hand_over: HandOver | None
) -> Response:
    queue: asyncio.Queue[Event | None] = asyncio.Queue()
    watched = _Watched(model)
    driving = asyncio.create_task(drive(run, watched, budget, queue.put_nowait))
    driving.add_done_callback(lambda task: queue.put_nowait(None))
    structure = FIELDS["text" if run.spec.placement == "answer" else "thinking"]
    started = False
    try:
        while event := await queue.get():
            if completion.streams and isinstance(event, Chunk):
                if not started:
                    yield wire.STREAM_HEAD
                delta = {structure if hand_over else FIELDS[event.type]: event.text}
                yield completion.chunk(delta if started else {"role": "assistant"} | delta)
                started = True
        result = driving.result()
    finally:
        driving.cancel()
        await asyncio.wait([driving])
    if result.status == "failed" or (run.ready and watched.refusal):
        raise watched.refusal or HttpError.of(502, Text(str(result.error), str(result.error)))

    used = wire.usage(result.usage.input_tokens, result.usage.output_tokens)
    if hand_over:
        told = "\n\n".join(filter(None, (result.thinking, result.answer)))
        if started:
            yield completion.chunk({structure: "\n\n"})
        async with aclosing(
            hand_over(result, _Joining(completion.id, used, structure, told))
        ) as rest:
            async for piece in rest:
                if isinstance(piece, bytes) or not started:
                    yield piece
        return
    finish = "stop" if result.status == "complete" else "length"
    about = result.model_dump(mode="json", exclude={"task", "answer", "thinking", "steps", "type"})
    if completion.streams:
        yield completion.ending(finish, used, think_different=about)
    else:
        yield wire.JSON_HEAD
        thinking = {"reasoning_content": result.thinking} if result.thinking else {}
        yield completion.whole(
            {"content": result.answer} | thinking, finish, used, think_different=about
        )


@dataclass(frozen=True, slots=True)
class _Joining:
    """Makes the call after a run part of the same completion."""

    id: str
    used: dict[str, int]
    structure: str
    told: str

    def unfinished(self) -> list[int]:
        return []

    def apply(self, data: Json) -> None:
        data["id"] = self.id
        if isinstance(own := data.get("usage"), dict):
            own |= {key: count + (own.get(key) or 0) for key, count in self.used.items()}
        for message in filter(None, (each.get("message") for each in wire.choices(data))):
            parts = (self.told, message.get(self.structure))
            message[self.structure] = "\n\n".join(filter(None, parts))
