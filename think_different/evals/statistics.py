"""Intervals and a paired test that hold for small sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_Z = 1.959964
_ALPHA = 0.05


def wilson(correct: int, total: int) -> tuple[float, float]:
    """The 95% score interval of a share."""
    centre = (correct + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(correct * (total - correct) / total + _Z**2 / 4) / (total + _Z**2)
    return max(round(centre - half, 6), 0.0), min(round(centre + half, 6), 1.0)


@dataclass(frozen=True, slots=True)
class Difference:
    """`won` and `lost` count the items that only one of two arms got right."""

    value: float
    interval: tuple[float, float]
    won: int
    lost: int
    p: float
    within_noise: bool


def paired(ours: Sequence[bool], theirs: Sequence[bool]) -> Difference:
    """McNemar's exact test, with Agresti and Min's interval."""
    won = sum(a and not b for a, b in zip(ours, theirs, strict=True))
    lost = sum(b and not a for a, b in zip(ours, theirs, strict=True))
    tail = sum(math.comb(won + lost, k) for k in range(min(won, lost) + 1))
    p = min(2 * tail / 2 ** (won + lost), 1.0)
    padded = len(ours) + 2
    centre = (won - lost) / padded
    half = _Z * math.sqrt(won + lost + 1 - (won - lost) ** 2 / padded) / padded
    interval = max(round(centre - half, 6), -1.0), min(round(centre + half, 6), 1.0)
    return Difference((won - lost) / len(ours), interval, won, lost, p, p >= _ALPHA)
