"""The weighted decision matrix. It uses fractions, so that ties are exact."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from think_different.council.criteria import Cell, Criterion, Rating, cell


@dataclass(frozen=True, slots=True)
class TippingPoint:
    """The weight `at` which this criterion, changed alone, makes option `to` the winner."""

    criterion: str
    weight: float
    direction: Literal["above", "below"]
    at: float
    to: str


@dataclass(frozen=True)
class Table:
    """A decision matrix: options scored on weighted criteria, with totals and a winner."""

    options: tuple[str, ...]
    criteria: tuple[Criterion, ...]
    ratings: Mapping[Cell, Rating]

    def rating(self, option: str, criterion: Criterion) -> Rating:
        return self.ratings.get(cell(option, criterion.name), Rating())

    @cached_property
    def scored_options(self) -> list[str]:
        """The options with any score. One with none would leave no criterion to compare on."""
        return [o for o in self.options if any(self._is_scored(o, c) for c in self.criteria)]

    @cached_property
    def complete_criteria(self) -> list[Criterion]:
        """The criteria that every ranked option is scored on, so that a gap favours none."""
        return [c for c in self.criteria if all(self._is_scored(o, c) for o in self.scored_options)]

    @cached_property
    def totals(self) -> dict[str, Fraction]:
        """Weighted means, out of ten."""
        total_weight = sum(_exact(criterion.weight) for criterion in self.complete_criteria)
        if not total_weight:
            return {}
        return {option: self._weighted_sum(option) / total_weight for option in self.scored_options}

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
        """Whether the missing scores could take the lead from the winner."""
        winner = self.winner
        return winner is not None and any(
            self._sum_with_gaps(other, 10) >= self._sum_with_gaps(winner, 0)
            for other in self.options
            if other != winner
        )

    @cached_property
    def flips(self) -> list[TippingPoint]:
        winner = self.winner
        if not winner:
            return []
        return [flip for c in self.complete_criteria for flip in self._flips(winner, c)]

    def _flips(self, winner: str, criterion: Criterion) -> Iterator[TippingPoint]:
        # Each sum is linear in this weight. The nearest crossing on each side is a flip.
        weight = _exact(criterion.weight)
        crossings = [
            ((self._weighted_sum(winner) - self._weighted_sum(rival)) / gain, gain, rival)
            for rival in self.scored_options
            if (gain := self._score(rival, criterion) - self._score(winner, criterion))
        ]
        crossings.sort(key=lambda crossing: (abs(crossing[0]), -abs(crossing[1])))
        sides: dict[Literal["above", "below"], tuple[Fraction, str]] = {}
        for distance, gain, rival in crossings:
            sides.setdefault("above" if gain > 0 else "below", (weight + distance, rival))
        for direction, (at, rival) in sides.items():
            if at > 0:
                yield TippingPoint(criterion.name, criterion.weight, direction, float(at), rival)

    def _is_scored(self, option: str, criterion: Criterion) -> bool:
        return self.rating(option, criterion).score is not None

    def _score(self, option: str, criterion: Criterion, if_missing: int = 0) -> Fraction:
        score = self.rating(option, criterion).score
        return _exact(if_missing if score is None else score)

    def _weighted_sum(self, option: str) -> Fraction:
        return sum(
            (_exact(c.weight) * self._score(option, c) for c in self.complete_criteria), Fraction()
        )

    def _sum_with_gaps(self, option: str, if_missing: int) -> Fraction:
        parts = (_exact(c.weight) * self._score(option, c, if_missing) for c in self.criteria)
        return sum(parts, Fraction())


def _exact(number: float) -> Fraction:
    return Fraction(str(number))
