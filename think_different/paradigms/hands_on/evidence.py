"""Finds the recorded command that a step's claim rests on."""

from dataclasses import replace

from think_different.harness.changes import Ran
from think_different.harness.observations import is_quoted_from
from think_different.harness.requests import Output
from think_different.locales import Text
from think_different.locales import changes as words
from think_different.text import shorten

QUOTE_THE_OUTPUT = (
    "Quote a whole line of what the command printed, exactly, as\nObserved: `the line` (the "
    "command)\nA program looks for it in the recorded output."
)
_SHOWN_OUTPUT = 1500


def backing(output: Output, text: str) -> tuple[Ran, str] | None:
    """The first quote in a part of a step's reply that a command printed, and that command."""
    for quote in output.observed.within(text):
        for ran in reversed(output.commands):
            if is_quoted_from(quote, ran.text):
                return ran, quote.quote
    return None


def recorded(ran: Ran) -> str:
    """A command and the end of its output, for a later step's prompt."""
    return replace(ran, output=ran.output[-_SHOWN_OUTPUT:]).shown


def described(ran: Ran, quote: str) -> Text:
    return words.PRINTED.format(command=shorten(ran.command, 120), quote=shorten(quote, 120))
