"""A conversation on our own model client: what the chat and the headless command share."""

import random
from collections.abc import Sequence
from dataclasses import replace

from think_different import commands, session
from think_different.config import Settings
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.harness.events import Notice
from think_different.harness.journal import RunHeader
from think_different.harness.run import Run
from think_different.hosts.terminal.plain import Printer
from think_different.locales import COMMA, Text, checks, harness
from think_different.locales import chat as words
from think_different.locales import files as file_words
from think_different.paradigms import naming
from think_different.runs import continuing, turns
from think_different.runs.chats import Answered, Changed, ChatFile, CheckSet
from think_different.session import Outcome, State, Turn
from think_different.text import shorten
from think_different.workspace.attachments import Attached
from think_different.workspace.checks import Checker
from think_different.workspace.edited_files import with_edited
from think_different.workspace.mentions import unmarked, with_mentioned

LEAVING = ("/quit", "/exit")


def chat_word(line: str) -> str:
    """The line as one of the chat's own commands would be spelt."""
    return naming.narrow(line[:20]).strip().replace("、", "/")


class Conversation:
    """The `attached` files go with every turn, and one that a line names with that line's."""

    def __init__(
        self,
        settings: Settings,
        printer: Printer,
        attached: Attached,
        checker: Checker,
        *,
        asks: bool = True,
    ) -> None:
        self._ask = printer.ask if asks else None
        self._always = self._attached = attached
        self._typed, self._told = "", Attached()
        self._costly = settings.costly_project
        self.checker = checker
        self.settings = settings
        self.printer = printer
        self.model = turns.open_chosen(settings, printer.status)
        self._begin()

    def _begin(self) -> None:
        self.state = State.at_start(self.settings, seed=random.getrandbits(32))
        self._before = self.state
        self.file = ChatFile()
        self._awaits_a_check = False
        self.runs: list[str] = []
        # The latest turn, if it ended with no answer for the conversation.
        self.unanswered: RunHeader | None = None

    async def use(self, settings: Settings) -> None:
        """Change the model. A mode that was only the old one's default follows; config seats go."""
        old, self.model = self.model, turns.open_chosen(settings, self.printer.status)
        if self.state.mode == self.settings.mode_in_force and not self.state.steer:
            self._enter(replace(self.state, mode=settings.mode_in_force))
        self._enter(replace(self.state, seats=settings.without_config_seats(self.state.seats)))
        self.settings = replace(settings, seats=settings.without_config_seats(settings.seats))
        if self.file.path.exists():
            self.file.append(Changed(state=self.state))
            self.file.append(continuing.record_of(self.settings))
        await old.aclose()

    def _record_the_model(self) -> None:
        if (chosen := continuing.record_of(self.settings)) != self.file.recorded_model():
            self.file.append(chosen)

    def _record_the_check(self) -> None:
        if (is_on := self.checker.check is not None) != self.file.is_checked():
            self.file.append(CheckSet(is_on=is_on))

    def require_the_check(self) -> None:
        """A continued chat that was checked takes no turn until the person says how."""
        if self._awaits_a_check:
            raise UsageError(checks.CHAT_WAS_CHECKED)

    def restore(self, file: ChatFile) -> list[Answered]:
        """Take up a chat, and say which. A flag given now outranks its stored state."""
        state, answered = file.read()
        flagged = {
            "selection" if k == "startup" else k
            for k, o in self.settings.origins.items()
            if o == "flag"
        }
        given = {
            key: getattr(self.state, key)
            for key in (*session.PUBLIC, "steer", "threshold")
            if key in flagged
        }
        if state and flagged & {"model", "base_url"}:
            state = replace(state, seats=self.settings.without_config_seats(state.seats))
        if state and "seats" in flagged:
            given["seats"] = {**state.seats, **self.state.seats}
        self.file = file
        self._enter((state or self.state).changed(**given))
        chosen = continuing.record_of(self.settings)
        self.tell(
            words.RESTORED.format(
                chat=file.id,
                title=shorten(answered[0].task, 40) if answered else "",
                folder=file.folder(),
                model=f"{chosen.model} ({chosen.base_url})" if chosen.base_url else chosen.model,
                n=len(answered),
            )
        )
        self._awaits_a_check = file.is_checked() and self.checker.check is None
        return answered

    def read(self, edited: str, piped: str = "") -> Outcome:
        """Apply a line to the state and show its notice. Its turn is the caller's to run.

        What was `piped` may be anyone's text, so it names no file and no command. Nor does an @
        that is marked as pasted in the `edited` line name a file.
        """
        typed = unmarked(edited)
        if (argument := commands.after("check", typed)) is not None:
            self.checker, typed = self.checker.told(argument), ""
            self._awaits_a_check &= not argument
            self.tell(checks.CHAT_WAS_CHECKED if self._awaits_a_check else self.checker.status)
            if argument and self.file.path.exists():
                self._record_the_check()
            if not piped:
                return Outcome(self.state)
        line = "\n\n".join(filter(None, (typed, piped)))
        if not session.answers_question(self.state, line):
            self._typed = edited if typed else ""
        if chat_word(line) == "/help":
            line = "/think help"
        if chat_word(line) == "/new":
            language = self.state.language
            self._begin()
            outcome = Outcome(replace(self.state, language=language), words.NEW_CHAT)
        else:
            outcome = session.advance(self.state, line, self.settings)
        seated = outcome.state.seats.items()
        self.model.seat(model for step, model in seated if self.state.seats.get(step) != model)
        if outcome.turn:
            self.require_the_check()
            self._attach(outcome.turn)
        self._before = self.state
        self._enter(outcome.state)
        if outcome.notice:
            self.tell(outcome.notice)
        if self.state != self._before or (outcome.turn and not self.file.path.exists()):
            self.file.append(Changed(state=self.state))
        return outcome

    def _attach(self, turn: Turn) -> None:
        self._read_the_files_again()
        named = with_mentioned(self._always, self._typed, turn.task)
        self._attached = with_edited(named, self.file.files_sent(), turn.task)
        for notice in self._attached.notices(already_told=self._told):
            self.tell(notice)
        self._told = self._always

    def _read_the_files_again(self) -> None:
        """The person may have edited them since the last turn."""
        if not self._told.files:
            return
        try:
            now = Attached().plus(self._always.sources)
        except UsageError as error:
            self.tell(file_words.AS_BEFORE.format(cause=error.text))
            return
        if changed := [file.name for file in now.files if file not in self._always.files]:
            self.tell(file_words.CHANGED.format(names=COMMA.join(changed)))
        for warning in (each for each in now.warnings if each not in self._always.warnings):
            self.tell(warning)
        self._always = self._told = now

    def tell(self, text: Text) -> None:
        self.printer.emit(Notice(text=text[self.state.language]))

    async def answer(
        self, turn: Turn, files: Sequence[Attachment] | None = None, *, again: bool = False
    ) -> bool:
        """Run a turn, and return whether it was complete. If unfinished, a `once` stays pending.

        One that is asked `again` does not see the latest turn.
        """
        self.require_the_check()
        self._record_the_model()
        history, left_out = self.file.history(without_the_last=again)
        if left_out:
            self.tell(harness.TURNS_STILL_DROPPED.format(n=left_out))
        if self._costly and turn.paradigm and (turn.mode == "run" or turn.intensity == "deep"):
            self.tell(self._costly)
            self._costly = None
        run = turns.start(
            turn,
            history,
            settings=self.settings,
            chat=self.file.id,
            files=self._attached.files if files is None else files,
            checker=self.checker,
        )
        try:
            return await self.carry_out(run)
        finally:
            if not (run.is_finished or again) and self._before.waiting:
                self._enter(replace(self.state, waiting=self._before.waiting))

    async def carry_out(self, run: Run) -> bool:
        self.model.seat(run.spec.seats.values())
        self._record_the_model()
        self._record_the_check()
        self.runs.append(str(run.id))
        printer = self.printer
        steers = self.state.steer and run.spec.mode == "run"
        person = (self._ask, self.checker.judge, printer.at_gate if steers else None)
        printer.begin()
        budget = turns.budget(self.settings)
        try:
            result = await turns.carry_out(run, self.model, budget, printer.emit, *person)
        finally:
            self.unanswered = None if run.end and run.end.result.answer else run.spec
        return result.status == "complete"

    def _enter(self, state: State) -> None:
        self.state = self.printer.state = state
