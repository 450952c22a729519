"""The flags that commands share, derived from `Options`.

They may stand before a command's name or after it. A command refuses those that it does not take.
"""

import sys
import threading
from collections.abc import Callable, Collection, Iterable
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import click

from think_different.config.options import NEED_A_CHECK, OPTIONS, Flag, Option, in_groups
from think_different.errors import UsageError
from think_different.hosts.cli import file_lists
from think_different.hosts.terminal.output import print_json, print_markdown, print_text
from think_different.locales import Language, Text, config, terminal
from think_different.markers import inert
from think_different.settings import Settings
from think_different.settings.loading import load_settings

if TYPE_CHECKING:
    from think_different.harness.attachments import Attachment

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

THINKING = in_groups("thinking")
CHECK = in_groups("check")
WORKSPACE = in_groups("workspace")
EDITING = ["edit", "apply"]
_NOTICE_DELAY = 0.7


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def run_options(
    *, without: Collection[str] = (), own: Collection[str] = (), needs_check: bool = True
) -> Decorator:
    """A decorator that adds every option's flag. Options in `without` are hidden and refused.

    Flags in `own` are skipped, as the command declares them itself with another meaning.
    With `needs_check`, the flags that tune a check are refused unless `--check` is given.
    """
    declared = [
        _click_option(option, flag, hidden=option.name in without)
        for option in OPTIONS.values()
        for flag in option.flags
        if flag.usage.split()[0] not in own
    ]
    accepted = [name for name in OPTIONS if name not in without]
    return together(*declared, _OUTPUT, partial(_with_flag_check, accepted, needs_check))


def given() -> dict[str, Any]:
    """The values of the flags on this command line, by option."""
    values: dict[str, Any] = _meta().setdefault("given", {})
    return values


def wants_json() -> bool:
    return _meta().get("output") == "json"


def output(data: object, text: str, *, is_markdown: bool = False) -> None:
    """Print a command's result: `data` with `--json`, and else `text`."""
    if wants_json():
        print_json(data)
    elif is_markdown:
        print_markdown(text)
    else:
        print_text(text)


def settings(*, paradigm: str = "off") -> Settings:
    """Load the settings. The first time, say what is wrong with the config files."""
    values = dict(given())
    if "files" in values:
        values["files"] = file_lists.split(values["files"])
    loaded = load_settings(values, has_flags=True, paradigm=paradigm)
    is_first = "language" not in _meta()
    _meta()["language"] = loaded.options.language
    for warning in loaded.warnings if is_first else ():
        say(warning)
    return loaded


def language() -> Language:
    return _meta().get("language") or settings().options.language


def say(text: Text) -> None:
    """Tell the person something, on standard error."""
    # Not `click.echo`, which would write past a live view and garble it.
    print(inert(text[language()]), file=sys.stderr, flush=True)


def piped_text(*, is_optional: bool = True) -> str:
    """Read standard input, unless it is a terminal.

    An idle open pipe looks like a slow one, so optional input is awaited with a notice.
    """
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    from think_different.workspace.reading import read_stream

    waiting = terminal.WAITING_FOR_INPUT[language()]
    timer = threading.Timer(_NOTICE_DELAY, lambda: print(waiting, file=sys.stderr, flush=True))
    if is_optional:
        timer.start()
    try:
        return read_stream(sys.stdin.buffer)
    finally:
        timer.cancel()


def with_piped(typed: str, *, is_optional: bool = True) -> str:
    """Join piped input to a task that was typed. A task of `-` is the piped input alone."""
    if typed == "-":
        return piped_text(is_optional=False)
    return "\n\n".join(filter(None, (typed, piped_text(is_optional=is_optional))))


def files(settings: Settings, typed: str = "", task: str = "") -> tuple["Attachment", ...]:
    """Read and announce the files of `--file`, those that `typed` mentions, and the workspace."""
    from think_different.workspace.attachments import Attached
    from think_different.workspace.folder import workspace_notice
    from think_different.workspace.mentions import with_mentioned

    attached = with_mentioned(Attached().plus(settings.options.files, task), typed, task)
    for notice in [*attached.notices(), *filter(None, [workspace_notice(settings.options)])]:
        say(notice)
    return attached.files


def _meta() -> dict[str, Any]:
    return click.get_current_context().meta


def _click_option(option: Option, flag: Flag, *, hidden: bool = False) -> Decorator:
    name, _, metavar = flag.usage.partition(" ")

    def remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
        if value in (None, (), False):
            return
        if option.is_repeatable:
            value = given().get(option.name, ()) + value
        given()[option.name] = value if metavar else flag.value

    return click.option(
        name,
        f"shared{name}".replace("-", "_"),  # So that it cannot clash with a command's own.
        metavar=metavar or None,
        is_flag=not metavar,
        multiple=option.is_repeatable,
        help=flag.help,
        hidden=hidden,
        is_eager=option.name == "language",
        expose_value=False,
        callback=remember,
    )


def _with_flag_check(
    accepted: Iterable[str], needs_check: bool, command: Callable[..., Any]
) -> Callable[..., Any]:
    @wraps(command)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        context = click.get_current_context()
        refused = [name for name in given() if name not in accepted]
        if refused and not context.invoked_subcommand:
            flag = OPTIONS[refused[0]].flag_for(given()[refused[0]])
            command_name = context.command_path.partition(" ")[2]
            raise UsageError(config.NOT_WITH.format(name=flag, command=command_name))
        if needs_check and given().keys() & CHECK and not context.invoked_subcommand:
            settings().require("check", NEED_A_CHECK)
        return command(*arguments, **keywords)

    return checked


def _output_option(name: str, help: str, **details: Any) -> Decorator:
    def remember(context: click.Context, parameter: click.Parameter, value: str | bool) -> None:
        if value:
            context.meta["output"] = "json" if value is True else value

    return click.option(name, help=help, expose_value=False, callback=remember, **details)


_JSON = _output_option("--json", "Print JSON.", is_flag=True)
_MODES = click.Choice(["text", "json"], case_sensitive=False)
_OUTPUT = together(_output_option("--mode", "json is the same as --json.", type=_MODES), _JSON)
report = together(
    _click_option(OPTIONS["language"], OPTIONS["language"].flags[0]),
    _JSON,
    partial(_with_flag_check, ["language"], False),
)
"""The flags of a command that runs no model."""
