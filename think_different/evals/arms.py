"""Builds an eval's arms: the configurations compared, such as `cot+deep`, on each model."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from think_different.config.options import Options
from think_different.config.values import choice
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.locales import evals as words
from think_different.locales.panel import NEEDS_PANEL
from think_different.paradigms import catalog, seats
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
        """Build a task's turn. The task seeds any `random` paradigm, so a resume draws the same."""
        state = replace(self.state, seed=random.Random(task).getrandbits(32))
        turn = prompt(state, task).turn
        assert turn
        return plain_turn(turn.task, self.options) if self.is_plain else turn


def plain_turn(task: str, options: Options) -> Turn:
    """Build a turn with no paradigm, and with the paradigm options reset to their defaults."""
    defaults = Options.model_construct().select(
        ["mode", "intensity", "threshold", "seats", "panel"]
    )
    return Turn(task, None, options.changed(**defaults, placement="thinking"))


def listed(written: Sequence[str]) -> list[str]:
    parts = ",".join(written).replace("，", ",").split(",")
    return [*dict.fromkeys(filter(None, map(str.strip, parts)))]


def parse(names: Sequence[str], models: Sequence[str], settings: Settings) -> list[Arm]:
    """Make an arm for each name on each model.

    If any has `+check`, only those are checked, and if any has `+panel`, only those have the panel.
    """
    check = Checker.of(settings.options).check
    if not (names or models[1:] or check):
        raise UsageError(words.NEEDS_PARADIGMS)
    parts_by_name = {name: name.split("+") for name in names or ["off"]}
    with_check = [name for name, parts in parts_by_name.items() if "check" in map(fold, parts[1:])]
    if with_check and not check:
        raise UsageError(words.NEEDS_CHECK.format(arm=with_check[0]))
    with_panel = [name for name, parts in parts_by_name.items() if "panel" in map(fold, parts[1:])]
    if with_panel and not settings.options.panel:
        raise UsageError(NEEDS_PANEL.format(arm=with_panel[0]))
    selections = [catalog.select(parts[0], "--think") for parts in parts_by_name.values()]
    per_model = [settings.with_model(model) for model in models] or [settings]
    # An address that was given is for the models that have none of their own.
    unnamed = [s for s in per_model if not s.options.has_named_model]
    # Each arm has an intensity of its own, so the panel is checked for each.
    to_check = (unnamed or per_model)[0].change(intensity="deep")
    to_check.check([p for name in selections for p in catalog.candidates(name)])
    arms: list[Arm] = []
    for for_model in (replace(settings, unchecked={}) for settings in per_model):
        for name, (first, *parts) in parts_by_name.items():
            is_checked = bool(check) and name in (with_check or parts_by_name)
            # The structure stays out of the answer, since only the answer counts.
            for_arm = for_model.change(placement="thinking", check=check if is_checked else None)
            modifiers = [part for part in parts if fold(part) not in ("check", "panel")]
            state = with_modifiers(State(for_arm), [first, *modifiers], "--think")
            state = _with_panel(state, is_named=name in with_panel, is_offered=not with_panel)
            label = "+".join([name, *_from_config(state.options, parts, for_model)])
            if state.options.panel and not with_panel:
                label += "+panel"
            if is_checked and not with_check:
                label += "+check"
            if all(arm.options != state.options for arm in arms):
                arms.append(
                    Arm(f"{label} on {for_arm.options.model}" if models[1:] else label, state)
                )
    return arms


def with_baselines(arms: Sequence[Arm]) -> list[Arm]:
    """Put each model's plain arm before its others. The first of all is the baseline."""
    by_model: dict[str | None, list[Arm]] = {}
    for arm in arms:
        by_model.setdefault(arm.options.model, []).append(arm)
    ordered = []
    for model, group in by_model.items():
        name = f"off on {model}" if len(by_model) > 1 else "off"
        plain = State(
            group[0].state.settings.change(paradigm="off", check=None, panel=(), model=model)
        )
        ordered += [
            replace(group[0], name=name, state=plain),
            *(a for a in group if not a.is_plain),
        ]
    return ordered


def _with_panel(state: State, *, is_named: bool, is_offered: bool) -> State:
    """Keep the panel for an arm that names it, or that is offered it and can use it."""
    options = state.options
    paradigms = catalog.candidates(options.paradigm)
    if is_named:
        seats.check_panel(paradigms, options.intensity)
        return state.changed(mode="run")
    fits = options.mode == "run" and any(seats.fits_panel(p, options.intensity) for p in paradigms)
    return state if is_offered and fits else state.changed(panel=(), model=options.model)


def _from_config(options: Options, modifiers: Sequence[str], settings: Settings) -> list[str]:
    """The mode and intensity that a config gave an arm, which the command line does not show."""
    defaults = {"mode": settings.default_mode, "intensity": "standard"}
    return [
        value
        for name, value in options.select([*defaults]).items()
        if options.paradigm != "off"
        and value == settings.configured.get(name) != defaults[name]
        and name not in settings.given
        and not any(choice(name, word) for word in modifiers)
    ]
