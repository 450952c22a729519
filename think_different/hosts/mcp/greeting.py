"""Answers an MCP client's handshake and `tools/list` without loading the SDK.

The SDK takes a second or more to import, and Codex gives a server one second in all. Only clearly
valid requests are answered here. Every line is then replayed to the SDK, which holds the state.
"""

import json
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, BinaryIO

from think_different.hosts import export
from think_different.tools.think import Tool

Json = dict[str, Any]

IDENTITY = {"name": "think-different", "version": version("think-different")}
WITH_HANDSHAKE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS = "2026-07-28"
_META = "io.modelcontextprotocol/"
_CAPABILITIES = {"prompts": {"listChanged": False}, "tools": {"listChanged": False}}
_STATELESS_RESULT = {
    "cacheScope": "private",
    "resultType": "complete",
    "ttlMs": 0,
    "_meta": {f"{_META}serverInfo": IDENTITY},
}


@dataclass(slots=True)
class Handshake:
    """The handshake so far: the lines that were read, and the ids of the requests answered."""

    lines: list[bytes] = field(default_factory=list)
    answered: list[int | str] = field(default_factory=list)


def tool_entry(tool: Tool, *, calls_a_model: bool, applies: bool = False) -> Json:
    """A tool's entry in `tools/list`. A run writes only its journal, or what it `applies`."""
    hints = {
        "readOnlyHint": tool.read_only,
        "destructiveHint": applies and not tool.read_only,
        "openWorldHint": calls_a_model and not tool.read_only,
    }
    return export.for_mcp(tool) | {"annotations": hints}


def greet(incoming: BinaryIO, outgoing: BinaryIO, tools: list[Json]) -> Handshake:
    """Answer requests until `tools/list`, or until the first one that needs the SDK."""
    handshake = Handshake()
    first_method = None
    for line in incoming:
        handshake.lines.append(line)
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            break
        match message:
            case {"method": "notifications/initialized"} if "id" not in message:
                continue
            case {"jsonrpc": "2.0", "id": int() | str() as id_, "method": str(method)}:
                result = _result(first_method, method, message.get("params") or {}, tools)
            case _:
                break
        if result is None or isinstance(id_, bool):
            break
        outgoing.write(json.dumps({"jsonrpc": "2.0", "id": id_, "result": result}).encode() + b"\n")
        outgoing.flush()
        handshake.answered.append(id_)
        first_method = first_method or method
        if method == "tools/list":
            break
    return handshake


def _result(
    first_method: str | None, method: str, params: object, tools: list[Json]
) -> Json | None:
    """The reply to a request, given the session's first method. None leaves it to the SDK."""
    match method, params:
        case "initialize", {
            "protocolVersion": revision,
            "capabilities": dict(),
            "clientInfo": {"name": str(), "version": str()},
        } if first_method is None and revision in WITH_HANDSHAKE:
            agreed = {"protocolVersion": revision, "serverInfo": IDENTITY}
            return agreed | {"capabilities": _CAPABILITIES}
        case _, {"_meta": dict(meta)} if f"{_META}protocolVersion" in meta:
            is_valid = isinstance(meta.get(f"{_META}clientCapabilities"), dict)
            if first_method == "initialize" or meta[f"{_META}protocolVersion"] != STATELESS:
                return None
            if is_valid and method == "server/discover":
                offered = {"supportedVersions": [STATELESS], "capabilities": _CAPABILITIES}
                return _STATELESS_RESULT | offered
            if is_valid and method == "tools/list":
                return _STATELESS_RESULT | {"tools": tools}
        case "tools/list", dict() if first_method == "initialize":
            return {"tools": tools}
    return None
