"""Reads what a test runner printed: how many tests passed, and the lines that say what failed."""

import re

from think_different.paradigms.checking import tail_of

_PASSED, _FAILED = r"pass(?:ed|ing|es)?", r"fail(?:ed|ing|ures?)?|errors?"
_TOTAL = r"(?im)^ran (\d{1,9}) tests?|\b(\d{1,9}) (?:examples?|runs?),|tests run: (\d{1,9})"
_PASSING_LINE = r"(?m)^\W*(?:ok|OK|PASS(?:ED)?)\b|^\s*[✓✔]"
_FAILING_LINE = r"(?m)^\W*(?:not ok|FAIL(?:ED)?|ERROR)\b|^\s*[✗✘×]|(?i:\berror\b[\w\[\] ]{0,12}:)"
_TELLING = r"^\W*(?:not ok|FAIL|ERROR)|\w*Error\b|\berror:|\d failed|# fail|panicked"
_SUMMARY_LINES = 12


def tally(output: str) -> tuple[int, int]:
    """The counts in a runner's summary, or else of the lines that report a test."""
    summary = "\n".join(output.splitlines()[-_SUMMARY_LINES:])
    passed, failed = _count(_PASSED, summary), _count(_FAILED, summary)
    if passed is None and failed is None:
        return len(re.findall(_PASSING_LINE, output)), len(re.findall(_FAILING_LINE, output))
    if passed is None and (total := re.search(_TOTAL, summary)):
        passed = int(next(filter(None, total.groups()))) - (failed or 0)
    return max(passed or 0, 0), failed or 0


def excerpt(output: str) -> str:
    """The lines that tell of a failure, or else the last, as a gate shows them."""
    telling = [line for line in output.splitlines() if re.search(_TELLING, line)]
    return tail_of("\n".join(dict.fromkeys(telling)) or output)


def _count(word: str, summary: str) -> int | None:
    """Add up `3 failed`, `failures=3` and `# fail 3`, on the last line that has any."""
    pattern = (
        rf"(?i)(?<![\w=.])(\d{{1,9}}) (?:{word})\b"
        rf"|(?:\b(?:{word})(?:=|: )|[#ℹ] (?:{word}) )(\d{{1,9}})"
    )
    for line in reversed(summary.splitlines()):
        if found := re.findall(pattern, line):
            return sum(int(before or after) for before, after in found)
    return None
