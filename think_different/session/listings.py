"""Text about paradigms and settings that every host shows the same way."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from think_different import paradigms
from think_different.config import THRESHOLD
from think_different.config.options import CONFIG_KEYS, Options
from think_different.locales import (
    COMMA,
    LINES,
    Language,
    Text,
    changes,
    config,
    panel,
    presets,
    seats,
    steering,
    terminal,
)
from think_different.locales import session as words
from think_different.paradigms import catalog
from think_different.session import readable
from think_different.settings import Settings
from think_different.text import fence_for, shorten

if TYPE_CHECKING:
    from think_different.harness.events import Event, Result, ToolUsed, Usage


def columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def line(row: Sequence[str]) -> str:
        padded = (cell + " " * (w - _width(cell)) for cell, w in zip(row, widths, strict=True))
        return "  ".join(padded).rstrip()

    return "\n".join(map(line, rows))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def selection(name: str, picked: str | None = None, *, brief: bool = False) -> Text:
    """`🎩 hats (Six thinking hats)`, or `auto → 🎩 hats`."""
    if paradigm := catalog.find(name):
        template = (
            Text("{icon} {id}", "{icon} {title}") if brief or paradigm.source else words.PARADIGM
        )
        return template.format(icon=paradigm.icon, id=paradigm.id, title=paradigm.title)
    if name in ("auto", "random") and picked:
        return Text(" → ", " → ").join([words.VALUES[name], selection(picked, brief=True)])
    return words.VALUES.get(name, Text(name, name))


def status(options: Options, picked: str | None, pending: str | None) -> Text:
    """The `/think` settings. `picked` is auto's latest pick, and `pending` a `once`."""
    line = words.STATUS.format(
        selection=selection(options.paradigm, picked),
        intensity=words.VALUES[options.intensity],
        mode=words.VALUES[options.mode],
        placement=words.VALUES[options.placement],
    )
    lines = [line]
    if options.seats:
        seated = COMMA.join(f"{step}={model}" for step, model in options.seats.items())
        lines.append(seats.SEATED.format(seats=seated))
    if options.panel:
        lines.append(panel.STATUS.format(models=COMMA.join(options.panel)))
    if options.steer:
        lines.append(steering.ON)
    if options.threshold != THRESHOLD:
        lines.append(steering.THRESHOLD.format(n=options.threshold))
    if pending:
        lines.append(words.NEXT_ONLY.format(selection=selection(pending)))
    return LINES.join(lines)


def badge(options: Options, picked: str | None, pending: str | None) -> Text:
    """The status in a few words, for a status bar."""
    parts = [words.ONCE_BADGE.format(name=pending)] if pending else []
    parts.append(selection(options.paradigm, picked, brief=True))
    return Text(" · ").join([*parts, words.VALUES[options.intensity], words.VALUES[options.mode]])


def with_state(event: "Event", options: Options) -> "Event":
    """Give a notice the `/think` settings, as the JSON events have them."""
    if event.type != "notice":
        return event
    values = options.select(["intensity", "placement", "language", "mode"])
    state = {"selection": catalog.id_of(options.paradigm), **values}
    return event.model_copy(update={"state": state})


def usage_lines(
    name: str | None, usage: "Usage", language: Language, seconds: float | None = None
) -> str:
    """Format the total usage, then a line for each model if there were several."""
    if len(usage.by_model) == 1:
        names = " · ".join(filter(None, [name, *usage.by_model]))
        return _usage_line(names, usage, language, seconds)
    lines = [f"  {_usage_line(model, share, language)}" for model, share in usage.by_model.items()]
    return "\n".join([_usage_line(name, usage, language, seconds), *lines])


def _usage_line(
    name: str | None, usage: "Usage", language: Language, seconds: float | None = None
) -> str:
    calls = terminal.ONE_CALL if usage.calls == 1 else terminal.CALLS.format(n=usage.calls)
    parts = (
        name,
        terminal.USAGE.format(**dict(usage) | {"calls": calls})[language],
        terminal.CACHED.format(n=usage.cached_tokens)[language] if usage.cached_tokens else None,
        terminal.TOOL_CALLS.format(n=usage.tool_calls)[language] if usage.tool_calls else None,
        terminal.SECONDS.format(n=seconds)[language] if seconds is not None else None,
        f"${usage.cost:.4f}" if usage.cost else None,
    )
    return " · ".join(filter(None, parts))


def tool_line(call: "ToolUsed", language: Language) -> str:
    """A tool call on one line, with its step and any error."""
    return f"→ {call.step}: {call.text}{_ending(call, language)}"


def activity(call: "ToolUsed", language: Language) -> str:
    """A tool call in a person's words, such as `read app.py`."""
    given = {
        name: shorten(str(call.arguments.get(name) or "."), 60)
        for name in ("path", "pattern", "command")
    }
    template = terminal.ACTIVITIES.get(call.name)
    return (template.format(**given)[language] if template else call.text) + _ending(call, language)


def _ending(call: "ToolUsed", language: Language) -> str:
    if call.output is None:
        return f" ✗ {shorten(call.error, 100)}" if call.error else ""
    ending = changes.TIMED_OUT if call.status is None else changes.EXIT_STATUS.format(n=call.status)
    return f" · {ending[language]}"


def files_read(calls: Sequence["ToolUsed"]) -> list[str]:
    read = (call for call in calls if call.name == "read_file" and not call.error)
    return [*dict.fromkeys(shorten(str(call.arguments.get("path")), 200) for call in read)]


def whole_thinking(result: "Result", language: Language) -> str:
    """A run's tool calls and its thinking, as Markdown for a person."""
    calls = "\n".join(tool_line(call, language) for call in result.tool_calls)
    block = f"{fence_for(calls)}\n{calls}\n{fence_for(calls)}" if calls else ""
    return "\n\n".join(filter(None, [block, readable.thinking(result.thinking)]))


def change_summary(result: "Result") -> Text | None:
    """What the check said of a run's change, and how to apply it."""
    if not (result.change and result.change.files):
        return None
    lines = []
    if (check := result.check) and check.passed:  # Otherwise the error has told of it.
        template = changes.PASSES_AS_BEFORE if check.passed_before else changes.NOW_PASSES
        lines.append(template.format(command=check.command))
    if result.change.applied:
        lines.append(changes.APPLIED.format(names=COMMA.join(result.change.files)))
    elif result.run:
        lines.append(changes.TO_APPLY.format(run=result.run))
    return LINES.join(lines)


def diff_block(result: "Result") -> str:
    """A run's diff as Markdown, or nothing."""
    diff = result.change.diff if result.change else ""
    return f"{fence_for(diff)}diff\n{diff}{fence_for(diff)}" if diff else ""


def describe(name: str) -> Text:
    """What a paradigm suits, or what another word after `/think` does."""
    paradigm = catalog.find(name)
    if paradigm is None:
        return words.MEANINGS.get(name, Text("", ""))
    return Text("{suits}", "{title}：{suits}").format(title=paradigm.title, suits=paradigm.suits)


def paradigm_list() -> Text:
    """List the paradigms and presets, on two lines each to fit a narrow terminal."""
    entry = Text("{p.icon} {p.id} · {title}\n   {suits}")
    loaded, faults = catalog.presets()
    entries = [
        entry.format(p=p, title=presets.PRESET if p.source else p.title, suits=p.suits)
        for p in (*paradigms.installed(), *loaded)
    ]
    return LINES.join([*entries, *(Text("⚠ {f}").format(f=fault) for fault in faults)])


def help_text() -> Text:
    def table(language: str) -> str:
        return columns([[getattr(cell, language) for cell in row] for row in words.HELP])

    return LINES.join([words.HELP_HEAD, Text(table("en"), table("zh"))])


def config_data(settings: Settings) -> dict[str, dict[str, object]]:
    """Each config key's value, without secrets, and where it came from."""
    return {
        key: {
            "value": _without_secrets(key, getattr(settings.options, option.name)),
            "origin": settings.origins.get(option.name, "default"),
        }
        for key, option in CONFIG_KEYS.items()
    }


def config_table(settings: Settings, warnings: Sequence[Text] = ()) -> Text:
    def table(language: Language) -> str:
        origins: Mapping[object, str] = {
            "flag": config.FLAG[language],
            "default": config.DEFAULT[language],
        }
        rows = []
        for key, row in config_data(settings).items():
            value = config.UNSET[language] if row["value"] is None else str(row["value"])
            rows.append((key, value, origins.get(row["origin"], str(row["origin"]))))
        return columns(rows)

    return LINES.join([Text(table("en"), table("zh")), *warnings])


def _without_secrets(key: str, value: object) -> object:
    """Return a config value for display, without an address's login or query, or header values."""
    if key == "base_url" and isinstance(value, str):
        return re.sub(r"^([a-zA-Z]+://)?.*@", r"\1", value.partition("?")[0])
    if key == "models" and isinstance(value, dict):
        return {name: model.model for name, model in value.items()} or None
    if key == "headers" and isinstance(value, tuple):
        return [name for name, _ in value] or None
    return (value or None) if key in ("seats", "reasoning_tags") else value
