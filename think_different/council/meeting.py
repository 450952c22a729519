"""A council meeting's state, built by replaying its append-only records.

A meeting has one or more sittings. In each, the six hats speak in round 1, black and yellow
argue in round 2 (the clash), and later rounds hold scoring and follow-up questions.
"""

import copy
import re
import unicodedata
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from think_different.council import criteria
from think_different.council.contribution import Claim, Contribution
from think_different.council.criteria import Cell, Criterion, Rating
from think_different.council.weighing import Table
from think_different.errors import UsageError
from think_different.harness.events import FrozenModel
from think_different.locales import council as words
from think_different.markers import HATS

_MAX_QUESTIONS = 3
CLASH_ROUND = 2

_DECLINED = ("skip", "none", "跳过")
_ANSWER_NUMBER = r"(?<![^\s;,。])[QqAa]?([1-3])[.):、](?!\d)[ \t]*(?=\S)"

Hat = Annotated[str, Field(pattern=f"^({'|'.join(HATS)})$")]


class SpeechRecord(FrozenModel):
    """The record of a hat's contribution in one round."""

    type: Literal["speech"] = "speech"
    hat: Hat
    round: int
    contribution: Contribution


class QuestionsRecord(FrozenModel):
    """The record of questions for the user, besides those in white's contribution."""

    type: Literal["asked"] = "asked"
    questions: tuple[str, ...]


class AnswersRecord(FrozenModel):
    """The record of the user's answers. An empty `text` declines to answer."""

    type: Literal["answered"] = "answered"
    questions: tuple[str, ...]
    text: str

    @classmethod
    def of(cls, questions: tuple[str, ...], reply: str) -> "AnswersRecord":
        declined = reply.strip(" .。\r\n").casefold() in _DECLINED
        return cls(questions=questions, text="" if declined else reply)

    @property
    def settled(self) -> list[str]:
        """The questions that the text answers: those that it numbers, or else all."""
        text = unicodedata.normalize("NFKC", self.text)
        if not re.search(rf"(?m)^[^\S\n]*{_ANSWER_NUMBER}", text):
            return list(self.questions) if text else []
        numbers = set(map(int, re.findall(_ANSWER_NUMBER, text)))
        return [question for n, question in enumerate(self.questions, 1) if n in numbers]


class FollowUpRecord(FrozenModel):
    """The record of the user's follow-up question to one hat."""

    type: Literal["questioned"] = "questioned"
    hat: Hat
    round: int
    text: str


class FactsRecord(FrozenModel):
    """The record of new facts from the user. If any hat has spoken, a new sitting starts."""

    type: Literal["facts"] = "facts"
    facts: tuple[str, ...]


class CriteriaRecord(FrozenModel):
    """The record of the user's options and criteria, which replace any earlier ones."""

    type: Literal["weighed"] = "weighed"
    options: tuple[str, ...] = ()
    criteria: tuple[Criterion, ...] = ()


Record = (
    SpeechRecord | QuestionsRecord | AnswersRecord | FollowUpRecord | FactsRecord | CriteriaRecord
)
RECORDS = TypeAdapter(list[Annotated[Record, Field(discriminator="type")]])


def normalise(claim_id: str) -> str:
    """Normalise a claim's id, or other text, for comparison."""
    return unicodedata.normalize("NFKC", claim_id).casefold()


class Meeting:
    """The state of the latest sitting. `earlier` holds a snapshot of each one before it."""

    def __init__(self, question: str) -> None:
        self.question = question
        self.records: list[Record] = []
        self.earlier: tuple[Meeting, ...] = ()
        self.facts: tuple[str, ...] = ()
        self.answered: AnswersRecord | None = None
        self.weighed = CriteriaRecord()
        self.options: tuple[str, ...] = ()
        self.criteria: tuple[Criterion, ...] = ()
        self._start_sitting({})

    def _start_sitting(self, follow_ups: dict[tuple[str, int], str]) -> None:
        self.speeches: dict[tuple[str, int], Contribution] = {}
        self.first_try: Contribution | None = None
        self.follow_ups = follow_ups
        self.white_goes_again = False
        self.scorings: list[tuple[str, int]] = []
        self._ratings: dict[Cell, Rating] = {}
        self._asked: list[str] = []

    @property
    def sitting(self) -> int:
        return len(self.earlier) + 1

    @property
    def is_finished(self) -> bool:
        turns = [(hat, 1) for hat in HATS] + [("black", CLASH_ROUND), ("yellow", CLASH_ROUND)]
        return all(turn in self.speeches for turn in turns) and not self.white_goes_again

    @property
    def before(self) -> "Meeting | None":
        """The last earlier sitting that was finished."""
        return next((sitting for sitting in reversed(self.earlier) if sitting.is_finished), None)

    @property
    def new_facts(self) -> tuple[str, ...]:
        return self.facts[len(self.before.facts) if self.before else 0 :]

    @property
    def table(self) -> Table | None:
        if len(self.options) < 2 or not self.criteria:
            return None
        return Table(self.options, self.criteria, self._ratings)

    @property
    def to_score(self) -> list[Cell]:
        """The (option, criterion) pairs that blue has yet to score in this sitting."""
        pairs = [(o, c.name) for o in self.options for c in self.criteria] if self.table else []
        return [pair for pair in pairs if criteria.cell(*pair) not in self._ratings]

    @property
    def claims(self) -> dict[str, tuple[str, Claim]]:
        """Each claim with its hat, by its normalised id."""
        return {
            normalise(claim.id): (hat, claim)
            for (hat, _), contribution in self.speeches.items()
            for claim in contribution.claims
        }

    @property
    def questions_for_user(self) -> tuple[str, ...]:
        """The questions to put to the user, who is asked only once."""
        if self.answered:
            return ()
        white = self.speeches.get(("white", 1))
        decisive = [q.text for q in white.questions if q.decisive] if white else []
        return tuple(dict.fromkeys(self._asked or decisive))[:_MAX_QUESTIONS]

    @property
    def awaits_answers(self) -> bool:
        """Whether it waits for the user's answers, which it does only until another hat speaks."""
        return bool(self.questions_for_user) and all(hat == "white" for hat, _ in self.speeches)

    def open_questions(self) -> Iterator[tuple[str, str]]:
        """Each question that has no answer, with the hat that raised it."""
        asked = self.answered.questions if self.answered else ()
        # In a later sitting a fact may have settled them, so only a hat keeps them open.
        if self.before and self.before.answered:
            asked = ()
        raised = [("white", question) for question in (*asked, *self._asked)]
        if self.first_try:
            raised += [("white", question.text) for question in self.first_try.questions]
        for (hat, _), contribution in self.speeches.items():
            raised += [(hat, question.text) for question in contribution.questions]
        seen = set(map(normalise, self.answered.settled)) if self.answered else set()
        for hat, question in raised:
            if normalise(question) not in seen:
                seen.add(normalise(question))
                yield hat, question

    def next_round(self) -> int:
        return max([CLASH_ROUND, *(round_ for _, round_ in (*self.speeches, *self.follow_ups))]) + 1

    def add(self, record: Record) -> None:
        """Apply a record, or raise `UsageError` and change nothing."""
        match record:
            case SpeechRecord():
                self._add_speech(record)
            case QuestionsRecord():
                if self.answered:
                    raise UsageError(words.ALREADY_ANSWERED)
                asked = list(dict.fromkeys([*self._asked, *record.questions]))
                if len(asked) > _MAX_QUESTIONS:
                    raise UsageError(words.TOO_MANY_QUESTIONS.format(limit=_MAX_QUESTIONS))
                self._asked = asked
            case AnswersRecord():
                if self.answered:
                    raise UsageError(words.ALREADY_ANSWERED)
                if not self.questions_for_user:
                    raise UsageError(words.NOTHING_ASKED)
                self.answered = record
                self.white_goes_again = bool(record.text) and ("white", 1) in self.speeches
            case FollowUpRecord():
                if (record.hat, 1) not in self.speeches:
                    raise UsageError(words.NOT_SPOKEN_YET.format(hat=HATS[record.hat].label))
                turn = (record.hat, record.round)
                if record.round <= CLASH_ROUND or turn in self.follow_ups or turn in self.speeches:
                    raise self._round_taken_error(*turn)
                self.follow_ups[turn] = record.text
            case FactsRecord():
                if self.speeches:
                    self.earlier += (copy.copy(self),)
                    pending = {t: q for t, q in self.follow_ups.items() if t not in self.speeches}
                    self._start_sitting(pending)
                self.facts += record.facts
            case CriteriaRecord():
                self.weighed = record
                self.options, self.criteria = record.options, record.criteria
        self.records.append(record)

    def claims_except(self, hat: str, round_: int) -> dict[str, tuple[str, Claim]]:
        """Return all claims but those of the given turn, which a new speech would replace."""
        replaced = self.speeches.get((hat, round_))
        replaced_ids = {normalise(claim.id) for claim in replaced.claims} if replaced else set()
        return {k: v for k, v in self.claims.items() if k not in replaced_ids}

    def check_links(self, hat: str, round_: int, contribution: Contribution) -> None:
        """Raise `UsageError` for a duplicate claim id, or a link to a claim that does not exist."""
        others = self.claims_except(hat, round_)
        known = set(others)
        for claim in contribution.claims:
            if normalise(claim.id) in known:
                raise UsageError(words.DUPLICATE_ID.format(id=claim.id))
            known.add(normalise(claim.id))
        # White's second try may not drop a claim that another hat has since linked to.
        for claim in (*contribution.claims, *(claim for _, claim in others.values())):
            for target in (*claim.opposes, *claim.concedes):
                if normalise(target) not in known or normalise(target) == normalise(claim.id):
                    raise UsageError(words.NO_SUCH_CLAIM.format(id=claim.id, target=target))

    def _round_taken_error(self, hat: str, round_: int) -> UsageError:
        label, free = HATS[hat].label, self.next_round()
        return UsageError(words.ROUND_TAKEN.format(hat=label, round=round_, free=free))

    def _add_speech(self, record: SpeechRecord) -> None:
        turn = (record.hat, record.round)
        is_second_try = turn == ("white", 1) and self.white_goes_again
        if turn in self.speeches and not is_second_try:
            raise self._round_taken_error(*turn)
        self.check_links(*turn, record.contribution)
        if is_second_try:
            self.first_try = self.speeches[turn]
            self.white_goes_again = False
        is_scoring = bool(self.to_score) and self.is_finished and record.round == self.next_round()
        self.speeches[turn] = record.contribution
        if record.hat == "blue":
            self._add_scores(record, is_scoring)

    def _add_scores(self, record: SpeechRecord, is_scoring: bool) -> None:
        """Record blue's scores, and its options and criteria where the user gave none."""
        speech = record.contribution
        if len(self.options) < 2:
            named = criteria.options_in(speech.extra("options"))
            self.options = criteria.distinct((*self.options, *named))
        self.criteria = self.criteria or criteria.criteria_in(speech.extra("criteria"))
        ratings = criteria.ratings_in(speech.extra("scores"))
        if self.table and (ratings or is_scoring):
            self._ratings |= {criteria.cell(*pair): Rating() for pair in self.to_score} | ratings
            if record.round > CLASH_ROUND and (record.hat, record.round) not in self.follow_ups:
                self.scorings.append((record.hat, record.round))
