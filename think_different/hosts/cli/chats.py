"""`chats`: the conversations on disk."""

from datetime import datetime
from pathlib import Path

import click

from think_different.errors import ThinkError
from think_different.hosts.cli import flags
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import chat as words
from think_different.runs import pruning, storage
from think_different.runs.chats import ChatFile
from think_different.session import listings
from think_different.text import contains_all_words, shorten

_limit = click.option("--limit", type=click.IntRange(1), default=20, help="How many to list (20).")
_id = click.argument("chat_id", metavar="ID")


@click.group(invoke_without_command=True)
@_limit
@flags.report
@click.pass_context
def chats(context: click.Context, limit: int) -> None:
    """List, search, show, export or delete chats."""
    if not context.invoked_subcommand:
        _print_chats((), limit)


@chats.command()
@click.argument("terms", metavar="WORD...", nargs=-1, required=True)
@_limit
@flags.report
def search(terms: tuple[str, ...], limit: int) -> None:
    """List those that hold all the words, in any letter case."""
    _print_chats(terms, limit)


@chats.command()
@_id
@flags.report
def show(chat_id: str) -> None:
    """Print a chat's questions and answers."""
    flags.language()
    chat = ChatFile.open(chat_id)
    if flags.wants_json():
        turns = [turn.model_dump(include={"task", "answer", "run"}) for turn in chat.turns()]
        print_json({"chat": chat.id, "turns": turns})
    else:
        print_text(chat.as_plain_text())


@chats.command()
@_id
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@flags.report
@click.pass_context
def export(context: click.Context, chat_id: str, file: Path | None) -> None:
    """Write a chat as Markdown, to a new FILE or else to standard output."""
    language = flags.language()
    if not file:
        if flags.wants_json():
            context.invoke(show, chat_id=chat_id)
        else:
            print_text(ChatFile.open(chat_id).as_markdown())
        return
    path = ChatFile.open(chat_id).export(file)
    flags.output({"path": str(path)}, words.EXPORTED.format(path=path)[language])


@chats.command()
@click.argument("chat_ids", metavar="ID...", nargs=-1, required=True)
@flags.report
def delete(chat_ids: tuple[str, ...]) -> None:
    """Delete chats, with their runs."""
    language = flags.language()
    found = [ChatFile.open(chat_id) for chat_id in dict.fromkeys(chat_ids)]
    runs = pruning.delete_chats(found)
    flags.output(
        {"chats": [chat.id for chat in found], "runs": runs},
        words.DELETED.format(chats=len(found), runs=len(runs))[language],
    )


def _print_chats(terms: tuple[str, ...], limit: int) -> None:
    language, listed = flags.language(), list[dict[str, object]]()
    for chat in map(ChatFile, storage.newest_first("chats")):
        try:
            turns = chat.turns()
        except ThinkError as error:
            flags.say(error.text)
            continue
        if turns and contains_all_words(
            terms, (text for t in turns for text in (t.task, t.answer))
        ):
            when = f"{datetime.fromtimestamp(chat.path.stat().st_mtime):%Y-%m-%d %H:%M}"
            title = shorten(turns[0].task, 36)
            listed.append({"chat": chat.id, "updated": when, "turns": len(turns), "title": title})
        if len(listed) == limit:
            break
    if flags.wants_json():
        print_json(listed)
    else:
        rows = [[*map(str, row.values())] for row in listed]
        print_text(listings.columns(rows) or words.NONE_FOUND[language])
