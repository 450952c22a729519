"""`/copy` and `/thinking`, the chat commands that need a terminal."""

import sys
from base64 import b64encode

from think_different.errors import UsageError
from think_different.hosts.terminal.plain import Printer
from think_different.locales import chat as words
from think_different.markers import inert
from think_different.runs import runner
from think_different.runs.journals import JournalFile
from think_different.session import chat_commands, listings
from think_different.session.conversation import Conversation


async def _copy(chat: Conversation, argument: str) -> None:
    import pyperclip

    answer = inert(chat_commands.last_turn(chat).answer)
    try:
        pyperclip.copy(answer)
        chat.tell(words.COPIED)
    except pyperclip.PyperclipException as error:
        if not sys.stdout.isatty():
            raise UsageError(words.NO_CLIPBOARD) from error
        # As over SSH, where the clipboard is at the terminal's end.
        print(f"\x1b]52;c;{b64encode(answer.encode()).decode()}\a", end="", flush=True)
        chat.tell(words.ASKED_TO_COPY)


async def _thinking(chat: Conversation, argument: str) -> None:
    """Unfold the latest turn's thinking, even that of one that did not finish."""
    if argument:
        raise UsageError(words.MISTYPED.format(name="thinking …", meant=f"think {argument[:40]}"))
    unfinished = chat.runs[-1:] if chat.unanswered else []
    run = unfinished[0] if unfinished else chat_commands.last_turn(chat).run
    journal = JournalFile.find(run)
    text = (
        listings.whole_thinking(runner.outcome(journal), chat.options.language) if journal else ""
    )
    if text and isinstance(chat.listener, Printer):
        chat.listener.unfold(text)
    else:
        chat.tell(words.NO_THINKING)


CHAT_COMMANDS = {**chat_commands.COMMANDS, "copy": _copy, "thinking": _thinking}
