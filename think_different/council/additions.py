"""Turns what a person adds to a council into records. What it already knows makes none."""

from collections.abc import Sequence

from think_different.council import criteria as reading
from think_different.council.meeting import Meeting, Told, Weighed
from think_different.errors import UsageError
from think_different.locales import COMMA
from think_different.locales import council as words
from think_different.text import fold, within_limit


def told(meeting: Meeting, facts: Sequence[str]) -> Told | None:
    """Only the latest facts count as known: an older one, said again, undoes what came since."""
    within_limit("".join([meeting.question, *meeting.facts, *facts]))
    given = reading.distinct(facts)
    if facts and not given:
        raise UsageError(words.NEEDS_FACT)
    last = next((r.facts for r in reversed(meeting.records) if isinstance(r, Told)), ())
    new = tuple(fact for fact in given if fold(fact) not in map(fold, last))
    return Told(facts=new) if new else None


def weighed(
    meeting: Meeting,
    choices: Sequence[str] = (),
    option_lists: Sequence[str] = (),
    criteria: Sequence[str] = (),
    criteria_lists: Sequence[str] = (),
    drop: Sequence[str] = (),
) -> Weighed | None:
    names = reading.distinct([*meeting.options, *choices, *reading.split(option_lists)])
    # A comma may be part of one name, but not between two weights.
    lists = [*criteria_lists, *(each for each in criteria if each.count("=") > 1)]
    single = reading.distinct(each for each in criteria if each not in lists)
    weights = reading.with_weights(meeting.criteria, [*single, *reading.split(lists)])
    known = [*names, *(each.name for each in weights)]
    for name in drop:
        if fold(name) not in map(fold, known):
            raise UsageError(words.NOT_IN_TABLE.format(name=name, names=COMMA.join(known)))
    dropped = set(map(fold, drop))
    record = Weighed(
        options=tuple(name for name in names if fold(name) not in dropped),
        criteria=tuple(each for each in weights if fold(each.name) not in dropped),
    )
    if record.criteria and not any(each.weight for each in record.criteria):
        raise UsageError(words.NO_WEIGHT)
    if max(len(record.options), len(record.criteria)) > reading.MOST:
        raise UsageError(words.TOO_MANY_TO_WEIGH.format(limit=reading.MOST))
    return (
        None if (record.options, record.criteria) == (meeting.options, meeting.criteria) else record
    )
