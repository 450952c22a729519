"""The commands of our own chat besides `/think`. Headless, each is a `-p` like any other line."""

import difflib
import re
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import replace
from pathlib import Path

from think_different import commands, paradigms
from think_different.config.values import choice
from think_different.errors import ThinkError, UsageError
from think_different.harness import report
from think_different.harness.events import Error
from think_different.harness.journal import Received
from think_different.harness.steering import parse
from think_different.locales import COMMA, LINES, Text, steering
from think_different.locales import changes as change_words
from think_different.locales import chat as words
from think_different.locales.files import NO_WORKSPACE
from think_different.locales.session import COMMAND_WORDS
from think_different.paradigms import catalog, naming
from think_different.runs.chats import ChatTurn
from think_different.runs.journals import JournalFile, with_history
from think_different.runs.runner import changes, forks
from think_different.session import listings
from think_different.session.conversation import Conversation
from think_different.session.state import prompt, with_modifiers
from think_different.text import fold, shorten, within_limit
from think_different.workspace.folder import workspace_notice

Command = Callable[[Conversation, str], Coroutine[None, None, bool | None]]
"""A handler, called with the command's argument. It returns False if its turn was incomplete."""
# Other chat programs' names for our commands, to suggest the right one.
_OTHER_CHATS_NAMES = {
    "new": ("clear", "reset"),
    "export": ("save",),
    "retry": ("redo", "regenerate", "again"),
    "usage": ("cost", "tokens", "stats"),
    "quit": ("q", "bye"),
}
# "/tmp is full" is a question. Whether a folder exists is no guide: Linux has /run.
_SYSTEM_FOLDERS = {"tmp", "var", "etc", "usr", "home", "opt", "dev", "proc", "sys", "mnt", "srv"}
_SYSTEM_FOLDERS |= {"bin", "sbin", "boot", "lib", "root", "media"}


def find(typed: str, known: Mapping[str, Command]) -> tuple[Command, str] | None:
    """The line's command and its argument. An unknown one is refused. A path is no command."""
    head = naming.fold_width(typed[: commands.HEAD_LENGTH])
    match = re.match(r"\s*[/、]([^\W\d_][\w:-]{0,59}[!?]?)(?:\s+|$)", head)
    if not match or commands.argument_of(typed) is not None:
        return None
    name, argument = match[1], typed[match.end() :].strip()
    if name in known:
        return known[name], within_limit(argument)
    if argument and name in ("new", "quit", "exit"):
        raise UsageError(words.TAKES_NOTHING.format(name=name))
    if f"/{name}" in (*words.COMMANDS, "/exit") or (argument and name in _SYSTEM_FOLDERS):
        return None
    names = [command[1:] for command in words.COMMANDS]
    likely = [
        e for e in names if sorted(e) == sorted(name) or name in _OTHER_CHATS_NAMES.get(e, ())
    ]
    if close := likely or difflib.get_close_matches(name, names, n=1, cutoff=0.7):
        raise UsageError(words.MISTYPED.format(name=name, meant=close[0]))
    if name in COMMAND_WORDS or any(name == paradigm.id for paradigm in paradigms.installed()):
        raise UsageError(words.MISTYPED.format(name=name, meant=f"think {name}"))
    raise UsageError(words.NO_SUCH_COMMAND.format(name=name))


async def _help(chat: Conversation, argument: str) -> None:
    def table(language: str) -> str:
        return listings.columns([(n, getattr(m, language)) for n, m in words.COMMANDS.items()])

    chat.tell(LINES.join([Text(table("en"), table("zh")), listings.help_text(), words.KEYS]))


async def _model(chat: Conversation, argument: str) -> None:
    match [word for word in argument.split() if word != "--base-url"]:
        case [name]:
            await chat.use_model(name)
        case [name, address] if "://" in address:
            await chat.use_model(name, address)
        case [_, *_]:
            raise UsageError(words.MODEL_NEEDS)
    lines = [words.MODEL.format(model=chat.options.model)]
    if not argument:
        if chat.options.models:
            lines.append(words.NAMED.format(names=COMMA.join(chat.options.models)))
        lines.append(words.MODEL_NEEDS)
    chat.tell(LINES.join(lines))


async def _workspace(chat: Conversation, argument: str) -> None:
    if argument:
        is_off = choice("paradigm", argument) == "off"
        if is_off:
            chat.use_workspace(workspace=None, allow_commands=False, edit=False, apply=False)
        else:
            chat.use_workspace(workspace=argument.strip("\"'"))
    chat.tell(workspace_notice(chat.options) or NO_WORKSPACE)


async def _edit(chat: Conversation, argument: str) -> None:
    if choice("paradigm", argument) == "off":
        chat.use_workspace(edit=False, apply=False)
        chat.tell(change_words.EDIT_IS_OFF)
    elif fold(argument) in ("", "on"):
        chat.use_workspace(edit=True)
        chat.tell(workspace_notice(chat.options) or NO_WORKSPACE)
    else:
        raise UsageError(change_words.EDIT_TAKES)


async def _apply(chat: Conversation, argument: str) -> bool:
    """Apply the chat's latest change, even that of a turn that did not finish."""
    if argument:
        raise UsageError(words.TAKES_NOTHING.format(name="apply"))
    runs = [*(turn.run for turn in chat.log.turns()), *(chat.runs[-1:] if chat.unanswered else ())]
    if not (journal := changes.latest_with_a_copy(runs)):
        raise UsageError(change_words.NO_CHANGE_IN_CHAT)
    try:
        chat.tell(changes.apply(journal)[1])
    except ThinkError as error:
        chat.listener.emit(Error(text=error.text[chat.options.language]))
        return False
    return True


async def _retry(chat: Conversation, argument: str) -> bool:
    """Ask the latest prompt again. The old answer is replaced only by a complete one."""
    state, header = replace(chat.state, waiting=None), chat.unanswered
    last = None if header else last_turn(chat)
    if last and (journal := JournalFile.find(last.run)):
        header = with_history(journal.header())
    elif last:
        chat.tell(words.RUN_IS_GONE)
    if argument:
        typed = re.split(r"[\s+]+", argument)
        modifiers = [word for word in typed if choice("mode", word) or choice("intensity", word)]
        name = " ".join(word for word in typed if word not in modifiers)
        state = with_modifiers(state, [name or state.options.paradigm, *modifiers])
    elif header and state.options.paradigm in ("auto", "random"):
        state = state.changed(paradigm=header.paradigm or "off")
    outcome = prompt(state, (header or last_turn(chat)).task)
    assert outcome.turn
    if outcome.notice:
        chat.tell(outcome.notice)
    is_complete = False
    try:
        files, piped = (header.files, header.piped) if header else ((), "")
        run = chat.start(outcome.turn, files, piped=piped, retry=bool(last))
        is_complete = (await chat.execute(run)).status == "complete"
    finally:
        if last:
            chat.unanswered = None
            if (newest := last_turn(chat)) != last:
                chat.log.undo(last if is_complete else newest)
    return is_complete


async def _undo(chat: Conversation, argument: str) -> None:
    last = chat.unanswered or last_turn(chat)
    if isinstance(last, ChatTurn):
        chat.log.undo(last)
        chat.runs = [run for run in chat.runs if run != last.run]
    chat.unanswered = None
    chat.tell(words.UNDONE.format(task=shorten(last.task, 60)))
    journal = (
        JournalFile.find(last.run) if isinstance(last, ChatTurn) and last.had_workspace else None
    )
    if journal and changes.is_applied(journal):
        chat.tell(change_words.STAYS_APPLIED)


async def _fork(chat: Conversation, argument: str) -> bool:
    """Fork the latest run as a new turn of this chat, on its current models."""
    chat.require_check_choice()
    runs = chat.runs or [turn.run for turn in chat.log.turns() if turn.run]
    if not runs:
        raise UsageError(steering.NOTHING_TO_FORK)
    journal = JournalFile.open(runs[-1])
    header = journal.header()
    paradigm = catalog.for_run(header.paradigm, header.preset) if header.paradigm else None
    turn = chat.state.settings.change(mode="run").turn(header.task, paradigm)
    run = forks.fork(journal, *parse(argument), turn.options, chat.log.id)
    chat.tell(forks.notice(run))
    return (await chat.execute(run)).status == "complete"


async def _export(chat: Conversation, argument: str) -> None:
    last_turn(chat)  # Raises if there is nothing to export.
    path = chat.log.export(Path(argument.strip("\"'") or f"chat-{chat.log.id}.md"))
    chat.tell(words.EXPORTED.format(path=path))


async def _usage(chat: Conversation, argument: str) -> None:
    """Show the chat's total usage, including undone and failed turns."""
    journals = filter(None, map(JournalFile.find, dict.fromkeys([*chat.log.runs(), *chat.runs])))
    records = [record for journal in journals for record in journal.read()[1]]
    paid = [r for r in records if isinstance(r, Received) and r.model and not r.inherited]
    lines = listings.usage_lines(None, report.usage_by_model(paid), chat.options.language)
    chat.tell(Text(lines))


def last_turn(chat: Conversation) -> ChatTurn:
    if turns := chat.log.turns():
        return turns[-1]
    raise UsageError(words.NO_ANSWER_YET)


COMMANDS: dict[str, Command] = {
    "help": _help,
    "model": _model,
    "workspace": _workspace,
    "edit": _edit,
    "apply": _apply,
    "retry": _retry,
    "undo": _undo,
    "fork": _fork,
    "export": _export,
    "usage": _usage,
}
