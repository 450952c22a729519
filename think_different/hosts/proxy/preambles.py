"""Tells what a person typed from what their agent put before it, in the same message."""

import re

from think_different import commands
from think_different.hosts.proxy.wire import REMINDER_TAG

SUMMARY_OPENING = "This session is being continued from a previous conversation"
_OPENINGS = (REMINDER_TAG, "<local-command-caveat>", "<command-name>", SUMMARY_OPENING)
_ENDING = re.compile(r"</system-reminder>|</local-command-stdout>")


def split(text: str) -> tuple[str, str]:
    """The agent's reminders, summary and output of its own commands, and then the rest."""
    if not text.lstrip().startswith(_OPENINGS):
        return "", text
    end, last_reminder = 0, text.rfind("\n</system-reminder>")
    for ending in _ENDING.finditer(text):
        end = ending.end()
        # A command's task may mention a tag. One that opens a line ends a reminder, so a command
        # before it was only quoted there.
        is_command = commands.argument_of(text[end : end + 200]) is not None
        if is_command and end > last_reminder:
            break
    return text[:end], text[end:]
