"""A meeting is its records, in order. Nothing in them is ever replaced."""

import copy
import re
import unicodedata
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from think_different.council import criteria
from think_different.council.contribution import Claim, Contribution
from think_different.council.criteria import Cell, Criterion, Mark
from think_different.council.weighing import Table
from think_different.errors import UsageError
from think_different.harness.events import FrozenModel
from think_different.locales import council as words
from think_different.markers import HATS

MOST_QUESTIONS = 3
CLASH = 2

_DECLINED = ("skip", "none", "跳过")
_ANSWER_NUMBER = r"(?<![^\s;,。])[QqAa]?([1-3])[.):、](?!\d)[ \t]*(?=\S)"

Hat = Annotated[str, Field(pattern=f"^({'|'.join(HATS)})$")]


class Spoke(FrozenModel):
    type: Literal["speech"] = "speech"
    hat: Hat
    round: int
    contribution: Contribution


class Asked(FrozenModel):
    """Questions for the person, besides those in white's contribution."""

    type: Literal["asked"] = "asked"
    questions: tuple[str, ...]


class Answered(FrozenModel):
    """An empty `text` declines to answer."""

    type: Literal["answered"] = "answered"
    questions: tuple[str, ...]
    text: str

    @classmethod
    def of(cls, questions: tuple[str, ...], reply: str) -> "Answered":
        declined = reply.strip(" .。\r\n").casefold() in _DECLINED
        return cls(questions=questions, text="" if declined else reply)


class Questioned(FrozenModel):
    type: Literal["questioned"] = "questioned"
    hat: Hat
    round: int
    text: str


class Told(FrozenModel):
    """New facts from the person. If any hat has spoken, the council sits again."""

    type: Literal["facts"] = "facts"
    facts: tuple[str, ...]


class Weighed(FrozenModel):
    """All the person's options and criteria, as they stand from here on."""

    type: Literal["weighed"] = "weighed"
    options: tuple[str, ...] = ()
    criteria: tuple[Criterion, ...] = ()


Record = Spoke | Asked | Answered | Questioned | Told | Weighed
RECORDS = TypeAdapter(list[Annotated[Record, Field(discriminator="type")]])


def key(claim_id: str) -> str:
    return unicodedata.normalize("NFKC", claim_id).casefold()


class Meeting:
    """The latest sitting. Each `earlier` one is the meeting as it stood when a new fact came."""

    def __init__(self, question: str) -> None:
        self.question = question
        self.records: list[Record] = []
        self.earlier: tuple[Meeting, ...] = ()
        self.facts: tuple[str, ...] = ()
        self.answered: Answered | None = None
        self.weighed = Weighed()
        self.options: tuple[str, ...] = ()
        self.criteria: tuple[Criterion, ...] = ()
        self._begin({})

    def _begin(self, follow_ups: dict[tuple[str, int], str]) -> None:
        self.speeches: dict[tuple[str, int], Contribution] = {}
        self.first_try: Contribution | None = None
        self.follow_ups = follow_ups
        self.white_goes_again = False
        self.scorings: list[tuple[str, int]] = []
        self._marks: dict[Cell, Mark] = {}
        self._asked: list[str] = []

    @property
    def sitting(self) -> int:
        return len(self.earlier) + 1

    @property
    def is_finished(self) -> bool:
        turns = [*((hat, 1) for hat in HATS), ("black", CLASH), ("yellow", CLASH)]
        return all(turn in self.speeches for turn in turns) and not self.white_goes_again

    @property
    def before(self) -> "Meeting | None":
        """The last sitting that was finished."""
        return next((each for each in reversed(self.earlier) if each.is_finished), None)

    @property
    def new_facts(self) -> tuple[str, ...]:
        return self.facts[len(self.before.facts) if self.before else 0 :]

    @property
    def table(self) -> Table | None:
        if len(self.options) < 2 or not self.criteria:
            return None
        return Table(self.options, self.criteria, self._marks)

    @property
    def to_score(self) -> list[Cell]:
        """Each option and criterion that blue has not been asked about in this sitting."""
        pairs = [(o, c.name) for o in self.options for c in self.criteria] if self.table else []
        return [pair for pair in pairs if criteria.cell(*pair) not in self._marks]

    @property
    def claims(self) -> dict[str, tuple[str, Claim]]:
        """Each claim with its hat, by the key of its id."""
        return {
            key(c.id): (hat, c)
            for (hat, _), contribution in self.speeches.items()
            for c in contribution.claims
        }

    @property
    def for_the_person(self) -> tuple[str, ...]:
        """The person is asked once."""
        white = self.speeches.get(("white", 1))
        decisive = [each.text for each in white.questions if each.decisive] if white else []
        return (
            () if self.answered else tuple(dict.fromkeys(self._asked or decisive))[:MOST_QUESTIONS]
        )

    @property
    def waits(self) -> bool:
        """Once another hat has spoken, the meeting has gone on without the answers."""
        return bool(self.for_the_person) and all(hat == "white" for hat, _ in self.speeches)

    def open_questions(self) -> Iterator[tuple[str, str]]:
        """Each question that has no answer, with the hat that raised it."""
        put = self.answered.questions if self.answered else ()
        text = unicodedata.normalize("NFKC", self.answered.text) if self.answered else ""
        is_list = re.search(rf"(?m)^[^\S\n]*{_ANSWER_NUMBER}", text)
        numbered = {int(n) for n in re.findall(_ANSWER_NUMBER, text)} if is_list else set()
        seen = {key(q) for n, q in enumerate(put, 1) if text and (n in numbered or not numbered)}
        # In a later sitting a fact may have settled them, so only a hat keeps them open.
        put = () if self.before and self.before.answered else put
        raised = [("white", question) for question in (*put, *self._asked)]
        earlier = [(("white", 0), self.first_try)] if self.first_try else []
        for (hat, _), contribution in (*earlier, *self.speeches.items()):
            raised += [(hat, question.text) for question in contribution.questions]
        for hat, question in raised:
            if key(question) not in seen:
                seen.add(key(question))
                yield hat, question

    def next_round(self) -> int:
        return max([CLASH, *(round_ for _, round_ in (*self.speeches, *self.follow_ups))]) + 1

    def add(self, record: Record) -> None:
        """Take a record, or raise `UsageError` and stay as it was."""
        match record:
            case Spoke():
                self._hear(record)
            case Asked():
                if self.answered:
                    raise UsageError(words.ALREADY_ANSWERED)
                asked = list(dict.fromkeys([*self._asked, *record.questions]))
                if len(asked) > MOST_QUESTIONS:
                    raise UsageError(words.TOO_MANY_QUESTIONS.format(limit=MOST_QUESTIONS))
                self._asked = asked
            case Answered():
                if not self.for_the_person:
                    raise UsageError(
                        words.ALREADY_ANSWERED if self.answered else words.NOTHING_ASKED
                    )
                self.answered = record
                self.white_goes_again = bool(record.text) and ("white", 1) in self.speeches
            case Questioned():
                if (record.hat, 1) not in self.speeches:
                    raise UsageError(words.NOT_SPOKEN_YET.format(hat=HATS[record.hat].label))
                if record.round <= CLASH or (record.hat, record.round) in {
                    *self.follow_ups,
                    *self.speeches,
                }:
                    raise UsageError(
                        words.ROUND_TAKEN.format(
                            hat=HATS[record.hat].label, round=record.round, free=self.next_round()
                        )
                    )
                self.follow_ups[record.hat, record.round] = record.text
            case Told():
                if self.speeches:
                    self.earlier += (copy.copy(self),)
                    self._begin(
                        {t: q for t, q in self.follow_ups.items() if t not in self.speeches}
                    )
                self.facts += record.facts
            case Weighed():
                self.weighed, self.options, self.criteria = record, record.options, record.criteria
        self.records.append(record)

    def claims_beside(self, hat: str, round_: int) -> dict[str, tuple[str, Claim]]:
        """The claims that stand once this turn is taken, its own aside."""
        replaced = self.speeches.get((hat, round_))
        own = {key(claim.id) for claim in replaced.claims} if replaced else set()
        return {k: v for k, v in self.claims.items() if k not in own}

    def check_links(self, hat: str, round_: int, contribution: Contribution) -> None:
        others = self.claims_beside(hat, round_)
        known = set(others)
        for claim in contribution.claims:
            if key(claim.id) in known:
                raise UsageError(words.DUPLICATE_ID.format(id=claim.id))
            known.add(key(claim.id))
        # White's second try may not drop a claim that another hat has since linked to.
        for claim in (*contribution.claims, *(claim for _, claim in others.values())):
            for target in (*claim.opposes, *claim.concedes):
                if key(target) not in known or key(target) == key(claim.id):
                    raise UsageError(words.NO_SUCH_CLAIM.format(id=claim.id, target=target))

    def _hear(self, record: Spoke) -> None:
        turn = (record.hat, record.round)
        again = turn == ("white", 1) and self.white_goes_again
        if turn in self.speeches and not again:
            raise UsageError(
                words.ROUND_TAKEN.format(
                    hat=HATS[record.hat].label, round=record.round, free=self.next_round()
                )
            )
        self.check_links(*turn, record.contribution)
        if again:
            self.first_try, self.white_goes_again = self.speeches[turn], False
        is_asked = bool(self.to_score) and self.is_finished and record.round == self.next_round()
        self.speeches[turn] = record.contribution
        if record.hat == "blue":
            self._take_scores(record, is_asked)

    def _take_scores(self, record: Spoke, is_asked: bool) -> None:
        """Blue may read options and criteria in the person's words, but never replace theirs."""
        said = record.contribution
        if len(self.options) < 2:
            self.options = criteria.distinct(
                (*self.options, *criteria.options_in(said.extra("options")))
            )
        self.criteria = self.criteria or criteria.criteria_in(said.extra("criteria"))
        marks = criteria.marks_in(said.extra("scores"))
        if self.table and (marks or is_asked):
            self._marks |= {criteria.cell(*pair): Mark() for pair in self.to_score} | marks
            if record.round > CLASH and (record.hat, record.round) not in self.follow_ups:
                self.scorings.append((record.hat, record.round))
