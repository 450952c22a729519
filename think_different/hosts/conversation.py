"""A conversation on our own model client: what the chat and the headless command share."""

import random
from collections.abc import Sequence
from dataclasses import replace

from think_different import commands, session
from think_different.config import Settings
from think_different.errors import UsageError
from think_different.harness.events import Notice
from think_different.harness.evidence import Exhibit
from think_different.harness.journal import Spec
from think_different.harness.run import Run
from think_different.hosts.terminal.plain import Printer
from think_different.locales import Text
from think_different.locales import chat as words
from think_different.paradigms import naming
from think_different.runs import turns
from think_different.runs.chats import Answered, Changed, ChatFile, history_of
from think_different.runs.checks import Checker
from think_different.runs.files import Attached
from think_different.runs.mentions import with_mentioned
from think_different.session import Outcome, State, Turn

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
        self._typed, self._notices_told = "", 0
        self.checker = checker
        self.settings = settings
        self.printer = printer
        self.model = turns.open_chosen(settings, printer.status)
        self._begin()

    def _begin(self) -> None:
        self.state = State.at_start(self.settings, seed=random.getrandbits(32))
        self._before = self.state
        self.file = ChatFile()
        self.runs: list[str] = []
        # The latest turn, if it ended with no answer for the conversation.
        self.unanswered: Spec | None = None

    async def use(self, settings: Settings) -> None:
        """Change the model. A mode that was only the old model's default follows."""
        old, self.model = self.model, turns.open_chosen(settings, self.printer.status)
        if self.state.mode == self.settings.mode_in_force and not self.state.steer:
            self._enter(replace(self.state, mode=settings.mode_in_force))
        self.settings = settings
        await old.aclose()

    def restore(self, chat_id: str | None) -> list[Answered]:
        """Take up a chat, or else the latest. A flag given now outranks its stored state."""
        file = ChatFile.open(chat_id) if chat_id else ChatFile.latest()
        if file is None:
            raise UsageError(words.NO_CHAT)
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
        if state and "seats" in flagged:
            given["seats"] = {**state.seats, **self.state.seats}
        self.file = file
        self._enter((state or self.state).changed(**given))
        return answered

    def read(self, typed: str, piped: str = "") -> Outcome:
        """Apply a line to the state and show its notice. Its turn is the caller's to run.

        What was `piped` may be anyone's text, so it names no file and no command.
        """
        if (argument := commands.after("check", typed)) is not None:
            self.checker, typed = self.checker.told(argument), ""
            self.tell(self.checker.status)
            if not piped:
                return Outcome(self.state)
        line = "\n\n".join(filter(None, (typed, piped)))
        if not session.answers_question(self.state, line):
            self._typed = typed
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
            self._attach(outcome.turn)
        self._before = self.state
        self._enter(outcome.state)
        if outcome.notice:
            self.tell(outcome.notice)
        if self.state != self._before or (outcome.turn and not self.file.path.exists()):
            self.file.append(Changed(state=self.state))
        return outcome

    def _attach(self, turn: Turn) -> None:
        self._attached = with_mentioned(self._always, self._typed, turn.task)
        for notice in self._attached.notices[self._notices_told :]:
            self.tell(notice)
        self._notices_told = len(self._always.notices)

    def tell(self, text: Text) -> None:
        self.printer.emit(Notice(text=text[self.state.language]))

    async def answer(
        self, turn: Turn, files: Sequence[Exhibit] | None = None, *, again: bool = False
    ) -> bool:
        """Run a turn, and return whether it was complete. If unfinished, a `once` stays pending.

        One that is asked `again` does not see the latest turn.
        """
        history = history_of(self.file.read()[1][: -1 if again else None])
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
