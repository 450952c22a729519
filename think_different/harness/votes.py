"""Counts the votes for results. A model may say which mean the same, but only code counts."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from think_different.harness.values import is_same

Votes = list[tuple[str, list[int]]]
"""Each result with the indexes of those who gave it: most votes first, then first cast."""


def tally(results: Iterable[str | None]) -> Votes:
    """Group the results that are certainly the same."""
    cast = [(n, result) for n, result in enumerate(results) if result]
    spellings = {result for _, result in cast}
    groups: dict[frozenset[str], tuple[str, list[int]]] = {}
    for n, result in cast:
        # `12` joins `$12`, but not if it could as well join `€12`.
        equals = frozenset(other for other in spellings if is_same(result, other))
        groups.setdefault(equals, (result, []))[1].append(n)
    return _ranked(groups.values())


def all_distinct(votes: Votes) -> bool:
    """Whether every result certainly differs from every other."""
    return all(is_same(a, b) is False for (a, _), (b, _) in combinations(votes, 2))


def merge_groups(votes: Votes, groups: Sequence[object]) -> Votes | None:
    """Join the results that have the same entry in `groups`, under the commonest one's spelling.

    Return None if an entry is missing, or if that would join two that certainly differ.
    """
    members: dict[object, Votes] = {}
    for vote, group in zip(votes, groups, strict=True):
        members.setdefault(group, []).append(vote)
    pairs = (pair for same in members.values() for pair in combinations(same, 2))
    if None in members or any(is_same(a, b) is False for (a, _), (b, _) in pairs):
        return None
    return _ranked(
        (same[0][0], sorted(n for _, voters in same for n in voters)) for same in members.values()
    )


def max_possible(result: str, votes: Votes) -> int:
    """Count the votes that a result would have, if all that may mean the same did."""
    return sum(len(voters) for other, voters in votes if is_same(result, other) is not False)


def lead(votes: Votes, *, is_settled: bool) -> int:
    """Return the top result's margin. While the groups are unsettled, return its lower bound."""
    if not votes:
        return 0
    (_, leading), *others = votes
    rivals = (
        len(voters) if is_settled else max_possible(result, others) for result, voters in others
    )
    return len(leading) - max(rivals, default=0)


def _ranked(votes: Iterable[tuple[str, list[int]]]) -> Votes:
    return sorted(votes, key=lambda vote: (-len(vote[1]), vote[1][0]))
