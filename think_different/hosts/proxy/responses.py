"""OpenAI's Responses API. The thinking is a reasoning item's summary."""

import json
import secrets
import time
from collections.abc import Iterable, Iterator
from itertools import groupby

from think_different.harness.model import Finish
from think_different.hosts.proxy import adapter
from think_different.hosts.proxy.adapter import Block
from think_different.locales import proxy as words
from think_different.models import chat
from think_different.models.chat import Json

_FREE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
_INCOMPLETE = {"cut": "max_output_tokens", "refused": "content_filter"}
_NOT_HELD = ("previous_response_id", "conversation", "prompt", "background")


class ResponsesAdapter:
    def __init__(self, request: Json) -> None:
        self._request, self._id, self._created = request, secrets.token_hex(12), int(time.time())
        # Chat Completions has neither namespaces nor tools that take free text.
        self._tools: dict[str, Json] = {}
        for tool in chat.objects(request.get("tools")):
            within = {"namespace": tool.get("name")} if tool.get("type") == "namespace" else {}
            for each in chat.objects(tool.get("tools")) if within else [tool]:
                self._tools[_flat_name(each | within)] = each | within

    def chat_request(self) -> Json:
        request = self._request
        for key in filter(request.get, _NOT_HELD):
            raise adapter.cannot_serve(key, words.NOTHING_HELD)
        served = {n: t for n, t in self._tools.items() if t.get("type") in ("function", "custom")}
        functions = [
            {
                "name": name,
                "description": tool.get("description"),
                "parameters": _FREE_TEXT if tool["type"] == "custom" else tool.get("parameters"),
            }
            for name, tool in served.items()
        ]
        choice = request.get("tool_choice")
        if isinstance(choice, dict):
            if _flat_name(choice) not in served:
                raise adapter.cannot_serve(f"tool_choice {choice.get('type')}")
            choice = {"type": "function", "function": {"name": _flat_name(choice)}}
        system = (
            [{"role": "system", "content": request["instructions"]}]
            if request.get("instructions")
            else []
        )
        body = {
            **{
                key: request.get(key)
                for key in ("model", "temperature", "top_p", "parallel_tool_calls")
            },
            "messages": [*system, *_messages(request.get("input"))],
            "max_tokens": request.get("max_output_tokens"),
            "reasoning_effort": chat.an_object(request.get("reasoning")).get("effort"),
            "response_format": _format(
                chat.an_object(chat.an_object(request.get("text")).get("format"))
            ),
            "tool_choice": choice,
        }
        hosted = [tool.get("type") for name, tool in self._tools.items() if name not in served]
        return adapter.with_tools(body, functions, hosted)

    def start(self) -> Iterable[Json]:
        begun = self._response("in_progress")
        return _event("created", response=begun), _event("in_progress", response=begun)

    def open(self, n: int, block: Block) -> Iterator[Json]:
        item = self._item(n, block) | {"status": "in_progress"}
        emptied: Json = {key: [] for key in ("summary", "content") if key in item}
        yield _event("output_item.added", output_index=n, item=item | emptied)
        if block.kind != "tool":
            yield self._of_part(n, block, "part", "added", part=_part(block))

    def add(self, n: int, block: Block, text: str) -> Iterator[Json]:
        if block.kind != "tool":
            yield self._of_part(n, block, "text", "delta", delta=text)
        elif (item := self._item(n, block))["type"] == "function_call":
            place = {"item_id": item["id"], "output_index": n}
            yield _event("function_call_arguments.delta", delta=text, **place)
            yield _event("function_call_arguments.done", arguments=text, name=item["name"], **place)

    def close(self, n: int, block: Block) -> Iterator[Json]:
        if block.kind != "tool":
            yield self._of_part(n, block, "text", "done", text=block.text)
            yield self._of_part(n, block, "part", "done", part=_part(block))
        yield _event("output_item.done", output_index=n, item=self._item(n, block))

    def end(self, whole: Json) -> Iterable[Json]:
        return [_event(whole["status"], response=whole)]

    def whole(self, blocks: list[Block], finish: Finish, usage: Json) -> Json:
        read, written, cached = adapter.counts(usage)
        reason = _INCOMPLETE.get(finish)
        return self._response("incomplete" if reason else "completed") | {
            "output": [self._item(n, block) for n, block in enumerate(blocks)],
            "incomplete_details": reason and {"reason": reason},
            "usage": {
                "input_tokens": read,
                "input_tokens_details": {"cached_tokens": cached},
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": read + written,
            },
        }

    def failure(self, message: str, status: int) -> Iterable[Json]:
        error = {
            "code": "rate_limit_exceeded" if status == 429 else "server_error",
            "message": message,
        }
        return [_event("failed", response=self._response("failed") | {"error": error})]

    def _response(self, status: str) -> Json:
        echoed = {"model": "", "tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
        return {key: self._request.get(key, default) for key, default in echoed.items()} | {
            "id": f"resp_{self._id}",
            "object": "response",
            "created_at": self._created,
            "status": status,
            "output": [],
            "error": None,
            "store": False,
        }

    def _item(self, n: int, block: Block) -> Json:
        item: Json = {"id": self._item_id(n, block), "status": "completed"}
        if block.kind == "reasoning":
            return item | {"type": "reasoning", "summary": [_part(block)]}
        if block.kind == "text":
            return item | {"type": "message", "role": "assistant", "content": [_part(block)]}
        tool = self._tools.get(block.name, {"name": block.name})
        item |= adapter.given(
            {"call_id": block.id, "name": tool["name"], "namespace": tool.get("namespace")}
        )
        if tool.get("type") != "custom":
            return item | {"type": "function_call", "arguments": block.text}
        text = chat.parsed(block.text.encode(errors="replace")).get("input", block.text)
        return item | {"type": "custom_tool_call", "input": text}

    def _item_id(self, n: int, block: Block) -> str:
        prefix = {"reasoning": "rs", "text": "msg", "tool": "fc"}[block.kind]
        return f"{prefix}_{self._id}{n}"

    def _of_part(self, n: int, block: Block, what: str, step: str, **more: object) -> Json:
        more |= {"item_id": self._item_id(n, block), "output_index": n}
        if block.kind == "reasoning":
            return _event(f"reasoning_summary_{what}.{step}", summary_index=0, **more)
        if what == "part":
            return _event(f"content_part.{step}", content_index=0, **more)
        return _event(f"output_text.{step}", content_index=0, logprobs=[], **more)


def _event(kind: str, **fields: object) -> Json:
    return {"type": f"response.{kind}", "sequence_number": 0, **fields}


def _part(block: Block) -> Json:
    if block.kind == "reasoning":
        return {"type": "summary_text", "text": block.text}
    return {"type": "output_text", "text": block.text, "annotations": []}


def _flat_name(tool: Json) -> str:
    name = str(tool.get("name") or tool.get("type"))
    return f"{tool['namespace']}__{name}" if tool.get("namespace") else name


def _format(given: Json) -> Json | None:
    if given.get("type") != "json_schema":
        return given if given.get("type") == "json_object" else None
    return {"type": "json_schema", "json_schema": {k: v for k, v in given.items() if k != "type"}}


def _messages(given: object) -> Iterator[Json]:
    items = [{"role": "user", "content": given}] if isinstance(given, str) else chat.objects(given)
    for speaker, run in groupby(items, _speaker):
        if speaker == "assistant":
            yield from _assistant(list(run))
        elif speaker == "tool":
            yield from adapter.tool_results(
                [(i.get("call_id"), _parts(i.get("output"))) for i in run]
            )
        else:
            yield from (
                {"role": speaker, "content": adapter.content_of(_parts(i.get("content")))}
                for i in run
            )


def _speaker(item: Json) -> str:
    match item.get("type") or ("message" if "role" in item else "item_reference"):
        case "message":
            return "system" if item.get("role") == "developer" else str(item.get("role"))
        case "reasoning" | "function_call" | "custom_tool_call":
            return "assistant"
        case "function_call_output" | "custom_tool_call_output":
            return "tool"
        case "item_reference":
            raise adapter.cannot_serve("item_reference", words.NOTHING_HELD)
        case other:
            raise adapter.cannot_serve(other)


def _assistant(items: list[Json]) -> Iterator[Json]:
    """Join one reply's items. Reasoning alone, of a reply that broke off, is no message."""
    thoughts = [i.get("summary") or i.get("content") for i in items if i.get("type") == "reasoning"]
    reasoning = "".join(
        str(part.get("text", "")) for each in thoughts for part in chat.objects(each)
    )
    text = adapter.content_of(
        [part for i in items if "role" in i for part in _parts(i.get("content"))]
    )
    calls = [
        adapter.tool_call(
            i["call_id"],
            _flat_name(i),
            i.get("arguments") or json.dumps(adapter.given({"input": i.get("input")})),
        )
        for i in items
        if "call_id" in i
    ]
    more = {"reasoning_content": reasoning or None, "tool_calls": calls or None}
    if text or calls:
        yield {"role": "assistant", "content": text or None} | adapter.given(more)


def _parts(content: object) -> list[Json]:
    parts: list[Json] = []
    for part in [{"text": content}] if isinstance(content, str) else chat.objects(content):
        if isinstance(text := part.get("text", part.get("refusal")), str):
            parts.append({"type": "text", "text": text})
        elif part.get("type") == "input_image" and part.get("image_url"):
            parts.append({"type": "image_url", "image_url": {"url": part["image_url"]}})
        else:
            raise adapter.cannot_serve(part.get("type"))
    return parts
