"""The arithmetic of the options table. It is exact, so a tie is a tie."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from think_different.council.criteria import Cell, Criterion, Mark, cell


@dataclass(frozen=True, slots=True)
class Flip:
    """`to` wins once this criterion's weight passes `at`, the other weights staying put."""

    criterion: str
    weight: float
    direction: Literal["above", "below"]
    at: float
    to: str


@dataclass(frozen=True)
class Table:
    options: tuple[str, ...]
    criteria: tuple[Criterion, ...]
    marks: Mapping[Cell, Mark]

    def mark(self, option: str, criterion: Criterion) -> Mark:
        return self.marks.get(cell(option, criterion.name), Mark())

    @cached_property
    def ranked(self) -> list[str]:
        """An option with no score at all stays out, or it would leave nothing to compare on."""
        return [o for o in self.options if any(self._has(o, c) for c in self.criteria)]

    @cached_property
    def counted(self) -> list[Criterion]:
        """A gap takes its criterion out for every option, so that it favours none."""
        return [c for c in self.criteria if all(self._has(o, c) for o in self.ranked)]

    @cached_property
    def totals(self) -> dict[str, Fraction]:
        """Weighted means, out of ten."""
        whole = sum(_exact(each.weight) for each in self.counted)
        return {option: self._sum(option) / whole for option in self.ranked} if whole else {}

    @cached_property
    def leaders(self) -> list[str]:
        if len(self.totals) < 2:
            return []
        return [o for o, total in self.totals.items() if total == max(self.totals.values())]

    @property
    def winner(self) -> str | None:
        return self.leaders[0] if len(self.leaders) == 1 else None

    @property
    def provisional(self) -> bool:
        """Whether some scores in the gaps would take the lead from the winner."""
        winner = self.winner
        return winner is not None and any(
            self._bound(other, 10) >= self._bound(winner, 0)
            for other in self.options
            if other != winner
        )

    @cached_property
    def flips(self) -> list[Flip]:
        winner = self.winner
        return [flip for c in self.counted for flip in self._flips(winner, c)] if winner else []

    def _flips(self, winner: str, criterion: Criterion) -> Iterator[Flip]:
        # Each sum is a line in this weight. The nearest crossing on each side is a flip.
        weight = _exact(criterion.weight)
        crossings = [
            ((self._sum(winner) - self._sum(rival)) / gain, gain, rival)
            for rival in self.ranked
            if (gain := self._score(rival, criterion) - self._score(winner, criterion))
        ]
        crossings.sort(key=lambda each: (abs(each[0]), -abs(each[1])))
        sides: dict[Literal["above", "below"], tuple[Fraction, str]] = {}
        for distance, gain, rival in crossings:
            sides.setdefault("above" if gain > 0 else "below", (weight + distance, rival))
        for direction, (at, rival) in sides.items():
            if at > 0:
                yield Flip(criterion.name, criterion.weight, direction, float(at), rival)

    def _has(self, option: str, criterion: Criterion) -> bool:
        return self.mark(option, criterion).score is not None

    def _score(self, option: str, criterion: Criterion, gap: int = 0) -> Fraction:
        score = self.mark(option, criterion).score
        return _exact(gap if score is None else score)

    def _sum(self, option: str) -> Fraction:
        return sum((_exact(c.weight) * self._score(option, c) for c in self.counted), Fraction())

    def _bound(self, option: str, gap: int) -> Fraction:
        parts = (_exact(c.weight) * self._score(option, c, gap) for c in self.criteria)
        return sum(parts, Fraction())


def _exact(number: float) -> Fraction:
    return Fraction(str(number))
