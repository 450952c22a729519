"""Turns the facts, options and criteria that a user adds into records, skipping known ones."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from think_different.council import criteria as reading
from think_different.council.meeting import CriteriaRecord, FactsRecord, Meeting, Record
from think_different.errors import UsageError
from think_different.locales import COMMA
from think_different.locales import council as words
from think_different.text import fold, within_limit


@dataclass(frozen=True, slots=True)
class Added:
    """What the person adds to a meeting: facts, options and criteria, singly or in comma lists."""

    facts: Sequence[str] = ()
    choices: Sequence[str] = ()
    option_lists: Sequence[str] = ()
    criteria: Sequence[str] = ()
    criteria_lists: Sequence[str] = ()
    drop: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any(astuple(self))

    def records_for(self, meeting: Meeting) -> list[Record]:
        records = (_new_facts(meeting, self.facts), _new_criteria(meeting, self))
        return [record for record in records if record]


def _new_facts(meeting: Meeting, facts: Sequence[str]) -> FactsRecord | None:
    """Record the new facts. Only the last batch counts as known: an older one may be restated."""
    within_limit("".join([meeting.question, *meeting.facts, *facts]))
    distinct = reading.distinct(facts)
    if facts and not distinct:
        raise UsageError(words.NEEDS_FACT)
    latest = next((r.facts for r in reversed(meeting.records) if isinstance(r, FactsRecord)), ())
    new = tuple(fact for fact in distinct if fold(fact) not in map(fold, latest))
    return FactsRecord(facts=new) if new else None


def _new_criteria(meeting: Meeting, added: Added) -> CriteriaRecord | None:
    names = reading.distinct([*meeting.options, *added.choices, *reading.split(added.option_lists)])
    # A comma may be part of one name, but not between two weights.
    lists = [*added.criteria_lists, *(text for text in added.criteria if text.count("=") > 1)]
    single = reading.distinct(text for text in added.criteria if text not in lists)
    weights = reading.with_weights(meeting.criteria, [*single, *reading.split(lists)])
    known = [*names, *(criterion.name for criterion in weights)]
    for name in added.drop:
        if fold(name) not in map(fold, known):
            raise UsageError(words.NOT_IN_TABLE.format(name=name, names=COMMA.join(known)))
    dropped = set(map(fold, added.drop))
    record = CriteriaRecord(
        options=tuple(name for name in names if fold(name) not in dropped),
        criteria=tuple(criterion for criterion in weights if fold(criterion.name) not in dropped),
    )
    if record.criteria and not any(criterion.weight for criterion in record.criteria):
        raise UsageError(words.NO_WEIGHT)
    if max(len(record.options), len(record.criteria)) > reading.MAX_NAMES:
        raise UsageError(words.TOO_MANY_TO_WEIGH.format(limit=reading.MAX_NAMES))
    is_unchanged = (record.options, record.criteria) == (meeting.options, meeting.criteria)
    return None if is_unchanged else record
