"""A conversation on our own model client: what Python's `Session`, the chat and `-p` all are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from think_different import commands
from think_different.config import LOCAL
from think_different.config.options import Options, in_groups
from think_different.config.values import choice
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.harness.changes import Change
from think_different.harness.events import Notice, Result
from think_different.harness.journal import RunHeader
from think_different.harness.listener import Listener
from think_different.locales import Text, checks, harness, panel
from think_different.locales import chat as words
from think_different.models import router
from think_different.models.router import ModelRouter, OpenModels
from think_different.paradigms import naming
from think_different.runs import runner
from think_different.runs.chats import Chat, ChatFile, CheckSet, ModelChosen, StateSaved
from think_different.runs.runner import changes
from think_different.session.files import ConversationFiles
from think_different.session.state import Outcome, State, advance, answers_question
from think_different.settings import Settings, Turn
from think_different.text import shorten
from think_different.workspace.checks import Checker
from think_different.workspace.folder import workspace_notice
from think_different.workspace.mentions import unmark_pasted

EXIT_COMMANDS = ("/quit", "/exit")
_NAME_MODELS = ["seats", "panel"]


def chat_word(line: str) -> str:
    """Normalise a short line, to compare it with a command such as `/new`."""
    return naming.fold_width(line[:20]).strip().replace("、", "/")


@dataclass(frozen=True, slots=True)
class Line:
    """A line that has been read: its outcome, and the files of its turn, if it has one."""

    outcome: Outcome
    files: Sequence[Attachment] = ()
    state_before: State | None = None
    piped: str = ""


class Conversation:
    """The `/think` state, the history and the models of one conversation.

    `read` applies a line, and `answer` runs the turn that came of it. Notices and events go to
    `listener`, and its records to `log`. `unanswered` is the latest turn, if it ended with
    no answer for the history.
    """

    log: Chat
    unanswered: RunHeader | None
    _announced_workspace: Text | None

    def __init__(self, settings: Settings, listener: Listener) -> None:
        self.listener = listener
        self._initial_settings = settings
        self._files = ConversationFiles(settings.options.files)
        self._project_notice = settings.project_notice
        self._models: OpenModels = {}
        self._reset()
        self._announced_workspace = None
        Checker.of(self.options)
        workspace_notice(self.options)
        self.router()

    @property
    def options(self) -> Options:
        return self.state.options

    def router(self, options: Options | None = None) -> ModelRouter:
        """Open the models of these options, or refuse a name."""
        return ModelRouter(options or self.options, self._show_status, self._models)

    def tell(self, text: Text) -> None:
        self.listener.emit(Notice(text=text[self.options.language]))

    def restore(self, chat: ChatFile) -> None:
        """Load a stored chat, and announce it. `settings_for` has already restored its model."""
        self.log, turns = chat, chat.turns()
        if saved := chat.latest_record(StateSaved):
            self._set_state(self.state.restored(saved.state))
        chosen = self._model_record()
        model = f"{chosen.model} ({chosen.base_url})" if chosen.base_url else chosen.model
        title = shorten(turns[0].task, 40) if turns else ""
        details = {"chat": chat.id, "title": title, "folder": chat.folder(), "model": model}
        self.tell(words.RESTORED.format(**details, n=len(turns)))
        if turns and turns[-1].had_workspace and not self.options.workspace:
            self.tell(harness.CHAT_HAD_A_WORKSPACE)
        self._needs_check_choice = chat.is_checked() and self.options.check is None

    def read(self, edited: str, piped: str = "") -> Line:
        """Apply a line that the person typed, and show its notice.

        What was `piped` may be anyone's text, so it names no file and no check. Nor does an @
        that is marked as pasted in the `edited` line name a file.
        """
        typed = unmark_pasted(edited)
        if (argument := commands.argument_after("check", typed)) is not None:
            self._set_check(argument)
            edited = typed = ""
            if not piped:
                return Line(Outcome(self.state))
        text = "\n\n".join(filter(None, (typed, piped)))
        if not answers_question(self.state, text):
            self._typed = edited
        if chat_word(text) == "/new":
            kept = self.options.select(["language", "check"])
            kept |= {
                n: self.state.settings.values[n]
                for n in in_groups("workspace")
                if n in self.state.settings.values
            }
            unchecked = self.state.settings.unchecked
            self._reset()
            settings = replace(self.state.settings.change(**kept), unchecked=unchecked)
            return self.accept(Outcome(replace(self.state, settings=settings), words.NEW_CHAT))
        outcome = advance(self.state, "/think help" if chat_word(text) == "/help" else text)
        return replace(self.accept(outcome, self._typed), piped=piped)

    def accept(self, outcome: Outcome, typed: str = "", paths: tuple[object, ...] = ()) -> Line:
        """Adopt an outcome's state, after checking its models and reading its turn's files."""
        before = self.state
        files: Sequence[Attachment] = ()
        if outcome.state.options.select(_NAME_MODELS) != before.options.select(_NAME_MODELS):
            self.router(outcome.state.options)
        if outcome.turn:
            self.require_check_choice()
            sent = self.log.files_sent()
            files, notices = self._files.for_turn(outcome.turn.task, typed, sent, paths)
            for notice in notices:
                self.tell(notice)
        self._set_state(outcome.state)
        if outcome.notice:
            self.tell(outcome.notice)
        if self.state.saved() != before.saved() or (outcome.turn and not self.log.records()):
            self.log.append(StateSaved(state=self.state.saved()))
        return Line(outcome, files, before)

    async def answer(self, line: Line) -> Result:
        """Run a line's turn. If it does not finish, a `once` stays pending."""
        assert line.outcome.turn and line.state_before
        run = self.start(line.outcome.turn, line.files, piped=line.piped)
        try:
            return await self.execute(run)
        finally:
            if not run.is_finished and line.state_before.waiting:
                self._set_state(replace(self.state, waiting=line.state_before.waiting))

    def start(
        self, turn: Turn, files: Sequence[Attachment], *, piped: str = "", retry: bool = False
    ) -> runner.Run:
        """Start a turn's run. A retry does not see the latest turn."""
        self.require_check_choice()
        self._record_model()
        history, left_out = self.log.history(without_the_last=retry)
        if left_out:
            self.tell(harness.TURNS_STILL_DROPPED.format(n=left_out))
        earlier = self.log.turns()[-1:] if not retry else []
        if earlier and earlier[0].was_in_parts and not (files or piped):
            self.tell(harness.ONLY_THE_NOTES)
        is_costly = turn.is_workflow or (turn.paradigm and turn.options.intensity == "deep")
        if self._project_notice and is_costly:
            self.tell(self._project_notice)
            self._project_notice = None
        if (notice := workspace_notice(turn.options)) and notice != self._announced_workspace:
            self._announced_workspace = notice
            self.tell(notice)
        if self.options.panel and not turn.options.panel:
            self.tell(panel.NOT_FOR_THIS_TURN)
        chat_id = self.log.id if turn.options.store else None
        change = self._unapplied_change(turn.options, retry=retry)
        return runner.start(turn, history, files=files, chat=chat_id, piped=piped, change=change)

    def _unapplied_change(self, options: Options, *, retry: bool) -> Change | None:
        """The last turn's change, which the conversation speaks of as made."""
        runs = [
            turn.run for turn in self.log.turns()[: -1 if retry else None] if turn.had_workspace
        ]
        if not (options.workspace and (journal := changes.latest_with_a_copy(runs))):
            return None
        change, notice = changes.unapplied(journal, options)
        if notice:
            self.tell(notice)
        return change

    async def execute(self, run: runner.Run) -> Result:
        self._record_model()
        self._record_check()
        if run.id:
            self.runs.append(run.id)
        try:
            return await runner.execute(run, self.listener, opened=self._models)
        finally:
            end = run.recorder.end
            self.unanswered = None if end and end.result.answer else run.header
            if end and not run.id:
                self.log.add_turn(run.header, end, run.context.history)

    async def use_model(self, name: str, address: str | None = None) -> None:
        """Change the model, here and after `/new`. A default mode follows the new model."""
        state = replace(self.state, settings=self.state.settings.with_model(name, address))
        self.router(state.options)
        self._initial_settings = self._initial_settings.with_model_of(state.settings)
        self._set_state(state)
        if self.log.records():
            self.log.append(StateSaved(state=self.state.saved()))
            self._record_model()

    def use_workspace(self, **options: object) -> None:
        """Change where steps may look from now on, or what they may do there."""
        state = replace(self.state, settings=self.state.settings.change(**options))
        Checker.of(state.options)
        self._announced_workspace = workspace_notice(state.options)
        self.router(state.options)
        self._set_state(state)

    def require_check_choice(self) -> None:
        """Raise if a restored chat had a check, and the user has not yet set one or `off`."""
        if self._needs_check_choice:
            raise UsageError(checks.CHAT_WAS_CHECKED)

    async def aclose(self) -> None:
        """Release the models' connections. The conversation can go on afterwards."""
        await router.close_all(self._models)

    def _reset(self) -> None:
        self._set_state(State(self._initial_settings))
        self.log = ChatFile() if self.options.store else Chat()
        self.runs: list[str] = []
        self.unanswered = None
        self._typed = ""
        self._needs_check_choice = False

    def _set_state(self, state: State) -> None:
        self.state = state
        self.listener.use_options(state.options)

    def _show_status(self, text: Text, fraction: float | None) -> None:
        self.listener.status(text, fraction)

    def _set_check(self, argument: str) -> None:
        if argument:
            self._set_state(with_check(self.state, argument))
            self._needs_check_choice = False
            if self.log.records():
                self._record_check()
        status = Checker.of(self.options).status
        self.tell(checks.CHAT_WAS_CHECKED if self._needs_check_choice else status)

    def _model_record(self) -> ModelChosen:
        address = router.public_address(router.chosen(self.options).base_url)
        return ModelChosen(
            model=self.options.model or LOCAL, base_url=address, server=self.options.server
        )

    def _record_model(self) -> None:
        if (chosen := self._model_record()) != self.log.latest_record(ModelChosen):
            self.log.append(chosen)

    def _record_check(self) -> None:
        is_on = self.options.check is not None
        if is_on != self.log.is_checked():
            self.log.append(CheckSet(is_on=is_on))


def with_check(state: State, argument: str) -> State:
    """Apply what follows `/check`: a command, or `off`."""
    command = None if choice("paradigm", argument) == "off" else argument
    settings = state.settings.change(check=command)
    Checker.of(settings.options)
    return replace(state, settings=settings)


def settings_for(chat: ChatFile, settings: Settings) -> Settings:
    """Restore a stored chat's model and server, unless a flag names another."""
    model: Mapping[str, object] | None = chat.model()
    if model:
        return settings.restore(model, "chat")
    options = settings.options
    is_embedded = (options.model or LOCAL).partition(":")[0] == LOCAL and not options.base_url
    if chat.turns() and not (settings.is_model_named_now or is_embedded):
        raise UsageError(words.MODEL_UNKNOWN.format(chat=chat.id))
    return settings
