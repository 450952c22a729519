"""The options of a run, each declared once.

Flags, config keys, Python's arguments and what a journal keeps all derive from `Options`. To add
an option, add a field here and its Chinese help to `locales/help.py`.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from think_different.config import (
    THRESHOLD,
    TIMEOUT,
    Effort,
    Intensity,
    Mode,
    NamedModel,
    Placement,
    values,
)
from think_different.config.models import parse_headers, parse_models, parse_panel, parse_seats
from think_different.config.values import ONE_OR_MANY, Count, Score, Seconds, Switch, Tag, Words
from think_different.locales import Language
from think_different.locales import config as words

Group = Literal[
    "thinking", "language", "model", "files", "workspace", "check", "steering", "python", "derived"
]


@dataclass(frozen=True, slots=True)
class Scope:
    """Who may set an option, and where it is stored.

    A command takes or refuses a `group` as a whole. `config` names the least trusted file that may
    set the option: a cloned repository never chooses where prompts or keys go, or what is spent.
    A `kept` option is stored with a run, for a resume or a fork, and a `sticky` one with a chat.
    """

    group: Group
    config: Literal["project", "user"] | None = None
    kept: bool = False
    sticky: bool = False


@dataclass(frozen=True, slots=True)
class Flag:
    """An option's command-line flag, as `--name METAVAR`. One with no metavar sets `value`."""

    usage: str
    help: str
    value: object = True


THINKING = Scope("thinking", config="project", kept=True, sticky=True)
MODEL = Scope("model", config="user", kept=True)
# Not kept: a resume starts a fresh allowance, and a header or a named model may hold a secret.
LIMIT = CONNECTION = Scope("model", config="user")
# Not kept: only the person can name a command.
CHECK = Scope("check")


class Options(BaseModel):
    """Everything that a person can choose about a run.

    With no `model`, the calls are made by the host's own model or by the calling agent.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    paradigm: Annotated[
        Words,
        replace(THINKING, kept=False),  # A journal names the one that was picked.
        Flag("--think NAME|auto|random|off|FILE.yml", "The paradigm: see `list`."),
    ] = "off"
    intensity: Annotated[
        Intensity, THINKING, Flag("--intensity light|standard|deep", "How much thinking.")
    ] = "standard"
    placement: Annotated[
        Placement, THINKING, Flag("--placement answer|thinking", "Where the structure is shown.")
    ] = "thinking"
    language: Annotated[
        Language,
        replace(THINKING, group="language"),
        Flag("--lang en|zh", "The language of the interface."),
    ] = "en"
    mode: Annotated[
        Mode,
        THINKING,
        Flag("--run", "Think in several calls, with code deciding between them.", "run"),
        Flag("--scaffold", "Think in one call, which is told the method.", "scaffold"),
    ] = "scaffold"
    threshold: Annotated[
        Score, THINKING, Flag("--threshold N", "The score out of 10 that an option needs (6).")
    ] = THRESHOLD
    model: Annotated[
        Words | None,
        MODEL,
        Flag("--model NAME", "provider:name, claude-code, codex, pi, local, or a server's name."),
    ] = None
    base_url: Annotated[
        Words | None, MODEL, Flag("--base-url URL", "A Chat Completions server."), Field(repr=False)
    ] = None
    models: Annotated[dict[str, NamedModel], PlainValidator(parse_models), CONNECTION] = {}
    # The entry of `models` whose server and key are used for `model`. `/model` sets it.
    server: Annotated[Words | None, Scope("derived", kept=True)] = None
    seats: Annotated[
        dict[str, str],
        PlainValidator(parse_seats),
        replace(MODEL, sticky=True),
        Flag("--seat STEP=MODEL", "Give a workflow's step its own model."),
    ] = {}
    panel: Annotated[
        tuple[str, ...],
        PlainValidator(parse_panel),
        Scope("model", kept=True, sticky=True),
        Flag("--panel A,B", "Share a workflow's independent steps among these models."),
    ] = ()
    headers: Annotated[
        tuple[tuple[str, str], ...],
        PlainValidator(parse_headers),
        CONNECTION,
        Flag("--header 'NAME: VALUE'", "A header for the model's server."),
        Field(repr=False),
    ] = ()
    timeout: Annotated[
        Seconds, LIMIT, Flag("--timeout S", "Seconds of silence after which a call fails (300).")
    ] = TIMEOUT
    starts_in_reasoning: Annotated[
        Switch, MODEL, Flag("--starts-in-reasoning", "The model sends </think> with no <think>.")
    ] = False
    reasoning_tags: Annotated[
        tuple[Tag, ...],
        ONE_OR_MANY,
        words.TAGS,
        MODEL,
        Flag("--reasoning-tag TAG", "Another tag that holds reasoning."),
    ] = ()
    max_output: Annotated[
        Count | None, MODEL, Flag("--max-output N", "Cap each call's reply at this many tokens.")
    ] = None
    context_window: Annotated[
        Annotated[int, Field(ge=1000)] | None,
        words.A_WINDOW,
        MODEL,
        Flag("--context-window N", "The model's context in tokens, if it does not say."),
    ] = None
    effort: Annotated[
        Effort | None, MODEL, Flag("--effort low|medium|high", "How hard a reasoning model thinks.")
    ] = None
    system: Annotated[Words | None, MODEL, Flag("--system TEXT", "A system prompt.")] = None
    max_calls: Annotated[
        Count,
        LIMIT,
        Flag(
            "--max-calls N",
            "Stop a run after this many calls to a model or a tool (100; 400 with commands).",
        ),
    ] = 100
    max_tokens: Annotated[
        Count | None, LIMIT, Flag("--max-tokens N", "Stop a run after this many tokens.")
    ] = None
    max_seconds: Annotated[
        Seconds | None, LIMIT, Flag("--max-seconds N", "Stop a run after this long.")
    ] = None
    concurrency: Annotated[Count, LIMIT, Flag("--concurrency N", "The most calls at once (6).")] = 6
    files: Annotated[
        tuple[Any, ...],
        ONE_OR_MANY,
        words.PATHS,
        Scope("files"),
        Flag("--file PATH", "Files, folders or a glob, for every step to see."),
    ] = ()
    workspace: Annotated[
        Annotated[str, Field(pattern=r"^[^\x00]+$")] | None,
        BeforeValidator(lambda path: os.fspath(path) if isinstance(path, os.PathLike) else path),
        words.A_WORKSPACE,
        Scope("workspace"),  # Not kept: only the person can name a folder.
        Flag("--workspace DIR", "A folder that steps may list, search and read."),
    ] = None
    allow_commands: Annotated[
        Switch,
        Field(strict=True),
        Scope("workspace"),
        Flag("--allow-commands", "Let steps run commands, in a sandbox and in a copy."),
    ] = False
    edit: Annotated[
        Switch,
        Field(strict=True),
        Scope("workspace"),
        Flag("--edit", "Let steps change a copy of the workspace, and give its diff."),
    ] = False
    apply: Annotated[
        Switch,
        Field(strict=True),
        Scope("workspace"),
        Flag("--apply", "Put the change into your folder, if the run is complete."),
    ] = False
    check: Annotated[
        Annotated[str, Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")] | Callable[[str], Any] | None,
        words.A_CHECK,
        CHECK,
        Flag("--check CMD", "A shell command that judges each answer or change. Exit 0 passes."),
    ] = None
    attempts: Annotated[
        Count, replace(CHECK, kept=True), Flag("--attempts N", "The most answers to check (3).")
    ] = 3
    check_timeout: Annotated[
        Seconds, CHECK, Flag("--check-timeout S", "Seconds that one check may take (60).")
    ] = 60
    check_env: Annotated[
        tuple[str, ...],
        ONE_OR_MANY,
        words.A_VARIABLE,
        CHECK,
        Flag("--check-env NAME", "Pass this variable to the check."),
    ] = ()
    sandbox: Annotated[
        Switch,
        Field(strict=True),
        CHECK,
        Flag("--no-sandbox", "Run the check with your own rights.", False),
    ] = True
    steer: Annotated[
        Switch,
        Scope("steering", sticky=True),
        Flag("--steer", "Wait for you at each gate of a workflow."),
    ] = False
    output_type: Annotated[Any, Scope("python")] = None
    store: Annotated[Switch, Field(strict=True), Scope("python")] = True

    @property
    def has_named_model(self) -> bool:
        """Whether the main model is one of the config's `models`."""
        return (self.model or "").casefold() in self.models

    def changed(self, **changes: object) -> Self:
        """Return a copy with these values, each of them validated."""
        valid = {name: OPTIONS[name].validate(value) for name, value in changes.items()}
        return self.model_copy(update=valid)

    def select(self, names: list[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class Option:
    """A field of `Options`, as the code that derives flags and config keys reads it."""

    name: str
    kind: Any
    default: Any
    scope: Scope
    flags: tuple[Flag, ...]
    is_repeatable: bool

    @property
    def key(self) -> str:
        """Its name in a config file."""
        return "startup" if self.name == "paradigm" else self.name

    def validate(self, value: object, label: str = "") -> Any:
        """Return the canonical value, or raise a `UsageError` that names `label`."""
        return values.validate(self.kind, self.name, value, label or self.name)

    def flag_for(self, value: object) -> str:
        """The flag that gives this value, for a message."""
        usages = [flag.usage for flag in self.flags if " " in flag.usage or flag.value == value]
        return usages[0].split()[0] if usages else self.name


def _read_field(name: str) -> Option:
    field = Options.model_fields[name]
    [scope] = [part for part in field.metadata if isinstance(part, Scope)]
    flags = tuple(part for part in field.metadata if isinstance(part, Flag))
    is_repeatable = get_origin(field.annotation) in (tuple, dict)
    return Option(name, field.rebuild_annotation(), field.default, scope, flags, is_repeatable)


OPTIONS = {name: _read_field(name) for name in Options.model_fields}
CONFIG_KEYS = {option.key: option for option in OPTIONS.values() if option.scope.config}
GIVEN = [name for name, option in OPTIONS.items() if option.scope.group != "derived"]
NEED_A_CHECK = ["attempts", "check_timeout", "check_env"]
KEPT = [name for name, option in OPTIONS.items() if option.scope.kept]
STICKY = [name for name, option in OPTIONS.items() if option.scope.sticky]


def in_groups(*groups: Group) -> list[str]:
    return [name for name, option in OPTIONS.items() if option.scope.group in groups]
