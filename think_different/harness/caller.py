"""Makes a run's calls to its models, and mends a request that a model refuses."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from think_different.errors import ContextOverflowError, ImageRefusedError, ThinkError
from think_different.harness import fitting
from think_different.harness.budget import Budget
from think_different.harness.model import Delta, Model, Reply, StepState
from think_different.harness.requests import Call
from think_different.harness.run import Run
from think_different.harness.tools import Tool, Toolbox
from think_different.harness.tracing import Attributes, span
from think_different.locales import COMMA
from think_different.locales import harness as words
from think_different.locales.panel import EMPTY_VIEW
from think_different.text import shorten, size_of, valid_unicode

# About 1,024 tokens, below which providers cache nothing.
_MIN_CACHEABLE_BYTES = 4096

FirstCall = Literal["warms_cache", "alone", "with_the_rest"]
"""Whether a run's other calls wait for its first.

A provider's cache can be read only once the reply that wrote it has begun. With `warms_cache`,
calls on a long prompt wait for that, and do not all pay to write it. With `alone` they always wait.
"""


class InputTooLargeError(Exception):
    """The run must start over, with its input in parts of `room` bytes."""

    def __init__(self, room: int) -> None:
        self.room = room


class Caller:
    """The calls of one start or resume. `flush` passes the run's new events on."""

    def __init__(
        self,
        run: Run,
        model: Model,
        toolbox: Toolbox | None,
        budget: Budget,
        flush: Callable[[], None],
        first_call: FirstCall,
        may_split: bool,
    ) -> None:
        self._run = run
        self._model = model
        self._toolbox = toolbox
        self._budget = budget
        self._flush = flush
        self._first_call = first_call
        self._may_split = may_split
        self._first_has_begun: asyncio.Event | None = None
        self._states: dict[str, StepState] = {}

    async def call(self, call_id: str) -> bool:
        """Make one call. Return whether its step must be called again, as after a tool call."""
        has_begun = asyncio.Event()
        if self._first_has_begun is None:
            self._first_has_begun = has_begun
        elif self._waits_for_first():
            await self._first_has_begun.wait()
        context, slot = self._run.context, self._run.engine.waiting[call_id]
        seat, member = context.seat_of(slot.request), context.member_for(slot.request)
        if member != (seat or self._run.options.model):
            member = None
        is_dealt = bool(member and isinstance(slot.request, Call) and slot.request.member)
        try:
            reply = await self._call(call_id, seat, has_begun, is_held=is_dealt)
        except ThinkError as error:
            has_shown_text = bool(slot.attempts[-1].deltas)
            if member and not has_shown_text and self._run.go_on_without(member, error.text):
                return True
            raise
        finally:
            has_begun.set()
        return bool(reply.tool_calls)

    async def aclose(self) -> None:
        """End whatever still waits for a tool's result."""
        states, self._states = self._states.values(), {}
        await asyncio.gather(*(state.aclose() for state in states))

    def _waits_for_first(self) -> bool:
        header = self._run.header
        if self._first_call != "warms_cache" or self._run.room:
            return self._first_call == "alone"
        texts = [header.options.system or "", header.task, *(file.text for file in header.files)]
        texts += (message.content for message in self._run.context.history)
        return sum(map(size_of, texts)) >= _MIN_CACHEABLE_BYTES or any(
            f.images for f in header.files
        )

    async def _call(
        self, call_id: str, seat: str | None, has_begun: asyncio.Event, *, is_held: bool
    ) -> Reply:
        run, model = self._run, seat or self._model.name
        slot = run.engine.waiting[call_id]
        self._raise_if_refused(call_id, model)
        if slot.model != model and (earlier := self._states.pop(call_id, None)):
            await earlier.aclose()
        run.engine.begin(call_id, model)
        if notice := run.stale_notice([call_id]):
            run.feed.add_notice(notice)
        run.feed.add_step(slot, "running")
        self._flush()
        attributes: Attributes = {"think_different.call": call_id, "gen_ai.request.model": model}
        with span("think_different.call", attributes):
            reply = await self._complete(call_id, seat, has_begun, is_held)
            attributes["gen_ai.usage.input_tokens"] = reply.input_tokens
            attributes["gen_ai.usage.output_tokens"] = reply.output_tokens
        self._budget.tokens += reply.input_tokens + reply.output_tokens
        text, reasoning = valid_unicode(reply.text), valid_unicode(reply.reasoning)
        if is_held and reply.is_usable and not (text.strip() or reply.tool_calls):
            # Kept as paid for, and not as a view: another member can give one.
            run.receive(call_id, replace(reply, reasoning=reasoning, finish="broken"), model)
            raise ThinkError(EMPTY_VIEW)
        run.receive(call_id, replace(reply, text=text, reasoning=reasoning), model)
        if reply.finish == "broken":
            raise ThinkError(words.STREAM_BROKE)
        if reply.finish == "clipped":
            raise ThinkError(words.PROMPT_CLIPPED.format(n=reply.input_tokens))
        if reply.finish == "refused":
            self._raise_if_refused(call_id, model)
        return reply

    def _raise_if_refused(self, call_id: str, model: str) -> None:
        if refusal := self._run.recorder.refusal(call_id, model, self._run.digest(call_id)):
            self._run.engine.refuse(call_id)
            excerpt = shorten(refusal.text, 200) or "…"
            raise ThinkError(words.REFUSED.format(model=model, said=excerpt))

    async def _complete(
        self, call_id: str, seat: str | None, has_begun: asyncio.Event, is_held: bool
    ) -> Reply:
        """Call the model, and make room for as long as the request is too long.

        A reply is shown only once it is whole if it `is_held`, as another model may have to give
        it, or if it may turn out to be a remark before a tool call.
        """
        run = self._run

        def on_delta(delta: Delta) -> None:
            has_begun.set()
            if not (is_held or request.tools):
                run.engine.stream(call_id, Delta(delta.kind, valid_unicode(delta.text)))
                self._flush()

        state = self._states.setdefault(call_id, StepState())
        while True:
            history, read_limit = run.context.history, run.context.read_limit
            request = replace(
                run.request(call_id, self._tools_for(call_id)), seat=seat, state=state
            )
            if run.context.shortens_reads(run.engine, run.engine.waiting[call_id]):
                run.feed.add_notice_once(words.READS_DROPPED)
            try:
                return await self._model.complete(request, on_delta)
            except ContextOverflowError as error:
                # A call beside this one may have made room already.
                if history is run.context.history and read_limit == run.context.read_limit:
                    self._make_room(call_id, error)
            except ImageRefusedError as error:
                if history is run.context.history:
                    self._drop_earlier_images(error)
            self._flush()

    def _tools_for(self, call_id: str) -> Sequence[Tool]:
        run = self._run
        slot = run.engine.waiting[call_id]
        if not (self._toolbox and slot.may_call_tools):
            return ()
        if not self._budget.is_in_reserve:
            return self._toolbox.tools_for(slot.copy)
        run.feed.add_notice_once(words.TOOLS_WITHDRAWN.format(limit=run.options.max_calls))
        return ()

    def _make_room(self, call_id: str, error: ContextOverflowError) -> None:
        run = self._run
        window = error.window or run.options.context_window
        # If the input alone is too large, leaving out other things cannot help.
        if not (self._may_split and fitting.is_too_large(run, window)):
            if fitting.halve_reads(run, call_id):
                return
            if turns := run.context.drop_oldest_turns():
                run.feed.add_notice(words.TURNS_DROPPED.format(n=turns))
                return
        if self._may_split and (room := fitting.smaller_room(run, call_id, window)):
            raise InputTooLargeError(room)
        raise error

    def _drop_earlier_images(self, error: ImageRefusedError) -> None:
        """Drop the history's images. If it has none, raise an error that names this turn's."""
        if self._run.context.drop_images():
            self._run.feed.add_notice(words.IMAGES_DROPPED)
        elif names := [file.name for file in self._run.header.files if file.images]:
            cause = words.IMAGES_REFUSED.format(cause=error.text, names=COMMA.join(names))
            raise ImageRefusedError(cause) from None
        else:
            raise error
