"""Confidence intervals and a paired test that hold for small task sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_Z = 1.959964  # The normal quantile for 95% confidence.
_Z_POWER = 0.841621  # The normal quantile for 80% power.
_ALPHA = 0.05


def wilson(correct: int, total: int) -> tuple[float, float]:
    """Wilson's 95% confidence interval for a proportion."""
    centre = (correct + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(correct * (total - correct) / total + _Z**2 / 4) / (total + _Z**2)
    return max(round(centre - half, 6), 0.0), min(round(centre + half, 6), 1.0)


@dataclass(frozen=True, slots=True)
class Difference:
    """A paired comparison of two arms. `value` is items won less items lost, as a share."""

    value: float
    interval: tuple[float, float]
    won: int
    lost: int
    p: float
    within_noise: bool


NO_EVIDENCE = Difference(0, (-1, 1), won=0, lost=0, p=1, within_noise=True)


def paired(ours: Sequence[float], theirs: Sequence[float]) -> Difference:
    """McNemar's exact test, which is the sign test, with Agresti and Min's interval."""
    won = sum(a > b for a, b in zip(ours, theirs, strict=True))
    lost = sum(b > a for a, b in zip(ours, theirs, strict=True))
    tail = sum(math.comb(won + lost, k) for k in range(min(won, lost) + 1))
    p = min(2 * tail / 2 ** (won + lost), 1.0)
    padded = len(ours) + 2
    centre = (won - lost) / padded
    half = _Z * math.sqrt(won + lost + 1 - (won - lost) ** 2 / padded) / padded
    interval = max(round(centre - half, 6), -1.0), min(round(centre + half, 6), 1.0)
    return Difference((won - lost) / len(ours), interval, won, lost, p, p >= _ALPHA)


def items_needed(observed: Difference, size: int, margin: float) -> int:
    """About how many items detect the gap seen, or `margin`, at 80% power (Connor)."""
    gap = max(observed.value, margin)
    # A small set may by chance have no item on which the arms differ.
    differing = max((observed.won + observed.lost) / size, gap, 0.2)
    root = _Z * math.sqrt(differing) + _Z_POWER * math.sqrt(differing - gap**2)
    return math.ceil(max((root / gap) ** 2, 1.5 * size) / 10) * 10
