"""The regular expressions that match the markers of one set of sections.

Every part of these patterns also accepts the end of the text. A match that reaches the end is
therefore a marker that may be unfinished, and any other result is the same whatever comes next.
Repeats are bounded, which bounds what a stream holds back.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from think_different.locales import markers as labels
from think_different.markers.pieces import HAT_IDS, Section

ANSWER = "answer"
THINK = "think"

_ANSWER_NAMES = (labels.ANSWER.en, labels.ANSWER.zh, "Final answer", "答案", "最终答案")
_SEPARATORS = r"[ \t_:-]"
_GAP = r"[ \t]{0,8}"
_LINE_END = r"[ \t\r]{0,8}(?=\n|\Z)"
_SYMBOL = "\u2022\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
_EMOJI = f"[{_SYMBOL}][{_SYMBOL}\ufe0e\ufe0f\u200d]{{0,6}}+"


@dataclass(frozen=True, slots=True)
class Tag:
    """An opening or closing tag, such as `<draft>` or `</answer>`."""

    id: str
    closing: bool


@dataclass(frozen=True, slots=True)
class Heading:
    """A heading or bold label that names a section or the answer."""

    id: str
    text: str


@dataclass(frozen=True, slots=True)
class HatLine:
    """The label that starts a hat's line. `corrected` has the hat's proper emoji."""

    id: str
    text: str
    corrected: str
    shows: Literal["emoji and name", "emoji", "name"]
    exact: bool


def _or_end(pattern: str) -> str:
    return rf"(?:{pattern}|\Z)"


def _name_pattern(name: str) -> str:
    """Match a name with any separators between its words, or a prefix of it that ends the text."""
    words = re.split(f"{_SEPARATORS}+", name)
    patterns = ("".join(_or_end(re.escape(letter)) for letter in word) for word in words)
    return f"{_SEPARATORS}{{0,3}}".join(patterns)


def _any_of(names: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(_name_pattern, names))})"


def _normalised(name: str) -> str:
    return re.sub(_SEPARATORS, "", name).lower()


def _tag(names: Iterable[str], slash: str = "/?") -> str:
    return f"<{_GAP}(?P<slash>{slash}){_GAP}(?P<tag>{_any_of(names)}){_GAP}{_or_end('>')}"


def _compile(pattern: str) -> re.Pattern[str]:
    # Without ASCII, `ſ` would match `s` and then name nothing.
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


_BOLD = _or_end("[*_]") * 2
_EMPHASIS = "[*_]{0,3}+"
_COLON = _or_end("[:：]")
_HASHES = f"#{{1,6}}{_GAP}"
_NUMBER = rf"(?:\d{{1,2}}{_or_end('[.)、]')}{_GAP})"
_BULLET = f"(?:[-*+]{_or_end(' ')}{_GAP})"
_FENCE = f"(?P<fence>`{_or_end('`') * 2}`{{0,20}}|~{_or_end('~') * 2}~{{0,20}})"
_MARGIN = r"[ \t>]{0,24}+"
_FENCE_OPENING = (
    rf"(?P<margin>{_MARGIN}(?:{_BULLET}|{_NUMBER})?)(?:\Z|{_FENCE}[^`<\n]{{0,80}}+(?=\n|\Z))"
)
_FENCE_CLOSING = rf"(?P<margin>{_MARGIN})(?:\Z|{_FENCE}[ \t\r]{{0,8}}(?=[\n<]|\Z))"


def _heading(names: Iterable[str]) -> str:
    start = f"(?:{_HASHES}{_NUMBER}?(?:{_BOLD})?|{_NUMBER}?{_BOLD}){_NUMBER}?"
    end = f"(?:{_COLON}(?:{_BOLD})?|{_BOLD} ?{_COLON}|(?:{_BOLD})?{_LINE_END})"
    return f" {{0,3}}{start}(?P<heading>{_any_of(names)}) ?{end}"


def _hat_line(hats: list[Section]) -> str:
    colours = _any_of(colour for hat in hats for colour in _colours(hat))
    # Emphasis may end or begin between any two words of the name.
    en, zh = r"[ \t*_:-]{0,8}+", "[ *_]{0,8}+"
    english = f"(?:{en}{_name_pattern('thinking')})?{en}{_name_pattern('hat')}(?![a-z])"
    chinese = f"(?:{zh}色)?(?:{zh}{_name_pattern('思考')})?{zh}{_or_end('帽')}子?"
    start = f" {{0,3}}(?:{_HASHES}|(?P<bullet>{_BULLET}))?{_NUMBER}?{_EMPHASIS}{_NUMBER}?"
    emoji = f"(?P<emoji>{_EMOJI}){_EMPHASIS}{_GAP}"
    name = f"{_EMPHASIS}(?P<colour>{colours})(?:{english}|{chinese})"
    end = f"{_EMPHASIS}(?: ?(?P<stop>[:：—–]|-(?= |\\Z)){_EMPHASIS})?"
    # With no emoji, "Black hat hackers" is prose: the name has to stand apart.
    stands_apart = rf"(?(emoji)|(?(stop)|{_GAP}(?=[\r\n(（{_SYMBOL}]|\Z)))"
    return f"(?P<hat>{start}(?:{emoji})?(?:{name})?(?(colour)|(?(emoji)|(?!))){end}{stands_apart})"


def _colours(hat: Section) -> tuple[str, str]:
    return hat.id.removeprefix("hat:"), hat.label.zh[0]


class Grammar:
    """The compiled patterns for a set of sections, and the tokens that their matches stand for."""

    def __init__(self, sections: tuple[Section, ...]) -> None:
        hats = [section for section in sections if section.id in HAT_IDS]
        tags = {THINK: THINK, "thinking": THINK, ANSWER: ANSWER} | {s.id: s.id for s in sections}
        headings = dict.fromkeys(_ANSWER_NAMES, ANSWER) | {
            name: section.id
            for section in sections
            if section.id not in HAT_IDS
            for name in (section.label.en, section.label.zh, section.id)
        }
        self._tags = {_normalised(name): id for name, id in tags.items()}
        self._headings = {_normalised(name): id for name, id in headings.items()}
        self._hats_by_colour = {colour: hat for hat in hats for colour in _colours(hat)}
        self._hats_by_emoji = {hat.emoji: hat for hat in hats}

        lines = [_FENCE_OPENING, _heading(headings)]
        if hats:
            lines.append(_hat_line(hats))
        line = f"(?:{'|'.join(lines)})"
        self.line = _compile(line)
        self._any_tag = _compile(_tag(tags))
        # Ruling out blank lines first is only for speed.
        self.prose = _compile(rf"{_tag(tags)}|\n(?![ \t\r]*+\n){line}")
        self.fenced = _compile(rf"{_tag(tags)}|\n{_FENCE_CLOSING}")

    def tag(self, match: re.Match[str]) -> Tag:
        return Tag(self._tags[_normalised(match["tag"])], closing=bool(match["slash"]))

    def whole_tags(self, text: str) -> list[tuple[int, Tag]]:
        """Return each complete tag in a text, with its position."""
        matches = self._any_tag.finditer(text)
        return [(match.start(), self.tag(match)) for match in matches if match[0].endswith(">")]

    def label(self, match: re.Match[str]) -> Heading | HatLine | str:
        """Return the token for a line's label, or plain text when its emoji is not a hat's."""
        text = match[0].removeprefix("\n")
        if match["heading"]:
            return Heading(self._headings[_normalised(match["heading"])], text)
        emoji = match["emoji"]
        if not match["colour"]:
            hat = self._hats_by_emoji.get(emoji[0])
            # In a list, a coloured circle is a status light.
            if hat is None or match["bullet"]:
                return text
            return HatLine(hat.id, text, text, "emoji", exact=True)
        hat = self._hats_by_colour[match["colour"].lower()]
        if not emoji:
            return HatLine(hat.id, text, text, "name", exact=False)
        exact = emoji.startswith(hat.emoji)
        corrected = text if exact else text.replace(emoji, hat.emoji, 1)
        return HatLine(hat.id, text, corrected, "emoji and name", exact)


def open_emphasis(label: str) -> str:
    """The bold and italics that a label begins and does not end."""
    widths = {"*": 0, "_": 0}
    for run in re.findall(r"\*+|\b_+|_+\b", label.lstrip().removeprefix("* "), re.ASCII):
        # One mark toggles italics, two toggle bold, and three both.
        widths[run[0]] ^= len(run) % 4
    return "".join(mark * width for mark, width in widths.items())


@lru_cache(maxsize=64)
def grammar_of(sections: tuple[Section, ...]) -> Grammar:
    return Grammar(sections)


@lru_cache(maxsize=1)
def think_opening() -> re.Pattern[str]:
    return _compile(rf"\s{{0,8}}(?:\Z|{_tag([THINK, 'thinking'], slash='')})")


@lru_cache(maxsize=1)
def think_closing() -> re.Pattern[str]:
    return _compile(_tag([THINK, "thinking"], slash=_or_end("/")))
