"""The classifier of light turns: prompts that need no deliberation."""

import json
import math
import zlib
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from think_different.session.selector.features import bucket, features, terms, tokens

Light = Literal["acknowledgement", "edit", "fact"]

WEIGHTS = Path(__file__).with_name("light.bin")
# A short prompt has few features, so one collision can turn it. Empty buckets compress away.
BUCKETS = 500_009
KINDS: tuple[Light, ...] = ("acknowledgement", "edit", "fact")
# A continuation, such as "yes" or "still broken", takes up earlier work, which may be hard.
LABELS = (*KINDS, "continuation", "hard")

_MAX_CHARACTERS = 100
_MAX_TOKENS = 28


@dataclass(frozen=True, slots=True)
class Classifier:
    """A linear model of `LABELS`, over a prompt's features and its words.

    `weights` has a row for each bucket, then one for each word: `vocabulary` numbers those rows.
    A turn is light when the log-odds of that are over `threshold`.
    """

    weights: "array[int]"
    scale: float
    vocabulary: Mapping[str, int]
    threshold: float

    def scores(self, prompt: str) -> dict[str, float]:
        known = [self.vocabulary[word] for word in terms(prompt) if word in self.vocabulary]
        by_feature, by_word = self._sum_rows(buckets(prompt)), self._sum_rows(known)
        return {label: by_feature[n] + by_word[n] for n, label in enumerate(LABELS)}

    def _sum_rows(self, rows: list[int]) -> list[float]:
        width = len(LABELS)
        factor = self.scale / math.sqrt(len(rows) or 1)
        return [factor * sum(self.weights[row * width + n] for row in rows) for n in range(width)]


def kind_of(prompt: str, *, follows_an_answer: bool) -> Light | None:
    """The kind of light turn that the prompt is, or None when it is not clearly one."""
    if not is_short(prompt):
        return None
    classifier = _classifier()
    scores = classifier.scores(prompt)
    kinds = [kind for kind in KINDS if follows_an_answer or kind != "edit"]
    if log_odds(scores, kinds) <= classifier.threshold:
        return None
    return max(kinds, key=lambda kind: scores[kind])


def is_short(prompt: str) -> bool:
    if len(prompt) > _MAX_CHARACTERS or "\n" in prompt.strip():
        return False
    return len(tokens(prompt)) <= _MAX_TOKENS


def buckets(prompt: str) -> list[int]:
    """The buckets of the prompt's features, of its length, and of the model's bias."""
    length = min(len(tokens(prompt)) // 2, 7)
    present = {*features(prompt), f"<{length}>", "<bias>"}
    return list({bucket(feature, BUCKETS) for feature in present})


def log_odds(scores: Mapping[str, float], kinds: Sequence[Light]) -> float:
    """The log-odds that the prompt is of one of the kinds."""
    odds_for = sum(math.exp(score) for label, score in scores.items() if label in kinds)
    against = sum(math.exp(score) for label, score in scores.items() if label not in kinds)
    return math.log(odds_for / against)


@cache
def _classifier() -> Classifier:
    """Load the compressed file: a line of JSON, then the weights as signed bytes."""
    line, _, body = zlib.decompress(WEIGHTS.read_bytes()).partition(b"\n")
    header = json.loads(line)
    vocabulary = {word: row for row, word in enumerate(header["words"], BUCKETS)}
    return Classifier(array("b", body), header["scale"], vocabulary, header["threshold"])
