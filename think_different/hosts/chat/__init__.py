"""Our own chat: a prompt, a session and a live view."""

import asyncio
import threading
from contextlib import suppress

from rich.console import Console

from think_different.errors import ThinkError
from think_different.harness.events import Error
from think_different.hosts.chat.prompt import Prompt
from think_different.hosts.terminal.clipboard import CHAT_COMMANDS
from think_different.hosts.terminal.live import LivePrinter
from think_different.locales import chat as words
from think_different.runs.chats import ChatFile
from think_different.session import chat_commands
from think_different.session.conversation import LEAVING, Conversation, chat_word
from think_different.settings import Settings
from think_different.workspace.mentions import unmark_pasted

_TURNS_SHOWN_AGAIN = 3


def chat(settings: Settings, earlier: ChatFile | None) -> None:
    printer = LivePrinter(Console(), settings.options)
    conversation = Conversation(settings, printer)
    if earlier:
        conversation.restore(earlier)
        for turn in earlier.turns()[-_TURNS_SHOWN_AGAIN:]:
            printer.recall(turn.task, turn.answer)
    else:
        conversation.tell(words.WELCOME)
    prompt = Prompt(conversation)
    model = conversation.router().model_at(None)
    prompt.once_shown(threading.Thread(target=model.warm, daemon=True).start)
    with asyncio.Runner() as loop:
        kept = ""
        with suppress(EOFError):
            while True:
                try:
                    line, kept = prompt.read(kept), ""
                except KeyboardInterrupt:
                    kept = ""
                    conversation.tell(words.HOW_TO_LEAVE)
                    continue
                if line.strip() and not _handle(line, conversation, prompt, loop):
                    kept = line
        loop.run(conversation.aclose())


def _handle(typed: str, conversation: Conversation, prompt: Prompt, loop: asyncio.Runner) -> bool:
    """False when the line failed, and should be offered again."""
    if chat_word(typed) in LEAVING:
        raise EOFError
    try:
        if found := chat_commands.find(unmark_pasted(typed), CHAT_COMMANDS):
            command, argument = found
            return loop.run(command(conversation, argument)) is not False
        line = conversation.read(typed)
        if line.outcome.menu and (choice := prompt.choose(line.outcome.menu)):
            line = conversation.read(f"/think {choice}")
        return not line.outcome.turn or loop.run(conversation.answer(line)).status == "complete"
    except KeyboardInterrupt:
        return True
    except ThinkError as error:
        conversation.listener.emit(Error(text=error.text[conversation.options.language]))
        return False
