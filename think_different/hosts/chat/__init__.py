"""The interactive terminal chat: reads each line, and draws its answer live."""

import asyncio
import threading
from contextlib import suppress

from rich.console import Console

from think_different.api import Session
from think_different.errors import ThinkError
from think_different.harness.events import Error
from think_different.hosts.chat.prompt import Prompt
from think_different.hosts.terminal.commands import CHAT_COMMANDS
from think_different.hosts.terminal.live import LivePrinter
from think_different.locales import chat as words
from think_different.runs.chats import ChatFile
from think_different.session import chat_commands
from think_different.session.conversation import EXIT_COMMANDS, chat_word
from think_different.settings import Settings
from think_different.workspace.mentions import unmark_pasted

_REPLAYED_TURNS = 3


def chat(settings: Settings, resumed: ChatFile | None) -> None:
    printer = LivePrinter(Console(), settings.options, how_to_unfold=words.UNFOLD)
    session = Session.for_host(settings, printer)
    if resumed:
        session.restore(resumed)
        for turn in resumed.turns()[-_REPLAYED_TURNS:]:
            printer.replay_turn(turn.task, turn.answer)
    else:
        session.tell(words.WELCOME)
    prompt = Prompt(session)
    model = session.router().model_at(None)
    prompt.after_first_render(threading.Thread(target=model.warm, daemon=True).start)
    with asyncio.Runner() as loop:
        draft = ""
        with suppress(EOFError):
            while True:
                try:
                    line, draft = prompt.read(draft), ""
                except KeyboardInterrupt:
                    draft = ""
                    session.tell(words.HOW_TO_LEAVE)
                    continue
                if line is None:
                    draft = prompt.draft
                    _handle_line("/thinking", session, prompt, loop)
                elif line.strip() and not _handle_line(line, session, prompt, loop):
                    draft = line
        loop.run(session.aclose())


def _handle_line(typed: str, session: Session, prompt: Prompt, loop: asyncio.Runner) -> bool:
    """Run a command or answer a question. False if it failed, and should be offered again."""
    if chat_word(typed) in EXIT_COMMANDS:
        raise EOFError
    try:
        if found := chat_commands.find(unmark_pasted(typed), CHAT_COMMANDS):
            command, argument = found
            return loop.run(command(session, argument)) is not False
        line = session.read(typed)
        if line.outcome.menu and (choice := prompt.pick_paradigm(line.outcome.menu)):
            line = session.read(f"/think {choice}")
        return not line.outcome.turn or loop.run(session.answer(line)).status == "complete"
    except KeyboardInterrupt:
        return True
    except ThinkError as error:
        session.listener.emit(Error(text=error.text[session.options.language]))
        # Left in the line, a refused command would have the next one typed onto its end.
        return chat_word(typed).startswith("/")
