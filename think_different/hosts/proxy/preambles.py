"""Tells what a person typed from what their agent put before it, in the same message."""

from think_different.hosts.proxy.wire import REMINDER_TAG

SUMMARY_OPENING = "This session is being continued from a previous conversation"
_OPENINGS = (REMINDER_TAG, "<local-command-caveat>", "<command-name>", SUMMARY_OPENING)
_ENDINGS = ("</system-reminder>", "</local-command-stdout>")


def split(text: str) -> tuple[str, str]:
    """The agent's reminders, summary and output of its own commands, and then the rest."""
    if not text.lstrip().startswith(_OPENINGS):
        return "", text
    end = max((text.rfind(tag) + len(tag) for tag in _ENDINGS if tag in text), default=0)
    return text[:end], text[end:]
