"""Checks a step's observations: the quotes that it gives after `Observed:`, and their places."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal

from think_different.harness.attachments import Attachment
from think_different.harness.lines import Line, Place, lines_of

QUOTE_PREFIX = r"(?:Observed|观察到)\**\s?[:：]"
TASK = "the input"
"""The path of a place in the task itself."""

_QUOTE = re.compile(
    rf"{QUOTE_PREFIX}[*\s]{{0,9}}(?:```\w{{0,20}}\n(.{{1,2000}}?)```|(`{{1,3}}+)(.{{1,2000}}?)\2"
    r'|["“]([^\n]{1,2000}?)["”])',
    re.IGNORECASE | re.DOTALL,
)
# What follows a quote: its source in brackets, or else a bare `path:12`.
_SOURCE = (
    r"[\s*,—–-]{0,5}(?:[(（]((?:[^()（）\n]|\(\w+\)){1,300})[)）]|(?:in |at )?(\S{1,200}:\d+))"
)
_PATH_AND_LINES = (
    r"(?:in |at )?(.+?)(?::L?|#L|[,，]? ?(?:lines? |第 ?))(\d{1,9})(?:[-–]L?(\d{1,9}))?"
)
_MASK = "\ue000"
_MIN_QUOTE_LENGTH = 3
_MAX_QUOTES = 400
_MAX_OCCURRENCES = 1000


@dataclass(frozen=True, slots=True)
class Observation:
    """A quote, and what code found of it. `place` is where it really stands.

    It is `elsewhere` if that is not where the step `cited` it, and `told` if it is the task's.
    The same words stand in other places too, unless it `is_exact`.
    """

    quote: str
    status: Literal["found", "elsewhere", "missing", "told"]
    place: Place | None = None
    cited: str = ""
    is_exact: bool = False


@dataclass(frozen=True, slots=True)
class Observations:
    """A reply's quotes. An agent's are accepted `on_trust`."""

    quotes: tuple[Observation, ...] = ()
    on_trust: bool = False

    @property
    def found(self) -> list[Observation]:
        return [each for each in self.quotes if each.status == "found"]

    def within(self, text: str) -> list[Observation]:
        """The observations that a part of the reply makes."""
        checked = {(each.quote, each.cited): each for each in self.quotes}
        made = ((_one_line(quote), cited) for quote, cited in quotes_in(text))
        return [checked[key] for key in made if key in checked]

    def supports(self, text: str) -> bool:
        """Whether a part of the reply rests on one of the quotes that were found."""
        return any(each.status == "found" for each in self.within(text))


class Source:
    """The lines of one file that a step could see, with or without their numbers."""

    def __init__(self, lines: Sequence[Line], *, is_numbered: bool = False) -> None:
        self.path = lines[0].place.path
        self.is_numbered = is_numbered
        bare = (
            (_one_line(line.text[1:] if line.is_in_hunk else line.text), line) for line in lines
        )
        rows = [(text, line.place) for text, line in bare if text]
        self._text = " ".join(text for text, _ in rows)
        self._starts = [*accumulate((len(text) + 1 for text, _ in rows), initial=0)]
        self._places = [place for _, place in rows]

    def find(self, quote: str) -> Iterator[tuple[Place, Place]]:
        """Yield the first and the last line of each occurrence. An ellipsis stands for any text."""
        first, *rest = _pieces(quote) or [""]
        if not first or not all(piece in self._text for piece in rest):
            return
        start = -1
        for _ in range(_MAX_OCCURRENCES):
            if (start := self._text.find(first, start + 1)) < 0:
                return
            yield self._place_at(start), self._place_at(start + len(first) - 1)

    def _place_at(self, offset: int) -> Place:
        return self._places[bisect_right(self._starts, offset) - 1]


def sources_in(files: Iterable[Attachment]) -> list[Source]:
    """Index whole texts. Each file of a diff is indexed with its old lines, and without."""
    sources = []
    for file in files:
        for lines in _by_path(line for line in lines_of(file) if line.kind != "hunk_header"):
            new = [line for line in lines if line.kind != "removed"]
            sources += [Source(new)] if new else []
            sources += [Source(lines)] if len(new) < len(lines) else []
    return sources


def sources_read(lines: Iterable[Line]) -> list[Source]:
    """Index the lines that tools returned. Of two forms of a line, the longer is kept."""
    longest = {line.place: line for line in sorted(lines, key=lambda line: len(line.text))}
    in_order = sorted(longest.values(), key=lambda line: line.place.line)
    return [Source(lines, is_numbered=True) for lines in _by_path(in_order)]


def observations(
    reply: str,
    sources: Callable[[], Sequence[Source]],
    other_texts: Iterable[str],
    on_trust: bool = False,
) -> Observations:
    """Look each quote up. `other_texts` have no places, as a command's output has none."""
    quotes = [q for q in dict.fromkeys(quotes_in(reply)) if len(q[0].strip()) >= _MIN_QUOTE_LENGTH]
    if not quotes:
        return Observations()
    indexed, unplaced = sources(), _one_line(" ".join(other_texts))
    checked = [_check(*quote, indexed, unplaced, on_trust) for quote in quotes[:_MAX_QUOTES]]
    return Observations(tuple(checked), on_trust)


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


def _check(
    quote: str, cited: str, sources: Sequence[Source], unplaced: str, on_trust: bool
) -> Observation:
    shown, spellings = _one_line(quote), _spellings(quote)
    hits = [(s, *span) for text in spellings for s in sources for span in s.find(text)]
    in_files = [hit for hit in hits if hit[0].path != TASK]
    if in_files:
        placed = _placed(shown, cited, in_files, sources)
        if placed.status == "found":
            return placed
    if _stands_in(quote, unplaced):
        return Observation(shown, "found", cited=cited)
    if in_files:
        return placed
    if hits:
        return replace(_placed(shown, cited, hits, sources), status="told")
    return Observation(shown, "found" if on_trust else "missing", cited=cited)


def is_quoted_from(observation: Observation, text: str) -> bool:
    return _stands_in(observation.quote, _one_line(text))


def _stands_in(quote: str, line: str) -> bool:
    return any(
        pieces and all(p in line for p in pieces) for pieces in map(_pieces, _spellings(quote))
    )


def _placed(
    quote: str, cited: str, hits: Sequence[tuple[Source, Place, Place]], sources: Sequence[Source]
) -> Observation:
    """Choose the occurrence that a citation means, and say whether the citation is right.

    A model cannot count lines, so a line is held against it only if it was shown the numbers.
    """
    plain = cited.replace("`", "").strip()
    lines = re.match(_PATH_AND_LINES, plain)
    path = lines[1] if lines else re.split(r"[,，]", plain)[0]
    low, high = (int(lines[2]), int(lines[3] or lines[2])) if lines else (0, 0)

    def distance(hit: tuple[Source, Place, Place]) -> int:
        return max(hit[1].line - high, low - hit[2].line, 0) if lines else 0

    in_path = [hit for hit in hits if is_same_file(path, hit[0].path)]
    source, first, _ = best = min(in_path or hits, key=distance)
    if in_path:
        is_as_cited = not (source.is_numbered and distance(best))
    else:  # Brackets may also hold a command or a remark.
        is_as_cited = not (lines or any(is_same_file(path, other.path) for other in sources))
    is_exact = len({hit[1] for hit in in_path or hits}) == 1 or bool(lines and not distance(best))
    return Observation(quote, "found" if is_as_cited else "elsewhere", first, cited, is_exact)


def is_same_file(cited: str, path: str) -> bool:
    """Whether one path ends with the other, as a bare name does with its whole path."""
    one, other = (f"/{name.removeprefix('./').lstrip('/')}" for name in (cited, path))
    return one.endswith(other) or other.endswith(one)


def quotes_in(text: str) -> Iterator[tuple[str, str]]:
    """Yield each quote, with the source that is given after it."""
    source = re.compile(_SOURCE)
    for match in _QUOTE.finditer(text):
        cited = source.match(text, match.end())
        yield match[1] or match[3] or match[4], (cited[1] or cited[2]) if cited else ""


def _spellings(quote: str) -> list[str]:
    """A quote as written, without the escapes of JSON, and without a tool's or a diff's margin."""
    unescaped = re.sub(r'\\(["\\`])', r"\1", quote).replace("\\n", "\n")
    bare = re.sub(r"(?m)^(?:\s*\d+: |[-+])", "", quote)
    return [*dict.fromkeys(map(_one_line, (quote, unescaped, bare)))]


def _pieces(quote: str) -> list[str]:
    return [piece.strip() for piece in re.split(r"…|\.\.\.", quote) if piece.strip()]


def _by_path(lines: Iterable[Line]) -> Iterable[list[Line]]:
    grouped: dict[str, list[Line]] = {}
    for line in lines:
        grouped.setdefault(line.place.path, []).append(line)
    return grouped.values()


def _one_line(text: str) -> str:
    return " ".join(text.split())
