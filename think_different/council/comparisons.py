"""Renders the options table and the changes between sittings, in Markdown and as JSON."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from think_different.council.changes import Changes
from think_different.council.meeting import Meeting
from think_different.council.weighing import Table
from think_different.locales import COMMA, LINES, Language, Text
from think_different.locales import council as words
from think_different.markers import HATS


@dataclass
class MeetingRenderer:
    """Base of the Markdown renderers. `_quote` escapes each text that a user or a model wrote."""

    _meeting: Meeting
    _language: Language
    _quote: Callable[[str], str] = str

    def _inline(self, text: str) -> str:
        return self._quote(" ".join(text.split()))

    def _bullets(self, items: Iterable[Text | str]) -> str:
        return LINES.join(Text("- {item}").format(item=item) for item in items)[self._language]


class Comparisons(MeetingRenderer):
    """The renderer of the user's facts, the options table, and what changed between sittings."""

    def facts(self) -> str:
        known = len((self._meeting.before or self._meeting).facts)
        return "\n".join(
            f"- **{(words.NEW_FACT if n > known else words.FACT).format(n=n)[self._language]}**"
            f" {self._inline(fact)}"
            for n, fact in enumerate(self._meeting.facts, 1)
        )

    def options(self, table: Table, *, reasons: bool = True) -> str:
        rows: list[list[Text | str]] = [
            [words.CRITERION, words.WEIGHT, *map(self._cell, table.options)],
            ["---", *["---:"] * (len(table.options) + 1)],
        ]
        for criterion in table.criteria:
            scores = (_format_score(table.rating(o, criterion).score) for o in table.options)
            rows.append([self._cell(criterion.name), _format_number(criterion.weight), *scores])
        totals = (Text("**{n}**").format(n=_format_total(table, o)) for o in table.options)
        rows.append([words.TOTAL, "", *totals])
        grid = "\n".join(f"| {Text(' | ').join(row)[self._language]} |" for row in rows)
        score_reasons = [
            words.SCORE_REASON.format(
                option=self._inline(option), criterion=self._inline(c.name), why=self._inline(why)
            )
            for option in table.options
            for c in table.criteria
            if reasons and (why := table.rating(option, c).why)
        ]
        notes = " ".join(note[self._language] for note in self._notes(table))
        blocks = [grid, notes, self._bullets(self._flips(table))]
        if score_reasons:
            blocks += [f"**{words.SCORE_REASONS[self._language]}**", self._bullets(score_reasons)]
        return "\n\n".join(filter(None, blocks))

    def _notes(self, table: Table) -> Iterator[Text]:
        names = COMMA.join(map(self._inline, table.leaders))
        if table.winner:
            yield words.LEADS.format(option=names)
        else:
            yield words.TIED.format(options=names) if table.leaders else words.NO_WINNER
        gaps = [c.name for c in table.criteria if c not in table.complete_criteria]
        if table.scored_options:
            gaps += [option for option in table.options if option not in table.scored_options]
        if gaps:
            yield words.LEFT_OUT.format(names=COMMA.join(map(self._inline, gaps)))
        if table.provisional:
            yield words.PROVISIONAL
        yield words.SCORES_ARE_A_MODELS
        if not self._meeting.weighed.criteria:
            yield words.CRITERIA_WERE_READ

    def _flips(self, table: Table) -> Iterator[Text]:
        """Describe the changes of weight that would change the winner."""
        for flip in table.flips:
            yield words.FLIPS[flip.direction].format(
                criterion=self._inline(flip.criterion),
                weight=_format_number(flip.weight),
                at=_format_number(flip.at),
                option=self._inline(flip.to),
            )
        flipping = {flip.criterion for flip in table.flips}
        stable = [self._inline(c.name) for c in table.complete_criteria if c.name not in flipping]
        if table.winner and stable:
            yield words.NO_FLIP.format(names=COMMA.join(stable))

    def changes(self, changes: Changes) -> str:
        computed = self._bullets(self._effects(changes))
        hats = [self._hat_changes(changes, hat) for hat in HATS]
        changed = {change.hat for change in changes.claims}
        unchanged = COMMA.join(section.label for hat, section in HATS.items() if hat not in changed)
        blocks = [self.facts(), f"**{words.EFFECT[self._language]}**"]
        blocks.append(computed or words.SAME_OUTCOME[self._language])
        if any(hats):
            blocks += [f"**{words.BY_HAT[self._language]}**", "\n".join(filter(None, hats))]
        if unchanged.en:
            blocks.append(words.SAME_CLAIMS.format(names=unchanged)[self._language])
        return "\n\n".join(blocks)

    def _effects(self, changes: Changes) -> Iterator[Text]:
        old, new = changes.before.table, changes.after.table
        if old and new:
            was, now = (
                COMMA.join(map(self._inline, t.leaders)) if t.leaders else words.NOBODY
                for t in (old, new)
            )
            if was != now or new.leaders:
                yield (words.SAME_LEAD if was == now else words.NEW_LEAD).format(was=was, now=now)
            for option in new.options:
                if option in old.options and old.totals.get(option) != new.totals.get(option):
                    was, now = _format_total(old, option), _format_total(new, option)
                    yield words.TOTAL_MOVED.format(option=self._inline(option), was=was, now=now)
        for name, first, last in changes.weights:
            yield words.WEIGHT_MOVED.format(
                criterion=self._inline(name), was=_format_number(first), now=_format_number(last)
            )
        for change in changes.scores:
            yield words.SCORE_MOVED.format(
                option=self._inline(change.option),
                criterion=self._inline(change.criterion),
                was=_format_score(change.before),
                now=_format_score(change.after),
                why=self._reason_suffix(change.why),
            )
        for conflict in changes.conflicts:
            meeting = changes.after if conflict.after else changes.before
            text = next(c.text for _, c in meeting.claims.values() if c.id == conflict.opposes)
            yield words.CONFLICT_MOVED.format(
                claim=self._inline(conflict.claim),
                target=self._inline(conflict.opposes),
                text=self._inline(text),
                was=words.STATUSES.get(conflict.before or "", words.NO_CONFLICT),
                now=words.STATUSES.get(conflict.after or "", words.NO_CONFLICT),
            )
        lines = {
            words.QUESTION_CLOSED: changes.questions_closed,
            words.QUESTION_NEW: changes.questions_new,
            words.SPOT_GONE: [spot[self._language] for spot in changes.spots_gone],
            words.SPOT_NEW: [spot[self._language] for spot in changes.spots_new],
        }
        for line, texts in lines.items():
            yield from (line.format(text=self._inline(text)) for text in texts)

    def _hat_changes(self, changes: Changes, hat: str) -> str:
        claims = [change for change in changes.claims if change.hat == hat]
        why = changes.reasons.get(hat, "")
        if not (claims or why):
            return ""
        unexplained = not why and not all(change.why for change in claims)
        reason = words.NO_REASON[self._language] if unexplained else self._inline(why)
        lines = [f"- {HATS[hat].emoji} **{HATS[hat].label[self._language]}** {reason}".rstrip()]
        for change in claims:
            line = words.CLAIM_MOVED[change.kind].format(
                id=self._inline(change.id),
                was=self._inline(change.before or ""),
                now=self._inline(change.after or ""),
            )
            lines.append(f"  - {line[self._language]}{self._reason_suffix(change.why)}")
        return "\n".join(lines)

    def _reason_suffix(self, why: str) -> str:
        return words.BECAUSE.format(why=self._inline(why))[self._language] if why else ""

    def _cell(self, text: str) -> str:
        return self._inline(text).replace("\\|", "|").replace("|", "\\|")


def table_data(table: Table) -> dict[str, Any]:
    return {
        "criteria": [
            criterion.model_dump() | {"counted": criterion in table.complete_criteria}
            for criterion in table.criteria
        ],
        "options": [
            {
                "name": option,
                "total": float(table.totals[option]) if option in table.totals else None,
                "scores": {c.name: table.rating(option, c).score for c in table.criteria},
                "reasons": {c.name: table.rating(option, c).why for c in table.criteria},
            }
            for option in table.options
        ],
        "winner": table.winner,
        "leaders": table.leaders,
        "provisional": table.provisional,
        "flips": [asdict(flip) for flip in table.flips],
    }


def changes_data(changes: Changes, language: Language) -> dict[str, Any]:
    tables = {"before": changes.before.table, "after": changes.after.table}
    return {
        "since": changes.before.sitting,
        "facts": changes.after.new_facts,
        "claims": [asdict(claim) for claim in changes.claims],
        "conflicts": [asdict(conflict) for conflict in changes.conflicts],
        "reasons": changes.reasons,
        "questions": {"closed": changes.questions_closed, "new": changes.questions_new},
        "blind_spots": {
            "gone": [spot[language] for spot in changes.spots_gone],
            "new": [spot[language] for spot in changes.spots_new],
        },
        "scores": [asdict(score) for score in changes.scores],
        "weights": [{"criterion": n, "before": a, "after": b} for n, a, b in changes.weights],
        "winner": {when: table.winner if table else None for when, table in tables.items()},
    }


def _format_number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".") if value >= 1 else f"{value:.3g}"


def _format_score(score: float | None) -> Text:
    return words.UNSCORED if score is None else Text(_format_number(score))


def _format_total(table: Table, option: str) -> Text:
    return _format_score(float(table.totals[option]) if option in table.totals else None)
