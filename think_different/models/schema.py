"""The JSON Schema that a reply should follow: the caller's own, or one built for a repair."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from think_different.harness.expected import Choice, Field, Items, Score, Value
from think_different.harness.model import Request

JsonSchema = dict[str, Any]


@dataclass(frozen=True, slots=True)
class ReplySchema:
    """A schema to send with a request. Only a repair's is known to suit a strict mode."""

    name: Literal["output", "repair"]
    json_schema: JsonSchema

    @property
    def is_repair(self) -> bool:
        return self.name == "repair"

    @property
    def is_object(self) -> bool:
        return self.json_schema.get("type") == "object"


def schema_for(request: Request) -> ReplySchema | None:
    if request.schema is not None:
        return ReplySchema("output", dict(request.schema))
    expects = request.call.expects if request.call and request.is_repair else None
    if not (isinstance(expects, Items | Value) and expects.field):
        return None
    text = {"type": "string"}
    value = _field_schema(expects.field)
    # Reasoning comes first, so that the model thinks before it commits to a value.
    if isinstance(expects, Value):
        return ReplySchema("repair", _object(reasoning=text, value=value))
    label = {"type": "string", "enum": [*expects.labels, *expects.spare]}
    entries = {"type": "array", "items": _object(label=label, text=text, value=value)}
    return ReplySchema("repair", _object(reasoning=text, entries=entries))


def repair_as_lines(reply: str, request: Request) -> str:
    """Rewrite a repair's JSON as the lines that the harness parses. Other text is unchanged."""
    assert request.call
    expects = request.call.expects
    assert isinstance(expects, Items | Value) and expects.field
    try:
        data = json.loads(reply)
        if isinstance(expects, Value):
            return _format_value(expects.field, data["value"])
        lines = []
        for entry in data["entries"]:
            value = _format_value(expects.field, entry["value"])
            lines.append(f"[{entry['label']}] {entry.get('text', '')} | {value}")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return reply
    if not lines and expects.none:
        return f"{expects.none[0]}."
    return "\n".join(lines) or reply


def _format_value(field: Field, value: object) -> str:
    if isinstance(value, list):
        value = ", ".join(value) or "none"
    return f"{field.name}: {value}/10" if isinstance(field, Score) else f"{field.name}: {value}"


def _field_schema(field: Field) -> JsonSchema:
    if isinstance(field, Score):
        return {"type": "integer", "enum": list(range(11))}
    if isinstance(field, Choice):
        return {"type": "string", "enum": list(field.values)}
    return {"type": "array", "items": {"type": "string", "enum": list(field.labels)}}


def _object(**properties: JsonSchema) -> JsonSchema:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}
