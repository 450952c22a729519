"""What is compared: `cot`, `cot+deep`, `tot+run+light`, each on each model."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from think_different.config.options import Options
from think_different.config.values import choice
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.locales import evals as words
from think_different.paradigms import catalog
from think_different.session.state import State, prompt, with_modifiers
from think_different.settings import Settings, Turn
from think_different.text import fold
from think_different.workspace.checks import Checker


@dataclass(frozen=True, slots=True, eq=False)
class Arm:
    """One way of answering that is measured: a paradigm with its options, on one model."""

    name: str
    state: State
    files: Sequence[Attachment] = ()

    @property
    def options(self) -> Options:
        return self.state.options

    @property
    def checker(self) -> Checker | None:
        return Checker.of(self.options) if self.options.check else None

    @property
    def is_plain(self) -> bool:
        return self.options.paradigm == "off" and not self.options.check

    def turn(self, task: str) -> Turn:
        """The same task always draws the same `random` paradigm, so that a resume finds it."""
        state = replace(self.state, seed=random.Random(task).getrandbits(32))
        turn = prompt(state, task).turn
        assert turn
        return plain_turn(turn.task, self.options) if self.is_plain else turn


def plain_turn(task: str, options: Options) -> Turn:
    """A turn with no paradigm, which is the same whatever way of thinking the options name."""
    usual = Options.model_construct().select(["mode", "intensity", "threshold", "seats"])
    return Turn(task, None, options.changed(**usual, placement="thinking"))


def listed(written: Sequence[str]) -> list[str]:
    parts = ",".join(written).replace("，", ",").split(",")
    return [*dict.fromkeys(filter(None, map(str.strip, parts)))]


def parse(names: Sequence[str], models: Sequence[str], settings: Settings) -> list[Arm]:
    """Cross the names with the models. The check is for those with `+check`, or else for all."""
    check = Checker.of(settings.options).check
    if not (names or models[1:] or check):
        raise UsageError(words.NEEDS_PARADIGMS)
    asked = {name: name.split("+") for name in names or ["off"]}
    marked = [name for name, parts in asked.items() if "check" in map(fold, parts[1:])]
    if marked and not check:
        raise UsageError(words.NEEDS_CHECK.format(arm=marked[0]))
    selections = [catalog.select(parts[0], "--think") for parts in asked.values()]
    on_models = [settings.with_model(model) for model in models] or [settings]
    # An address that was given is for the models that have none of their own.
    unnamed = [s for s in on_models if str(s.options.model).casefold() not in s.options.models]
    (unnamed or on_models)[0].check([p for name in selections for p in catalog.candidates(name)])
    arms: list[Arm] = []
    for on_model in (replace(settings, unchecked={}) for settings in on_models):
        for name, (first, *parts) in asked.items():
            is_checked = bool(check) and name in (marked or asked)
            # The structure stays out of the answer, since only the answer counts.
            own = on_model.change(placement="thinking", check=check if is_checked else None)
            modifiers = [part for part in parts if fold(part) != "check"]
            state = with_modifiers(State(own), [first, *modifiers], "--think")
            label = "+".join([name, *_from_config(state.options, parts, on_model)])
            if is_checked and not marked:
                label += "+check"
            if all(arm.options != state.options for arm in arms):
                arms.append(Arm(f"{label} on {own.options.model}" if models[1:] else label, state))
    return arms


def with_baselines(arms: Sequence[Arm]) -> list[Arm]:
    """Put each model's plain arm before its others. The first of all is the baseline."""
    by_model: dict[str | None, list[Arm]] = {}
    for arm in arms:
        by_model.setdefault(arm.options.model, []).append(arm)
    ordered = []
    for model, own in by_model.items():
        name = f"off on {model}" if len(by_model) > 1 else "off"
        plain = State(own[0].state.settings.change(paradigm="off", check=None))
        ordered += [replace(own[0], name=name, state=plain), *(a for a in own if not a.is_plain)]
    return ordered


def _from_config(options: Options, modifiers: Sequence[str], settings: Settings) -> list[str]:
    """The mode and intensity that a config gave an arm, which the command line does not show."""
    usual = {"mode": settings.default_mode, "intensity": "standard"}
    return [
        value
        for name, value in options.select([*usual]).items()
        if options.paradigm != "off"
        and value == settings.configured.get(name) != usual[name]
        and name not in settings.given
        and not any(choice(name, word) for word in modifiers)
    ]
