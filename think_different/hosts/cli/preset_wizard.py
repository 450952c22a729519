"""The conversation of `preset new`. It asks only for what the flags left open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from think_different.config.places import project_root, user_folder
from think_different.errors import ThinkError, UsageError
from think_different.locales import SPACE, Language, Text
from think_different.locales import preset_template as template
from think_different.locales import presets as words
from think_different.markers import inert
from think_different.paradigms import catalog
from think_different.presets import check, drawing, patterns, reading, writing
from think_different.presets.patterns import PATTERNS, Role, pattern_named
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


def make(choices: PresetChoices, language: Language) -> Path:
    interview = _Interview(
        language, is_interactive=not (choices.name and choices.purpose and choices.pattern)
    )
    try:
        return _make(choices, interview)
    except click.Abort as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from error
        raise UsageError(words.NO_ANSWERS) from error


def _make(choices: PresetChoices, interview: "_Interview") -> Path:
    purpose = choices.purpose or interview.ask(words.ASK_PURPOSE)
    name = _slug(choices.name) if choices.name else interview.ask(words.ASK_NAME, parse=_slug)
    home = user_folder() if choices.user else project_root()
    path = home / ("presets/minimal" if choices.minimal else "presets") / f"{name}.yml"
    needs_consent = path.exists() and not choices.force
    if needs_consent and not interview.confirm(words.ASK_OVERWRITE.format(path=path)):
        raise UsageError(words.EXISTS.format(path=path))
    pattern = pattern_named(choices.pattern) if choices.pattern else _ask_pattern(interview)
    role_lines = choices.roles or _ask_roles(interview, pattern)
    draft_roles = patterns.connect_roles(pattern, role_lines, choices.promise, "")
    names = _ask_hand_offs(interview, draft_roles, choices.hand_offs)
    done = choices.done_when or interview.ask(words.ASK_DONE, template.DONE[interview.language])
    roles = patterns.connect_roles(pattern, role_lines, choices.promise, done, interview.language)
    patterns.rename(roles, names)

    source = writing.as_yaml(purpose, pattern, roles, choices.promise, interview.language)
    collection = reading.read(source)
    for problem in check.problems(collection):
        if problem.level == "error":
            raise UsageError(SPACE.join([problem.message, problem.remedy]))
    interview.say(f"\n{drawing.as_text(collection, interview.language)}\n")
    if not interview.confirm(words.ASK_WRITE.format(path=path), default=True):
        raise ThinkError(words.NOT_WRITTEN)
    replace_file(path, source.encode())
    return path


def _slug(typed: str) -> str:
    name = "-".join(typed.removesuffix(".yml").split())
    if not catalog.is_good_name(name) or catalog.is_reserved(name):
        raise UsageError(words.BAD_NAME.format(name=shorten(typed, 40)))
    return name


def _ask_pattern(interview: "_Interview") -> str:
    for number, (name, pattern) in enumerate(PATTERNS.items(), 1):
        interview.say(f"  {number}. {name}: {pattern.about[interview.language]}")
    return interview.ask(words.ASK_PATTERN, "1", pattern_named)


def _ask_roles(interview: "_Interview", name: str) -> Sequence[str]:
    pattern = PATTERNS[name]
    suggested = [role[interview.language] for role in pattern.roles]
    if interview.is_interactive:
        interview.say("\n".join(f"  {role}" for role in suggested))
    if interview.confirm(words.ASK_KEEP_ROLES, default=True):
        return suggested
    roles: list[str] = []
    while True:
        if role := interview.ask(words.ASK_ROLE.format(n=len(roles) + 1), ""):
            roles.append(role)
        elif len(roles) >= pattern.min_roles:
            return roles
        else:
            interview.say(
                words.TOO_FEW_ROLES.format(pattern=name, n=pattern.min_roles)[interview.language]
            )


def _ask_hand_offs(
    interview: "_Interview", roles: list[Role], topics: Sequence[str]
) -> dict[str, str]:
    """The new name of each topic."""
    hand_offs = patterns.hand_offs(roles)
    if len(topics) > len(hand_offs):
        raise UsageError(words.TOO_MANY_HAND_OFFS.format(n=len(hand_offs)))
    names = {topic: new for (_, topic, _), new in zip(hand_offs, topics, strict=False)}
    for sender, topic, receiver in () if topics else hand_offs:
        question = words.ASK_HAND_OFF.format(sender=sender.name, receiver=receiver.name)
        names[topic] = interview.ask(question, topic)
    return names


@dataclass(frozen=True, slots=True)
class _Interview:
    """Prompts the user. When not interactive, every question gets its default answer."""

    language: Language
    is_interactive: bool

    def say(self, text: str) -> None:
        click.echo(inert(text), err=True)

    def ask(
        self, question: Text, default: str | None = None, parse: Callable[[str], str] = str
    ) -> str:
        while self.is_interactive:
            asked = inert(question[self.language])
            answer = click.prompt(
                asked, default, prompt_suffix=" ", show_default=bool(default), err=True
            )
            try:
                return parse(answer.strip())
            except UsageError as error:
                self.say(error.text[self.language])
        return default or ""

    def confirm(self, question: Text, *, default: bool = False) -> bool:
        if not self.is_interactive:
            return default
        return click.confirm(inert(question[self.language]), default, prompt_suffix=" ", err=True)
