"""The options table and what changed, in Markdown and as data."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from think_different.council.changes import Changes
from think_different.council.meeting import Meeting
from think_different.council.weighing import Table
from think_different.locales import COMMA, Language, Text
from think_different.locales import council as words
from think_different.markers import HATS


class Comparisons:
    """`quote` is applied to every text that a person or a model wrote."""

    def __init__(
        self, meeting: Meeting, language: Language, quote: Callable[[str], str] = str
    ) -> None:
        self._meeting, self._language, self._quote = meeting, language, quote

    def facts(self) -> str:
        before = self._meeting.before
        known = len((before or self._meeting).facts)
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
        for each in table.criteria:
            scores = (_score(table.mark(option, each).score) for option in table.options)
            rows.append([self._cell(each.name), _number(each.weight), *scores])
        totals = (Text("**{n}**", "**{n}**").format(n=_total(table, o)) for o in table.options)
        rows.append([words.TOTAL, "", *totals])
        grid = "\n".join(f"| {Text(' | ', ' | ').join(row)[self._language]} |" for row in rows)
        whys = [
            words.SCORE_REASON.format(
                option=self._inline(option), criterion=self._inline(c.name), why=self._inline(why)
            )
            for option in table.options
            for c in table.criteria
            if reasons and (why := table.mark(option, c).why)
        ]
        notes = " ".join(each[self._language] for each in self._notes(table))
        blocks = [grid, notes, self._list(self._flips(table)), self._list(iter(whys))]
        if whys:
            blocks.insert(-1, f"**{words.SCORE_REASONS[self._language]}**")
        return "\n\n".join(filter(None, blocks))

    def _notes(self, table: Table) -> Iterator[Text]:
        names = COMMA.join(map(self._inline, table.leaders))
        if table.winner:
            yield words.LEADS.format(option=names)
        else:
            yield words.TIED.format(options=names) if table.leaders else words.NO_WINNER
        gaps = [c.name for c in table.criteria if c not in table.counted]
        if gaps := gaps + [o for o in table.options if table.ranked and o not in table.ranked]:
            yield words.LEFT_OUT.format(names=COMMA.join(map(self._inline, gaps)))
        if table.provisional:
            yield words.PROVISIONAL
        yield words.SCORES_ARE_A_MODELS
        if not self._meeting.weighed.criteria:
            yield words.CRITERIA_WERE_READ

    def _flips(self, table: Table) -> Iterator[Text]:
        for flip in table.flips:
            yield words.FLIPS[flip.direction].format(
                criterion=self._inline(flip.criterion),
                weight=_number(flip.weight),
                at=_number(flip.at),
                option=self._inline(flip.to),
            )
        flipping = {flip.criterion for flip in table.flips}
        firm = [self._inline(c.name) for c in table.counted if c.name not in flipping]
        if table.winner and firm:
            yield words.NO_FLIP.format(names=COMMA.join(firm))

    def changes(self, changes: Changes) -> str:
        computed = self._list(self._outcomes(changes))
        hats = [self._hat(changes, hat) for hat in HATS]
        moved = {each.hat for each in changes.claims}
        same = COMMA.join(section.label for hat, section in HATS.items() if hat not in moved)
        blocks = [self.facts(), f"**{words.EFFECT[self._language]}**"]
        blocks.append(computed or words.SAME_OUTCOME[self._language])
        if any(hats):
            blocks += [f"**{words.BY_HAT[self._language]}**", "\n".join(filter(None, hats))]
        if same.en:
            blocks.append(words.SAME_CLAIMS.format(names=same)[self._language])
        return "\n\n".join(blocks)

    def _outcomes(self, changes: Changes) -> Iterator[Text]:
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
                    was, now = _total(old, option), _total(new, option)
                    yield words.TOTAL_MOVED.format(option=self._inline(option), was=was, now=now)
        for name, first, last in changes.weights:
            yield words.WEIGHT_MOVED.format(
                criterion=self._inline(name), was=_number(first), now=_number(last)
            )
        for each in changes.scores:
            yield words.SCORE_MOVED.format(
                option=self._inline(each.option),
                criterion=self._inline(each.criterion),
                was=_score(each.before),
                now=_score(each.after),
                why=self._why(each.why),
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
        for line, texts in (
            (words.QUESTION_CLOSED, changes.questions_closed),
            (words.QUESTION_NEW, changes.questions_new),
            (words.SPOT_GONE, [each[self._language] for each in changes.spots_gone]),
            (words.SPOT_NEW, [each[self._language] for each in changes.spots_new]),
        ):
            yield from (line.format(text=self._inline(text)) for text in texts)

    def _hat(self, changes: Changes, hat: str) -> str:
        own = [each for each in changes.claims if each.hat == hat]
        why = changes.reasons.get(hat, "")
        if not (own or why):
            return ""
        unexplained = not why and not all(each.why for each in own)
        reason = words.NO_REASON[self._language] if unexplained else self._inline(why)
        lines = [f"- {HATS[hat].emoji} **{HATS[hat].label[self._language]}** {reason}".rstrip()]
        for each in own:
            line = words.CLAIM_MOVED[each.kind].format(
                id=self._inline(each.id),
                was=self._inline(each.before or ""),
                now=self._inline(each.after or ""),
            )
            lines.append(f"  - {line[self._language]}{self._why(each.why)}")
        return "\n".join(lines)

    def _why(self, why: str) -> str:
        return words.BECAUSE.format(why=self._inline(why))[self._language] if why else ""

    def _list(self, items: Iterator[Text]) -> str:
        return "\n".join(f"- {item[self._language]}" for item in items)

    def _inline(self, text: str) -> str:
        return self._quote(" ".join(text.split()))

    def _cell(self, text: str) -> str:
        return self._inline(text).replace("\\|", "|").replace("|", "\\|")


def table_data(table: Table) -> dict[str, Any]:
    return {
        "criteria": [
            each.model_dump() | {"counted": each in table.counted} for each in table.criteria
        ],
        "options": [
            {
                "name": option,
                "total": float(table.totals[option]) if option in table.totals else None,
                "scores": {c.name: table.mark(option, c).score for c in table.criteria},
                "reasons": {c.name: table.mark(option, c).why for c in table.criteria},
            }
            for option in table.options
        ],
        "winner": table.winner,
        "leaders": table.leaders,
        "provisional": table.provisional,
        "flips": [asdict(each) for each in table.flips],
    }


def changes_data(changes: Changes, language: Language) -> dict[str, Any]:
    tables = {"before": changes.before.table, "after": changes.after.table}
    return {
        "since": changes.before.sitting,
        "facts": changes.after.new_facts,
        "claims": [asdict(each) for each in changes.claims],
        "conflicts": [asdict(each) for each in changes.conflicts],
        "reasons": changes.reasons,
        "questions": {"closed": changes.questions_closed, "new": changes.questions_new},
        "blind_spots": {
            "gone": [each[language] for each in changes.spots_gone],
            "new": [each[language] for each in changes.spots_new],
        },
        "scores": [asdict(each) for each in changes.scores],
        "weights": [{"criterion": n, "before": a, "after": b} for n, a, b in changes.weights],
        "winner": {when: table and table.winner for when, table in tables.items()},
    }


def _number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".") if value >= 1 else f"{value:.3g}"


def _score(score: float | None) -> Text:
    return words.UNSCORED if score is None else Text(_number(score), _number(score))


def _total(table: Table, option: str) -> Text:
    return _score(float(table.totals[option]) if option in table.totals else None)
