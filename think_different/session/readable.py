"""Rewrites a run's thinking for a person, without the syntax that code reads in it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from think_different.harness.observations import QUOTE_PREFIX
from think_different.locales import Text, gates, harness, paradigms
from think_different.text import shorten


def _openings(*texts: Text) -> tuple[str, ...]:
    """Each message's words before its first placeholder, in both languages."""
    return tuple(text[language].partition("{")[0] for text in texts for language in ("en", "zh"))


_LABEL = r"[A-Z][a-z]*(?:_(?:[A-Z]|\d+)|\d+)(?:\.\d+)*|Facts"
_ITEM = re.compile(rf"(?m)^([-* ]{{0,4}}?)(\*\*)?\[({_LABEL})\](?!\()(?(2)(?:\*\*)?)")
_MENTION = re.compile(r"\[([A-Z][a-z]+_\w[\d.]*)\](?!\()|\b([A-Z][a-z]+_(?:[A-Z]|\d+))\b")
# A line that ends in a bar is a table's row.
_VALUE = re.compile(r"(?m)(?:^| )\| ?\**([^\W\d][\w ]{0,20})\**[:：]\** ?([^|\n]{1,80})$")
_CODE = re.compile(r"(?ms)(^ {0,3}```.*?(?:^ {0,3}```|\Z)|`[^`\n]+`)")
_GATE = re.compile(f"(?m)^(?:{'|'.join(map(re.escape, _openings(gates.GATE)))})(.)")
_UNFINISHED = _openings(harness.UNFINISHED)
_QUOTES_FOUND = _openings(gates.QUOTE_FOUND)
# Lists of labels that warn of nothing. The unfolded thinking still has them.
_BOOKKEEPING = tuple(map(str.lower, _openings(gates.RANKED, gates.SAME_LINE, gates.OBSERVED)))
_FILE = re.compile(r"\S+[.:]\w")
_OBSERVATION = re.compile(rf"\**{QUOTE_PREFIX}\** ?(`+).+?\1 ?(?:\(([^()\n]*)\))?")
_SENTENCE = re.compile(r"(?:“[^”]*”|.)+?(?:\. (?=[A-Z])|。|$)")
_HEADING = re.compile(r"^\w[\w ]{0,20}\n(?=\S)")
_COMMAND = re.compile(r"((?:: |：)`[^`]{37})[^`]{4,}")
_LONGEST_SENTENCE = 180
_TITLES = {
    paradigms.FIRST_VERSION[language]: paradigms.WRITING[language] for language in ("en", "zh")
}


@dataclass(frozen=True, slots=True)
class Item:
    """A labelled point of the thinking, with the score or status that the model gave it."""

    label: str
    text: str
    value: str


def thinking(text: str) -> str:
    """`[Cause_A] … | Status: supported` becomes `**Cause A** … (status: supported)`."""

    def rewrite(prose: str) -> str:
        prose = _VALUE.sub(lambda match: f" ({match[1].lower()}: {match[2].strip(' *')})", prose)
        for stored, shown in _TITLES.items():
            prose = prose.replace(f"*{stored}*", f"*{shown}*")
        prose = _GATE.sub(lambda match: f"→ {match[1].upper()}", prose)
        return _with_spaces(_ITEM.sub(r"\1**\3**", prose))

    return _outside_code(rewrite, text)


def answer(opening: str) -> str:
    """An answer stays as it is. A run that stopped early gives a step's thinking in its place."""
    return thinking(opening) if opening.startswith(_UNFINISHED) else opening


def gate(text: str) -> str:
    return names(_GATE.sub(lambda match: match[1].upper(), text))


def gates_in_brief(texts: Sequence[str]) -> list[str]:
    """The gates' lines with long lists cut short. Of the quotes that held, only the last list."""
    lines = dict.fromkeys(line for text in texts for line in gate(text).splitlines())
    sentences = [_SENTENCE.findall(_COMMAND.sub(r"\1…", line)) for line in lines]
    found = [each for line in sentences for each in line if each.startswith(_QUOTES_FOUND)]
    earlier = {*found} - {*found[-1:]}

    def is_shown(sentence: str) -> bool:
        return sentence not in earlier and not sentence.lower().startswith(_BOOKKEEPING)

    kept = ([shorten(s, _LONGEST_SENTENCE) for s in line if is_shown(s)] for line in sentences)
    return [" ".join(line).replace("。 ", "。") for line in kept if line]


def gist(text: str) -> str:
    """A point's first paragraph. If it opens with a quote, the quote's place stands for it."""
    opening = _OBSERVATION.match(text.strip())
    source = (opening and opening[2]) or ""
    place = f"{source.rpartition('/')[2]}: " if _FILE.match(source) else ""
    words = _OBSERVATION.sub("", text).strip() or text.strip()
    words = _HEADING.sub("", words)
    return place + names(words.partition("\n\n")[0])


def title(text: str) -> str:
    return _TITLES.get(text) or names(text)


def names(text: str) -> str:
    """`Branch_A` becomes `Branch A`."""
    return _outside_code(_with_spaces, text)


def _with_spaces(prose: str) -> str:
    return _MENTION.sub(lambda match: (match[1] or match[2]).replace("_", " "), prose)


def items(text: str) -> Iterator[Item]:
    starts = [*_ITEM.finditer(text)]
    ends = [*(match.start() for match in starts[1:]), len(text)]
    for start, end in zip(starts, ends, strict=False):
        body = text[start.end() : end]
        value = _VALUE.search(body)
        words = body[: value.start()] if value else body
        yield Item(start[3], words.strip(" \n:："), value[2].strip(" *") if value else "")


def _outside_code(rewrite: Callable[[str], str], text: str) -> str:
    # Code is set aside, and not cut out, since a line's start and end matter.
    parts = _CODE.split(text.replace("\0", ""))
    rewritten = rewrite("\0".join(parts[::2])).split("\0")
    return "".join(a + b for a, b in zip(rewritten, [*parts[1::2], ""], strict=True))
