"""The role of each of the six hats, shared by the contract, the workflow and the council."""

import re
from dataclasses import dataclass

from think_different.locales import Text
from think_different.locales import gates as words
from think_different.markers import HATS, Section

_ADVICE = (
    r"\b(?:I (?:recommend|suggest|propose|advise)|my (?:recommendation|advice|plan) is|"
    r"the (?:solution|next step) is|step 1)\b|(?:^|(?<=[.!?:] ))(?:so )?(?:we|you|they) should\b|"
    r"我建议|建议你|建议先|我们应该|你应该|解决方案是|第一步"
)
_OPINION = r"\b(?:I (?:think|feel|believe)|in my (?:opinion|view))\b|我觉得|我认为|我感觉"
_PRAISE = r"\b(?:the (?:main|biggest|key) (?:benefit|advantage)|on the plus side)\b|好处是|优点是"
_WARNING = (
    r"\b(?:the (?:main|biggest|key) (?:risk|danger|drawback)|the downside is)\b|风险是|缺点是"
)
_JUDGEMENT = r"\b(?:(?:won't|will not|would never) work|bad idea|not feasible)\b|行不通|不可行"


@dataclass(frozen=True, slots=True)
class HatRole:
    """A hat's instruction, and the patterns that show it has left its role, with their names."""

    colour: str
    brief: str
    off_role: tuple[tuple[str, Text], ...] = ()

    @property
    def section(self) -> Section:
        return HATS[self.colour]

    def warning(self, speech: str) -> Text | None:
        """Return a warning if the speech leaves the role."""
        for pattern, how in self.off_role:
            if match := re.search(pattern, speech, re.IGNORECASE | re.MULTILINE):
                return words.OFF_ROLE.format(hat=self.section.label, how=how, words=match[0])
        return None


ROLES = {
    role.colour: role
    for role in (
        HatRole(
            "white",
            "Facts only. Set out the options, what is known and what its figures add up to, what "
            "is merely assumed, and which missing fact would most change the decision. Invent no "
            "figure; give no opinion or advice.",
            ((_ADVICE, words.OFF_ROLE_ADVICE), (_OPINION, words.OFF_ROLE_OPINION)),
        ),
        HatRole(
            "red",
            "Feelings only. Give your gut reaction, and how the people affected will feel, in a few"
            " words and without justifying it. Propose nothing.",
            ((_ADVICE, words.OFF_ROLE_ADVICE),),
        ),
        HatRole(
            "black",
            "Risks only. Say how each option fails, the worst first: what sets it off, what it "
            "costs, and whether it can be undone. Offer no remedy and no balance.",
            ((_PRAISE, words.OFF_ROLE_PRAISE), (_ADVICE, words.OFF_ROLE_ADVICE)),
        ),
        HatRole(
            "yellow",
            "Value only. Make the best realistic case for each option: who gains what, why, and "
            "what has to be true for it. Add no caveat.",
            ((_WARNING, words.OFF_ROLE_WARNING),),
        ),
        HatRole(
            "green",
            "New options only. Go beyond yes or no: a smaller version, a cheap experiment, another "
            "way to the same goal, the question turned round. Judge none of them.",
            ((_JUDGEMENT, words.OFF_ROLE_JUDGEMENT),),
        ),
        HatRole(
            "blue",
            "The overview. Check the claims that matter against the facts. Say where the hats "
            "really conflict, what decides it, and what is still unknown. Do not retell each hat.",
        ),
    )
}
