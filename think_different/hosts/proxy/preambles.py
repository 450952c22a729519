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
    end = 0
    for ending in _ENDING.finditer(text):
        end = ending.end()
        # What follows a command is its task, whatever tags it mentions.
        if commands.argument_of(text[end : end + 200]) is not None:
            break
    return text[:end], text[end:]
