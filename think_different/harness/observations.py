"""Verifies a step's observations: the quotes that it gives after `Observed:`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

QUOTE_PREFIX = r"(?:Observed|观察到)\**\s?[:：]"
_QUOTE = re.compile(
    rf"{QUOTE_PREFIX}[*\s]{{0,9}}(?:```\w{{0,20}}\n(.{{1,2000}}?)```|(`{{1,3}}+)(.{{1,2000}}?)\2"
    r'|["“]([^\n]{1,2000}?)["”])',
    re.IGNORECASE | re.DOTALL,
)
_MASK = "\ue000"
_MIN_QUOTE_LENGTH = 3
_MAX_QUOTES = 100


@dataclass(frozen=True, slots=True)
class Observations:
    """A reply's quotes, by whether a source has them. An agent's are accepted `on_trust`."""

    found: tuple[str, ...] = ()
    not_found: tuple[str, ...] = ()
    on_trust: bool = False

    def supports(self, text: str) -> bool:
        """Whether a part of the reply rests on one of the quotes that were found."""
        return not {*quotes_in(text)}.isdisjoint(self.found)


def quotes_in(text: str) -> list[str]:
    return [_one_line(match[1] or match[3] or match[4]) for match in _QUOTE.finditer(text)]


def observations(reply: str, task: str, sources: Iterable[str], on_trust: bool) -> Observations:
    """Look each quote up in the files and tool results. A quote of the task does not count."""
    quotes = [quote for quote in dict.fromkeys(quotes_in(reply)) if len(quote) >= _MIN_QUOTE_LENGTH]
    if not quotes:
        return Observations()
    source, task = _one_line(" ".join(sources)), _one_line(task)
    found, not_found = [], []
    for quote in quotes[:_MAX_QUOTES]:
        if _contains(source, quote) or (on_trust and not _contains(task, quote)):
            found.append(quote)
        elif not _contains(task, quote):
            not_found.append(quote)
    return Observations(tuple(found), tuple(not_found), on_trust)


def mask_quotes(replies: Iterable[str]) -> tuple[list[str], Callable[[str], str]]:
    """Hide the quotes from the parser, which would take a log's `Status: 503` for a rating.

    The function that is returned puts them back.
    """
    quotes: list[str] = []

    def mask(match: re.Match[str]) -> str:
        quotes.append(match[0])
        return f"Observed: {_MASK}{len(quotes) - 1}{_MASK}"

    def unmask(text: str) -> str:
        return re.sub(rf"Observed: {_MASK}(\d+){_MASK}", lambda m: quotes[int(m[1])], text)

    return [_QUOTE.sub(mask, reply.replace(_MASK, "")) for reply in replies], unmask


def _contains(source: str, quote: str) -> bool:
    """Whether the source has the quote, in which an ellipsis stands for any text."""
    parts = [part.strip() for part in re.split(r"…|\.\.\.", quote)]
    return any(parts) and all(part in source for part in parts)


def _one_line(text: str) -> str:
    return " ".join(text.split())
