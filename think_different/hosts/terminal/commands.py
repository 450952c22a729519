"""`/copy`, the one chat command that needs a terminal."""

import sys
from base64 import b64encode

from think_different.errors import UsageError
from think_different.locales import chat as words
from think_different.markers import inert
from think_different.session import chat_commands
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


CHAT_COMMANDS = {**chat_commands.COMMANDS, "copy": _copy}
