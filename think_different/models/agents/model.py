"""An agent as a model: each step is one headless process of the person's installed program."""

import asyncio
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from think_different.config import TIMEOUT, NamedModel
from think_different.errors import ContextOverflowError, ImageRefusedError, ModelError, UsageError
from think_different.harness.model import Delta, Reply, Request, StepState
from think_different.harness.tools import ToolCall
from think_different.locales import Text
from think_different.locales import agents as words
from think_different.locales.models import CONTEXT_OVERFLOW, IMAGE_REFUSED
from think_different.models import Capabilities, OnStatus, agents, counting, faults
from think_different.models.agents.agent import Tokens
from think_different.models.agents.process import AgentProcess, environment
from think_different.models.agents.program import checked_program
from think_different.models.overflow import OVERFLOW, window_in

# An agent that does not stream is silent for as long as its model thinks.
_SILENT_TIMEOUT = 1800.0
_LOGGED_OUT = (
    r"(?i)not (?:logged|signed) in|/login|\b401\b|unauthori[sz]ed|authentication|no api key"
    r"|invalid (?:x-)?api.key|token.{0,30}(?:expired|revoked)|(?:log|sign) ?in again"
)
_OUT_OF_ALLOWANCE = (
    r"(?i)usage.limit|hit your .{0,20}limit|limit reached|out of .{0,20}(?:usage|credits)"
    r"|credit balance|quota|\b(?:402|429)\b|rate.limit"
)
_LOG_LINES = 4


class AgentModel:
    """A `LazyModel` that starts an agent. A step's process waits while its tool calls are run."""

    capabilities = Capabilities(tools=True, schema=False)

    def __init__(self, named: NamedModel, on_status: OnStatus) -> None:
        self.name = named.model
        self._agent_name, has_colon, self._model = named.model.partition(":")
        self._agent = agents.load(named.model)
        if has_colon and not re.fullmatch(r"[^\s\0-][^\0]*", self._model):
            raise UsageError(words.BAD_NAME.format(name=named.model, agent=self._agent_name))
        is_silent = not self._agent.streams and named.timeout == TIMEOUT
        self._timeout = _SILENT_TIMEOUT if is_silent else named.timeout
        self._on_status = on_status
        self._said: set[Text] = set()
        self._checking = threading.Lock()

    async def check(self) -> None:
        await asyncio.to_thread(self._program)

    load = check

    def warm(self) -> None:
        """Do nothing: no agent is started unasked."""

    async def aclose(self) -> None:
        """Do nothing: a process belongs to its step."""

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        state = request.state or StepState()
        try:
            reply = await self._advance(await self._process(request, state), request, on_delta)
        except BaseException:
            await state.aclose()
            raise
        if not (reply.tool_calls and request.state):
            await state.aclose()
        return reply

    def _program(self) -> str:
        with self._checking:
            return checked_program(self._agent_name, self._agent, environment())

    async def _process(self, request: Request, state: StepState) -> AgentProcess:
        """The process that waits for this request's tool results, or else a new one."""
        waiting = state.held
        if isinstance(waiting, AgentProcess) and waiting.rounds == len(request.rounds):
            waiting.give_results(request.rounds[-1].results)
            return waiting
        follows_another = bool(waiting or request.rounds)
        await state.aclose()
        program = await asyncio.to_thread(self._program)
        self._say_what_applies(request)
        state.held = process = AgentProcess(self._agent, request, follows_another=follows_another)
        try:
            await process.start(program, self._model or None)
        except OSError as error:
            cause = error.strerror or error
            raise ModelError(
                words.CANNOT_START.format(agent=self._agent.title, cause=cause)
            ) from error
        return process

    def _say_what_applies(self, request: Request) -> None:
        agent = self._agent
        key = agent.billed_key()
        notices = [
            (words.BILLS_A_KEY if key else words.USES_ALLOWANCE).format(agent=agent.title, key=key)
        ]
        if request.max_tokens and not agent.takes_a_cap:
            notices.append(words.NO_CAP.format(agent=agent.title))
        for notice in notices:
            if notice not in self._said:
                self._said.add(notice)
                self._on_status(notice, None)

    async def _advance(
        self, process: AgentProcess, request: Request, on_delta: Callable[[Delta], None]
    ) -> Reply:
        """Let the process go on to its next tool calls, or to its end."""
        deltas: list[Delta] = []

        def pass_on(delta: Delta) -> None:
            # Text before a tool call is a remark, and only the final event tells it apart.
            if delta.kind == "reasoning" or not request.tools:
                deltas.append(delta)
                on_delta(delta)

        try:
            calls = await process.next_calls(pass_on, self._timeout)
        except TimeoutError:
            silent = words.SILENT.format(agent=self._agent.title, seconds=self._timeout)
            raise ModelError(silent) from None
        progress = process.progress
        if calls:
            return self._reply(process, request, deltas, calls)
        if process.is_astray and not progress.is_over:
            raise ModelError(words.ASTRAY.format(agent=self._agent.title))
        if progress.error is not None or not progress.is_over:
            raise self._error(progress.error or _last_lines(process.log))
        streamed = "".join(delta.text for delta in deltas if delta.kind == "text")
        if progress.text.startswith(streamed):
            deltas.append(Delta("text", progress.text[len(streamed) :]))
            on_delta(deltas[-1])
        elif progress.text.strip() != streamed.strip() and progress.finish == "stop":
            # It began again after some text was shown, or joined a cut reply to its sequel.
            progress.finish = "broken"
        return self._reply(process, request, deltas, ())

    def _reply(
        self,
        process: AgentProcess,
        request: Request,
        deltas: Sequence[Delta],
        calls: Sequence[ToolCall],
    ) -> Reply:
        progress = process.progress
        texts = [message.content for message in request.messages]
        texts += (result.text for each in request.rounds for result in each.results)
        guess = counting.build_reply(deltas, progress.finish, texts, 0, 0, 0)
        written = guess.output_tokens + counting.estimate_tokens(c.arguments for c in calls)
        used = process.new_tokens(Tokens(guess.input_tokens, written))
        model = progress.model or self._model
        cost = used.cost
        if cost is None and calls:
            cost = 0.0  # It comes at the end, and covers the rounds before it.
        elif process.follows_another and not self._agent.has_running_cost:
            cost = None
        return replace(
            guess.with_tool_calls(calls, None),
            input_tokens=used.input,
            output_tokens=used.output,
            cached_tokens=used.cached,
            cost=cost,
            answered_by=f"{self._agent_name}:{model}" if model else None,
        )

    def _error(self, detail: str) -> ModelError:
        agent = self._agent
        target = faults.CallTarget(self.name, agent.key_variables)
        if OVERFLOW.search(detail):
            message = CONTEXT_OVERFLOW.format(model=self.name)
            return ContextOverflowError(
                faults.with_detail(message, detail, target), window_in(detail)
            )
        template = words.FAILED
        if re.search(_OUT_OF_ALLOWANCE, detail):
            template = words.OUT_OF_ALLOWANCE
        elif re.search(_LOGGED_OUT, detail):
            template = words.KEY_REFUSED if agent.billed_key() else words.LOGGED_OUT
        elif faults.IMAGES.search(detail):
            return ImageRefusedError(
                faults.with_detail(IMAGE_REFUSED.format(model=self.name), detail, target)
            )
        message = template.format(agent=agent.title, login=agent.login, key=agent.billed_key())
        return ModelError(faults.with_detail(message, detail, target))


def _last_lines(log: bytes) -> str:
    """The end of an agent's standard error, less its own logging and its links to a manual."""
    lines = log.decode(errors="replace").splitlines()
    said = [line for line in lines if line.strip() and not re.match(r"\S+ +INFO |\s+/", line)]
    return " ".join(said[-_LOG_LINES:])
