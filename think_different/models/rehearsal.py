"""A call to a canned reply in memory, so that the first real call is as quick as the rest.

The SDKs import modules, build validators and load price tables on first use. That would hold
the event loop, and with it every call of the first wave.
"""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import anyio
import httpx2

from think_different.errors import ThinkError
from think_different.harness.model import Message, Request
from think_different.models import ignore
from think_different.models.call import call
from think_different.models.connection import Connection, connect

# Only these are known to send everything through the HTTP client that they are given.
REHEARSED_PROVIDERS = ("anthropic", "openai", "openai-chat", "openai-responses")

_Json = dict[str, Any]


def rehearse(connection: Connection) -> None:
    target = connection.target
    if target.endpoint or target.name.partition(":")[0] in REHEARSED_PROVIDERS:
        # On its own thread, because this one may be running an event loop already.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _rehearse(connection)).result()


async def _rehearse(real: Connection) -> None:
    await anyio.sleep(0)  # loads the backend that real sockets use
    request = Request((Message("system", "."), Message("user", ".")), max_tokens=16)
    with suppress(ThinkError):
        stand_in = connect(real.target.name, real.target.endpoint, httpx2.MockTransport(_answer))
        try:
            await call(stand_in, request, lambda _: None, ignore, set())
        finally:
            await stand_in.aclose()


def _answer(request: httpx2.Request) -> httpx2.Response:
    protocols = {"completions": _chat, "messages": _anthropic, "responses": _responses}
    events = protocols[request.url.path.rpartition("/")[2]](json.loads(request.content)["model"])
    body = "".join(f"event: {e.get('type', 'chunk')}\ndata: {json.dumps(e)}\n\n" for e in events)
    return httpx2.Response(200, headers={"Content-Type": "text/event-stream"}, content=body)


def _chat(model: str) -> list[_Json]:
    choice = {"index": 0, "delta": {"content": "."}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": model}
    return [chunk | {"choices": [choice], "usage": usage}]


def _anthropic(model: str) -> list[_Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "1", "type": "message", "role": "assistant", "model": model, "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "."}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(model: str) -> list[_Json]:
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    response = {"id": "1", "object": "response", "created_at": 1, "model": model, "output": []}
    place = {"item_id": "1", "output_index": 0, "content_index": 0}
    events: list[_Json] = [
        {"type": "response.created", "response": response | {"status": "in_progress"}},
        {"type": "response.output_text.delta", "delta": ".", "logprobs": [], **place},
        {
            "type": "response.completed",
            "response": {**response, "status": "completed", "usage": usage},
        },
    ]
    return [event | {"sequence_number": number} for number, event in enumerate(events)]
