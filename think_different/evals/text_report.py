"""Formats an eval's scores as text: tables, a bar chart and findings."""

from collections.abc import Iterator, Sequence

from think_different.evals.advice import name_of
from think_different.evals.statistics import Difference
from think_different.evals.summary import ArmScore
from think_different.locales import Language, Text
from think_different.locales import evals as words
from think_different.session.listings import columns

_BAR_WIDTH = 40
_MUCH_LONGER_RATIO = 1.2


def as_text(scores: Sequence[ArmScore], language: Language) -> str:
    chart = [[name_of(s)[language], _bar(*q)] for s in scores if (q := quality(s, scores))]
    chart.append(["", f"0%{'50%':^{_BAR_WIDTH - 5}}100%"])
    parts = [columns(table) for table in (*tables(scores, language), chart)]
    parts.append("\n".join(line[language] for line in findings(scores)))
    return "\n\n".join(filter(None, parts))


def tables(scores: Sequence[ArmScore], language: Language) -> list[list[list[str]]]:
    """The table of scores and spending and, with a judge, the table of its verdicts."""
    # With no right answers, the first four columns are empty.
    first_column = 0 if scores[0].total else 4
    header = ["", *(title[language] for title in words.COLUMNS[first_column:])]
    rows = [[name_of(score)[language], *_score_cells(score)[first_column:]] for score in scores]
    result = [[header, *rows]]
    if is_judged(scores):
        header = ["", *(title[language] for title in words.JUDGE_COLUMNS)]
        rows = [[name_of(s)[language], *_judge_cells(s)] for s in scores if not s.matches]
        result.append([header, *rows])
    return result


def is_judged(scores: Sequence[ArmScore]) -> bool:
    return any(score.judged for score in scores)


def quality(score: ArmScore, scores: Sequence[ArmScore]) -> tuple[float, float, float] | None:
    """What is plotted, with its interval: the judge's preference, or else the accuracy."""
    if score.judged:
        return score.judged.preference, *score.judged.interval
    if is_judged(scores):
        return (0.5, 0.5, 0.5) if score is scores[0] else None
    return (score.accuracy or 0, *score.interval) if score.interval else None


def findings(scores: Sequence[ArmScore]) -> Iterator[Text]:
    """Sentences that compare each arm with the baseline, and that report its failures."""
    baseline = name_of(scores[0])
    for score in scores:
        name = name_of(score)
        if score.difference and not score.matches:
            yield _comparison(name, baseline, score.difference)
        if score.difference_from_vote:
            yield _comparison(name, words.ITS_VOTE, score.difference_from_vote)
        if judged := score.judged:
            verdict = _verdict(judged.within_noise, judged.preference > 0.5)
            yield words.JUDGED.format(arm=name, rival=baseline, j=judged, verdict=verdict)
            ratio = score.mean_length / max(scores[0].mean_length, 1)
            if ratio > _MUCH_LONGER_RATIO and judged.wins > judged.losses:
                yield words.LONGER.format(arm=name, ratio=ratio)
            if cause := next((m.why for m in score.items if m.judged == "failed" and m.why), None):
                yield words.JUDGE_FAILED.format(arm=name, cause=cause)
        if cause := next((mark.error for mark in score.items if mark.error), None):
            yield words.FAILURES.format(arm=name, n=score.failed, cause=cause)
        if score.cut:
            yield words.CUT.format(arm=name, n=score.cut)


def _score_cells(score: ArmScore) -> list[str]:
    return [
        f"{score.correct}/{score.total}",
        _percent(score.accuracy or 0, *score.interval) if score.interval else "",
        f"{score.difference.value * 100:+.0f}" if score.difference else "",
        str(score.unreadable),
        str(score.failed),
        str(score.calls),
        f"{score.tokens:,}",
        "–" if score.cost is None else f"${score.cost:.3g}",
        f"{score.seconds:.0f} s",
    ]


def _judge_cells(score: ArmScore) -> list[str]:
    length = f"{score.mean_length:,.0f}"
    if not (judged := score.judged):
        return ["", "", "", "", "", length]
    counts = (judged.wins, judged.ties, judged.losses, judged.unreadable)
    return [*map(str, counts), _percent(judged.preference, *judged.interval), length]


def _percent(share: float, low: float, high: float) -> str:
    return f"{share:.0%} ({low * 100:.0f}–{high * 100:.0f})"


def _bar(*shares: float) -> str:
    mark, low, high = (round(share * _BAR_WIDTH) for share in shares)
    cells = ["━" if low <= n <= high else "·" for n in range(_BAR_WIDTH + 1)]
    cells[mark] = "●"
    return "".join(cells)


def _comparison(name: Text, rival: Text, gap: Difference) -> Text:
    verdict = _verdict(gap.within_noise, gap.value > 0)
    points = gap.value * 100
    return words.COMPARED.format(arm=name, rival=rival, points=points, d=gap, verdict=verdict)


def _verdict(within_noise: bool, is_ahead: bool) -> Text:
    if within_noise:
        return words.WITHIN_NOISE
    return words.BETTER if is_ahead else words.WORSE
