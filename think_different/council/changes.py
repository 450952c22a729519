"""Computes the differences between a council's sitting and the finished one before it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from think_different.council import findings
from think_different.council.contribution import Claim
from think_different.council.meeting import CLASH_ROUND, Meeting, normalise
from think_different.locales import Text
from think_different.markers import HATS
from think_different.text import fold


@dataclass(frozen=True, slots=True)
class ClaimChange:
    """A claim that a hat added, reworded or withdrew, with its text before and after."""

    hat: str
    kind: Literal["new", "revised", "withdrawn"]
    id: str
    before: str | None
    after: str | None
    why: str = ""


@dataclass(frozen=True, slots=True)
class ConflictChange:
    """A change in a conflict's status. None means that there was, or is, no such conflict."""

    claim: str
    opposes: str
    before: str | None
    after: str | None


@dataclass(frozen=True, slots=True)
class ScoreChange:
    """A change in one option's score on one criterion."""

    option: str
    criterion: str
    before: float | None
    after: float | None
    why: str


class Changes:
    """All the differences between two sittings. Code computes them; the hats give the reasons."""

    def __init__(self, before: Meeting, after: Meeting) -> None:
        self.before, self.after = before, after
        self._old_ids: dict[str, str] = {}
        self.claims = [change for hat in HATS for change in self._compare(hat)]
        self.conflicts = list(self._conflicts())
        self.reasons = {hat: why for hat in HATS if (why := _reason(after, hat))}
        old, new = ([text for _, text in m.open_questions()] for m in (before, after))
        self.questions_closed, self.questions_new = _without(old, new), _without(new, old)
        old_spots, new_spots = _blind_spots(before), _blind_spots(after)
        self.spots_gone = [text for name, text in old_spots.items() if name not in new_spots]
        self.spots_new = [text for name, text in new_spots.items() if name not in old_spots]
        self.scores = list(self._scores())
        weights = {fold(criterion.name): criterion.weight for criterion in before.criteria}
        self.weights = [
            (criterion.name, weights[fold(criterion.name)], criterion.weight)
            for criterion in after.criteria
            if weights.get(fold(criterion.name), criterion.weight) != criterion.weight
        ]

    def _compare(self, hat: str) -> Iterator[ClaimChange]:
        """Match a hat's old and new claims, first by text and then by id, and yield the changes."""
        old_claims, new_claims = _claims(self.before, hat), _claims(self.after, hat)
        identities: tuple[Callable[[Claim], str], ...] = (
            lambda c: _normalised(c.text),
            lambda c: normalise(c.id),
        )
        for identity in identities:
            for new in list(new_claims):
                if old := next((c for c in old_claims if identity(c) == identity(new)), None):
                    old_claims.remove(old)
                    new_claims.remove(new)
                    self._old_ids[new.id] = old.id
                    if _normalised(old.text) != _normalised(new.text):
                        yield ClaimChange(hat, "revised", new.id, old.text, new.text, new.why)
        yield from (ClaimChange(hat, "new", c.id, None, c.text, c.why) for c in new_claims)
        # A hat that has yet to speak has withdrawn nothing.
        withdrawable_ids = {
            claim.id
            for turn, speech in self.before.speeches.items()
            for claim in speech.claims
            if turn in self.after.speeches
        }
        for claim in old_claims:
            if claim.id in withdrawable_ids:
                yield ClaimChange(hat, "withdrawn", claim.id, claim.text, None)

    def _conflicts(self) -> Iterator[ConflictChange]:
        old: dict[tuple[str | None, str | None], findings.Conflict] = {
            (conflict.claim.id, conflict.opposes.id): conflict
            for conflict in findings.conflicts(self.before)
        }
        for new in findings.conflicts(self.after):
            old_pair = self._old_ids.get(new.claim.id), self._old_ids.get(new.opposes.id)
            status = old.pop(old_pair).status if old_pair in old else None
            if status != new.status:
                yield ConflictChange(new.claim.id, new.opposes.id, status, new.status)
        for gone in old.values():
            yield ConflictChange(gone.claim.id, gone.opposes.id, gone.status, None)

    def _scores(self) -> Iterator[ScoreChange]:
        old, new = self.before.table, self.after.table
        if old and new:
            for option in new.options:
                for criterion in new.criteria:
                    was, now = old.rating(option, criterion), new.rating(option, criterion)
                    if was.score != now.score:
                        yield ScoreChange(option, criterion.name, was.score, now.score, now.why)


def since_last(meeting: Meeting) -> Changes | None:
    """Compare the last two finished sittings, or return None until there are two."""
    return Changes(meeting.before, meeting) if meeting.before and meeting.is_finished else None


def _claims(meeting: Meeting, hat: str) -> list[Claim]:
    """Return a hat's claims, except those in follow-ups, which are not asked again."""
    return [
        claim
        for (who, round_), speech in meeting.speeches.items()
        for claim in speech.claims
        if who == hat and round_ <= CLASH_ROUND
    ]


def _blind_spots(meeting: Meeting) -> dict[str, Text]:
    return {_normalised(spot.text.en): spot.text for spot in findings.blind_spots(meeting)}


def _reason(meeting: Meeting, hat: str) -> str:
    reasons = (speech.why for (who, _), speech in meeting.speeches.items() if who == hat)
    return " ".join(dict.fromkeys(filter(None, reasons)))


def _normalised(text: str) -> str:
    return " ".join(normalise(text).replace("**", "").split()).rstrip(".。!?")


def _without(texts: Iterable[str], others: Iterable[str]) -> list[str]:
    known = set(map(_normalised, others))
    return [text for text in texts if _normalised(text) not in known]
