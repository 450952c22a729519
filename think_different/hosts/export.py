"""Exports the tool definitions in each framework's function-calling format."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from think_different.tools.think import Tool


def for_openai(tool: "Tool") -> dict[str, Any]:
    return {"type": "function", "function": _definition(tool, "parameters")}


def for_mcp(tool: "Tool") -> dict[str, Any]:
    return _definition(tool, "inputSchema")


def chatml_system_turn(tools: Sequence["Tool"]) -> str:
    signatures = "\n".join(json.dumps(for_openai(tool)) for tool in tools)
    return (
        "<|im_start|>system\n"
        "You can call the functions whose signatures are listed here.\n"
        f"<tools>\n{signatures}\n</tools>\n"
        "To call one, write its name and arguments as a JSON object, like this:\n"
        '<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call>\n'
        "Its result comes back within <tool_response></tool_response> tags.<|im_end|>"
    )


# Hermes chat templates take OpenAI's shape, and write the tags themselves.
FORMATS: dict[str, Callable[[Sequence["Tool"]], str]] = {
    "openai": lambda tools: _json_array(map(for_openai, tools)),
    "claude": lambda tools: _json_array(_definition(tool, "input_schema") for tool in tools),
    "hermes": lambda tools: _json_array(map(for_openai, tools)),
    "hermes-chatml": chatml_system_turn,
    "mcp": lambda tools: _json_array(map(for_mcp, tools)),
}


def lists_only(names: set[str], data: bytes) -> bool:
    """Whether a file is an earlier export: it defines some of these tools and no other."""
    text = data.decode()
    if text.startswith('"'):
        text = json.loads(text)
    if text.startswith("<|im_start|>system\nYou can call the functions"):
        signatures = text.partition("<tools>\n")[2].partition("\n</tools>")[0]
        definitions = [json.loads(line) for line in signatures.split("\n")]
    else:
        definitions = json.loads(text)
    listed = {definition.get("function", definition)["name"] for definition in definitions}
    return bool(listed) and listed <= names


def _definition(tool: "Tool", schema_key: str) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, schema_key: tool.parameters}


def _json_array(definitions: Iterable[dict[str, Any]]) -> str:
    return json.dumps(list(definitions), indent=2)
