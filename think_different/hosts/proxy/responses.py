"""The proxy's adapter for OpenAI's Responses API."""

import json
import secrets
import time
from collections.abc import Iterable, Iterator
from itertools import groupby

from think_different.harness.model import Finish
from think_different.hosts.proxy import adapter, errors, signatures, stand_ins
from think_different.hosts.proxy.adapter import ContentBlock
from think_different.locales import proxy as words
from think_different.models import chat
from think_different.models.chat import Json

_FREE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
_INCOMPLETE = {"cut": "max_output_tokens", "refused": "content_filter"}
_STATEFUL_FIELDS = ("previous_response_id", "conversation", "prompt", "background")
_COPIED_FIELDS = ("model", "temperature", "top_p", "parallel_tool_calls")
_READ_FIELDS = (
    *("input", "instructions", "stream", "tools", "tool_choice", "max_output_tokens"),
    *("reasoning", "text", *_COPIED_FIELDS),
)


class ResponsesAdapter:
    """The `ProtocolAdapter` for one Responses request. Our thinking is a reasoning summary."""

    streams_an_overflow = True

    def __init__(self, request: Json) -> None:
        self.left_out = adapter.unread_fields(request, _READ_FIELDS)
        self._request = request
        self._id = secrets.token_hex(12)
        self._created = int(time.time())
        # Chat Completions has neither namespaces nor tools that take free text.
        tools = []
        for tool in chat.objects_in(request.get("tools")):
            if tool.get("type") == "namespace":
                namespace = {"namespace": tool.get("name"), "about": tool.get("description")}
                tools += [member | namespace for member in chat.objects_in(tool.get("tools"))]
            else:
                tools.append(tool)
        self._tools = {_flat_name(tool): tool for tool in tools}

    def chat_request(self) -> Json:
        request = self._request
        for key in _STATEFUL_FIELDS:
            if request.get(key):
                raise adapter.cannot_serve(key, words.NOTHING_HELD)
        served = {n: t for n, t in self._tools.items() if t.get("type") in ("function", "custom")}
        functions = [
            {
                "name": name,
                "description": _description(tool),
                "strict": tool.get("strict"),
                "parameters": _FREE_TEXT if tool["type"] == "custom" else tool.get("parameters"),
            }
            for name, tool in served.items()
        ]
        choice = request.get("tool_choice")
        if isinstance(choice, dict):
            if _flat_name(choice) not in served:
                raise adapter.cannot_serve(f"tool_choice {choice.get('type')}")
            choice = {"type": "function", "function": {"name": _flat_name(choice)}}
        messages = list(_chat_messages(request.get("input")))
        if request.get("instructions"):
            messages.insert(0, {"role": "system", "content": request["instructions"]})
        body = {key: request.get(key) for key in _COPIED_FIELDS} | {
            "messages": messages,
            "max_tokens": request.get("max_output_tokens"),
            "reasoning_effort": chat.as_object(request.get("reasoning")).get("effort"),
            "response_format": _response_format(chat.as_object(request.get("text"))),
            "verbosity": chat.as_object(request.get("text")).get("verbosity"),
            "tool_choice": choice,
        }
        hosted = [tool.get("type") for name, tool in self._tools.items() if name not in served]
        self.left_out += map(str, hosted)
        return adapter.with_tools(body, functions, hosted)

    def start_events(self) -> Iterable[Json]:
        begun = self._response("in_progress")
        return _event("created", response=begun), _event("in_progress", response=begun)

    def ping(self) -> Json:
        # Codex takes no comment for a sign of life.
        return _event("in_progress", response=self._response("in_progress") | {"tools": []})

    def open_block(self, n: int, block: ContentBlock) -> Iterator[Json]:
        item = self._item(n, block) | {"status": "in_progress"}
        emptied: Json = {key: [] for key in ("summary", "content") if key in item}
        yield _event("output_item.added", output_index=n, item=item | emptied)
        if block.kind != "tool":
            yield self._part_event(n, block, "part", "added", part=_part(block))

    def add_text(self, n: int, block: ContentBlock, text: str) -> Iterator[Json]:
        if block.kind != "tool":
            yield self._part_event(n, block, "text", "delta", delta=text)
        elif (item := self._item(n, block))["type"] == "function_call":
            place = {"item_id": item["id"], "output_index": n}
            yield _event("function_call_arguments.delta", delta=text, **place)
            yield _event("function_call_arguments.done", arguments=text, name=item["name"], **place)

    def close_block(self, n: int, block: ContentBlock) -> Iterator[Json]:
        if block.kind != "tool":
            yield self._part_event(n, block, "text", "done", text=block.text)
            yield self._part_event(n, block, "part", "done", part=_part(block))
        yield _event("output_item.done", output_index=n, item=self._item(n, block))

    def end_events(self, body: Json) -> Iterable[Json]:
        return [_event(body["status"], response=body)]

    def reply_body(self, blocks: list[ContentBlock], finish: Finish, usage: Json) -> Json:
        input_tokens, output_tokens, cached = adapter.token_counts(usage)
        reason = _INCOMPLETE.get(finish)
        return self._response("incomplete" if reason else "completed") | {
            "output": [self._item(n, block) for n, block in enumerate(blocks)],
            "incomplete_details": {"reason": reason} if reason else None,
            "usage": {
                "input_tokens": input_tokens,
                "input_tokens_details": {"cached_tokens": cached},
                "output_tokens": output_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": input_tokens + output_tokens,
            },
        }

    def error_events(self, message: str, status: int) -> Iterable[Json]:
        error = errors.for_a_response(message, status)
        return [_event("failed", response=self._response("failed") | {"error": error})]

    def _response(self, status: str) -> Json:
        tools = chat.objects_in(self._request.get("tools"))
        echoed = {"model": "", "tool_choice": "auto", "parallel_tool_calls": True}
        return {key: self._request.get(key, default) for key, default in echoed.items()} | {
            "id": f"resp_{self._id}",
            "object": "response",
            "tools": [tool for tool in tools if tool.get("type") not in self.left_out],
            "created_at": self._created,
            "status": status,
            "output": [],
            "error": None,
            "store": False,
        }

    def _item(self, n: int, block: ContentBlock) -> Json:
        item: Json = {"id": self._item_id(n, block), "status": "completed"}
        if block.kind == "reasoning":
            is_signed = block.signature not in ("", signatures.NOTHING)
            item |= {"encrypted_content": block.signature} if is_signed else {}
            return item | {"type": "reasoning", "summary": [_part(block)]}
        if block.kind == "text":
            return item | {"type": "message", "role": "assistant", "content": [_part(block)]}
        tool = self._tools.get(block.name, {"name": block.name})
        names = {"call_id": block.id, "name": tool["name"], "namespace": tool.get("namespace")}
        item |= adapter.without_none(names)
        if tool.get("type") != "custom":
            return item | {"type": "function_call", "arguments": block.text}
        text = chat.parse_object(block.text.encode(errors="replace")).get("input", block.text)
        return item | {"type": "custom_tool_call", "input": text}

    def _item_id(self, n: int, block: ContentBlock) -> str:
        prefix = {"reasoning": "rs", "text": "msg", "tool": "fc"}[block.kind]
        return f"{prefix}_{self._id}{n}"

    def _part_event(
        self, n: int, block: ContentBlock, subject: str, phase: str, **more: object
    ) -> Json:
        more |= {"item_id": self._item_id(n, block), "output_index": n}
        if block.kind == "reasoning":
            return _event(f"reasoning_summary_{subject}.{phase}", summary_index=0, **more)
        if subject == "part":
            return _event(f"content_part.{phase}", content_index=0, **more)
        return _event(f"output_text.{phase}", content_index=0, logprobs=[], **more)


def _event(kind: str, **fields: object) -> Json:
    return {"type": f"response.{kind}", "sequence_number": 0, **fields}


def _part(block: ContentBlock) -> Json:
    if block.kind == "reasoning":
        return {"type": "summary_text", "text": block.text}
    return {"type": "output_text", "text": block.text, "annotations": []}


def _description(tool: Json) -> str | None:
    """A tool's description, with its namespace's, and the grammar of one that takes free text."""
    parts = [tool.get("about"), tool.get("description")]
    grammar = chat.as_object(tool.get("format"))
    if rules := grammar.get("definition"):
        parts.append(f"The input must follow this {grammar.get('syntax')} grammar:\n{rules}")
    return "\n\n".join(str(part) for part in parts if part) or None


def _flat_name(tool: Json) -> str:
    name = str(tool.get("name") or tool.get("type"))
    return f"{tool['namespace']}__{name}" if tool.get("namespace") else name


def _response_format(text_options: Json) -> Json | None:
    wanted = chat.as_object(text_options.get("format"))
    if wanted.get("type") != "json_schema":
        return wanted if wanted.get("type") == "json_object" else None
    return {"type": "json_schema", "json_schema": {k: v for k, v in wanted.items() if k != "type"}}


def _chat_messages(value: object) -> Iterator[Json]:
    """Convert the request's input items to Chat Completions messages."""
    items = (
        [{"role": "user", "content": value}] if isinstance(value, str) else chat.objects_in(value)
    )
    for role, group in groupby(items, _role):
        if role == "assistant":
            yield from _assistant_message(list(group))
        elif role == "tool":
            results = [(item.get("call_id"), _chat_parts(item.get("output"))) for item in group]
            yield from adapter.tool_results(results)
        else:
            for item in group:
                content = adapter.content_of(_chat_parts(item.get("content")))
                yield {"role": role, "content": content}


def _role(item: Json) -> str:
    match item.get("type") or ("message" if "role" in item else "item_reference"):
        case "message":
            return "system" if item.get("role") == "developer" else str(item.get("role"))
        case "function_call_output" | "custom_tool_call_output":
            return "tool"
        case "item_reference":
            raise adapter.cannot_serve("item_reference", words.NOTHING_HELD)
        case _:  # Reasoning, a tool call, or the work of a provider's own tool.
            return "assistant"


def _assistant_message(items: list[Json]) -> Iterator[Json]:
    """Join one reply's items into a message. Reasoning alone, from a cut reply, makes none."""
    reasoning = ""
    parts, calls = [], []
    for item in items:
        if item.get("type") == "reasoning":
            summary = chat.objects_in(item.get("summary") or item.get("content"))
            reasoning += "".join(str(part.get("text", "")) for part in summary)
        elif item.get("type") in (None, "", "message"):
            parts += _chat_parts(item.get("content"))
        elif item["type"] not in ("function_call", "custom_tool_call"):
            parts.append(stand_ins.for_unknown(item))
        else:
            free_text = json.dumps(adapter.without_none({"input": item.get("input")}))
            arguments = item.get("arguments") or free_text
            calls.append(adapter.tool_call(item.get("call_id"), _flat_name(item), arguments))
    text = adapter.content_of(parts)
    if text or calls:
        message = adapter.chat_message("assistant", text or None, reasoning, calls)
        yield signatures.restored(message, [item.get("encrypted_content") for item in items])


def _chat_parts(content: object) -> list[Json]:
    parts: list[Json] = []
    for part in adapter.blocks_of(content):
        if isinstance(text := part.get("text", part.get("refusal")), str):
            parts.append({"type": "text", "text": text})
        elif part.get("type") == "input_image" and part.get("image_url"):
            image = adapter.without_none({"url": part["image_url"], "detail": part.get("detail")})
            parts.append({"type": "image_url", "image_url": image})
        elif part.get("type") == "input_file":
            parts.append(stand_ins.for_file(part.get("file_data"), part.get("filename")))
        else:
            parts.append(stand_ins.for_unknown(part))
    return parts
