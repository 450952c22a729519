"""A meeting in Markdown. Disagreement comes first, and nothing is merged into pros and cons."""

from collections.abc import Callable

from think_different.council import changes, findings
from think_different.council.comparisons import Comparisons
from think_different.council.contribution import Claim, Contribution
from think_different.council.meeting import Meeting
from think_different.locales import Language, Text
from think_different.locales import council as words
from think_different.markers import HATS


class Brief:
    """`quote` is applied to every text that a person or a model wrote."""

    def __init__(
        self, meeting: Meeting, language: Language, quote: Callable[[str], str] = str
    ) -> None:
        self._meeting, self._language, self._quote = meeting, language, quote
        self._conflicts = findings.conflicts(meeting)

    def answer(self) -> str:
        """For a chat, where each hat's own words have already been shown."""
        blue = self._meeting.speeches.get(("blue", 1))
        parts = [
            *self.parts(brief=True),
            *([(words.CLOSING, self._quote(blue.speech))] if blue else []),
        ]
        blocks = [f"**{heading[self._language]}**\n\n{body}" for heading, body in parts]
        return "\n\n".join([*blocks, words.YOUR_CHOICE[self._language]])

    def parts(self, *, brief: bool = False) -> list[tuple[Text, str]]:
        meeting, language = self._meeting, self._language
        agreed = [
            f"{self._claim(*each)} ({words.UNCHALLENGED[language]})"
            for each in ([] if brief else findings.unchallenged(meeting))
        ]
        spots = [
            f"{self._inline(spot.text[language])} ({origin_of(spot)[language]})"
            for spot in findings.blind_spots(meeting)
        ]
        questions = [
            f"{HATS[hat].emoji} {self._inline(text)}" for hat, text in meeting.open_questions()
        ]
        lists = {
            words.DISAGREEMENT: self._disputes(),
            words.GIVEN_UP: self._given_up(),
            words.AGREEMENT: agreed,
            words.OPEN_QUESTIONS: questions,
            words.BLIND_SPOTS: spots,
        }
        always = [words.DISAGREEMENT] if brief else [h for h in lists if h != words.GIVEN_UP]
        return self.comparisons(reasons=not brief) + [
            (heading, "\n".join(f"- {item}" for item in items) or words.NONE[language])
            for heading, items in lists.items()
            if items or heading in always
        ]

    def comparisons(self, *, reasons: bool = True) -> list[tuple[Text, str]]:
        """What the person's facts changed, and their options."""
        meeting, parts = self._meeting, []
        told = Comparisons(meeting, self._language, self._quote)
        if changed := changes.since_last(meeting):
            parts.append(
                (words.WHAT_CHANGED.format(n=changed.before.sitting), told.changes(changed))
            )
        elif meeting.facts:
            parts.append((words.FACTS, told.facts()))
        if table := meeting.table:
            parts.append((words.OPTIONS, told.options(table, reasons=reasons)))
        return parts

    def spoken(self, contribution: Contribution) -> str:
        items = [
            *(
                f"**{self._inline(c.id)}** {self._inline(c.text + links_of(c, self._language))}"
                for c in contribution.claims
            ),
            *(f"**?** {self._inline(question.text)}" for question in contribution.questions),
        ]
        if contribution.why and self._meeting.before:
            items.append(f"**{words.WHY[self._language]}** {self._inline(contribution.why)}")
        speech = "" if findings.only_claims(contribution) else self._quote(contribution.speech)
        return "\n\n".join(filter(None, (speech, "\n".join(f"- {item}" for item in items))))

    def _disputes(self) -> list[str]:
        return [
            self._claim(c.target_hat, c.opposes) + self._under(words.AGAINST, c.hat, c.claim)
            for c in self._conflicts
            if c.status == "open"
        ]

    def _given_up(self) -> list[str]:
        return [
            self._claim(hat, claim)
            + "".join(
                self._under(words.GIVES_WAY, c.hat, c.claim)
                for c in self._conflicts
                if c.status == "conceded" and c.opposes.id == claim.id
            )
            for hat, claim in findings.given_up(self._meeting)
        ]

    def _under(self, verb: Text, hat: str, claim: Claim) -> str:
        return f"\n  - {verb[self._language]} {self._claim(hat, claim)}"

    def _claim(self, hat: str, claim: Claim) -> str:
        return f"{HATS[hat].emoji} **{self._inline(claim.id)}** {self._inline(claim.text)}"

    def _inline(self, text: str) -> str:
        return self._quote(" ".join(text.split()))


def links_of(claim: Claim, language: Language) -> str:
    links = {words.OPPOSES: claim.opposes, words.CONCEDES: claim.concedes}
    return "".join(f" ({verb[language]} {', '.join(ids)})" for verb, ids in links.items() if ids)


def origin_of(spot: findings.BlindSpot) -> Text:
    return words.UNTOUCHED if spot.dimension else words.NAMED_BY.format(hat=HATS[spot.origin].label)


def language_of(question: str, interface: Language) -> Language:
    """The brief is an answer, so a Chinese question gets Chinese headings."""
    return "zh" if any("\u4e00" <= char <= "\u9fff" for char in question[:400]) else interface
