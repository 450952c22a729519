"""Serves our tools to an agent over MCP. It runs none: each call waits for the harness's result."""

import asyncio
import json
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import h11

from think_different.harness.tools import Tool, ToolCall, ToolResult
from think_different.models import chat
from think_different.models.agents.agent import SERVER_NAME
from think_different.models.chat import Json

_READ_BYTES = 2**16
_METHOD_NOT_FOUND = -32601
# Codex may take the calls of one reply in another order than they were written in.
_WAIT_FOR_IT = " Wait for its result before you make a call that depends on it."


@dataclass(frozen=True, slots=True)
class WaitingCall:
    """A tool call that the agent has made, and the result that it waits for."""

    call: ToolCall
    result: asyncio.Future[ToolResult]


class ToolServer:
    """One process's tools. Its calls gather in `waiting`, and each sets `has_news`."""

    def __init__(self, tools: Sequence[Tool], has_news: asyncio.Event) -> None:
        self.waiting: list[WaitingCall] = []
        self.token = secrets.token_urlsafe()
        self._tools = tools
        self._has_news = has_news
        self._count = 0
        self._server: asyncio.Server | None = None
        self._connections: set[asyncio.Task[None]] = set()

    async def listen(self) -> str:
        """Serve over HTTP, on loopback, and return the address."""

        def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            self._connections.add(asyncio.create_task(self._serve(reader, writer)))

        self._server = await asyncio.start_server(connect, "127.0.0.1", 0)
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/mcp"

    async def aclose(self) -> None:
        if self._server:
            self._server.close()
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    async def answer(self, message: Json) -> Json | None:
        if "id" not in message:
            return None
        envelope, params = {"jsonrpc": "2.0", "id": message["id"]}, message.get("params")
        match message.get("method"):
            case "initialize":
                result: Json = {
                    "protocolVersion": chat.as_object(params).get("protocolVersion"),
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": SERVER_NAME, "version": "1"},
                }
            case "tools/list":
                result = {"tools": [*map(_entry, self._tools)]}
            case "tools/call":
                result = await self._call(chat.as_object(params))
            case "ping":
                result = {}
            case _:
                return envelope | {"error": {"code": _METHOD_NOT_FOUND, "message": "Not found."}}
        return envelope | {"result": result}

    async def _call(self, params: Json) -> Json:
        self._count += 1
        arguments = json.dumps(params.get("arguments") or {})
        call = ToolCall(f"call{self._count:05}", str(params.get("name")), arguments)
        waiting = WaitingCall(call, asyncio.get_running_loop().create_future())
        self.waiting.append(waiting)
        self._has_news.set()
        result = await waiting.result
        return {"content": [{"type": "text", "text": result.text}], "isError": result.is_error}

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Answer a connection's one request."""
        connection = h11.Connection(h11.SERVER)
        try:
            with suppress(h11.ProtocolError, ConnectionError):
                status, body = await self._respond(connection, reader)
                headers = [
                    ("content-type", "application/json"),
                    ("content-length", str(len(body))),
                    ("connection", "close"),
                ]
                writer.write(connection.send(h11.Response(status_code=status, headers=headers)))
                writer.write(body)
                await writer.drain()
        finally:
            writer.close()

    async def _respond(
        self, connection: h11.Connection, reader: asyncio.StreamReader
    ) -> tuple[int, bytes]:
        body = b""
        while not isinstance(event := connection.next_event(), h11.EndOfMessage):
            if event is h11.NEED_DATA:
                connection.receive_data(await reader.read(_READ_BYTES))
            elif isinstance(event, h11.Request):
                given = dict(event.headers).get(b"authorization", b"")
                if not secrets.compare_digest(given, f"Bearer {self.token}".encode()):
                    return 403, b""
                if event.method != b"POST":
                    return 405, b""
            elif isinstance(event, h11.Data):
                body += event.data
            else:
                raise ConnectionError
        reply = await self.answer(chat.parse_object(body))
        return (200, chat.encode_json(reply)) if reply else (202, b"")


def _entry(tool: Tool) -> Json:
    # By the hint, an agent sends several reads at once, and anything else one at a time.
    return {
        "name": tool.name,
        "description": tool.description + ("" if tool.only_reads else _WAIT_FOR_IT),
        "inputSchema": tool.parameters,
        "annotations": {"readOnlyHint": tool.only_reads},
    }
