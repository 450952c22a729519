"""Pi's model, as the harness's `Model`. Pi makes the calls, so Python never sees a key."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import reduce

from think_different.errors import ContextOverflowError, ModelError
from think_different.harness.attachments import Attachment
from think_different.harness.model import Delta, Reply, Request
from think_different.harness.requests import Retry
from think_different.hosts.pi.channel import Channel, Json
from think_different.hosts.pi.messages import text_of
from think_different.hosts.pi.read_tools import MAX_TOOL_CALLS, run_tool_call
from think_different.locales import harness
from think_different.locales import tool as words
from think_different.models.overflow import OVERFLOW


class PiModel:
    """The model that Pi is using, called through the shim.

    With `own_turn`, the first call with no seat is put to the agent, as its turn.
    That makes a workflow an ordinary turn, with Pi's abort, queue, retries and output modes. So is
    each try after a failed check, since the mend may be an edit to the project.
    """

    def __init__(self, channel: Channel, name: str, *, own_turn: bool = False) -> None:
        self.name = name
        self.for_agent: asyncio.Future[Request] = asyncio.get_running_loop().create_future()
        self.usages: dict[str, Json] = {}
        self._channel = channel
        self.own_turn = own_turn
        self._from_agent: asyncio.Future[tuple[Json, Sequence[Attachment]]] | None = None

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        is_agents = self._from_agent is None or isinstance(request.call, Retry)
        if self.own_turn and is_agents and not request.seat:
            self._from_agent = asyncio.get_running_loop().create_future()
            self.for_agent.set_result(request)
            message, seen = await self._from_agent
            return replace(_reply(message), tool_results=tuple(seen))
        message = await self._channel.ask(
            "complete",
            messages=[asdict(message) for message in request.messages],
            maxTokens=request.max_tokens,
            temperature=request.temperature,
            looks=request.tools,
            seat=request.seat,
        )
        name = request.seat or self.name
        self.usages[name] = _add(self.usages.get(name, {}), message.get("usage", {}))
        reply = _reply(message)
        calls = [block for block in message["content"] if block["type"] == "toolCall"]
        if not (calls and request.tools):
            return reply
        seen = [await run_tool_call(self._channel, call) for call in calls[:MAX_TOOL_CALLS]]
        return replace(reply, finish="tool_calls", tool_results=tuple(seen))

    @property
    def usage(self) -> Json:
        return reduce(_add, self.usages.values(), {})

    def answer(self, message: Json, seen: Sequence[Attachment]) -> None:
        """Hand over the agent's reply. Pi shows that reply's own reasoning itself."""
        if self._from_agent and not self._from_agent.done():
            self.for_agent = asyncio.get_running_loop().create_future()
            text = [block for block in message["content"] if block["type"] == "text"]
            self._from_agent.set_result((message | {"content": text}, seen))

    async def aclose(self) -> None:
        pass


def _reply(message: Json) -> Reply:
    if message["stopReason"] == "aborted":
        raise ModelError(harness.INTERRUPTED)
    if message["stopReason"] == "error":
        cause = message.get("errorMessage", "")
        fault = ContextOverflowError if OVERFLOW.search(cause) else ModelError
        raise fault(words.MODEL_FAILED.format(cause=cause))
    usage = message["usage"]
    return Reply(
        text_of(message["content"]),
        text_of(message["content"], "thinking"),
        "cut" if message["stopReason"] == "length" else "stop",
        usage["input"] + usage["cacheRead"] + usage["cacheWrite"],
        usage["output"],
        usage["cost"]["total"],
        cached_tokens=usage["cacheRead"],
    )


def _add(total: Json, more: Json) -> Json:
    return total | {
        key: _add(total.get(key, {}), value)
        if isinstance(value, dict)
        else total.get(key, 0) + value
        for key, value in more.items()
        if isinstance(value, dict | int | float)
    }
