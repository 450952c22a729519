"""Renders a meeting in Markdown. Disagreement comes first, never merged into pros and cons."""

from functools import cached_property

from think_different.council import changes, findings
from think_different.council.comparisons import Comparisons, MeetingRenderer
from think_different.council.contribution import Claim, Contribution
from think_different.locales import Language, Text
from think_different.locales import council as words
from think_different.markers import HATS


class MeetingReport(MeetingRenderer):
    """The report on a meeting: its disputes, agreements, open questions and blind spots."""

    @cached_property
    def _conflicts(self) -> list[findings.Conflict]:
        return findings.conflicts(self._meeting)

    def answer(self) -> str:
        """Render the short report for a chat, where each hat's words have already been shown."""
        sections = self.sections(short=True)
        if blue := self._meeting.speeches.get(("blue", 1)):
            sections.append((words.CLOSING, self._quote(blue.speech)))
        blocks = [f"**{heading[self._language]}**\n\n{body}" for heading, body in sections]
        return "\n\n".join([*blocks, words.YOUR_CHOICE[self._language]])

    def sections(self, *, short: bool = False) -> list[tuple[Text, str]]:
        """Return each heading with its body. A `short` report omits agreement and empty lists."""
        meeting, language = self._meeting, self._language
        agreed = [
            f"{self._claim(hat, claim)} ({words.UNCHALLENGED[language]})"
            for hat, claim in findings.unchallenged(meeting)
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
            words.GIVEN_UP: self._conceded_claims(),
            words.UNANSWERED: [self._claim(*risk) for risk in findings.unanswered_risks(meeting)],
            words.AGREEMENT: [] if short else agreed,
            words.OPEN_QUESTIONS: questions,
            words.BLIND_SPOTS: spots,
        }
        shown_if_empty = (
            {words.DISAGREEMENT} if short else lists.keys() - {words.GIVEN_UP, words.UNANSWERED}
        )
        shown = [
            (heading, self._bullets(items) or words.NONE[language])
            for heading, items in lists.items()
            if items or heading in shown_if_empty
        ]
        leading = [
            s for s in shown if s[0] in (words.DISAGREEMENT, words.GIVEN_UP, words.UNANSWERED)
        ]
        options = self.options(reasons=not short)
        return [*self.news(), *leading, *options, *shown[len(leading) :]]

    def news(self) -> list[tuple[Text, str]]:
        """Return the section on what new facts changed, if there are any."""
        renderer = Comparisons(self._meeting, self._language, self._quote)
        if changed := changes.since_last(self._meeting):
            heading = words.WHAT_CHANGED.format(n=changed.before.sitting)
            return [(heading, renderer.changes(changed))]
        return [(words.FACTS, renderer.facts())] if self._meeting.facts else []

    def options(self, *, reasons: bool = True) -> list[tuple[Text, str]]:
        """Return the section with the options table, if there is one."""
        if not (table := self._meeting.table):
            return []
        renderer = Comparisons(self._meeting, self._language, self._quote)
        return [(words.OPTIONS, renderer.options(table, reasons=reasons))]

    def spoken(self, contribution: Contribution) -> str:
        """Render one hat's speech, with its claims and questions."""
        items = []
        for claim in contribution.claims:
            text = claim.text + links_of(claim, self._language)
            items.append(f"**{self._inline(claim.id)}** {self._inline(text)}")
        items += [f"**?** {self._inline(question.text)}" for question in contribution.questions]
        if contribution.why and self._meeting.before:
            items.append(f"**{words.WHY[self._language]}** {self._inline(contribution.why)}")
        speech = "" if findings.only_claims(contribution) else self._quote(contribution.speech)
        return "\n\n".join(filter(None, (speech, self._bullets(items))))

    def _disputes(self) -> list[str]:
        return [
            self._claim(c.target_hat, c.opposes) + self._sub_bullet(words.AGAINST, c.hat, c.claim)
            for c in self._conflicts
            if c.status == "open"
        ]

    def _conceded_claims(self) -> list[str]:
        return [
            self._claim(hat, claim)
            + "".join(
                self._sub_bullet(words.GIVES_WAY, c.hat, c.claim)
                for c in self._conflicts
                if c.status == "conceded" and c.opposes.id == claim.id
            )
            for hat, claim in findings.given_up(self._meeting)
        ]

    def _sub_bullet(self, verb: Text, hat: str, claim: Claim) -> str:
        return f"\n  - {verb[self._language]} {self._claim(hat, claim)}"

    def _claim(self, hat: str, claim: Claim) -> str:
        return f"{HATS[hat].emoji} **{self._inline(claim.id)}** {self._inline(claim.text)}"


def links_of(claim: Claim, language: Language) -> str:
    """Describe which claims a claim opposes and concedes, as a suffix for its text."""
    links = {words.OPPOSES: claim.opposes, words.CONCEDES: claim.concedes}
    return "".join(f" ({verb[language]} {', '.join(ids)})" for verb, ids in links.items() if ids)


def origin_of(spot: findings.BlindSpot) -> Text:
    return words.UNTOUCHED if spot.dimension else words.NAMED_BY.format(hat=HATS[spot.origin].label)


def language_of(question: str, interface: Language) -> Language:
    """Choose the report's language: Chinese for a Chinese question, else the interface's."""
    return "zh" if any("\u4e00" <= char <= "\u9fff" for char in question[:400]) else interface
