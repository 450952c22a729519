"""The conversation of `preset new`. It asks only for what the flags left open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from think_different.config.places import agent_folder, project_root
from think_different.errors import ThinkError, UsageError
from think_different.locales import SPACE, Language, Text
from think_different.locales import preset_template as template
from think_different.locales import presets as words
from think_different.markers import inert
from think_different.paradigms import catalog
from think_different.presets import check, drawing, patterns, reading, writing
from think_different.presets.patterns import PATTERNS, Role
from think_different.text import shorten
from think_different.workspace.outputs import replace_file


@dataclass(frozen=True, slots=True)
class PresetChoices:
    """The flags of `preset new`. The person is asked for what they leave out."""

    name: str | None
    purpose: str | None
    pattern: str | None
    roles: tuple[str, ...]
    hand_offs: tuple[str, ...]
    done_when: str | None
    promise: str
    minimal: bool
    user: bool
    force: bool


def make(wishes: PresetChoices, language: Language) -> Path:
    talk = _Interview(language, asks=not (wishes.name and wishes.purpose and wishes.pattern))
    try:
        return _make(wishes, talk)
    except click.Abort as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from error
        raise UsageError(words.NO_ANSWERS) from error


def _make(wishes: PresetChoices, talk: "_Interview") -> Path:
    purpose = wishes.purpose or talk.ask(words.ASK_PURPOSE)
    name = _name(wishes.name) if wishes.name else talk.ask(words.ASK_NAME, read=_name)
    home = agent_folder() if wishes.user else project_root()
    path = home / ("presets/minimal" if wishes.minimal else "presets") / f"{name}.yml"
    if (
        path.exists()
        and not wishes.force
        and not talk.agrees(words.ASK_OVERWRITE.format(path=path))
    ):
        raise UsageError(words.EXISTS.format(path=path))
    pattern = patterns.pattern_named(wishes.pattern) if wishes.pattern else _pattern(talk)
    written = wishes.roles or _roles(talk, pattern)
    names = _hand_offs(
        talk, patterns.connect_roles(pattern, written, wishes.promise, ""), wishes.hand_offs
    )
    done = wishes.done_when or talk.ask(words.ASK_DONE, template.DONE[talk.language])
    roles = patterns.connect_roles(pattern, written, wishes.promise, done, talk.language)
    patterns.rename(roles, names)

    source = writing.as_yaml(purpose, pattern, roles, wishes.promise, talk.language)
    collection = reading.read(source)
    for problem in check.problems(collection):
        if problem.level == "error":
            raise UsageError(SPACE.join([problem.message, problem.remedy]))
    talk.say(f"\n{drawing.as_text(collection, talk.language)}\n")
    if talk.asks and not talk.agrees(words.ASK_WRITE.format(path=path), default=True):
        raise ThinkError(words.NOT_WRITTEN)
    replace_file(path, source.encode())
    return path


def _name(written: str) -> str:
    name = "-".join(written.removesuffix(".yml").split())
    if not catalog.is_good_name(name) or catalog.is_reserved(name):
        raise UsageError(words.BAD_NAME.format(name=shorten(written, 40)))
    return name


def _pattern(talk: "_Interview") -> str:
    for number, (name, pattern) in enumerate(PATTERNS.items(), 1):
        talk.say(f"  {number}. {name}: {pattern.about[talk.language]}")
    return talk.ask(words.ASK_PATTERN, "1", patterns.pattern_named)


def _roles(talk: "_Interview", name: str) -> Sequence[str]:
    pattern = PATTERNS[name]
    suggested = [role[talk.language] for role in pattern.roles]
    if talk.asks:
        talk.say("\n".join(f"  {role}" for role in suggested))
    if talk.agrees(words.ASK_KEEP_ROLES, default=True):
        return suggested
    roles: list[str] = []
    while True:
        if role := talk.ask(words.ASK_ROLE.format(n=len(roles) + 1), ""):
            roles.append(role)
        elif len(roles) >= pattern.least:
            return roles
        else:
            talk.say(words.TOO_FEW_ROLES.format(pattern=name, n=pattern.least)[talk.language])


def _hand_offs(talk: "_Interview", roles: list[Role], given: Sequence[str]) -> dict[str, str]:
    """The new name of each topic."""
    hand_offs = patterns.hand_offs(roles)
    if len(given) > len(hand_offs):
        raise UsageError(words.TOO_MANY_HAND_OFFS.format(n=len(hand_offs)))
    names = {topic: new for (_, topic, _), new in zip(hand_offs, given, strict=False)}
    for sender, topic, receiver in () if given else hand_offs:
        question = words.ASK_HAND_OFF.format(sender=sender.name, receiver=receiver.name)
        names[topic] = talk.ask(question, topic)
    return names


@dataclass(frozen=True, slots=True)
class _Interview:
    """Puts questions to the person. Where it may not ask, each has its default answer."""

    language: Language
    asks: bool

    def say(self, text: str) -> None:
        click.echo(inert(text), err=True)

    def ask(
        self, question: Text, default: str | None = None, read: Callable[[str], str] = str
    ) -> str:
        while self.asks:
            asked = inert(question[self.language])
            answer = click.prompt(
                asked, default, prompt_suffix=" ", show_default=bool(default), err=True
            )
            try:
                return read(answer.strip())
            except UsageError as error:
                self.say(error.text[self.language])
        return default or ""

    def agrees(self, question: Text, *, default: bool = False) -> bool:
        if not self.asks:
            return default
        return click.confirm(inert(question[self.language]), default, prompt_suffix=" ", err=True)
