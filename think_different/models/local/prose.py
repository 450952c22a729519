"""Text helpers for a small model: splitting streamed sentences, and stripping item labels."""

import re

_CLOSERS = "\"'”’)*_`"
_TERMINATOR = re.compile(rf"[.!?…]+[{_CLOSERS}]*(?=\s|$)")
# Abbreviations that never, or only sometimes, end a sentence.
_NEVER_LAST = re.compile(r"\b(?:e\.g|i\.e|vs|cf|approx|Mrs?|Ms|Dr|Prof|St|Fig|No|Eq)$")
_SOMETIMES_LAST = re.compile(r"(?:\b(?:etc|Inc|Ltd|Co|al|[A-Za-z]\.[A-Za-z])|\.\.)$")
_LIST_NUMBER = re.compile(r"(?:^|:\s)[\s*#]*(?:Step )?\d{1,2}$")
LIST_MARKER = re.compile(r"^\s*(?:\d{1,2}[.)]|[-*•])\s+")
_LABEL_OR_VALUE = re.compile(r"(?m)^\[[A-Z][a-z]*(?:_\w|\d)[\d.]*\] | \| [A-Z]\w+: [\w/, ]+$")
_HAT_HEADING = re.compile(r"(?m)^\w+ hat:\n")
_SHARE_OF_A_REPEAT = 0.5


def unlabelled(notes: str) -> str:
    """Take off labels, values and hats' names. A small model would copy them into its answer."""
    return _HAT_HEADING.sub("", _LABEL_OR_VALUE.sub("", notes))


def sentence_end(text: str, *, finished: bool) -> int | None:
    """Where a line's first sentence ends. In an unfinished line, more text must follow the end."""
    for mark in _TERMINATOR.finditer(text):
        before, after = text[: mark.start()], text[mark.end() :]
        if not after and not finished:
            return None
        if not mark[0].startswith("."):
            if not after.lstrip()[:1].islower():
                return mark.end()
        elif _NEVER_LAST.search(before) or (after and _LIST_NUMBER.search(before)):
            continue
        elif _SOMETIMES_LAST.search(before + mark[0][1:]):
            if after.lstrip()[:1].isupper() or (finished and not after.strip()):
                return mark.end()
        else:
            return mark.end()
    return None


def split_sentences(text: str, *, finished: bool) -> tuple[list[str], str]:
    """The whole sentences of a line, and what is left over."""
    sentences = []
    while (end := sentence_end(text, finished=finished)) is not None:
        sentences.append(text[:end].strip())
        text = text[end:]
    return sentences, text.strip()


def repeats(sentence: str, earlier: str) -> bool:
    """Whether `earlier` has a sentence that ends with all the words of `sentence`."""
    words = _words(sentence)
    return any(
        f" {_words(other)}".endswith(f" {words}")
        for line in earlier.splitlines()
        for other in split_sentences(line, finished=True)[0]
    )


def rewords(sentence: str, earlier: str) -> bool:
    """Whether the sentences of `earlier` have half the longer words of `sentence`."""
    words = _stems(sentence)
    said = _stems(" ".join(split_sentences(earlier, finished=True)[0]))
    return bool(said) and len(words & said) >= _SHARE_OF_A_REPEAT * len(words)


def _stems(text: str) -> set[str]:
    return {word[:5] for word in _words(text).split() if len(word) > 3 or word.isdigit()}


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
