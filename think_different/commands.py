"""Parses a `/think` line into a command. Only the command is normalised, never the task."""

import difflib
import re
from dataclasses import dataclass, replace
from typing import Literal

from think_different import paradigms
from think_different.config.values import CHOICES, choice
from think_different.locales import COMMA, Text
from think_different.locales import session as words
from think_different.paradigms import catalog, naming
from think_different.text import shorten

Topic = Literal["menu", "status", "list", "help", "config"]
Scope = Literal["pin", "once", "run"]

# A Chinese input method types 、 for the slash key.
_TRIGGER = r"\s*[/、]think(?![a-z0-9_/.-])\s*"
# Only the start of a line is normalised, since the rest may be megabytes of pasted text.
HEAD_LENGTH = 200
_TOPICS: dict[str, Topic] = {
    **{topic: topic for topic in ("status", "list", "help", "config")},
    "状态": "status",
    "列表": "list",
    "帮助": "help",
    "配置": "config",
    "?": "help",
}
_SCOPES: dict[str, Scope] = {"once": "once", "run": "run", "一次": "once", "运行": "run"}
SETTINGS = {"mode": "mode", "lang": "language", "placement": "placement"}
_SETTING_SPELLINGS = SETTINGS | {"language": "language", "intensity": "intensity"}
_SETTING_SPELLINGS |= {"模式": "mode", "语言": "language", "结构": "placement", "强度": "intensity"}
_ADJUSTMENTS: dict[str, Literal["seat", "panel", "steer", "threshold"]] = {
    **dict.fromkeys(("seat", "seats", "席位"), "seat"),
    **dict.fromkeys(("panel", "小组"), "panel"),
    **dict.fromkeys(("steer", "干预"), "steer"),
    **dict.fromkeys(("threshold", "门槛"), "threshold"),
}


@dataclass(frozen=True, slots=True)
class ShowCommand:
    """A command that displays something, such as `/think status`."""

    topic: Topic


@dataclass(frozen=True, slots=True)
class SetCommand:
    """A command that sets one setting, such as `/think mode run`."""

    key: str
    value: str


@dataclass(frozen=True, slots=True)
class AdjustCommand:
    """A command that changes how workflows run. The session parses its `argument`."""

    key: Literal["seat", "panel", "steer", "threshold"]
    argument: str


@dataclass(frozen=True, slots=True)
class ThinkCommand:
    """A command that selects a paradigm, perhaps with a task.

    `choices` holds one selection, several to ask about, or none when the task names none.
    """

    choices: tuple[str, ...]
    task: str = ""
    scope: Scope = "pin"
    intensity: str | None = None


@dataclass(frozen=True, slots=True)
class InvalidCommand:
    """An invalid command, with the message to show."""

    text: Text


Command = ShowCommand | SetCommand | AdjustCommand | ThinkCommand | InvalidCommand


def argument_of(line: str) -> str | None:
    """Return what follows `/think`, or None when the line is not that command."""
    match = re.match(_TRIGGER, naming.fold_width(line[:HEAD_LENGTH]))
    return line[match.end() :] if match else None


def argument_after(command: str, line: str) -> str | None:
    """Return what follows another command, such as `/check`. Use only on a typed line."""
    match = re.match(rf"\s*[/、]{command}(?:\s+|$)", naming.fold_width(line[:HEAD_LENGTH]))
    return line[match.end() :].strip() if match else None


def parse(argument: str) -> Command:
    word, rest = _first_word(argument)
    if not word:
        return ShowCommand("menu")
    if word in _TOPICS and not rest:
        return ShowCommand(_TOPICS[word])
    if word in _SETTING_SPELLINGS and len(rest.split(maxsplit=1)) < 2:
        key = _SETTING_SPELLINGS[word]
        if value := choice(key, rest):
            return SetCommand(key, value)
        return InvalidCommand(words.TAKES.format(word=word, allowed=COMMA.join(CHOICES[key])))
    is_short = len(re.sub(r"\s*[,，]\s*", ",", rest[:HEAD_LENGTH]).split()) < 3
    if (adjusted := _ADJUSTMENTS.get(word)) and (is_short or "=" in rest):
        return AdjustCommand(adjusted, rest)
    if not rest and (intensity := choice("intensity", word)):
        return SetCommand("intensity", intensity)
    if word in _SCOPES:
        if (command := _parse_selection(rest)) and (command.task or _SCOPES[word] == "once"):
            return replace(command, scope=_SCOPES[word])
        if command or not rest:
            return InvalidCommand(words.RUN_NEEDS if _SCOPES[word] == "run" else words.ONCE_NEEDS)
        if typo := _report_typo(_first_word(rest)[0], only_close=True):
            return typo
    if command := _parse_selection(argument):
        return command
    if not rest and (typo := _report_typo(word, only_close=not word.isascii())):
        return typo
    return ThinkCommand((), argument.strip())


def _parse_selection(text: str) -> ThinkCommand | None:
    """Parse `[INTENSITY] NAME [task]`, `NAME INTENSITY`, or a sentence that names a paradigm."""
    word, rest = _first_word(text)
    if (intensity := choice("intensity", word)) and (command := _parse_leading_name(rest)):
        return replace(command, intensity=intensity)
    if command := _parse_leading_name(text):
        return command
    named = naming.scan(text.strip())
    if named.paradigms:
        return ThinkCommand(tuple(paradigm.id for paradigm in named.paradigms), named.task)
    everyday = naming.leading_everyday_word(text.strip())
    return ThinkCommand((everyday.id,), text.strip()) if everyday else None


def _parse_leading_name(text: str) -> ThinkCommand | None:
    """Parse a text that starts with the name of a paradigm, a preset or a selection mode."""
    word, rest = _first_word(text)
    selection = catalog.choice(word)
    if (preset := catalog.named(word.rstrip(":,"))) and not paradigms.find(preset):
        selection = preset
    elif leading := naming.leading_name(text.strip()):
        selection, rest = leading[0].id, leading[1]
        if re.match(r"\s*(?:and |or |和|或|还是)", rest):
            both = naming.scan(text.strip(), opens_with_name=True)
            if len(both.paradigms) > 1:
                return ThinkCommand(tuple(paradigm.id for paradigm in both.paradigms), both.task)
    elif whole := paradigms.find(text[:80]):
        selection, rest = whole.id, ""
    elif selection is None or (
        rest and selection not in ("auto", "random") and not _is_intensity(rest)
    ):
        return None
    # Strip a leading colon and blank lines. A task on the next line keeps its indentation.
    task = re.sub(r"^[ \t\u3000]*(?:[:：,，][ \t]*)?(?:\s*\n)?", "", rest).rstrip()
    if _is_intensity(task):
        return ThinkCommand((selection,), intensity=choice("intensity", task))
    return ThinkCommand((selection,), task)


def _is_intensity(text: str) -> bool:
    return len(text) < 20 and choice("intensity", text) is not None


def _first_word(text: str) -> tuple[str, str]:
    word, *rest = text.split(maxsplit=1) or [""]
    return naming.fold_width(word[:HEAD_LENGTH]), "".join(rest).rstrip()


def _report_typo(word: str, *, only_close: bool) -> InvalidCommand | None:
    """Report a likely typo: a lone unknown word is rarely a task, and a model call costs money."""
    names = [paradigm.id for paradigm in catalog.available()]
    if only_close:
        same_letters = [name for name in names if sorted(name) == sorted(word) and len(word) > 3]
        titles = [paradigm.title.zh for paradigm in paradigms.installed()]
        close = same_letters or difflib.get_close_matches(word, names + titles, n=1, cutoff=0.8)
    else:
        known = [*names, *_TOPICS, *_SCOPES, *SETTINGS, *_ADJUSTMENTS]
        known += [*CHOICES["paradigm"], *CHOICES["intensity"]]
        alias = paradigms.nearest(word)
        close = difflib.get_close_matches(word, known, n=1) or ([alias.id] if alias else [])
    if close:
        return InvalidCommand(words.MISSPELT.format(word=shorten(word, 40), meant=close[0]))
    return None if only_close else InvalidCommand(words.UNKNOWN_WORD.format(word=shorten(word, 40)))
