"""What differs between a sitting and the finished one before it. Only the reasons are a hat's."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from think_different.council import findings
from think_different.council.contribution import Claim
from think_different.council.meeting import CLASH, Meeting, key
from think_different.locales import Text
from think_different.markers import HATS
from think_different.text import fold


@dataclass(frozen=True, slots=True)
class ClaimChange:
    hat: str
    kind: Literal["new", "revised", "withdrawn"]
    id: str
    before: str | None
    after: str | None
    why: str = ""


@dataclass(frozen=True, slots=True)
class ConflictChange:
    """A status of None means that there was, or is, no such conflict."""

    claim: str
    opposes: str
    before: str | None
    after: str | None


@dataclass(frozen=True, slots=True)
class ScoreChange:
    option: str
    criterion: str
    before: float | None
    after: float | None
    why: str


class Changes:
    def __init__(self, before: Meeting, after: Meeting) -> None:
        self.before, self.after = before, after
        self.claims: list[ClaimChange] = []
        self._was: dict[str, str] = {}
        for hat in HATS:
            self.claims += self._compare(hat)
        self.conflicts = self._conflicts()
        self.reasons = {hat: why for hat in HATS if (why := _reason(after, hat))}
        old, new = ([text for _, text in m.open_questions()] for m in (before, after))
        self.questions_closed, self.questions_new = _without(old, new), _without(new, old)
        was, now = (
            {_bare(s.text.en): s.text for s in findings.blind_spots(m)} for m in (before, after)
        )
        self.spots_gone: list[Text] = [text for name, text in was.items() if name not in now]
        self.spots_new: list[Text] = [text for name, text in now.items() if name not in was]
        self.scores = list(self._scores())
        weights = {fold(each.name): each.weight for each in before.criteria}
        self.weights = [
            (each.name, weights[fold(each.name)], each.weight)
            for each in after.criteria
            if weights.get(fold(each.name), each.weight) != each.weight
        ]

    def _compare(self, hat: str) -> Iterator[ClaimChange]:
        """The same words are the same claim under any id. After that, the id decides."""
        old, new = _claims(self.before, hat), _claims(self.after, hat)
        identities: tuple[Callable[[Claim], str], ...] = (
            lambda c: _bare(c.text),
            lambda c: key(c.id),
        )
        for identity in identities:
            for claim in list(new):
                if match := next((c for c in old if identity(c) == identity(claim)), None):
                    old.remove(match)
                    new.remove(claim)
                    self._was[claim.id] = match.id
                    if _bare(match.text) != _bare(claim.text):
                        yield ClaimChange(
                            hat, "revised", claim.id, match.text, claim.text, claim.why
                        )
        yield from (ClaimChange(hat, "new", c.id, None, c.text, c.why) for c in new)
        # A hat that has yet to speak has withdrawn nothing.
        heard = {
            claim.id
            for turn, said in self.before.speeches.items()
            for claim in said.claims
            if turn in self.after.speeches
        }
        yield from (ClaimChange(hat, "withdrawn", c.id, c.text, None) for c in old if c.id in heard)

    def _conflicts(self) -> list[ConflictChange]:
        old: dict[tuple[str | None, str | None], findings.Conflict] = {
            (each.claim.id, each.opposes.id): each for each in findings.conflicts(self.before)
        }
        found = []
        for each in findings.conflicts(self.after):
            was = old.pop((self._was.get(each.claim.id), self._was.get(each.opposes.id)), None)
            status = was.status if was else None
            if status != each.status:
                found.append(ConflictChange(each.claim.id, each.opposes.id, status, each.status))
        return found + [
            ConflictChange(c.claim.id, c.opposes.id, c.status, None) for c in old.values()
        ]

    def _scores(self) -> Iterator[ScoreChange]:
        old, new = self.before.table, self.after.table
        if old and new:
            for option in new.options:
                for criterion in new.criteria:
                    was, now = old.mark(option, criterion), new.mark(option, criterion)
                    if was.score != now.score:
                        yield ScoreChange(option, criterion.name, was.score, now.score, now.why)


def since_last(meeting: Meeting) -> Changes | None:
    """None until there are two finished sittings to compare."""
    return Changes(meeting.before, meeting) if meeting.before and meeting.is_finished else None


def _claims(meeting: Meeting, hat: str) -> list[Claim]:
    """A follow-up is not asked again, so its claims are not compared."""
    return [
        claim
        for (who, round_), said in meeting.speeches.items()
        for claim in said.claims
        if who == hat and round_ <= CLASH
    ]


def _reason(meeting: Meeting, hat: str) -> str:
    given = (said.why for (who, _), said in meeting.speeches.items() if who == hat)
    return " ".join(dict.fromkeys(filter(None, given)))


def _bare(text: str) -> str:
    return " ".join(key(text).replace("**", "").split()).rstrip(".。!?")


def _without(texts: Iterable[str], others: Iterable[str]) -> list[str]:
    known = set(map(_bare, others))
    return [text for text in texts if _bare(text) not in known]
