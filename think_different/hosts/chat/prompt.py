"""The chat's input: editing, history, completion, the status bar and the picker."""

from collections.abc import Callable, Iterable, Sequence

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import History
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout.processors import Processor, Transformation, TransformationInput
from prompt_toolkit.shortcuts.choice_input import ChoiceInput
from prompt_toolkit.styles import Style
from rich.cells import cell_len, set_cell_size

from think_different import commands
from think_different.locales import chat as words
from think_different.locales import checks
from think_different.markers import inert
from think_different.paradigms import naming
from think_different.runs import typed_lines
from think_different.session import completion, listings
from think_different.session.conversation import Conversation
from think_different.session.state import State
from think_different.text import valid_unicode
from think_different.workspace import mentions

_STYLE = Style.from_dict({"prompt": "ansicyan bold", "selected-option": "ansicyan bold"})


class Prompt:
    """The input line, with its history, completions and status bar."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._on_shown: Callable[[], None] | None = None
        self._session: PromptSession[str] = PromptSession(
            [("class:prompt", "› ")],
            multiline=True,
            prompt_continuation="  ",
            key_bindings=_editing_keys(),
            history=_History(lambda: str(conversation.log.id)),
            input_processors=[_ShowPastedAt()],
            completer=_Completer(lambda: conversation.state),
            complete_while_typing=Condition(
                lambda: get_app().current_buffer.text[:1] in tuple("/／、")
            ),
            bottom_toolbar=self._status,
            style=_STYLE,
        )
        self._session.app.after_render += self._shown

    def _status(self) -> str:
        chat, language = self._conversation, self._conversation.state.options.language
        check = checks.BADGE[language] if chat.options.check else None
        badge = listings.badge(chat.options, chat.state.last, chat.state.pending)
        parts = (badge[language], check, inert(str(chat.options.model)))
        return " " + " · ".join(filter(None, parts))

    def once_shown(self, action: Callable[[], None]) -> None:
        self._on_shown = action

    def _shown(self, app: object) -> None:
        action, self._on_shown = self._on_shown, None
        if action:
            action()

    def read(self, default: str) -> str:
        print()
        return self._session.prompt(default=default)

    def choose(self, names: Sequence[str]) -> str | None:
        state, keys = self._conversation.state, KeyBindings()
        keys.add("escape", eager=True)(lambda event: event.app.exit(result=None))
        width = self._session.output.get_size().columns - 11
        rows = listings.columns(
            [(name, listings.describe(name)[state.options.language]) for name in names]
        )
        picker = ChoiceInput(
            message=words.PICKER[state.options.language],
            options=[
                (n, _clipped(row, width)) for n, row in zip(names, rows.split("\n"), strict=True)
            ],
            default=state.options.paradigm
            if state.options.paradigm in names and state.options.paradigm != "off"
            else None,
            symbol="›",
            style=_STYLE,
            key_bindings=keys,
        )
        return picker.prompt()


def _clipped(row: str, width: int) -> str:
    return inert(row) if cell_len(row) <= width else set_cell_size(inert(row), width - 1) + "…"


def _editing_keys() -> KeyBindings:
    keys = KeyBindings()
    editing = Condition(lambda: get_app().current_buffer.name == "DEFAULT_BUFFER")

    @keys.add("enter", filter=editing)
    def send(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.document.text_before_cursor.endswith("\\"):
            buffer.delete_before_cursor()
            buffer.newline(copy_margin=False)
        else:
            buffer.validate_and_handle()

    @keys.add("escape", "enter", filter=editing)
    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.newline(copy_margin=False)

    @keys.add(Keys.BracketedPaste)
    def paste(event: KeyPressEvent) -> None:
        text = event.data.replace("\r\n", "\n").replace("\r", "\n")
        event.current_buffer.insert_text(mentions.mark_pasted(valid_unicode(text)))

    return keys


class _Completer(Completer):
    """Completes commands, the words of `/think`, and paths."""

    def __init__(self, state: Callable[[], State]) -> None:
        self._state = state

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterable[Completion]:
        line, language = document.text_before_cursor, self._state().options.language
        argument = commands.argument_of(line)
        if named := mentions.completions(line):
            for typed, path in named:
                yield Completion(path, -len(typed), display=inert(path))
        elif argument is not None and (argument or line[-1].isspace()):
            for part in completion.complete(argument):
                yield Completion(
                    part.word,
                    -len(part.typed),
                    display_meta=inert(part.meaning[language]),
                )
        elif line:
            typed = naming.fold_width(line[:20]).replace("、", "/")
            for name, meaning in words.COMMANDS.items():
                if name.startswith(typed):
                    yield Completion(name, -len(line), display_meta=meaning[language])


class _History(History):
    """The lines typed in earlier chats, for the ↑ key."""

    def __init__(self, chat_id: Callable[[], str]) -> None:
        super().__init__()
        self._chat_id = chat_id

    def load_history_strings(self) -> Iterable[str]:
        return typed_lines.newest_first()

    def store_string(self, string: str) -> None:
        typed_lines.add(self._chat_id(), string)


class _ShowPastedAt(Processor):
    """Draws the mark of a pasted @ as any other @. It stays through edits and the history."""

    def apply_transformation(self, transformation_input: TransformationInput) -> Transformation:
        fragments = transformation_input.fragments
        return Transformation([(part[0], mentions.unmark_pasted(part[1])) for part in fragments])
