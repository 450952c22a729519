"""Decisions computed from what the model reported: their wording, and the score gate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from think_different.config import THRESHOLD
from think_different.harness.requests import Candidate, Gate, Output, Steps
from think_different.locales import COMMA, LINES, SPACE, Text
from think_different.locales import gates as words
from think_different.text import shorten


def gate_line(*sentences: Text | None) -> Text:
    return words.GATE.format(decision=SPACE.join(each for each in sentences if each))


def listing(template: Text, names: Iterable[Text | str]) -> Text | None:
    """The template with its `{names}` filled, or None when there are none."""
    listed = COMMA.join(names)
    return template.format(names=listed) if listed.en else None


def grounds(points: Mapping[str, str], outputs: Iterable[Output]) -> Text | None:
    """Say which labelled points were observed in these replies, and which only reasoned."""
    observed = [each.observed for each in outputs]
    seen = [
        label for label, text in points.items() if any(each.supports(text) for each in observed)
    ]
    on_trust = any(each.on_trust for each in observed)
    unfound = (f"“{shorten(quote, 40)}”" for each in observed for quote in each.not_found[:3])
    sentences = [
        listing(words.OBSERVED_BY_AGENT if on_trust else words.OBSERVED, seen),
        listing(words.REASONED, (label for label in points if label not in seen)),
        listing(words.QUOTE_NOT_FOUND, unfound),
    ]
    return SPACE.join(filter(None, sentences)) if any(sentences) else None


def decide(gate: Gate) -> Steps[Gate]:
    """Put a gate on record, and return it as it stands once the person has had their say."""
    outputs = yield gate
    return next((each.steered for each in outputs if each.steered), gate)


def score_gate(
    after: str | None,
    candidates: Sequence[Candidate],
    threshold: float = THRESHOLD,
    beam: int | None = None,
) -> Gate:
    """Keep those at the threshold, at most `beam` of them, and always the best. Unscored stay."""
    ranked = sorted((c for c in candidates if c.score is not None), key=lambda c: -(c.score or 0))
    passing = [each for each in ranked if (each.score or 0) >= threshold]
    best = passing[:beam] or ranked[:1]
    pruned = ranked[len(best) :]
    unscored = [each for each in candidates if each.score is None]
    tied = [each.label for each in pruned if each.score == best[-1].score]
    line = gate_line(
        listing(words.PRUNED, map(_scored, pruned)) or words.NOTHING_PRUNED,
        listing(words.BUILD_ON, map(_scored, best + unscored)),
        words.BELOW_THRESHOLD.format(threshold=threshold) if ranked and not passing else None,
        words.BEAM.format(beam=beam) if len(passing) > len(best) else None,
        words.TIE.format(kept=best[-1].label, names=COMMA.join(tied)) if tied else None,
        words.UNSCORED_STAY if unscored else None,
    )
    return Gate(
        after,
        LINES.join([line, words.SELF_SCORED]) if ranked else line,
        tuple(replace(each, kept=each not in pruned) for each in candidates),
        needs_one=bool(candidates),
    )


def survivors(gate: Gate) -> list[Candidate]:
    """Those that a gate kept, best first."""
    kept = [each for each in gate.candidates if each.kept]
    return sorted(kept, key=lambda each: 1 if each.score is None else -each.score)


def _scored(candidate: Candidate) -> Text:
    score = words.UNSCORED if candidate.score is None else f"{candidate.score:g}/10"
    return Text("{label} ({score})", "{label}（{score}）").format(
        label=candidate.label, score=score
    )
