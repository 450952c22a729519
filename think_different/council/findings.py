"""What code works out from a meeting: conflicts, blind spots and warnings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from think_different.council import criteria, dimensions
from think_different.council.contribution import Claim, Contribution
from think_different.council.meeting import CLASH, Meeting, key
from think_different.locales import COMMA, Text
from think_different.locales import council as words
from think_different.paradigms.hat_roles import ROLES


@dataclass(frozen=True, slots=True)
class Conflict:
    claim: Claim
    hat: str
    opposes: Claim
    target_hat: str
    status: Literal["open", "conceded"]


@dataclass(frozen=True, slots=True)
class BlindSpot:
    """`origin` is the hat that named it, or `computed` for a `dimension` that no hat touched."""

    text: Text
    origin: str
    dimension: str | None = None


def conflicts(meeting: Meeting) -> list[Conflict]:
    """One for each pair of ids. Only the opposed hat can concede: the attack, or its own claim."""
    claims, conceded = meeting.claims, _concessions(meeting)

    def status(attack: str, hat: str, target: Claim) -> Literal["open", "conceded"]:
        return "conceded" if conceded & {(hat, attack), (hat, key(target.id))} else "open"

    return [
        Conflict(claim, hat, target, target_hat, status(id_, target_hat, target))
        for id_, (hat, claim) in claims.items()
        for target_hat, target in map(claims.__getitem__, dict.fromkeys(map(key, claim.opposes)))
    ]


def _concessions(meeting: Meeting) -> set[tuple[str, str]]:
    return {(hat, key(id_)) for hat, claim in meeting.claims.values() for id_ in claim.concedes}


def given_up(meeting: Meeting) -> list[tuple[str, Claim]]:
    """The claims that their own hat no longer holds."""
    conceded = _concessions(meeting)
    lost = {each.opposes.id for each in conflicts(meeting) if each.status == "conceded"}
    return [
        (hat, claim)
        for id_, (hat, claim) in meeting.claims.items()
        if claim.id in lost or (hat, id_) in conceded
    ]


def matrix(meeting: Meeting) -> dict[str, dict[str, dict[str, int]]]:
    """How many conflicts of each status run from one hat to another."""
    counts = Counter((each.hat, each.target_hat, each.status) for each in conflicts(meeting))
    return {
        a: {b: {s: counts[a, b, s] for s in ("open", "conceded")} for b in ROLES} for a in ROLES
    }


def unchallenged(meeting: Meeting) -> list[tuple[str, Claim]]:
    """Round 1's claims that are on neither end of a conflict, and were not given up."""
    disputed = {c.id for each in conflicts(meeting) for c in (each.claim, each.opposes)}
    disputed |= {claim.id for _, claim in given_up(meeting)}
    return [
        (hat, claim)
        for (hat, round_), contribution in meeting.speeches.items()
        for claim in contribution.claims
        if round_ == 1 and claim.id not in disputed
    ]


def blind_spots(meeting: Meeting) -> list[BlindSpot]:
    named = {
        text: hat
        for (hat, _), contribution in meeting.speeches.items()
        for text in contribution.blind_spots
    }
    untouched = dimensions.untouched(meeting)
    return [
        *(BlindSpot(Text(text, text), hat) for text, hat in named.items()),
        *(BlindSpot(words.DIMENSIONS[name], "computed", name) for name in untouched),
    ]


def warnings(hat: str, round_: int, contribution: Contribution) -> list[Text]:
    """In the clash each side must speak of the other's case, so its role is not checked there."""
    slip = None if round_ == CLASH else ROLES[hat].warning(contribution.all_words)
    unknown = [name for name in contribution.unknown_fields if name not in ("hat", "round")]
    if hat != "blue":
        unknown += [name for name in ("criteria", "options", "scores") if contribution.extra(name)]
    ignored = words.UNKNOWN_FIELDS.format(names=COMMA.join(unknown)) if unknown else None
    return [each for each in (slip, ignored) if each]


def unread_scores(cells: Iterable[criteria.Cell], contribution: Contribution) -> Text | None:
    """Which of the scores asked for are missing or unreadable. A null is a hat's own "unknown"."""
    marks = criteria.marks_in(contribution.extra("scores"))
    unread = [
        " / ".join(pair)
        for pair in cells
        if (mark := marks.get(criteria.cell(*pair), criteria.Mark())).score is None
        and not mark.declined
    ]
    return words.UNREAD_SCORES.format(names=COMMA.join(unread)) if unread else None


def only_claims(contribution: Contribution) -> bool:
    """Whether the speech is its claims run together, and need not be shown beside them."""
    return contribution.speech == " ".join(claim.text for claim in contribution.claims)
