"""Anthropic's Messages API. The thinking is a thinking block."""

import json
import secrets
from collections.abc import Iterable, Iterator

from think_different.harness.model import Finish
from think_different.hosts.proxy import adapter
from think_different.hosts.proxy.adapter import Block
from think_different.hosts.proxy.wire import REMINDER_TAG, HttpError
from think_different.locales import proxy as words
from think_different.models import chat
from think_different.models.chat import Json

_SIGNATURE = "think-different"
_CHOICES = {"auto": "auto", "any": "required", "none": "none"}
_STOPS = {"cut": "max_tokens", "refused": "refusal"}
_DELTAS = {
    "reasoning": ("thinking_delta", "thinking"),
    "text": ("text_delta", "text"),
    "tool": ("input_json_delta", "partial_json"),
}
_ERRORS = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    503: "overloaded_error",
}


def error(message: str, status: int) -> Json:
    kind = _ERRORS.get(status, "invalid_request_error" if status < 500 else "api_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


class MessagesAdapter:
    def __init__(self, request: Json) -> None:
        self._request, self._id = request, f"msg_{secrets.token_hex(12)}"

    def chat_request(self) -> Json:
        request, tools = self._request, chat.objects(self._request.get("tools"))
        functions = [
            {
                "name": t.get("name"),
                "description": t.get("description"),
                "parameters": t["input_schema"],
            }
            for t in tools
            if "input_schema" in t
        ]
        choice, output = (chat.an_object(request.get(k)) for k in ("tool_choice", "output_config"))
        named = choice.get("name") and {"type": "function", "function": {"name": choice["name"]}}
        schema = chat.an_object(output.get("format") or request.get("output_format")).get("schema")
        system = adapter.content_of(_parts(request.get("system")))
        turns = [each for turn in chat.objects(request.get("messages")) for each in _messages(turn)]
        body = {
            **{key: request.get(key) for key in ("model", "max_tokens", "temperature", "top_p")},
            "messages": [{"role": "system", "content": system}] * bool(system) + turns,
            "stop": request.get("stop_sequences") or None,
            "tool_choice": named or _CHOICES.get(str(choice.get("type"))),
            "parallel_tool_calls": False if choice.get("disable_parallel_tool_use") else None,
            "response_format": schema
            and {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
        }
        hosted = [tool.get("type") for tool in tools if "input_schema" not in tool]
        return adapter.with_tools(body, functions, hosted)

    def start(self) -> Iterable[Json]:
        return [
            {"type": "message_start", "message": self.whole([], "stop", {}) | {"stop_reason": None}}
        ]

    def open(self, n: int, block: Block) -> Iterable[Json]:
        unsigned = {"signature": ""} if block.kind == "reasoning" else {}
        return [
            {"type": "content_block_start", "index": n, "content_block": _block(block) | unsigned}
        ]

    def add(self, n: int, block: Block, text: str) -> Iterable[Json]:
        kind, key = _DELTAS[block.kind]
        return [{"type": "content_block_delta", "index": n, "delta": {"type": kind, key: text}}]

    def close(self, n: int, block: Block) -> Iterator[Json]:
        if block.kind == "reasoning":
            delta = {"type": "signature_delta", "signature": _SIGNATURE}
            yield {"type": "content_block_delta", "index": n, "delta": delta}
        yield {"type": "content_block_stop", "index": n}

    def end(self, whole: Json) -> Iterable[Json]:
        delta = {key: whole[key] for key in ("stop_reason", "stop_sequence")}
        return {"type": "message_delta", "delta": delta, "usage": whole["usage"]}, {
            "type": "message_stop"
        }

    def whole(self, blocks: list[Block], finish: Finish, usage: Json) -> Json:
        read, written, cached = adapter.counts(usage)
        calls = [block for block in blocks if block.kind == "tool"]
        for call in calls if finish == "stop" else ():
            if not (_block(call)["input"] or "".join(call.text.split()) in ("{}", "null")):
                raise HttpError.of(502, words.BROKEN_ARGUMENTS.format(name=call.name))
        return {
            "id": self._id,
            "type": "message",
            "role": "assistant",
            "model": self._request.get("model", ""),
            "content": [*map(_block, blocks)],
            "stop_reason": _STOPS.get(finish, "tool_use" if calls else "end_turn"),
            "stop_sequence": None,
            "usage": {
                "input_tokens": read - cached,
                "output_tokens": written,
                "cache_read_input_tokens": cached,
            },
        }

    def failure(self, message: str, status: int) -> Iterable[Json]:
        return [error(message, status)]


def _block(block: Block) -> Json:
    if block.kind == "reasoning":
        return {"type": "thinking", "thinking": block.text, "signature": _SIGNATURE}
    if block.kind == "text":
        return {"type": "text", "text": block.text}
    arguments = chat.parsed(block.text.encode(errors="replace"))
    return {"type": "tool_use", "id": block.id, "name": block.name, "input": arguments}


def _messages(turn: Json) -> list[Json]:
    content = turn.get("content")
    blocks = (
        [{"type": "text", "text": content}] if isinstance(content, str) else chat.objects(content)
    )

    def of(*kinds: str) -> list[Json]:
        return [block for block in blocks if block.get("type") in kinds]

    apart = of("tool_use", "tool_result", "thinking", "redacted_thinking")
    parts = _parts([block for block in blocks if block not in apart])
    if results := [(b.get("tool_use_id"), _parts(b.get("content"))) for b in of("tool_result")]:
        # An agent's reminders beside a result begin no new turn.
        reminders = [
            part for part in parts if part.get("text", "").lstrip().startswith(REMINDER_TAG)
        ]
        results[-1][1].extend(reminders)
        said = [part for part in parts if part not in reminders]
        return adapter.tool_results(results) + [
            {"role": "user", "content": adapter.content_of(said)}
        ] * bool(said)
    calls = [
        adapter.tool_call(b.get("id"), b.get("name"), json.dumps(b.get("input", {})))
        for b in of("tool_use")
    ]
    reasoning = "".join(str(block.get("thinking", "")) for block in of("thinking"))
    more = adapter.given({"reasoning_content": reasoning or None, "tool_calls": calls or None})
    return [{"role": turn.get("role"), "content": adapter.content_of(parts)} | more]


def _parts(content: object) -> list[Json]:
    parts: list[Json] = []
    for block in (
        [{"type": "text", "text": content}] if isinstance(content, str) else chat.objects(content)
    ):
        source = chat.an_object(block.get("source"))
        match block.get("type"), source.get("type"):
            case "text", _:
                parts.append({"type": "text", "text": str(block.get("text", ""))})
            case "document", "text":
                parts.append({"type": "text", "text": str(source.get("data", ""))})
            case "image", "base64" | "url":
                url = (
                    source.get("url")
                    or f"data:{source.get('media_type')};base64,{source.get('data')}"
                )
                parts.append({"type": "image_url", "image_url": {"url": url}})
            case other, _:
                raise adapter.cannot_serve(other)
    return parts
