"""Feature extraction for the prompt classifiers, shared by training and prediction."""

import re
import unicodedata
from itertools import pairwise
from zlib import crc32

BUCKETS = 100_003
# People put the request first or last, and paste the rest between.
_HEAD, _TAIL = 360, 240
_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]|[^\W\d_{_HAN}]+(?:'[a-z]+)?|\d+|[?%$=`{{}}\n]")


def tokens(prompt: str) -> list[str]:
    """Split into words, single Chinese characters and a few symbols. Every number becomes `0`."""
    text = prompt if len(prompt) <= _HEAD + _TAIL else f"{prompt[:_HEAD]} {prompt[-_TAIL:]}"
    text = unicodedata.normalize("NFKC", text)[: 2 * (_HEAD + _TAIL)].casefold().replace("’", "'")
    return ["0" if token.isdigit() else token for token in _TOKEN.findall(text.strip())]


def phrases(words: list[str]) -> set[str]:
    """Return the unigrams, bigrams and trigrams."""
    pairs = (f"{a} {b}" for a, b in pairwise(["^", *words, "$"]))
    triples = (" ".join(three) for three in zip(words, words[1:], words[2:], strict=False))
    return {*words, *pairs, *triples}


def features(prompt: str) -> set[str]:
    """Return the phrases, and character 4-grams, which also match other word forms and typos."""
    words = tokens(prompt)
    padded = {f"<{word}>" for word in words if len(word) > 3}
    return phrases(words) | {f"#{word[i : i + 4]}" for word in padded for i in range(len(word) - 3)}


def terms(prompt: str) -> set[str]:
    """Return possible words. Chinese has no spaces, so any run of up to four characters is one."""
    words = tokens(prompt)
    starts = [start for start, word in enumerate(words) if not word.isascii()]
    return {*words, *("".join(words[i : i + length]) for i in starts for length in (2, 3, 4))}


def bucket(feature: str, buckets: int = BUCKETS) -> int:
    return crc32(feature.encode(errors="replace")) % buckets
