"""Handles Pi's events. The state comes with every call, so a restart loses nothing."""

import asyncio
import os
from dataclasses import asdict, replace

from think_different.config.options import STICKY, in_groups
from think_different.errors import ThinkError, UsageError
from think_different.harness.model import Message
from think_different.harness.requests import Retry
from think_different.hosts.pi import seats
from think_different.hosts.pi.channel import Channel, Json
from think_different.hosts.pi.messages import context_of, text_of
from think_different.hosts.pi.model import PiModel
from think_different.hosts.pi.workflow import Workflow
from think_different.locales import COMMA, Text, checks, terminal
from think_different.locales import tool as words
from think_different.locales.seats import NOT_IN_PI
from think_different.markers import Shown, inert
from think_different.paradigms import catalog
from think_different.runs import runner
from think_different.session import completion, listings, scaffold
from think_different.session.conversation import with_check
from think_different.session.state import Outcome, State, advance, is_command, prompt
from think_different.settings import Settings, Turn
from think_different.settings.loading import load_settings
from think_different.tools import think
from think_different.workspace.attachments import Attached
from think_different.workspace.checks import Checker
from think_different.workspace.mentions import with_mentioned

# Pi makes a request for every turn, even one whose steps all had seats.
_FILLER_REQUEST = Message("user", "Reply with the one word: done")
# Pi chooses these itself. Its agent has a shell already, so its check is not confined.
_SET_BY_PI: Json = {"model": None, "base_url": None, "effort": None, "sandbox": False}
_SET_BY_PI |= {"starts_in_reasoning": False, "reasoning_tags": ()}


class Extension:
    """The handlers of Pi's events, one `on_` method each.

    A `tag` is a turn without its task, which the shim keeps on the user's message. The shim holds
    the check too, in memory: a session's file must not name a command.
    """

    def __init__(self, channel: Channel) -> None:
        self._pi = channel
        self._initial = self._state = State(Settings())
        self._turn: Turn | None = None
        self._typed = ""
        self._workflow: Workflow | None = None
        self._stream: scaffold.ReplySplitter | None = None

    async def handle(self, name: str, values: Json) -> object:
        if "state" in values:
            saved = values.pop("state")
            state = self._initial.restored(saved) if saved else self._initial
            self._state = state.changed(**values.pop("checker"))
        return await getattr(self, f"on_{name}")(**values)

    async def on_hello(self, cwd: str) -> Json:
        os.chdir(cwd)
        self._initial = State(load_settings().change(**_SET_BY_PI))
        return {
            "tool": asdict(think.definition()),
            "command": words.COMMAND[self._initial.options.language],
            "check": checks.COMMAND[self._initial.options.language],
        }

    async def on_start(self, check_flags: list[str | None], flags: Json) -> Json:
        settings = self._state.settings
        for warning in (*settings.warnings, *filter(None, [settings.project_notice])):
            self._notify(warning, "warning")
        try:
            self._set_state(self._state.changed(paradigm=flags.pop("think", None)))
            for key, value in flags.items():
                self._apply(advance(self._state, f"/think {key} {'' if value is True else value}"))
        except UsageError as error:
            self._notify(error.text, "warning")
        check, attempts, timeout, names = check_flags
        try:
            # Set before its limits, so that a wrong limit does not leave the answers unchecked.
            self._state = self._state.changed(check=check)
            limits = {"attempts": attempts, "check_timeout": timeout}
            variables = {"check_env": names.split(",") if names else None}
            limited = replace(self._state.settings, has_flags=True).give(limits | variables)
            Checker.of(limited.options)
            self._state = replace(self._state, settings=limited)
        except UsageError as error:
            self._notify(error.text, "warning")
        return self._show_check()

    async def on_check(self, argument: str, typed: bool) -> Json:
        try:
            if not typed:
                raise UsageError(checks.NOT_TYPED)
            if argument.strip():
                self._state = with_check(self._state, argument.strip())
            self._notify(Checker.of(self._state.options).status, "info")
        except UsageError as error:
            self._notify(error.text, "warning")
        return self._show_check()

    async def on_status(self) -> None:
        self._show_status()

    def _show_check(self) -> Json:
        self._show_status()
        return self._state.options.select(in_groups("check"))

    def _show_status(self) -> None:
        state, parts = self._state, []
        if state.options.paradigm != "off" or state.waiting:
            parts.append(listings.badge(state.options, state.last, state.pending))
        if state.options.check:
            parts.append(checks.BADGE)
        self._pi.tell("status", text=inert(Text(" · ").join(parts)[state.options.language]) or None)

    async def on_completions(self, argument: str) -> list[Json]:
        return [
            {
                "value": argument[: len(argument) - len(offer.typed)] + offer.word,
                "label": offer.word,
                "description": inert(offer.meaning[self._state.options.language]),
            }
            for offer in completion.complete(argument)
        ]

    async def on_input(self, text: str, picker: bool) -> Json | None:
        """Handle a typed `/think` command, and return its task, if any. None for other lines."""
        if not is_command(self._state, text):
            return None
        outcome = advance(self._state, text)
        if picker and outcome.menu:
            language = outcome.state.options.language
            rows = listings.columns([(n, listings.describe(n)[language]) for n in outcome.menu])
            options = inert(rows).split("\n")
            title = outcome.notice[language] if outcome.notice else ""
            if chosen := await self._pi.ask("select", title=title, options=options):
                line = f"/think {outcome.menu[options.index(chosen)]}"
                outcome = advance(outcome.state, line)
        new_seats = dict(outcome.state.options.seats.items() - self._state.options.seats.items())
        for step, model in (await seats.resolve(self._pi, new_seats, self._state.options)).items():
            if model is None:
                outcome = Outcome(self._state, NOT_IN_PI.format(name=new_seats[step]), refused=True)
        if outcome.state.options.panel != self._state.options.panel:
            try:
                await seats.resolve_panel(self._pi, outcome.state.options)
            except UsageError as error:
                outcome = Outcome(self._state, error.text, refused=True)
        self._apply(outcome)
        return {"task": outcome.turn.task, "tag": _tag(outcome.turn)} if outcome.turn else {}

    async def on_prompt(self, text: str, tag: Json | None = None, typed: str = "") -> Json | None:
        """Begin a user message's turn, and return its tag. A command's task comes with one."""
        await self.on_settled()
        self._typed = typed
        if tag is None:
            try:
                # A message may be an image alone.
                outcome = prompt(self._state, text if text.strip() else "(see attached)")
            except UsageError as error:
                self._notify(error.text, "warning")
                return None
            self._apply(outcome)
            self._turn = outcome.turn
        else:
            self._turn = self._turn_from_tag(text, tag)
        return _tag(self._turn) if self._turn else None

    async def on_context(self, tags: list[Json | None]) -> Json:
        """Say what to add to each user message that Pi is about to send."""
        self._stream = None
        turn = self._turn
        if not tags and turn:
            return {"added": [], "extra": next(scaffold.contracts([turn]))}
        # A long session has few different tags.
        distinct = {str(tag): tag for tag in tags if tag}
        by_tag = {key: self._turn_from_tag("", tag) for key, tag in distinct.items()}
        turns = (by_tag.get(str(tag)) for tag in tags)
        reply: Json = {"added": [*scaffold.contracts(turns)]}
        if turn and turn.needs_a_run:
            try:
                self._workflow = self._workflow or await self._start(turn, own_turn=True)
                first = self._workflow.first_request or await self._workflow.next_agent_request()
                reply["instead"] = asdict(first.messages[-1] if first else _FILLER_REQUEST)
            except ThinkError as error:
                self._turn = None
                reply["refused"] = isinstance(error, UsageError)
                self._notify(error.text, "warning")
        return reply

    async def on_delta(self, text: str) -> Json | None:
        if self._workflow:
            return {"thinking": text, "text": ""}
        if (turn := self._turn) is None or turn.paradigm is None:
            return None
        self._stream = self._stream or scaffold.ReplySplitter(turn)
        return _by_channel(self._stream.feed(text))

    async def on_reply(self, message: Json) -> Json | None:
        """What to show for an assistant message. The shim keeps the raw one for later requests."""
        final = message["stopReason"] in ("stop", "length")
        if self._workflow:
            return await self._finish(self._workflow, message) if final else None
        if (turn := self._turn) is None or turn.paradigm is None:
            return None
        pieces, markers = scaffold.ReplySplitter(turn).whole(
            text_of(message["content"]), calls_tools=not final
        )
        channels = _by_channel(pieces)
        if not final:
            return channels
        if markers.status == "absent":
            missing = COMMA.join(markers.missing)
            self._notify(terminal.MARKERS_MISSING.format(names=missing), "warning")
        return channels | {"keep": {"paradigm": turn.options.paradigm, "markers": asdict(markers)}}

    async def on_settled(self) -> None:
        """End the turn, and cancel any workflow that is still running."""
        workflow, self._workflow, self._turn = self._workflow, None, None
        if workflow:
            workflow.result.cancel()
            await asyncio.wait([workflow.result])
            self._pi.tell("progress", lines=None)
            self._report_usage(workflow.model)

    async def on_tool(self, id: str, arguments: Json) -> Json:
        try:
            turn = think.turn_for(arguments, self._state.settings)
            if turn is None:
                return {"text": think.listing()}
            if not turn.is_workflow:
                # The reply that follows will carry this paradigm's markers.
                self._turn = self._turn if self._workflow else turn
                return {"text": think.scaffold(turn)}
            workflow = await self._start(turn, call=id)
        except ThinkError as error:
            return {"text": error.text.en, "isError": True}
        result = await workflow.result
        return {
            "text": inert(think.report(result)),
            "isError": result.status == "failed",
            "details": result.model_dump(mode="json"),
            "usage": workflow.model.usage or None,
        }

    async def _start(
        self, turn: Turn, *, own_turn: bool = False, call: str | None = None
    ) -> Workflow:
        context = context_of(await self._pi.ask("transcript"), own_turn=own_turn)
        attached = with_mentioned(Attached(), self._typed if own_turn else "", turn.task)
        for notice in attached.notices():
            self._notify(notice, "warning" if notice in attached.warnings else "info")
        found = await seats.resolve(self._pi, turn.options.seats, turn.options)
        if missing := [turn.options.seats[step] for step in found if not found[step]]:
            raise UsageError(NOT_IN_PI.format(name=missing[0]))
        check = turn.options.check if own_turn else None
        host = await self._pi.ask("host")
        options = turn.options.changed(
            seats=found,
            panel=await seats.resolve_panel(self._pi, turn.options),
            system=context.system,
            check=check,
            workspace="." if host["mayRead"] else None,
            context_window=host["contextWindow"] if host["contextWindow"] >= 1000 else None,
        )
        files = [*attached.files, *context.pictures]
        run = runner.start(
            replace(turn, options=options), context.history, files=files, access="tools"
        )
        model = PiModel(self._pi, host["model"], own_turn=own_turn)
        return Workflow(run, model, self._pi, call)

    async def _finish(self, workflow: Workflow, message: Json) -> Json:
        """Give the agent's reply to the workflow. Return its result, or a request to retry."""
        tool_results = context_of(await self._pi.ask("transcript"), own_turn=True).tool_results
        unrecorded = [r for r in tool_results if r not in workflow.run.recorder.host_results]
        workflow.model.give_agent_reply(message, unrecorded)
        request = await workflow.next_agent_request()
        if request and isinstance(retry := request.call, Retry):
            return {
                "thinking": workflow.not_yet_shown(workflow.thinking),
                "again": f"{retry.material}\n\n{scaffold.MEND_WITH_TOOLS} {retry.instruction}",
            }
        result = await workflow.result
        await self.on_settled()
        unfinished = not workflow.run.is_finished or result.status == "failed"
        if result.error and not unfinished:
            self._notify(Text(result.error, result.error), "warning")
        raw_reply = workflow.run.context.exchange(workflow.run.engine).reply
        return {
            "thinking": workflow.not_yet_shown(result.thinking),
            "text": result.answer,
            # Pi would retry an error, and pay again for the calls that finished.
            "ending": {"stopReason": "aborted", "errorMessage": result.error} if unfinished else {},
            "keep": {
                **result.model_dump(
                    mode="json", include={"paradigm", "markers", "status", "run", "usage", "check"}
                ),
                "raw": [{"type": "text", "text": raw_reply}],
            },
        }

    def _report_usage(self, model: PiModel) -> None:
        for name, usage in model.usages.items():
            if usage:
                self._pi.tell("usage", usage=usage, model=name)

    def _apply(self, outcome: Outcome) -> None:
        is_query = outcome.state.saved() == self._state.saved() and not outcome.turn
        self._set_state(outcome.state)
        if outcome.notice:
            level = "warning" if outcome.refused else "info"
            self._notify(outcome.notice, level, output=is_query and not outcome.refused)

    def _set_state(self, state: State) -> None:
        if state.saved() != self._state.saved():
            self._pi.tell("save", state=state.saved())
        self._state = state
        self._show_status()

    def _notify(self, text: Text, level: str, *, output: bool = False) -> None:
        """Show a notice in Pi. In print mode, only `output` goes to standard output."""
        self._pi.tell(
            "notify", text=inert(text[self._state.options.language]), level=level, output=output
        )

    def _turn_from_tag(self, task: str, tag: Json) -> Turn:
        """Rebuild a turn. Its preset or its plugin may have gone since."""
        saved = tag | {"paradigm": tag["paradigm"] or "off"}
        settings = self._state.restored(saved).settings
        return settings.turn(task, catalog.find(settings.options.paradigm))


def _tag(turn: Turn) -> Json:
    return turn.options.select(STICKY) | {"paradigm": turn.paradigm and turn.options.paradigm}


def _by_channel(pieces: list[Shown]) -> Json:
    return {
        c: "".join(part.text for part in pieces if part.channel == c) for c in ("thinking", "text")
    }
