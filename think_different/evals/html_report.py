"""Renders an eval as one HTML page: quality against tokens, and the answers side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from think_different import pages
from think_different.evals import text_report
from think_different.evals.advice import Advice, name_of
from think_different.evals.runner import Row
from think_different.evals.summary import ArmScore
from think_different.locales import Language, Text
from think_different.locales import evals as words


@dataclass(frozen=True, slots=True)
class Point:
    """An arm's point on the plot, with its interval. `x` is a fraction of the axis."""

    name: Text
    x: float
    quality: float
    low: float
    high: float
    is_vote: bool
    is_advised: bool


def as_html(
    title: str,
    rows: Sequence[Row],
    scores: Sequence[ArmScore],
    advice: Advice | None,
    language: Language,
) -> str:
    # The token axis has four steps, each of a round size.
    axis_max = max(max(score.tokens for score in scores) / len(rows), 4) * 1.05
    unit = 10 ** math.floor(math.log10(axis_max / 4))
    tick = next(n * unit for n in (1, 2, 2.5, 5, 10) if n * unit * 4 >= axis_max)
    points = [
        Point(
            name_of(score),
            score.tokens / len(rows) / (4 * tick),
            *quality,
            is_vote=bool(score.matches),
            is_advised=bool(advice and advice.arm == score.name),
        )
        for score in scores
        if (quality := text_report.quality(score, scores))
    ]
    return pages.render(
        "eval",
        language,
        words=words,
        title=title,
        advice=advice,
        points=points,
        tick=tick,
        axis=words.PREFERENCE if text_report.is_judged(scores) else words.ACCURACY,
        tables=text_report.tables(scores, language),
        findings=[*text_report.findings(scores)],
        rows=rows,
        scores=[score for score in scores if not score.matches],
        name_of=name_of,
    )
