"""Helpers for gates, the decisions that code makes: their messages, and pruning by score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from think_different.config import THRESHOLD
from think_different.harness.observations import Observation, Observations
from think_different.harness.requests import Candidate, Gate, Output, Steps
from think_different.locales import COMMA, LINES, SPACE, Text
from think_different.locales import gates as words
from think_different.locales.files import MORE
from think_different.text import shorten

_QUOTES_SHOWN = 8


def gate_line(*sentences: Text | None) -> Text:
    """Join sentences into a gate's message, skipping any that is None."""
    return words.GATE.format(decision=SPACE.join(sentence for sentence in sentences if sentence))


def listing(template: Text, names: Iterable[Text | str]) -> Text | None:
    """The template with its `{names}` filled, or None when there are none."""
    listed = COMMA.join(names)
    return template.format(names=listed) if listed.en else None


def evidence_summary(points: Mapping[str, str], outputs: Iterable[Output]) -> Text | None:
    """Say which labelled points were observed in these replies, and which only reasoned."""
    observed = [output.observed for output in outputs]
    supported = [
        label for label, text in points.items() if any(quotes.supports(text) for quotes in observed)
    ]
    on_trust = any(quotes.on_trust for quotes in observed)
    sentences = [
        listing(words.OBSERVED_BY_AGENT if on_trust else words.OBSERVED, supported),
        listing(words.REASONED, (label for label in points if label not in supported)),
    ]
    return SPACE.join(filter(None, sentences)) if any(sentences) else None


def observations_gate(observed: Observations) -> Text | None:
    """Say where a step's quotes stand in the files, and which do not stand where it said."""
    found = [f"{each.place} {_quoted(each)}" for each in observed.found if each.place]
    misplaced = [
        words.CITED_AT.format(quote=_quoted(each), cited=shorten(each.cited, 60), place=each.place)
        for each in observed.quotes
        if each.status == "elsewhere"
    ]
    missing = [_quoted(each) for each in observed.quotes if each.status == "missing"]
    sentences = [
        listing(words.QUOTE_FOUND, _first_few(found)),
        listing(words.QUOTE_ELSEWHERE, _first_few(misplaced)),
        listing(words.QUOTE_NOT_FOUND, _first_few(missing)),
    ]
    return gate_line(*sentences) if any(sentences) else None


def _quoted(observation: Observation) -> str:
    return f"“{shorten(observation.quote, 40)}”"


def _first_few(names: Sequence[Text | str]) -> list[Text | str]:
    names = [*dict.fromkeys(names)]
    more = [MORE.format(n=len(names) - _QUOTES_SHOWN)] if names[_QUOTES_SHOWN:] else []
    return [*names[:_QUOTES_SHOWN], *more]


def decide(gate: Gate) -> Steps[Gate]:
    """Yield a gate, and return it with any changes that the user made."""
    outputs = yield gate
    return next((output.steered for output in outputs if output.steered), gate)


def score_gate(
    after: str | None,
    candidates: Sequence[Candidate],
    threshold: float = THRESHOLD,
    beam: int | None = None,
) -> Gate:
    """Keep up to `beam` candidates that reach the threshold, always the best, and any unscored."""
    ranked = sorted((c for c in candidates if c.score is not None), key=lambda c: -(c.score or 0))
    passing = [option for option in ranked if (option.score or 0) >= threshold]
    best = passing[:beam] or ranked[:1]
    pruned = ranked[len(best) :]
    unscored = [option for option in candidates if option.score is None]
    tied = [option.label for option in pruned if option.score == best[-1].score]
    line = gate_line(
        listing(words.PRUNED, map(_label_with_score, pruned)) or words.NOTHING_PRUNED,
        listing(words.BUILD_ON, map(_label_with_score, best + unscored)),
        words.BELOW_THRESHOLD.format(threshold=threshold) if ranked and not passing else None,
        words.BEAM.format(beam=beam) if len(passing) > len(best) else None,
        words.TIE.format(kept=best[-1].label, names=COMMA.join(tied)) if tied else None,
        words.UNSCORED_STAY if unscored else None,
    )
    return Gate(
        after,
        LINES.join([line, words.SELF_SCORED]) if ranked else line,
        tuple(replace(option, kept=option not in pruned) for option in candidates),
        needs_one=bool(candidates),
    )


def survivors(gate: Gate) -> list[Candidate]:
    """Return the candidates that a gate kept, best first and unscored last."""
    kept = [option for option in gate.candidates if option.kept]
    return sorted(kept, key=lambda option: 1 if option.score is None else -option.score)


def _label_with_score(candidate: Candidate) -> Text:
    score = words.UNSCORED if candidate.score is None else f"{candidate.score:g}/10"
    return words.RATED.format(label=candidate.label, rating=score)
