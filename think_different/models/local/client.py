"""The HTTP client for the embedded llama.cpp server."""

import json
import secrets
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import httpx2

from think_different.errors import ContextOverflowError, ModelError
from think_different.harness.model import Message
from think_different.locales import local as strings
from think_different.models.local.runtime import Runtime

# No real text averages longer tokens, so a prompt beyond this is refused without tokenizing it.
_MAX_CHARACTERS_PER_TOKEN = 16


class RuntimeClient:
    """The requests of one call to the embedded server, with a count of their output tokens."""

    def __init__(self, http: httpx2.AsyncClient, context: int) -> None:
        self._http = http
        self._context = context
        self.output_tokens = 0
        self.was_cut = False

    def overflow(self) -> ContextOverflowError:
        return ContextOverflowError(strings.TOO_LONG.format(context=self._context), self._context)

    async def tokenize(self, text: str, *, special: bool = False, first: bool = False) -> list[int]:
        body = {"content": text, "parse_special": special, "add_special": first}
        return list((await self._post("/tokenize", body))["tokens"])

    async def prompt(self, messages: Sequence[Message]) -> list[int]:
        """The chat as tokens, in which only the template can write a special token."""
        contents = [message.content for message in messages]
        if sum(map(len, contents)) > self._context * _MAX_CHARACTERS_PER_TOKEN:
            raise self.overflow()
        joined = "\n".join(contents)
        if await self.tokenize(joined, special=True) == await self.tokenize(joined):
            return await self.tokenize(await self._render(messages), special=True, first=True)
        # A message spells a special token: render placeholders, and tokenize each text apart.
        mark = secrets.token_hex(16)
        placeholders = [Message(m.role, f"{mark}{i}{mark}") for i, m in enumerate(messages)]
        tokens: list[int] = []
        for position, part in enumerate((await self._render(placeholders)).split(mark)):
            if position % 2:
                tokens += await self.tokenize(contents[int(part)])
            else:
                tokens += await self.tokenize(part, special=True, first=position == 0)
        return tokens

    async def generate(self, prompt: list[int], **options: object) -> AsyncGenerator[str, None]:
        """Stream a continuation. Closing the generator stops it."""
        body = {"prompt": prompt, "stream": True, "cache_prompt": True, **options}
        counted = self.output_tokens
        async with self._http.stream("POST", "/completion", content=_encode(body)) as response:
            if response.is_error:
                self._parse_or_raise(await response.aread())
            # Split as bytes: `aiter_lines` would also break at a U+2028 inside the reply.
            unfinished = b""
            async for chunk in response.aiter_bytes():
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                for line in (line for line in lines if line.startswith(b"data: ")):
                    event = self._parse_or_raise(line.removeprefix(b"data: "))
                    self.output_tokens = counted + event["tokens_predicted"]
                    self.was_cut = event.get("stop_type") == "limit"
                    if event["content"]:
                        yield event["content"]

    async def _render(self, messages: Sequence[Message]) -> str:
        body = {
            "messages": [{"role": m.role, "content": m.content} for m in messages],
            # The paradigm does the thinking; a model's own would use up the reply's tokens.
            "chat_template_kwargs": {"enable_thinking": False},
        }
        return str((await self._post("/apply-template", body))["prompt"])

    async def _post(self, route: str, body: object) -> Any:
        return self._parse_or_raise((await self._http.post(route, content=_encode(body))).content)

    def _parse_or_raise(self, payload: bytes) -> Any:
        answer = json.loads(payload)
        if error := answer.get("error"):
            if error.get("type") == "exceed_context_size_error":
                raise self.overflow()
            raise ModelError(strings.FAILED.format(reason=error.get("message")))
        return answer


def _encode(body: object) -> bytes:
    # A lone surrogate, as from undecodable input, becomes a question mark.
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")


@asynccontextmanager
async def connect(runtime: Runtime) -> AsyncIterator[RuntimeClient]:
    # The server may close a connection after a stream, so none is used twice.
    limits = httpx2.Limits(max_keepalive_connections=0)
    try:
        async with httpx2.AsyncClient(**runtime.connection, limits=limits) as http:
            yield RuntimeClient(http, runtime.context)
    except httpx2.HTTPError as error:
        raise ModelError(strings.FAILED.format(reason=repr(error))) from error
