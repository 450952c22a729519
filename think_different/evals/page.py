"""The scores as tables, a chart and plain sentences."""

from collections.abc import Iterator, Sequence

from think_different.evals.advice import name_of
from think_different.evals.statistics import Difference
from think_different.evals.summary import Score
from think_different.locales import Language, Text
from think_different.locales import evals as words
from think_different.session.listings import columns

_WIDTH = 40
_MUCH_LONGER = 1.2


def as_text(scores: Sequence[Score], language: Language) -> str:
    chart = [[name_of(s)[language], _bar(*q)] for s in scores if (q := quality(s, scores))]
    chart.append(["", f"0%{'50%':^{_WIDTH - 5}}100%"])
    found = "\n".join(line[language] for line in findings(scores))
    return "\n\n".join(
        filter(None, (*map(columns, tables(scores, language)), columns(chart), found))
    )


def tables(scores: Sequence[Score], language: Language) -> list[list[list[str]]]:
    """One table of what was scored and spent, and with a judge one of its verdicts."""
    skipped = 0 if scores[0].total else 4
    heads = [each[language] for each in words.COLUMNS[skipped:]]
    made = [[["", *heads], *([name_of(s)[language], *_cells(s)[skipped:]] for s in scores)]]
    if is_judged(scores):
        rows = [[name_of(s)[language], *_verdicts(s)] for s in scores if not s.matches]
        made.append([["", *(each[language] for each in words.JUDGE_COLUMNS)], *rows])
    return made


def is_judged(scores: Sequence[Score]) -> bool:
    return any(score.judged for score in scores)


def quality(score: Score, scores: Sequence[Score]) -> tuple[float, float, float] | None:
    """What is plotted, with its interval: the judge's preference, or else the accuracy."""
    if score.judged:
        return score.judged.preference, *score.judged.interval
    if is_judged(scores):
        return (0.5, 0.5, 0.5) if score is scores[0] else None
    return (score.accuracy or 0, *score.interval) if score.interval else None


def findings(scores: Sequence[Score]) -> Iterator[Text]:
    baseline = name_of(scores[0])
    for score in scores:
        name = name_of(score)
        if score.difference and not score.matches:
            yield _compared(name, baseline, score.difference)
        if score.difference_from_vote:
            yield _compared(name, words.ITS_VOTE, score.difference_from_vote)
        if judged := score.judged:
            verdict = _verdict(judged.within_noise, judged.preference > 0.5)
            yield words.JUDGED.format(arm=name, rival=baseline, j=judged, verdict=verdict)
            ratio = score.mean_length / max(scores[0].mean_length, 1)
            if ratio > _MUCH_LONGER and judged.wins > judged.losses:
                yield words.LONGER.format(arm=name, ratio=ratio)
            if cause := next((m.why for m in score.items if m.judged == "failed" and m.why), None):
                yield words.JUDGE_FAILED.format(arm=name, cause=cause)
        if cause := next((mark.error for mark in score.items if mark.error), None):
            yield words.FAILURES.format(arm=name, n=score.failed, cause=cause)
        if score.cut:
            yield words.CUT.format(arm=name, n=score.cut)


def _cells(score: Score) -> list[str]:
    return [
        f"{score.correct}/{score.total}",
        _share(score.accuracy or 0, *score.interval) if score.interval else "",
        f"{score.difference.value * 100:+.0f}" if score.difference else "",
        str(score.unreadable),
        str(score.failed),
        str(score.calls),
        f"{score.tokens:,}",
        "–" if score.cost is None else f"${score.cost:.3g}",
        f"{score.seconds:.0f} s",
    ]


def _verdicts(score: Score) -> list[str]:
    length = f"{score.mean_length:,.0f}"
    if not (j := score.judged):
        return [*[""] * 5, length]
    counts = (j.wins, j.ties, j.losses, j.unreadable)
    return [*map(str, counts), _share(j.preference, *j.interval), length]


def _share(share: float, low: float, high: float) -> str:
    return f"{share:.0%} ({low * 100:.0f}–{high * 100:.0f})"


def _bar(*shares: float) -> str:
    mark, low, high = (round(share * _WIDTH) for share in shares)
    cells = ("●" if n == mark else "━" if low <= n <= high else "·" for n in range(_WIDTH + 1))
    return "".join(cells)


def _compared(name: Text, rival: Text, difference: Difference) -> Text:
    verdict = _verdict(difference.within_noise, difference.value > 0)
    points = difference.value * 100
    return words.COMPARED.format(
        arm=name, rival=rival, points=points, d=difference, verdict=verdict
    )


def _verdict(within_noise: bool, is_ahead: bool) -> Text:
    return words.WITHIN_NOISE if within_noise else words.BETTER if is_ahead else words.WORSE
