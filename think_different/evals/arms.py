"""What is compared: `cot`, `cot+deep`, `tot+run+light`."""

import random
from dataclasses import dataclass

from think_different import session
from think_different.config import Settings
from think_different.errors import UsageError
from think_different.locales import evals as words
from think_different.session import State, Turn


@dataclass(frozen=True, slots=True)
class Arm:
    name: str
    state: State

    def turn(self, task: str) -> Turn:
        """The same task always draws the same `random` paradigm, so that a resume finds it."""
        seed = random.Random(task).getrandbits(32)
        turn = session.prompt(self.state.changed(seed=seed), task).turn
        assert turn
        return turn


def parse(written: str, settings: Settings) -> list[Arm]:
    """The structure stays out of the answer, whatever the settings say: only the answer counts."""
    start = State.at_start(settings).changed(placement="thinking")
    arms: dict[State, Arm] = {}
    for name in filter(None, (part.strip() for part in written.replace("，", ",").split(","))):
        state = session.modified(start, name.split("+"))
        arms.setdefault(state, Arm(name, state))
    if not arms:
        raise UsageError(words.NEEDS_PARADIGMS)
    return list(arms.values())
