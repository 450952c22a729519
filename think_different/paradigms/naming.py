"""Finds the paradigms that a sentence names, in English or Chinese, and the task that remains."""

import re
from dataclasses import dataclass
from functools import cache
from string import ascii_uppercase

from think_different import paradigms
from think_different.paradigms import Paradigm

# A paradigm is named near a prompt's start or end. Between them may be megabytes of pasted text.
_EDGE_CHARS = 400
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x3000: 0x20, 0x2019: 0x27}
_FOLD = {ord(letter): ord(letter.lower()) for letter in ascii_uppercase}
_FOLD |= {wide: _FOLD.get(narrow, narrow) for wide, narrow in _NARROW.items()}

_START, _END = r"(?<![a-z0-9_/.-])", r"(?![a-z0-9_'/-]|\.\w)"
_USE = r"(?:use|using|apply|applying|via)\s+"
_LEAD_IN = (
    rf"(?:{_START}(?:please\s+)?(?:{_USE}|(?:with|from|through|by|in|as|try|do|run|and|or)\s+)"
    r"(?:(?:an?|the)\s+)?|(?:请|帮我)*(?:使用|运用|采用|按照|通过|基于|还是|或者|[用按从和或])\s*)"
)
_KIND = r"\s*(?:mode|paradigm|thinking|method|approach|style|模式|范式)"
_LEAD_OUT = rf"(?:{_KIND}{_END})?(?:\s*的?(?:方式|方法|角度|思路))?(?:出发)?[来去]?"
_CONNECTOR = r"[\s,:;、]*(?:(?:on|to|for|about)\s+)?"
_POLITE = r"(?:please\s+|help me\s+|请|帮我|麻烦)*"


@dataclass(frozen=True, slots=True)
class Named:
    """The paradigms that a sentence names, and the `task`: the sentence without those words."""

    paradigms: tuple[Paradigm, ...]
    task: str


def fold_width(text: str) -> str:
    """Lower case and half width, character for character, so that positions still match."""
    return text.translate(_FOLD)


def edges(text: str) -> str:
    """Return the start and the end of a long text, where a paradigm may be named."""
    return text if len(text) <= 2 * _EDGE_CHARS else f"{text[:_EDGE_CHARS]}\n{text[-_EDGE_CHARS:]}"


def leading_name(text: str) -> tuple[Paradigm, str] | None:
    """The paradigm whose name opens the text, and the rest. An everyday word is no name."""
    match = re.match(_name_pattern(), fold_width(text[:_EDGE_CHARS]))
    return (paradigms.get(match[0]), text[match.end() :]) if match else None


def leading_everyday_word(text: str) -> Paradigm | None:
    """The paradigm that an opening everyday word, such as "debug", stands for."""
    words = (word for paradigm in paradigms.installed() for word in paradigm.everyday)
    match = re.match(f"{_POLITE}({_any_of(tuple(words))})", fold_width(text[:_EDGE_CHARS]))
    return paradigms.get(match[1]) if match else None


def scan(text: str, *, opens_with_name: bool = False) -> Named:
    """Find the named paradigms. A one-word name such as `got` needs a cue such as "use"."""
    folded = fold_width(text)
    spans = [(0, len(text))]
    if len(text) > 2 * _EDGE_CHARS:
        spans = [(0, _EDGE_CHARS), (len(text) - _EDGE_CHARS, len(text))]
    cue = re.compile(f"(?P<before>{_LEAD_IN})?(?P<name>{_name_pattern()})(?P<after>{_LEAD_OUT})")
    found: list[re.Match[str]] = []
    for match in (m for start, end in spans for m in cue.finditer(folded, start, end)):
        follows_another = bool(found) and not folded[found[-1].end() : match.start()].strip(" ,、")
        is_opening = opens_with_name and match.start() == 0
        if follows_another or is_opening or _refers_to_paradigm(match, text):
            found.append(match)
    task = text
    for match in reversed(found):
        task = _remove_cue(task, match)
    return Named(tuple(dict.fromkeys(paradigms.get(m["name"]) for m in found)), task)


def _refers_to_paradigm(match: re.Match[str], text: str) -> bool:
    """Whether a matched name refers to the paradigm, and is not an ordinary word."""
    name, before = match["name"], match["before"] or ""
    as_typed = text[match.start("name") : match.end("name")]
    if not (name.isascii() and name.isalpha()) or as_typed in ("CoT", "ToT", "GoT"):
        return True
    ends_text = not text[match.end() : match.end() + _EDGE_CHARS].strip(" .!?\n")
    says_use = re.search(f"{_USE}|用", before) or (ends_text and before.split() == ["with"])
    return bool(says_use or re.match(_KIND, match["after"]))


def _remove_cue(text: str, cue: re.Match[str]) -> str:
    head, tail = text[: cue.start()], text[cue.end() :]
    if not head.strip():
        connector = re.match(_CONNECTOR, fold_width(tail[:_EDGE_CHARS]))
        return tail[connector.end() if connector else 0 :]
    if not cue["before"]:
        return text  # The sentence is about the paradigm, and would not stand without it.
    head = head.rstrip(" ,，")
    return head + tail if tail.strip(" ") else head


@cache
def _name_pattern() -> str:
    names = (name for p in paradigms.installed() for name in p.names if name not in p.everyday)
    return _any_of(tuple(names))


@cache
def _any_of(names: tuple[str, ...]) -> str:
    def pattern(name: str) -> str:
        words = r"[ \t_-]+".join(map(re.escape, paradigms.fold(name).split("-")))
        return f"{_START}{words}{_END}" if name.isascii() else words

    return f"(?:{'|'.join(map(pattern, sorted(names, key=len, reverse=True)))})"
