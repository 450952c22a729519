"""The proxy's adapter for Anthropic's Messages API."""

import json
import secrets
from collections.abc import Iterable, Iterator

from think_different.harness.model import Finish
from think_different.hosts.proxy import adapter, errors, signatures, stand_ins
from think_different.hosts.proxy.adapter import ContentBlock
from think_different.hosts.proxy.wire import REMINDER_TAG, HttpError
from think_different.locales import proxy as words
from think_different.models import chat
from think_different.models.chat import Json

_TOOL_CHOICES = {"auto": "auto", "any": "required", "none": "none"}
_STOP_REASONS = {"cut": "max_tokens", "refused": "refusal"}
_DELTAS = {
    "reasoning": ("thinking_delta", "thinking"),
    "text": ("text_delta", "text"),
    "tool": ("input_json_delta", "partial_json"),
}
_COPIED_FIELDS = ("model", "max_tokens", "temperature", "top_p", "top_k")
_READ_FIELDS = (
    *("system", "messages", "stream", "stop_sequences", "tools", "tool_choice", "thinking"),
    *("output_config", "output_format", *_COPIED_FIELDS),
)
_EFFORT_BY_BUDGET = ((4096, "low"), (16384, "medium"))


class MessagesAdapter:
    """The `ProtocolAdapter` for one Messages request. Our thinking is a thinking block."""

    streams_an_overflow = False

    def __init__(self, request: Json) -> None:
        self.left_out = adapter.unread_fields(request, _READ_FIELDS)
        self._request = request
        self._id = f"msg_{secrets.token_hex(12)}"

    def chat_request(self) -> Json:
        request = self._request
        body = {key: request.get(key) for key in _COPIED_FIELDS}
        system = adapter.content_of(_chat_parts(request.get("system")))
        messages: list[Json] = [{"role": "system", "content": system}] if system else []
        for turn in chat.objects_in(request.get("messages")):
            messages += _chat_messages(turn)
        body |= {"messages": messages, "stop": request.get("stop_sequences") or None}

        choice = chat.as_object(request.get("tool_choice"))
        body["tool_choice"] = _TOOL_CHOICES.get(str(choice.get("type")))
        if choice.get("name"):
            body["tool_choice"] = {"type": "function", "function": {"name": choice["name"]}}
        if choice.get("disable_parallel_tool_use"):
            body["parallel_tool_calls"] = False

        output = chat.as_object(request.get("output_config"))
        body["reasoning_effort"] = output.get("effort") or _effort_of(request.get("thinking"))
        if request.get("thinking") and not body["reasoning_effort"]:
            self.left_out.append("thinking")
        self.left_out += adapter.unread_fields(output, ("effort", "format"))
        schema = chat.as_object(output.get("format") or request.get("output_format")).get("schema")
        if schema is not None:
            named = {"name": "reply", "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}

        tools = chat.objects_in(request.get("tools"))
        functions = [_function(tool) for tool in tools if "input_schema" in tool]
        hosted = [tool.get("type") for tool in tools if "input_schema" not in tool]
        self.left_out += map(str, hosted)
        return adapter.with_tools(body, functions, hosted)

    def start_events(self) -> Iterable[Json]:
        message = self.reply_body([], "stop", {}) | {"stop_reason": None}
        return [{"type": "message_start", "message": message}]

    def ping(self) -> Json:
        return {"type": "ping"}

    def open_block(self, n: int, block: ContentBlock) -> Iterable[Json]:
        content = _block_json(block)
        if block.kind == "reasoning":
            content["signature"] = ""
        return [{"type": "content_block_start", "index": n, "content_block": content}]

    def add_text(self, n: int, block: ContentBlock, text: str) -> Iterable[Json]:
        kind, key = _DELTAS[block.kind]
        return [{"type": "content_block_delta", "index": n, "delta": {"type": kind, key: text}}]

    def close_block(self, n: int, block: ContentBlock) -> Iterator[Json]:
        if block.kind == "reasoning":
            delta = {"type": "signature_delta", "signature": block.signature}
            yield {"type": "content_block_delta", "index": n, "delta": delta}
        yield {"type": "content_block_stop", "index": n}

    def end_events(self, body: Json) -> Iterator[Json]:
        delta = {key: body[key] for key in ("stop_reason", "stop_sequence")}
        more = {key: body[key] for key in ("usage", "think_different") if key in body}
        yield {"type": "message_delta", "delta": delta} | more
        yield {"type": "message_stop"}

    def reply_body(self, blocks: list[ContentBlock], finish: Finish, usage: Json) -> Json:
        input_tokens, output_tokens, cached = adapter.token_counts(usage)
        calls = [block for block in blocks if block.kind == "tool"]
        for call in calls:
            is_valid = _block_json(call)["input"] or "".join(call.text.split()) in ("{}", "null")
            if finish == "stop" and not is_valid:
                raise HttpError.of(502, words.BROKEN_ARGUMENTS.format(name=call.name))
        return {
            "id": self._id,
            "type": "message",
            "role": "assistant",
            "model": self._request.get("model", ""),
            "content": [*map(_block_json, blocks)],
            "stop_reason": _STOP_REASONS.get(finish, "tool_use" if calls else "end_turn"),
            "stop_sequence": None,
            "usage": {
                "input_tokens": input_tokens - cached,
                "output_tokens": output_tokens,
                "cache_read_input_tokens": cached,
            },
        }

    def error_events(self, message: str, status: int) -> Iterable[Json]:
        return [errors.for_messages(message, status)]


def _function(tool: Json) -> Json:
    named = {"name": tool.get("name"), "description": tool.get("description")}
    if examples := tool.get("input_examples"):
        shown = f"Examples of its input: {json.dumps(examples, ensure_ascii=False)}"
        named["description"] = f"{named['description'] or ''}\n\n{shown}".lstrip()
    return named | {"parameters": tool["input_schema"], "strict": tool.get("strict")}


def _effort_of(thinking: object) -> str | None:
    if not isinstance(budget := chat.as_object(thinking).get("budget_tokens"), int):
        return None
    return next((effort for most, effort in _EFFORT_BY_BUDGET if budget < most), "high")


def _result_parts(result: Json) -> list[Json]:
    failure = [stand_ins.text_part("[The tool failed.]")] if result.get("is_error") else []
    return [*failure, *_chat_parts(result.get("content"))]


def _block_json(block: ContentBlock) -> Json:
    if block.kind == "reasoning":
        return {"type": "thinking", "thinking": block.text, "signature": block.signature}
    if block.kind == "text":
        return {"type": "text", "text": block.text}
    arguments = chat.parse_object(block.text.encode(errors="replace"))
    return {"type": "tool_use", "id": block.id, "name": block.name, "input": arguments}


def _chat_messages(turn: Json) -> list[Json]:
    """Convert one Anthropic message to Chat Completions messages."""
    blocks = adapter.blocks_of(turn.get("content"))

    def of_type(*kinds: str) -> list[Json]:
        return [block for block in blocks if block.get("type") in kinds]

    structural = of_type("tool_use", "tool_result", "thinking", "redacted_thinking")
    parts = _chat_parts([block for block in blocks if block not in structural])
    if outputs := of_type("tool_result"):
        results = [(out.get("tool_use_id"), _result_parts(out)) for out in outputs]
        # A reminder that an agent puts beside a result joins it, so as to begin no new turn.
        typed = []
        for part in parts:
            if part.get("text", "").lstrip().startswith(REMINDER_TAG):
                results[-1][1].append(part)
            else:
                typed.append(part)
        messages = adapter.tool_results(results)
        if typed:
            messages.append({"role": "user", "content": adapter.content_of(typed)})
        return messages
    calls = [
        adapter.tool_call(b.get("id"), b.get("name"), json.dumps(b.get("input", {})))
        for b in of_type("tool_use")
    ]
    reasoning = "".join(str(block.get("thinking", "")) for block in of_type("thinking"))
    message = adapter.chat_message(turn.get("role"), adapter.content_of(parts), reasoning, calls)
    return [signatures.restored(message, [block.get("signature") for block in of_type("thinking")])]


def _chat_parts(content: object) -> list[Json]:
    """Convert Anthropic content to Chat Completions content parts."""
    parts: list[Json] = []
    for block in adapter.blocks_of(content):
        source = chat.as_object(block.get("source"))
        match block.get("type"), source.get("type"):
            case "text", _:
                parts.append({"type": "text", "text": str(block.get("text", ""))})
            case "document", "text":
                about = (block.get("title"), block.get("context"), source.get("data"))
                parts.append(stand_ins.document("\n\n".join(str(text) for text in about if text)))
            case "image", "base64" | "url":
                data = f"data:{source.get('media_type')};base64,{source.get('data')}"
                parts.append({"type": "image_url", "image_url": {"url": source.get("url") or data}})
            case "document", "content":
                inner = _chat_parts(source.get("content"))
                parts += [stand_ins.document(p["text"]) if "text" in p else p for p in inner]
            case "document", _:
                parts.append(stand_ins.for_file(source.get("data"), block.get("title")))
            case _:
                parts.append(stand_ins.for_unknown(block))
    return parts
