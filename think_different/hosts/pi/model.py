"""Pi's model, as the harness's `Model`. Pi makes the calls, so Python never sees a key."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import reduce

from think_different.errors import ContextOverflowError, ModelError
from think_different.harness.attachments import Attachment
from think_different.harness.model import Delta, Reply, Request, ToolRound
from think_different.harness.requests import Retry
from think_different.harness.tools import ToolCall
from think_different.hosts.pi.channel import Channel, Json
from think_different.hosts.pi.messages import text_of
from think_different.locales import harness
from think_different.locales import tool as words
from think_different.models.overflow import OVERFLOW, window_in


class PiModel:
    """The model that Pi is using, called through the shim.

    With `own_turn`, the first call with no seat is answered by Pi's agent, as its turn.
    That makes a workflow an ordinary turn, with Pi's abort, queue, retries and output modes. So is
    each try after a failed check, since the fix may be an edit to the project.
    """

    def __init__(self, channel: Channel, name: str, *, own_turn: bool = False) -> None:
        self.name = name
        self.agent_request: asyncio.Future[Request] = asyncio.get_running_loop().create_future()
        self.usages: dict[str, Json] = {}
        self._channel = channel
        self.own_turn = own_turn
        self._agent_reply: asyncio.Future[tuple[Json, Sequence[Attachment]]] | None = None

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        is_for_agent = self._agent_reply is None or isinstance(request.call, Retry)
        if self.own_turn and is_for_agent and not request.seat:
            self._agent_reply = asyncio.get_running_loop().create_future()
            self.agent_request.set_result(request)
            message, tool_results = await self._agent_reply
            return replace(_to_reply(message), tool_results=tuple(tool_results))
        message = await self._channel.ask(
            "complete",
            messages=[asdict(message) for message in request.messages],
            maxTokens=request.max_tokens,
            temperature=request.temperature,
            tools=[asdict(tool) for tool in request.tools],
            rounds=[*map(_round_json, request.rounds)],
            seat=request.seat,
        )
        name = request.seat or self.name
        self.usages[name] = _sum_usage(self.usages.get(name, {}), message.get("usage", {}))
        reply = _to_reply(message)
        calls = [
            ToolCall(block["id"], block["name"], json.dumps(block["arguments"]))
            for block in message["content"]
            if block["type"] == "toolCall" and request.tools
        ]
        return reply.with_tool_calls(calls, json.dumps(message))

    @property
    def usage(self) -> Json:
        return reduce(_sum_usage, self.usages.values(), {})

    def give_agent_reply(self, message: Json, tool_results: Sequence[Attachment]) -> None:
        """Hand over the agent's reply. Pi shows that reply's own reasoning itself."""
        if self._agent_reply and not self._agent_reply.done():
            self.agent_request = asyncio.get_running_loop().create_future()
            text = [block for block in message["content"] if block["type"] == "text"]
            self._agent_reply.set_result((message | {"content": text}, tool_results))

    async def aclose(self) -> None:
        pass


def _to_reply(message: Json) -> Reply:
    if message["stopReason"] == "aborted":
        raise ModelError(harness.INTERRUPTED)
    if message["stopReason"] == "error":
        cause = message.get("errorMessage", "")
        text = words.MODEL_FAILED.format(cause=cause)
        if OVERFLOW.search(cause):
            raise ContextOverflowError(text, window_in(cause))
        raise ModelError(text)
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


def _round_json(round_: ToolRound) -> Json:
    """Pi's own message, which holds its signatures, and the results."""
    pairs = zip(round_.reply.tool_calls, round_.results, strict=True)
    return {
        "message": json.loads(round_.reply.native or "{}"),
        "results": [
            {"toolCallId": c.id, "toolName": c.name, "text": r.text, "isError": r.is_error}
            for c, r in pairs
        ],
    }


def _sum_usage(total: Json, more: Json) -> Json:
    total = dict(total)
    for key, value in more.items():
        if isinstance(value, dict):
            total[key] = _sum_usage(total.get(key, {}), value)
        elif isinstance(value, int | float):
            total[key] = total.get(key, 0) + value
    return total
