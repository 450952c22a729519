"""Tells what a step saw from what it reasoned. An observation is a quote after `Observed:`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

LEAD = r"(?:Observed|观察到)\**\s?[:：]"
_QUOTE = re.compile(
    rf"{LEAD}[*\s]{{0,9}}(?:```\w{{0,20}}\n(.{{1,2000}}?)```|(`{{1,3}}+)(.{{1,2000}}?)\2"
    r'|["“]([^\n]{1,2000}?)["”])',
    re.IGNORECASE | re.DOTALL,
)
_MASK = "\ue000"
_SHORTEST, _MOST = 3, 100


@dataclass(frozen=True, slots=True)
class Observations:
    """A reply's quotes. An agent's cannot be looked up, so they are `found` `on_trust`."""

    found: tuple[str, ...] = ()
    not_found: tuple[str, ...] = ()
    on_trust: bool = False

    def supports(self, text: str) -> bool:
        """Whether a part of the reply rests on one of the quotes that were found."""
        return not {*quotes_in(text)}.isdisjoint(self.found)


def quotes_in(text: str) -> list[str]:
    return [_flat(each[1] or each[3] or each[4]) for each in _QUOTE.finditer(text)]


def observations(reply: str, task: str, sources: Iterable[str], on_trust: bool) -> Observations:
    """Look each quote up in the files and tool results. To repeat the task is not to observe."""
    quotes = [each for each in dict.fromkeys(quotes_in(reply)) if len(each) >= _SHORTEST][:_MOST]
    if not quotes:
        return Observations()
    seen, told = _flat(" ".join(sources)), _flat(task)
    found = [q for q in quotes if _holds(seen, q) or (on_trust and not _holds(told, q))]
    not_found = [q for q in quotes if q not in found and not _holds(told, q)]
    return Observations(tuple(found), tuple(not_found), on_trust)


def masked(replies: Iterable[str]) -> tuple[list[str], Callable[[str], str]]:
    """Hide the quotes from a reader, which would take a log's `Status: 503` for a rating.

    The function that is returned puts them back.
    """
    quotes: list[str] = []

    def hide(found: re.Match[str]) -> str:
        quotes.append(found[0])
        return f"Observed: {_MASK}{len(quotes) - 1}{_MASK}"

    def show(text: str) -> str:
        return re.sub(rf"Observed: {_MASK}(\d+){_MASK}", lambda n: quotes[int(n[1])], text)

    return [_QUOTE.sub(hide, each.replace(_MASK, "")) for each in replies], show


def _holds(source: str, quote: str) -> bool:
    parts = [part.strip() for part in re.split(r"…|\.\.\.", quote)]
    return any(parts) and all(part in source for part in parts)


def _flat(text: str) -> str:
    return " ".join(text.split())
