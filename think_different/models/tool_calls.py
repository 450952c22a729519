"""Tools in the Chat Completions format: their definitions, a stream's calls, and the history."""

import json
from collections.abc import Iterable

from think_different.harness.model import Reply, ToolRound
from think_different.harness.tools import Tool, ToolCall
from think_different.models import chat
from think_different.models.chat import Json

# The fields of a reasoning detail that arrive in pieces.
_STREAMED_FIELDS = ("text", "summary", "thinking")


def definition_of(tool: Tool) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def messages_of(rounds: Iterable[ToolRound]) -> list[Json]:
    messages: list[Json] = []
    for each in rounds:
        calls = each.reply.tool_calls
        native = chat.parse_object((each.reply.native or "").encode())
        extras = native.pop("tool_calls", [{}] * len(calls))
        written = [_call_json(call) | extra for call, extra in zip(calls, extras, strict=True)]
        content = each.reply.text.strip() or None
        messages.append({"role": "assistant", "content": content, "tool_calls": written} | native)
        messages += (
            {"role": "tool", "tool_call_id": call.id, "content": result.text}
            for call, result in zip(calls, each.results, strict=True)
        )
    return messages


def _call_json(call: ToolCall) -> Json:
    # A server that parses the history would refuse the model's own broken arguments.
    arguments = json.dumps(call.values or {}, ensure_ascii=False)
    function = {"name": call.name, "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function}


class ToolCallAccumulator:
    """Collects a stream's tool calls, and what its server wants sent back with them."""

    def __init__(self) -> None:
        self._calls: list[Json] = []
        self._reasoning_content: list[str] = []
        self._details: list[Json] = []

    def add(self, part: Json) -> None:
        if isinstance(reasoning := part.get("reasoning_content"), str):
            self._reasoning_content.append(reasoning)
        for detail in chat.objects_in(part.get("reasoning_details")):
            add_detail(self._details, detail)
        for piece in chat.objects_in(part.get("tool_calls")):
            call, function = self._call_of(piece), chat.as_object(piece.get("function"))
            call["name"] = call["name"] or str(function.get("name") or "")
            arguments = function.get("arguments") or ""
            call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
            if piece.get("extra_content"):  # Gemini's thought signature
                call["extra"] = {"extra_content": piece["extra_content"]}

    def added_to(self, reply: Reply, earlier_calls: int) -> Reply:
        # Some servers give no id. Nine letters and digits suit the strictest.
        calls = [
            ToolCall(str(call["id"] or f"call{n:05}"), call["name"] or "unnamed", call["arguments"])
            for n, call in enumerate(self._calls, earlier_calls)
        ]
        native: Json = {"tool_calls": [call["extra"] for call in self._calls]}
        if self._reasoning_content:
            native["reasoning_content"] = "".join(self._reasoning_content)
        if self._details:
            native["reasoning_details"] = self._details
        return reply.with_tool_calls(calls, json.dumps(native))

    def _call_of(self, piece: Json) -> Json:
        """The call that a piece continues, or a new one. Some servers give every call index 0."""
        index, id_ = piece.get("index"), piece.get("id")
        is_named = bool(chat.as_object(piece.get("function")).get("name"))
        for call in reversed(self._calls):
            if index is None or call["index"] == index:
                is_another = id_ != call["id"] if id_ and call["id"] else is_named and call["name"]
                if not (is_another and is_named):
                    call["id"] = call["id"] or id_
                    return call
                break
        self._calls.append({"index": index, "id": id_, "name": "", "arguments": "", "extra": {}})
        return self._calls[-1]


def add_detail(details: list[Json], detail: Json) -> None:
    """Add a piece of a reasoning detail: to the last, if it continues that one."""
    last = details[-1] if details else {}
    is_streamed = any(field in last for field in _STREAMED_FIELDS)
    if not (is_streamed and all(last.get(k) == detail.get(k) for k in ("type", "index"))):
        details.append(dict(detail))
        return
    for key, value in detail.items():
        if value:
            last[key] = f"{last.get(key) or ''}{value}" if key in _STREAMED_FIELDS else value
