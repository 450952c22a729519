"""A scripted Chat Completions server on loopback, for tests and benchmarks.

`script(body)` runs on the request's own thread, so it may sleep or block.
"""

import json
import select
import socket
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

Json = dict[str, Any]


@dataclass(frozen=True)
class Say:
    """A reply: one text, or chunks that are each a text or a raw delta.

    With `finish=None` the stream ends early. `pause` is the seconds between chunks.
    """

    chunks: str | Sequence[str | Json]
    finish: str | None = "stop"
    pause: float = 0.0
    usage: tuple[int, int] | None = (10, 5)

    @property
    def deltas(self) -> list[Json]:
        chunks = [self.chunks] if isinstance(self.chunks, str) else self.chunks
        return [{"content": chunk} if isinstance(chunk, str) else chunk for chunk in chunks]


@dataclass(frozen=True)
class Refuse:
    status: int
    message: str
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Raw:
    """A body in any other format, sent piece by piece. `drop` cuts the connection at its end."""

    pieces: Sequence[str]
    content_type: str = "text/event-stream"
    status: int = 200
    pause: float = 0.0
    drop: bool = False


Script = Callable[[Json], str | Say | Refuse | Raw]


def event(data: Json, name: str | None = None) -> str:
    """One server-sent event."""
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


class Server:
    """`requests`, `headers` and `paths` hold one entry a request, in arrival order.

    `peak` is the most requests served at once. `hung_up` counts clients that left early; one
    that leaves while the script runs is counted when the script returns.
    """

    def __init__(self, script: Script) -> None:
        self.script = script
        self.requests: list[Json] = []
        self.headers: list[Message] = []
        self.paths: list[str] = []
        self.peak = 0
        self.hung_up = 0
        self.connections = 0
        self._active = 0
        self._sockets: set[socket.socket] = set()
        self._changed = threading.Condition()
        self._listener = _Listener(self)
        self.url = f"http://127.0.0.1:{self._listener.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown()
        self._listener.server_close()
        with self._changed:
            for connection in self._sockets:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    @property
    def open_connections(self) -> int:
        return len(self._sockets)

    def wait_for(self, condition: Callable[[], object], timeout: float = 20.0) -> bool:
        """Block until a condition on this server's records holds. False if it never did."""
        with self._changed:
            return bool(self._changed.wait_for(condition, timeout))

    @contextmanager
    def _recording(self) -> Iterator[None]:
        with self._changed:
            yield
            self._changed.notify_all()


class _Listener(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, owner: Server) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.owner = owner


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def log_message(self, format: str, *args: object) -> None:
        pass

    def handle(self) -> None:
        owner = self.server.owner
        with owner._recording():
            owner.connections += 1
            owner._sockets.add(self.connection)
        try:
            with suppress(ConnectionError):
                super().handle()
        finally:
            with owner._recording():
                owner._sockets.discard(self.connection)

    def do_GET(self) -> None:
        listed = {"object": "list", "data": [{"id": "scripted", "object": "model"}]}
        self.wfile.write(self._start_json(200, listed, {}))

    def do_POST(self) -> None:
        owner = self.server.owner
        length = int(self.headers.get("Content-Length", 0))
        received = self.rfile.read(length)
        if len(received) < length:
            raise ConnectionResetError
        body = json.loads(received)
        with owner._recording():
            owner.requests.append(body)
            owner.headers.append(self.headers)
            owner.paths.append(self.path)
            owner._active += 1
            owner.peak = max(owner.peak, owner._active)
        try:
            try:
                ending = self._answer(owner.script(body), body)
            finally:
                # Before the last bytes go out, or the client's next request would overlap this.
                with owner._recording():
                    owner._active -= 1
            self.wfile.write(ending)
        except ConnectionError:
            with owner._recording():
                owner.hung_up += 1
            raise

    def _answer(self, reply: str | Say | Refuse | Raw, body: Json) -> bytes:
        """Send all of the response but its last bytes, which are returned."""
        self._pause(0)
        if isinstance(reply, str):
            reply = Say(reply)
        if isinstance(reply, Refuse):
            error = {"error": {"message": reply.message, "type": "error"}}
            return self._start_json(reply.status, error, reply.headers)
        if isinstance(reply, Raw):
            return self._stream(reply)
        if body.get("stream"):
            return self._stream(Raw(_events(reply, body), pause=reply.pause))
        self._pause(reply.pause * max(len(reply.deltas) - 1, 0))
        return self._start_json(200, _completion(reply, body), {})

    def _start_json(self, status: int, data: Json, headers: Mapping[str, str]) -> bytes:
        payload = json.dumps(data).encode()
        length = str(len(payload))
        self._start(
            status, {"Content-Type": "application/json", "Content-Length": length} | {**headers}
        )
        return payload

    def _stream(self, raw: Raw) -> bytes:
        self._start(raw.status, {"Content-Type": raw.content_type, "Transfer-Encoding": "chunked"})
        framed = [b"%x\r\n%s\r\n" % (len(p), p) for p in map(str.encode, raw.pieces) if p]
        for piece in framed[:-1]:
            self.wfile.write(piece)
            self._pause(raw.pause)
        self.close_connection |= raw.drop
        return b"".join(framed[-1:]) + (b"" if raw.drop else b"0\r\n\r\n")

    def _start(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _pause(self, seconds: float) -> None:
        """Wait, but raise as soon as the client leaves."""
        readable, _, _ = select.select([self.connection], [], [], seconds)
        if readable and not self.connection.recv(1, socket.MSG_PEEK):
            raise ConnectionResetError


def _envelope(kind: str, body: Json, choices: list[Json]) -> Json:
    model = body.get("model", "scripted")
    return {"id": "chatcmpl-1", "object": kind, "created": 1, "model": model, "choices": choices}


def _usage(say: Say) -> Json:
    if say.usage is None:
        return {}
    read, written = say.usage
    counts = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {"usage": counts}


def _events(say: Say, body: Json) -> list[str]:
    def chunk(delta: Json, finish: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return event(_envelope("chat.completion.chunk", body, [choice]))

    first, *rest = say.deltas or [{}]
    events = [chunk({"role": "assistant"} | first), *map(chunk, rest)]
    if say.finish:
        events[-1] += chunk({}, say.finish)
        if say.usage and (body.get("stream_options") or {}).get("include_usage"):
            events[-1] += event(_envelope("chat.completion.chunk", body, []) | _usage(say))
        events[-1] += "data: [DONE]\n\n"
    return events


def _completion(say: Say, body: Json) -> Json:
    message: Json = {}
    for delta in say.deltas:
        for key, value in delta.items():
            joins = key != "role" and isinstance(value, str | list) and message.get(key)
            message[key] = message[key] + value if joins else value
    message = {"role": "assistant", "content": None} | message
    choice = {"index": 0, "message": message, "finish_reason": say.finish}
    return _envelope("chat.completion", body, [choice]) | _usage(say)
