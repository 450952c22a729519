"""The `/think` state, and what a typed line does to it: pure functions that all hosts share."""

import random
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self, assert_never

from pydantic import TypeAdapter

from think_different import commands
from think_different.commands import (
    AdjustCommand,
    InvalidCommand,
    SetCommand,
    ShowCommand,
    ThinkCommand,
)
from think_different.config import THRESHOLD
from think_different.config.options import OPTIONS, STICKY, Options
from think_different.config.values import CHOICES, choice, refusal
from think_different.errors import UsageError
from think_different.locales import COMMA, Text, harness
from think_different.locales import session as words
from think_different.paradigms import catalog, naming, seats
from think_different.session import listings, selector
from think_different.session.selector import light
from think_different.settings import Settings, Turn
from think_different.text import fold, shorten, within_limit

_LIGHTEST = "cot"


@dataclass(frozen=True, slots=True)
class State:
    """A conversation's settings, with what `/think` remembers between lines.

    `waiting` is a command that the next line completes: a `once`, or a question of which paradigm.
    `last` is the latest automatic pick, and `drawn` counts the random ones made from `seed`.
    `cautioned` are the presets whose caveat has been shown.
    """

    settings: Settings
    waiting: ThinkCommand | None = None
    last: str | None = None
    seed: int = field(default_factory=lambda: random.getrandbits(32))
    drawn: int = 0
    cautioned: tuple[str, ...] = ()

    @property
    def options(self) -> Options:
        return self.settings.options

    @property
    def pending(self) -> str | None:
        """The paradigm that `once` has chosen for the next prompt."""
        return self.waiting.choices[0] if self.waiting and len(self.waiting.choices) == 1 else None

    def changed(self, **values: object) -> Self:
        """Change options, as `/think` does. None leaves one as it is."""
        changes = {name: value for name, value in values.items() if value is not None}
        return replace(self, settings=self.settings.change(**changes)) if changes else self

    def checked(self) -> Self:
        """Raise if a given seat, threshold or steering does not suit the selected paradigm."""
        if not self.settings.unchecked:
            return self
        return replace(
            self, settings=self.settings.check(catalog.candidates(self.options.paradigm))
        )

    def saved(self) -> dict[str, Any]:
        """The form in which a chat's file, a session of Pi's or the hook stores it."""
        options = self.options.select(STICKY)
        memory = {name: getattr(self, name) for name in ("last", "seed", "drawn", "cautioned")}
        waiting = asdict(self.waiting) if self.waiting else None
        return {"selection": options.pop("paradigm"), **options, "waiting": waiting, **memory}

    def restored(self, saved: Mapping[str, Any]) -> Self:
        """Load a saved state. A flag given now overrides it."""
        stored = {"paradigm": saved.get("selection", "off"), **saved}
        options = {name: OPTIONS[name].validate(stored[name]) for name in STICKY if name in stored}
        return replace(
            self,
            settings=self.settings.restore(options, "/think"),
            waiting=saved.get("waiting")
            and TypeAdapter(ThinkCommand).validate_python(saved["waiting"]),
            last=saved.get("last"),
            seed=saved.get("seed", 0),
            drawn=saved.get("drawn", 0),
            cautioned=tuple(saved.get("cautioned", ())),
        )


@dataclass(frozen=True, slots=True)
class Outcome:
    """What came of a line: the next state, and a notice to show or a turn to run.

    A host that has a picker offers `menu`, and sends the choice back as `/think CHOICE`.
    """

    state: State
    notice: Text | None = None
    turn: Turn | None = None
    menu: tuple[str, ...] = ()
    refused: bool = False


def advance(state: State, line: str) -> Outcome:
    """Apply a typed line, which is a `/think` command or a prompt."""
    with suppress(UsageError):  # The line may yet pick a paradigm that fits the options.
        state = state.checked()
    try:
        return _advance(state, within_limit(line))
    except UsageError as error:
        return Outcome(state, error.text, refused=True)


def prompt(state: State, task: str, *, may_be_light: bool = True) -> Outcome:
    """Apply a line that is no command, whatever it starts with."""
    if not task.strip():
        raise UsageError(harness.TASK_EMPTY)
    task, waiting = within_limit(task), state.waiting
    state = replace(state, waiting=None)
    if waiting and len(waiting.choices) == 1:
        return _think(state, replace(waiting, task=task))
    if may_be_light and (kind := _light_kind(state, task)):
        state = state.checked()
        settings = state.settings.change(paradigm=_LIGHTEST, mode="scaffold", intensity="light")
        turn = settings.turn(task, catalog.get(_LIGHTEST))
        why = words.LIGHT.format(kind=words.KINDS[kind])
        notice = words.PICKED.format(selection=listings.selection("auto", _LIGHTEST), why=why)
        return Outcome(replace(state, last=state.last or _LIGHTEST), notice, turn)
    return _turn(state, state, task)


def one_turn(settings: Settings, task: str) -> Turn:
    """Make a turn outside any conversation."""
    turn = prompt(State(settings), task, may_be_light=False).turn
    assert turn
    return turn


def after_auto_prompts(state: State, tasks: Sequence[str]) -> State:
    """The state that `prompt` would reach through the tasks, once `auto` has made a pick.

    Only the latest new pick lasts, so the tasks before it are never scored.
    """
    for task in reversed(tasks):
        is_follow_up = selector.is_follow_up(task) and not naming.scan(task).paradigms
        if not (is_follow_up or _light_kind(state, task)):
            return prompt(state, task).state
    return state


def is_command(state: State, line: str) -> bool:
    """Whether a line is a `/think` command, or answers the question of one."""
    return commands.argument_of(line) is not None or answers_question(state, line)


def answers_question(state: State, line: str) -> bool:
    return _reply_to_question(state, line) is not None


def with_modifiers(state: State, parts: Sequence[str], label: str = "paradigm") -> State:
    """Apply a paradigm and its modifiers, as in `tot+run+deep`."""
    selection, *modifiers = parts
    state = state.changed(paradigm=catalog.select(selection, label))
    for word in modifiers:
        values = {name: choice(name, word) for name in ("mode", "intensity", "placement")}
        if not any(values.values()):
            allowed = COMMA.join(value for name in values for value in CHOICES[name])
            raise UsageError(words.BAD_MODIFIER.format(word=shorten(word, 40), allowed=allowed))
        state = state.changed(**values)
    return state


def _advance(state: State, line: str) -> Outcome:
    argument = commands.argument_of(line)
    if chosen := _reply_to_question(state, line if argument is None else argument):
        return _think(replace(state, waiting=None), chosen)
    if argument is None:
        return prompt(state, line)
    match command := commands.parse(argument):
        case ShowCommand():
            return _show(state, command)
        case SetCommand():
            return _with_status(state.changed(**{command.key: command.value}))
        case AdjustCommand():
            return _with_status(_adjust(state, command.key, command.argument.strip()))
        case ThinkCommand():
            return _think(replace(state, waiting=None), command)
        case InvalidCommand():
            return Outcome(state, command.text, refused=True)
        case _:
            assert_never(command)


def _with_status(state: State) -> Outcome:
    return Outcome(state, listings.status(state.options, state.last, state.pending))


def _show(state: State, command: ShowCommand) -> Outcome:
    match command.topic:
        case "menu":
            menu = (*(paradigm.id for paradigm in catalog.available()), "auto", "random", "off")
            return replace(_with_status(state), menu=menu)
        case "status":
            return _with_status(state)
        case "list":
            return Outcome(state, listings.paradigm_list())
        case "help":
            return Outcome(state, listings.help_text())
        case "config":
            return Outcome(state, listings.config_table(state.settings, state.settings.warnings))


def _adjust(state: State, key: str, argument: str) -> State:
    """Apply `/think threshold`, `steer`, `seat` or `panel`. Setting one also selects run mode."""
    selection = state.pending or state.options.paradigm
    paradigms = catalog.candidates("auto" if selection == "off" else selection)
    if key == "threshold":
        changed = state.changed(threshold=argument.removesuffix("/10"), mode="run")
        if (threshold := changed.options.threshold) != THRESHOLD:
            Settings().give({"threshold": threshold}).check(paradigms)
        return changed
    if choice("paradigm", argument) == "off":
        option = "seats" if key == "seat" else key
        return state.changed(**{option: OPTIONS[option].default})
    if key == "steer":
        if fold(argument) not in ("", "on", "开启"):
            raise refusal("steer", argument, Text("on, off"))
        return state.changed(steer=True, mode="run")
    if not argument:
        return state
    if key == "panel":
        seats.check_panel(paradigms, state.options.intensity)
        return state.changed(panel=argument.split(), mode="run")
    parts = re.sub(r"\s*[=＝]\s*", "=", argument).replace(",", " ").split()
    asked = OPTIONS["seats"].validate(parts if "=" in parts[0] else ["=".join(parts)], "seat")
    removed = {step for step, model in asked.items() if choice("paradigm", model) == "off"}
    added = asked.keys() - removed
    seats.check(added, paradigms)
    seated = {s: model for s, model in (state.options.seats | asked).items() if s not in removed}
    return state.changed(seats=seated, mode="run" if added else None)


def _think(state: State, command: ThinkCommand) -> Outcome:
    if len(command.choices) > 1:
        numbered = (f"{n}. {name}" for n, name in enumerate(command.choices, 1))
        question = words.WHICH.format(options=Text("  ").join(numbered))
        return Outcome(replace(state, waiting=command), question, menu=command.choices)
    if not command.choices:
        is_off = state.options.paradigm == "off"
        return _turn(state, state.changed(paradigm="auto") if is_off else state, command.task)
    turn_state = state.changed(paradigm=command.choices[0], intensity=command.intensity)
    if command.scope == "pin":
        is_same = turn_state.options.paradigm == state.options.paradigm
        state = turn_state if is_same else replace(turn_state, last=None)
    elif not command.task:
        state = replace(state, waiting=command)
    if not command.task:
        return _with_status(state)
    if command.scope == "run":
        turn_state = turn_state.changed(mode="run")
    outcome = _turn(state, turn_state, command.task)
    if command.scope == "pin" and not outcome.notice:
        return replace(outcome, notice=_with_status(outcome.state).notice)
    return outcome


def _turn(state: State, turn_state: State, task: str) -> Outcome:
    """Make a turn with the options of `turn_state`. The next state derives from `state`."""
    selection, notice = turn_state.options.paradigm, None
    if selection == "auto":
        picked = selector.pick(task, last=state.last)
        selection, state = picked.paradigm, replace(state, last=picked.paradigm)
        label = listings.selection("auto", selection)
        notice = words.PICKED.format(selection=label, why=picked.why)
    elif selection == "random":
        selection = selector.draw(state.seed, state.drawn)
        state = replace(state, last=selection, drawn=state.drawn + 1)
        notice = listings.selection("random", selection)
    paradigm = None if selection == "off" else catalog.get(selection)
    if paradigm and paradigm.caveat and not notice and selection not in state.cautioned:
        notice, state = paradigm.caveat, replace(state, cautioned=(*state.cautioned, selection))
    settings = turn_state.checked().settings
    if selection != turn_state.options.paradigm:
        settings = settings.change(paradigm=selection)
    if state.settings.unchecked:
        state = replace(state, settings=replace(state.settings, unchecked={}))
    return Outcome(state, notice, settings.turn(task, paradigm))


def _light_kind(state: State, task: str) -> light.Light | None:
    if state.options.paradigm != "auto" or state.options.intensity == "deep":
        return None
    kind = light.kind_of(task, follows_an_answer=state.last is not None)
    return kind if kind and not naming.scan(task).paradigms else None


def _reply_to_question(state: State, reply: str) -> ThinkCommand | None:
    question = state.waiting
    if question is None or len(question.choices) < 2 or len(reply) > 80:
        return None
    numbered = {str(n): name for n, name in enumerate(question.choices, 1)}
    if name := numbered.get(fold(reply).rstrip(".")):
        return replace(question, choices=(name,))
    command = commands.parse(reply)
    if isinstance(command, ThinkCommand) and len(command.choices) == 1 and not command.task:
        intensity = command.intensity or question.intensity
        return replace(question, choices=command.choices, intensity=intensity)
    return None
