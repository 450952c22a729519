"""One step's process of an agent, from its start to its final event. It waits at each tool call."""

import asyncio
import os
import re
import signal
import tempfile
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from pathlib import Path

from think_different.harness.model import Delta, Request
from think_different.harness.tools import ToolCall, ToolResult
from think_different.models import chat
from think_different.models.agents import STEP_VARIABLE, prompts
from think_different.models.agents.agent import Agent, Progress, Step, Tokens
from think_different.models.agents.program import empty_folder
from think_different.models.agents.tool_server import ToolServer, WaitingCall
from think_different.models.chat import Json
from think_different.workspace.process import watchdog

# An event may hold a whole prompt, with its images.
_LONGEST_LINE = 2**28
_LOG_BYTES = 2**14
# Calls that an agent makes together reach us one by one.
_GATHER_SECONDS = 0.05
_EXIT_SECONDS = 2
_MAX_OWN_REPLIES = 5
# Our own keys, and what ties a program to the session of an agent that started us.
_WITHHELD = r"THINK_DIFFERENT_.*|CLAUDECODE|CLAUDE_CODE_(?:ENTRYPOINT|SSE_PORT|SESSION_ID)"


class AgentProcess:
    """A running agent. `rounds` counts the rounds of tool calls that its step has had.

    One that `follows_another` has taken over a step whose first process was ended unfinished.
    """

    def __init__(self, agent: Agent, request: Request, *, follows_another: bool) -> None:
        self.progress = Progress()
        self.rounds = len(request.rounds)
        self.log = b""
        self.follows_another = follows_another
        self._agent = agent
        self._request = request
        self._has_news = asyncio.Event()
        self._tools = ToolServer(request.tools, self._has_news)
        self._asked: list[WaitingCall] = []
        self._reported = Tokens()
        self._tasks: set[asyncio.Task[None]] = set()
        self._exits = AsyncExitStack()
        self._has_ended = False

    @property
    def is_astray(self) -> bool:
        """Whether it keeps asking its model by itself, where no budget of ours would stop it."""
        return self.progress.replies > _MAX_OWN_REPLIES

    async def start(self, program: str, model: str | None) -> None:
        folder = Path(self._exits.enter_context(tempfile.TemporaryDirectory(prefix="think-step-")))
        self._exits.push_async_callback(self._tools.aclose)
        launch = self._agent.launch(await self._step(model, folder))
        self._process = process = await asyncio.create_subprocess_exec(
            program,
            *launch.arguments,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            cwd=empty_folder(),
            env=environment() | {"TMPDIR": str(folder), **launch.variables},
            start_new_session=True,
            limit=_LONGEST_LINE,
        )
        self._exits.enter_context(watchdog(process.pid, folder))
        self._exits.push_async_callback(self._end)
        self._spawn(self._read_events(self._spawn(self._read_log())))
        assert process.stdin
        process.stdin.write(launch.input.encode(errors="replace"))
        if not self._agent.answer:
            process.stdin.close()

    async def next_calls(self, on_delta: Callable[[Delta], None], timeout: float) -> list[ToolCall]:
        """Wait for its next tool calls, or with none for its end. Silence is a `TimeoutError`."""
        while True:
            self._has_news.clear()
            deltas, self.progress.deltas = self.progress.deltas, []
            for delta in deltas:
                on_delta(delta)
            if self.progress.is_over or self._has_ended or self.is_astray:
                return []
            if self._tools.waiting:
                await asyncio.sleep(_GATHER_SECONDS)
                self._asked, self._tools.waiting = self._tools.waiting, []
                self.rounds += 1
                self.progress.replies = 0
                return [waiting.call for waiting in self._asked]
            async with asyncio.timeout(timeout):
                await self._has_news.wait()

    def give_results(self, results: Sequence[ToolResult]) -> None:
        for waiting, result in zip(self._asked, results, strict=True):
            if not waiting.result.done():
                waiting.result.set_result(result)

    def new_tokens(self, estimate: Tokens) -> Tokens:
        """What it has used since this was last asked. Until it has counted any, the `estimate`."""
        now, before = replace(self.progress.tokens), self._reported
        if not now.input:
            now = Tokens(before.input + estimate.input, before.output + estimate.output)
        self._reported = now
        return Tokens(
            max(now.input - before.input, 0),
            max(now.output - before.output, 0),
            max(now.cached - before.cached, 0),
            None if now.cost is None else now.cost - (before.cost or 0),
        )

    async def aclose(self) -> None:
        await self._exits.aclose()

    async def _step(self, model: str | None, folder: Path) -> Step:
        request = self._request
        system_file = folder / "system.txt"
        system_file.write_text(prompts.system_prompt(request), "utf-8")
        needs_http = request.tools and not self._agent.answer
        return Step(
            model,
            system_file,
            prompts.flattened(request),
            [image for message in request.messages for image in message.images],
            folder,
            request.effort,
            request.max_tokens,
            has_tools=bool(request.tools),
            tools_url=await self._tools.listen() if needs_http else None,
            tools_token=self._tools.token,
        )

    def _spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        return task

    async def _read_events(self, reading_log: asyncio.Task[None]) -> None:
        assert self._process.stdout
        try:
            async for line in self._process.stdout:
                event = chat.parse_object(line)
                if not self.progress.is_over:
                    self._agent.read(event, self.progress)
                if self._agent.answer:
                    self._spawn(self._answer(event))
                self._has_news.set()
            await asyncio.wait([reading_log], timeout=_EXIT_SECONDS)
        finally:
            self._has_ended = True
            self._has_news.set()

    async def _answer(self, event: Json) -> None:
        assert self._agent.answer and self._process.stdin
        if reply := await self._agent.answer(event, self._tools.answer):
            self._process.stdin.write(chat.encode_json(reply) + b"\n")

    async def _read_log(self) -> None:
        assert self._process.stderr
        async for line in self._process.stderr:
            self.log = (self.log + line)[-_LOG_BYTES:]
            if self._agent.read_log:
                self._agent.read_log(line.decode(errors="replace"), self.progress)
                self._has_news.set()

    async def _end(self) -> None:
        """Stop the process and all that it started. It may first save what it must, as a login."""
        process = self._process
        assert process.stdin
        try:
            # With its input closed first, it would tell its model that a tool had failed.
            self._signal(signal.SIGTERM)
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), _EXIT_SECONDS)
        finally:
            self._signal(getattr(signal, "SIGKILL", signal.SIGTERM))
            process.stdin.close()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if hasattr(os, "killpg"):
                os.killpg(self._process.pid, number)
            else:
                self._process.terminate()


def environment() -> dict[str, str]:
    """The person's environment, where an agent finds its own login."""
    kept = {k: v for k, v in os.environ.items() if not re.fullmatch(_WITHHELD, k)}
    # Our tools are on loopback, and their calls must not go to a proxy.
    direct = kept.get("no_proxy") or kept.get("NO_PROXY") or ""
    if direct != "*":
        direct = f"{direct},127.0.0.1".lstrip(",")
    return kept | {STEP_VARIABLE: "1", "NO_PROXY": direct, "no_proxy": direct}
