"""What code derives from a meeting: conflicts, blind spots and warnings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from think_different.council import criteria, dimensions
from think_different.council.contribution import Claim, Contribution
from think_different.council.meeting import CLASH_ROUND, Meeting, normalise
from think_different.locales import COMMA, Text
from think_different.locales import council as words
from think_different.paradigms.hat_roles import ROLES

Status = Literal["open", "conceded"]
_WARNING_HATS = ("black", "red")


@dataclass(frozen=True, slots=True)
class Conflict:
    """One hat's claim against another claim, and whether the opposed hat has conceded."""

    claim: Claim
    hat: str
    opposes: Claim
    target_hat: str
    status: Status


@dataclass(frozen=True, slots=True)
class BlindSpot:
    """Something that the council overlooked.

    `origin` is the hat that named it, or `computed` for a `dimension` that no hat discussed.
    """

    text: Text
    origin: str
    dimension: str | None = None


def conflicts(meeting: Meeting) -> list[Conflict]:
    """List each opposed pair. Only the opposed hat can concede: the attack, or its own claim."""
    claims, concessions = meeting.claims, _concessions(meeting)
    found = []
    for claim_key, (hat, claim) in claims.items():
        for target_key in dict.fromkeys(map(normalise, claim.opposes)):
            target_hat, target = claims[target_key]
            conceded = concessions & {(target_hat, claim_key), (target_hat, target_key)}
            status: Status = "conceded" if conceded else "open"
            found.append(Conflict(claim, hat, target, target_hat, status))
    return found


def _concessions(meeting: Meeting) -> set[tuple[str, str]]:
    return {
        (hat, normalise(id_)) for hat, claim in meeting.claims.values() for id_ in claim.concedes
    }


def given_up(meeting: Meeting) -> list[tuple[str, Claim]]:
    """The claims that their own hat no longer holds."""
    conceded = _concessions(meeting)
    lost = {conflict.opposes.id for conflict in conflicts(meeting) if conflict.status == "conceded"}
    return [
        (hat, claim)
        for id_, (hat, claim) in meeting.claims.items()
        if claim.id in lost or (hat, id_) in conceded
    ]


def matrix(meeting: Meeting) -> dict[str, dict[str, dict[str, int]]]:
    """Count the conflicts by attacking hat, opposed hat and status."""
    counts = Counter((c.hat, c.target_hat, c.status) for c in conflicts(meeting))
    return {
        a: {b: {s: counts[a, b, s] for s in ("open", "conceded")} for b in ROLES} for a in ROLES
    }


def unchallenged(meeting: Meeting) -> list[tuple[str, Claim]]:
    """Round 1's claims that are on neither end of a conflict, and were not given up.

    A risk is not among them: it is unanswered.
    """
    disputed = {c.id for conflict in conflicts(meeting) for c in (conflict.claim, conflict.opposes)}
    disputed |= {claim.id for _, claim in (*given_up(meeting), *unanswered_risks(meeting))}
    return [
        (hat, claim)
        for (hat, round_), contribution in meeting.speeches.items()
        for claim in contribution.claims
        if round_ == 1 and claim.id not in disputed
    ]


def unanswered_risks(meeting: Meeting) -> list[tuple[str, Claim]]:
    """Black's and red's claims that no other claim speaks to. Silence is no agreement."""
    claims = meeting.claims
    answered = {normalise(id_) for _, c in claims.values() for id_ in (*c.opposes, *c.concedes)}
    return [
        (hat, claim)
        for key, (hat, claim) in claims.items()
        if hat in _WARNING_HATS and key not in answered and not (claim.opposes or claim.concedes)
    ]


def blind_spots(meeting: Meeting) -> list[BlindSpot]:
    named = {
        text: hat
        for (hat, _), contribution in meeting.speeches.items()
        for text in contribution.blind_spots
    }
    undiscussed = dimensions.undiscussed(meeting)
    return [
        *(BlindSpot(Text(text), hat) for text, hat in named.items()),
        *(BlindSpot(words.DIMENSIONS[name], "computed", name) for name in undiscussed),
    ]


def warnings(hat: str, round_: int, contribution: Contribution) -> list[Text]:
    """Warn if a hat left its role, or sent fields that are ignored."""
    found = []
    # In the clash each side must address the other's case, so its role is not checked there.
    if round_ != CLASH_ROUND and (off_role := ROLES[hat].warning(contribution.all_words)):
        found.append(off_role)
    unknown = [name for name in contribution.unknown_fields if name not in ("hat", "round")]
    if hat != "blue":
        unknown += [name for name in ("criteria", "options", "scores") if contribution.extra(name)]
    if unknown:
        found.append(words.UNKNOWN_FIELDS.format(names=COMMA.join(unknown)))
    return found


def unread_scores(cells: Iterable[criteria.Cell], contribution: Contribution) -> Text | None:
    """Warn of requested scores that are missing or unreadable. A null counts as an answer."""
    ratings = criteria.ratings_in(contribution.extra("scores"))
    unread = [
        " / ".join(pair)
        for pair in cells
        if (rating := ratings.get(criteria.cell(*pair), criteria.Rating())).score is None
        and not rating.declined
    ]
    return words.UNREAD_SCORES.format(names=COMMA.join(unread)) if unread else None


def only_claims(contribution: Contribution) -> bool:
    """Whether the speech merely repeats the claims, and so need not be shown beside them."""
    return contribution.speech == " ".join(claim.text for claim in contribution.claims)
