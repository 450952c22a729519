"""Auto and random: choosing a paradigm with no model call."""

import math
import random
import re
from array import array
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from think_different import paradigms
from think_different.locales import COMMA, Text
from think_different.locales import session as words
from think_different.paradigms import naming
from think_different.session.selector.features import bucket, features, phrases, tokens

WEIGHTS = Path(__file__).with_name("weights.bin")

_FOLLOW_UP_WORD = (
    r"go on|go ahead|carry on|keep going|continue|proceed|more|tell me|say|go deeper|dig deeper|"
    r"elaborate|expand|explain|again|next|what else|anything else|what next|why|how so|such as|"
    r"(?:for|give me an|give an|an)"
    r" example|shorter|longer|simpler|in|details?|on|about|that|this|it|"
    r"and|then|so|ok|okay|yes|yeah|sure|no|really|are you|thanks|thank you|please|can you|could"
    r" you|do|"
    r"继续|接着|往下|然后|还有|展开|详细|具体|深入|再|多|说|讲|一?点|一?些|一下|为什么|为啥|比如|"
    r"举个?例子?|好的?|嗯|行|可以|谢谢|请|吧|呢|吗|啊|呀"
)
_FOLLOW_UP = rf"(?:(?:{_FOLLOW_UP_WORD})(?![a-z])\W*+){{1,8}}"
_MAX_FOLLOW_UP_LENGTH = 60
_MIN_CUE_WEIGHT = 25


@dataclass(frozen=True, slots=True)
class Pick:
    """The paradigm that `auto` chose, and why.

    `scores` are the classifier's, by id, and sum to 1. They rank; they are not calibrated.
    """

    paradigm: str
    scores: dict[str, float]
    why: Text

    @property
    def reason(self) -> str:
        return self.why.en


def pick(prompt: str, *, last: str | None = None) -> Pick:
    """The paradigm that the prompt names, else `last` for a follow-up, else the best scored."""
    scores = _scores(prompt)
    if named := naming.scan(naming.edges(prompt)).paradigms:
        return Pick(named[0].id, scores, words.BECAUSE_NAMED)
    if last and is_follow_up(prompt):
        return Pick(last, scores, words.BECAUSE_FOLLOW_UP)
    best = max(scores, key=lambda name: scores[name])
    suits = paradigms.get(best).suits
    if cues := _cues(prompt, best):
        return Pick(best, scores, words.BECAUSE_WORDS.format(words=COMMA.join(cues), suits=suits))
    return Pick(best, scores, words.BECAUSE_NEAREST.format(suits=suits))


def is_follow_up(prompt: str) -> bool:
    """Whether the prompt only asks for more of the same, as "go on" does."""
    if len(prompt) > _MAX_FOLLOW_UP_LENGTH:
        return False
    return re.fullmatch(_FOLLOW_UP, prompt.strip().casefold()) is not None


def draw(seed: int, drawn: int) -> str:
    """Return the next paradigm of a shuffled round of them all, never the same twice in a row."""
    names = [paradigm.id for paradigm in paradigms.built_in()]
    round_, position = divmod(drawn, len(names))
    earlier, order = (
        random.Random(f"{seed}:{n}").sample(names, len(names)) for n in (round_ - 1, round_)
    )
    if order[0] == earlier[-1]:
        order[:2] = order[1], order[0]
    return order[position]


@cache
def _model() -> tuple[float, list[str], "array[int]"]:
    """Load the classifier: a line with the scale and labels, then a byte per label and bucket."""
    header, _, body = WEIGHTS.read_bytes().partition(b"\n")
    scale, *labels = header.decode().split()
    return float(scale), labels, array("b", body)


def _weights_of(feature: str) -> "array[int]":
    _, labels, weights = _model()
    start = bucket(feature) * len(labels)
    return weights[start : start + len(labels)]


def _scores(prompt: str) -> dict[str, float]:
    scale, labels, _ = _model()
    rows = [_weights_of(feature) for feature in features(prompt)]
    logits = [sum(column) * scale / math.sqrt(len(rows)) for column in zip(*rows, strict=True)]
    odds = [math.exp(margin - max(logits)) for margin in logits]
    return {label: weight / sum(odds) for label, weight in zip(labels, odds, strict=True)}


def _cues(prompt: str, label: str) -> list[str]:
    """The two phrases that weighed most for the label."""
    column = _model()[1].index(label)
    readable = (p for p in phrases(tokens(prompt)) if len(p) > 2 and not re.search(r"[^\w' ]|0", p))
    ranked = sorted(((_weights_of(phrase)[column], phrase) for phrase in readable), reverse=True)
    cues: list[str] = []
    for weight, phrase in ranked[:6]:
        overlaps = any(set(phrase.split()) & set(cue.split()) for cue in cues)
        if weight >= _MIN_CUE_WEIGHT and not overlaps:
            cues.append(phrase)
    return [f"“{cue if cue.isascii() else cue.replace(' ', '')}”" for cue in cues[:2]]
