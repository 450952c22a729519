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
from think_different.locales import changes, checks
from think_different.locales import chat as words
from think_different.markers import inert
from think_different.paradigms import naming
from think_different.runs import typed_lines
from think_different.session import completion, listings
from think_different.session.conversation import Conversation
from think_different.session.state import State
from think_different.text import valid_unicode
from think_different.workspace import mentions

_PICKER_MARGIN = 11
_STYLE = Style.from_dict({"prompt": "ansicyan bold", "selected-option": "ansicyan bold"})


class Prompt:
    """The input line, with its history, completions and status bar."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._render_callback: Callable[[], None] | None = None
        self._session: PromptSession[str | None] = PromptSession(
            [("class:prompt", "› ")],
            multiline=True,
            prompt_continuation="  ",
            key_bindings=_editing_keys(),
            history=_History(lambda: str(conversation.log.id)),
            input_processors=[_PastedAtDisplay()],
            completer=_Completer(lambda: conversation.state),
            complete_while_typing=Condition(
                lambda: get_app().current_buffer.text[:1] in tuple("/／、")
            ),
            bottom_toolbar=self._status_bar,
            style=_STYLE,
        )
        self._session.app.after_render += self._on_render

    def _status_bar(self) -> str:
        chat, language = self._conversation, self._conversation.state.options.language
        check = checks.BADGE[language] if chat.options.check else None
        badge = listings.badge(chat.options, chat.state.last, chat.state.pending)
        edit = changes.BADGE[language] if chat.options.edit else None
        panel = ",".join(chat.options.panel)
        parts = (badge[language], edit, check, inert(panel), inert(str(chat.options.model)))
        return " " + " · ".join(filter(None, parts))

    def after_first_render(self, action: Callable[[], None]) -> None:
        self._render_callback = action

    def _on_render(self, app: object) -> None:
        action, self._render_callback = self._render_callback, None
        if action:
            action()

    @property
    def draft(self) -> str:
        return self._session.default_buffer.text

    def read(self, default: str) -> str | None:
        """The next line, or None for Ctrl-O, which leaves what was typed as the `draft`."""
        print()
        return self._session.prompt(default=default)

    def pick_paradigm(self, names: Sequence[str]) -> str | None:
        options, keys = self._conversation.state.options, KeyBindings()
        language, current = options.language, options.paradigm
        keys.add("escape", eager=True)(lambda event: event.app.exit(result=None))
        width = self._session.output.get_size().columns - _PICKER_MARGIN
        rows = listings.columns([(name, listings.describe(name)[language]) for name in names])
        picker = ChoiceInput(
            message=words.PICKER[language],
            options=[
                (n, _clipped(row, width)) for n, row in zip(names, rows.split("\n"), strict=True)
            ],
            default=current if current in names and current != "off" else None,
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

    @keys.add("c-o", filter=editing)
    def unfold(event: KeyPressEvent) -> None:
        event.app.exit(result=None)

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
        if paths := mentions.completions(line):
            for typed, path in paths:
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


class _PastedAtDisplay(Processor):
    """Displays a pasted @ as a plain one. The buffer keeps it marked, so it attaches no file."""

    def apply_transformation(self, transformation_input: TransformationInput) -> Transformation:
        fragments = transformation_input.fragments
        return Transformation([(part[0], mentions.unmark_pasted(part[1])) for part in fragments])
