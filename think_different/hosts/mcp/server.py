"""The MCP server after the handshake, on the SDK's low-level API, which takes our own schemas."""

import sys
from collections.abc import AsyncIterator
from functools import partial
from typing import Any, cast

import anyio
from anyio import to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from think_different.errors import ThinkError
from think_different.hosts.mcp import prompts, review_prompts
from think_different.hosts.mcp.background import Background
from think_different.hosts.mcp.greeting import IDENTITY, Handshake, Json
from think_different.runs.runner import Run
from think_different.settings import Settings
from think_different.tools import calls, review
from think_different.tools.calls import RunStatus

Context = ServerRequestContext[Any]
# Claude Code moves a long result to a file, where the agent may not look.
_LONGEST_ECHO = 2000


async def serve_after(handshake: Handshake, handlers: "Handlers") -> None:
    """Replay the handshake to the SDK and go on serving. Replies already sent are dropped."""
    server: Server[Any] = Server(
        IDENTITY["name"],
        version=IDENTITY["version"],
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
    )
    lines = cast("anyio.AsyncFile[str]", _lines(handshake))
    sender, replies = anyio.create_memory_object_stream[SessionMessage]()
    try:
        async with stdio_server(lines) as (incoming, outgoing), anyio.create_task_group() as tasks:
            tasks.start_soon(server.run, incoming, sender, server.create_initialization_options())
            async with outgoing, replies:
                async for reply in replies:
                    if (id_ := getattr(reply.message, "id", None)) in handshake.answered:
                        handshake.answered.remove(id_)
                    else:
                        await outgoing.send(reply)
    finally:
        await handlers.aclose()


async def _lines(handshake: Handshake) -> AsyncIterator[str]:
    for line in handshake.lines:
        yield line.decode(errors="replace")
    async for line in anyio.wrap_file(sys.stdin.buffer):
        yield line.decode(errors="replace")


class Handlers:
    """The functions that answer a client's requests for tools and prompts."""

    def __init__(
        self, settings: Settings, listing: list[Json], background: Background | None, reviews: bool
    ) -> None:
        self._settings = settings
        self._language = settings.options.language
        self._listing = listing
        self._background = background
        self._reviews = reviews
        self._tools = calls.default_tools() + (review.tools() if reviews else ())

    async def aclose(self) -> None:
        if self._background:
            await self._background.aclose()

    async def list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*map(types.Tool.model_validate, self._listing)])

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = params.arguments or {}
        try:
            execute = partial(calls.execute, self._tools, params.name, arguments, self._settings)
            # A check may take a minute, and other requests must not wait for it.
            outcome = (
                await to_thread.run_sync(execute) if self._settings.options.check else execute()
            )
            if isinstance(outcome, Run):
                assert self._background
                report = context.session.report_progress
                outcome = await self._background.wait_for(outcome, report)
        except ThinkError as error:
            message = types.TextContent(text=error.text[self._language])
            return types.CallToolResult(content=[message], is_error=True)
        if not isinstance(outcome, RunStatus):
            return types.CallToolResult(content=[types.TextContent(text=outcome)])
        # An agent that sends a reply has been given the task, and one that sends the task has it.
        has_the_task = arguments.get("text") or len(str(arguments.get("task"))) > _LONGEST_ECHO
        payload = outcome.with_task_apart(send_task=not has_the_task)
        text = types.TextContent(text=calls.compact(payload))
        return types.CallToolResult(content=[text], structured_content=payload)

    async def list_prompts(self, context: Context, params: object) -> types.ListPromptsResult:
        for_review = review_prompts.definitions() if self._reviews else []
        return types.ListPromptsResult(prompts=prompts.definitions(self._language) + for_review)

    async def get_prompt(
        self, context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        arguments = params.arguments or {}
        try:
            if self._reviews and params.name in review_prompts.PROMPTS:
                text = review_prompts.text_of(params.name, arguments)
            else:
                task = arguments.get("task", "")
                text = prompts.text_of(params.name, task, self._settings.options)
        except ThinkError as error:
            raise MCPError(types.INVALID_PARAMS, error.text[self._language]) from error
        message = types.PromptMessage(role="user", content=types.TextContent(text=text))
        return types.GetPromptResult(messages=[message])
