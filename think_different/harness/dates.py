"""Parses dates and times of day, keeping every interpretation of an ambiguous one."""

import re
from dataclasses import dataclass
from datetime import date

Day = tuple[str, int, int]
"""The year as written, which may have two digits or none, then the month and the day."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_YEAR = r"(?:(?:,? |[-/])\d{4}|[-/]\d\d|,? \d\d(?=\.?$))?"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/](?:\d\d){1,2}|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    r"|(?:\d{4} ?年 ?)?\d\d? ?月 ?\d\d? ?[日号]"
    rf"|{_DAY}\.?(?: of |[-/ ]){_MONTH}{_YEAR}|{_MONTH}[-/ ]{_DAY}{_YEAR}"
)
_TIME = (
    r"(?P<hour>[01]?\d|2[0-3])(?=:\d\d| ?[ap]\.?m\b)(?::(?P<minute>[0-5]\d))?"
    r"(?::(?P<second>[0-5]\d)(?:\.0+)?)?(?: ?(?P<half>[ap])\.?m\b\.?)?"
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? "
# Left to `re` to compile at first use, which spares every start-up.
_MOMENT = (
    rf"(?ia)(?<![\w./:-])(?=\w)(?:(?:{_WEEKDAY})?(?P<date>{_DATE}))?"
    rf"(?:(?(date)(?:T|,? (?:at )?)){_TIME}Z?)?(?![./:-]?\d)"
)
_NOON = 12 * 3600
_LEAP_YEAR = 2000


@dataclass(frozen=True, slots=True)
class Moment:
    """A date, a time in seconds, or both. `01/02/2024` has two `days`, and `3:30` two `times`."""

    days: tuple[Day, ...]
    times: tuple[int, ...]

    def is_same(self, other: "Moment") -> bool | None:
        """Whether the two are the same, or None if that depends on how one is read."""
        parts = (_same_days(self.days, other.days), _same_times(self.times, other.times))
        if False in parts:
            return False
        return None if None in parts else True


def read_moment(text: str) -> Moment | None:
    match = re.fullmatch(_MOMENT, text)
    return _moment(match) if match else None


def moments_in(text: str) -> dict[str, Moment]:
    """Find the dates and times in prose, by their spelling."""
    found = ((match[0], _moment(match)) for match in re.finditer(_MOMENT, text) if match[0])
    return {spelling: moment for spelling, moment in found if moment}


def _moment(match: re.Match[str]) -> Moment | None:
    possible = _possible_days(match["date"]) if match["date"] else []
    days = tuple(dict.fromkeys(filter(_is_valid_day, possible)))
    times = _possible_times(match) if match["hour"] else ()
    if match["date"] and not days:
        return None
    # A spreadsheet writes midnight after a date that has no time.
    return Moment(days, () if days and times == (0,) else times)


def _possible_days(text: str) -> list[Day]:
    numbers = re.findall(r"\d+", text)
    if month := re.search(f"(?i){_MONTH}", text):
        year = numbers[1] if len(numbers) > 1 else ""
        return [(year, _MONTHS.index(month[0][:3].lower()) + 1, int(numbers[0]))]
    if len(numbers) == 2:
        return [("", int(numbers[0]), int(numbers[1]))]
    first, second, third = numbers
    year_first = (first, int(second), int(third))
    if len(first) == 4:
        return [year_first]
    day_first, month_first = (third, int(second), int(first)), (third, int(first), int(second))
    if "." in text:
        return [day_first]
    if "-" in text and len(first) == len(third) == 2:
        return [month_first, day_first, year_first]
    return [month_first, day_first]


def _is_valid_day(day: Day) -> bool:
    try:
        date(int(day[0] or 0) or _LEAP_YEAR, *day[1:])
    except ValueError:
        return False
    return True


def _possible_times(match: re.Match[str]) -> tuple[int, ...]:
    hour = int(match["hour"])
    seconds = hour * 3600 + int(match["minute"] or 0) * 60 + int(match["second"] or 0)
    if match["half"]:
        return (seconds % _NOON + (_NOON if match["half"].lower() == "p" else 0),)
    if hour > 12 or match["hour"].startswith("0"):
        return (seconds,)
    return seconds % _NOON, seconds % _NOON + _NOON


def _same_days(ours: tuple[Day, ...], theirs: tuple[Day, ...]) -> bool | None:
    # Two spellings with the same numbers in the same order agree, whichever order that is.
    if len(ours) == len(theirs) and all(map(_same_day, ours, theirs)):
        return True
    if ours and theirs and all(_same_day(a, b) is False for a in ours for b in theirs):
        return False
    return None


def _same_day(ours: Day, theirs: Day) -> bool | None:
    short, long = sorted((ours[0], theirs[0]), key=len)
    if ours[1:] != theirs[1:] or not long.endswith(short):
        return False
    return None if long and not short else True


def _same_times(ours: tuple[int, ...], theirs: tuple[int, ...]) -> bool | None:
    if ours == theirs:
        return True
    return False if ours and theirs and {*ours}.isdisjoint(theirs) else None
