"""The options in force, merged from their sources.

Each source overrides those before: config files, the environment, what a stored run or chat kept,
flags or Python's arguments, and `/think`. Every rule that depends on where a value came from is
applied here, so that later code needs only the resulting `Options`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from think_different.config import LOCAL, MODEL_VARIABLE, TIMEOUT, Mode, NamedModel
from think_different.config.options import GIVEN, OPTIONS, Options, in_groups
from think_different.errors import UsageError
from think_different.locales import COMMA, Text
from think_different.locales import config as words
from think_different.locales.seats import NEEDS_A_WORKFLOW
from think_different.paradigms import Paradigm, catalog, seats
from think_different.settings import servers

_TOO_SMALL_FOR_CONTRACTS = (LOCAL, "local:smollm2", "local:smollm3", "local:granite")
_CALLS_WITH_COMMANDS = 400

# Whether these apply depends on the paradigm or the model, which may be chosen later.
_CHECKED_LATER = {"seats", "panel", "threshold", "steer", "base_url", "headers"}


@dataclass(frozen=True, slots=True)
class Turn:
    """One task to answer, with its paradigm picked. That is None when thinking is off."""

    task: str
    paradigm: Paradigm | None
    options: Options

    @property
    def is_workflow(self) -> bool:
        return self.paradigm is not None and self.options.mode == "run"

    def without_paradigm(self) -> "Turn":
        return Turn(self.task, None, self.options.changed(mode="scaffold", seats={}, panel=()))

    @property
    def needs_a_run(self) -> bool:
        """Whether it is more than one reply with a contract, which a host could make itself."""
        return self.is_workflow or self.options.check is not None


@dataclass(frozen=True)
class Settings:
    """The merged options, and where each came from.

    `give` applies flags or Python's arguments, `change` what `/think` or code chooses, and
    `restore` what was stored. `turn` then makes the options of one turn.
    """

    values: Mapping[str, Any] = field(default_factory=dict, repr=False)
    origins: Mapping[str, str] = field(default_factory=dict)
    configured: Mapping[str, Any] = field(default_factory=dict, repr=False)  # Files, environment.
    given: Mapping[str, Any] = field(default_factory=dict, repr=False)  # Flags, arguments.
    unchecked: Mapping[str, Any] = field(default_factory=dict)  # Given, and yet to pass `check`.
    fixed: Mapping[str, Text] = field(default_factory=dict)  # Locked options, with the reasons.
    warnings: tuple[Text, ...] = ()
    project_notice: Text | None = None
    has_flags: bool = False

    @cached_property
    def options(self) -> Options:
        values = {"mode": self.default_mode, **self.values}
        # The steps that are not dealt need a model too, and nobody wants the embedded one there.
        if values.get("panel") and values.get("model") == LOCAL and not self.is_model_named:
            values["model"] = values["panel"][0]
        if values.get("edit"):
            values |= {"allow_commands": True, "workspace": values.get("workspace") or "."}
        if values.get("allow_commands"):
            values.setdefault("max_calls", _CALLS_WITH_COMMANDS)
        values["models"] = {
            name: self._with_flags(model) for name, model in values.get("models", {}).items()
        }
        return Options.model_construct(**values)

    @property
    def default_mode(self) -> Mode:
        is_small = str(self.values.get("model")).lower() in _TOO_SMALL_FOR_CONTRACTS
        # An experiment or a separate attempt needs a step of its own.
        is_hands_on = self.values.get("edit") or self.values.get("allow_commands")
        return "run" if is_small or is_hands_on else "scaffold"

    @property
    def is_model_named(self) -> bool:
        """Whether any source names a model or a server, so that it is not the default one."""
        return bool(self.origins.keys() & {"model", "base_url"})

    @property
    def is_model_given(self) -> bool:
        """Whether a flag or an argument names the model or its server."""
        return bool(self.given.keys() & {"model", "base_url"})

    @property
    def is_model_named_now(self) -> bool:
        """Whether a flag or the environment names the model, and not only a config file."""
        return self.is_model_given or self.origins.get("model") == MODEL_VARIABLE

    def give(self, values: Mapping[str, object]) -> Self:
        """Apply flags or Python's arguments. None stands for one that was left out."""
        if unknown := values.keys() - {*GIVEN}:
            names = COMMA.join(GIVEN)
            raise UsageError(words.NO_SUCH_OPTION.format(name=min(unknown), names=names))
        present = {name: value for name, value in values.items() if value is not None}
        instance = servers.from_python_object(present.get("model"))
        layer = self._validated({k: v for k, v in present.items() if k not in instance})
        if instance:
            layer |= instance | {"models": layer.get("models", {}) | instance["models"]}
        names_a_model = layer.keys() & {"model", "base_url"}
        base = self._without_config_seats() if names_a_model else self
        if name := _asks_for_workflow(layer):
            if layer.get("mode", "run") != "run":
                raise UsageError(NEEDS_A_WORKFLOW.format(flag=self.label(name)))
            base = base.merge({"mode": "run"}, "flag")
        merged = base.merge(layer, "flag")
        servers.refuse_second_address(layer.get("model", ""), merged.options.models, layer)
        new = {name: layer[name] for name in layer.keys() & _CHECKED_LATER}
        if "seats" in new:
            new["seats"] = self.unchecked.get("seats", {}) | new["seats"]
        return replace(merged, given={**self.given, **layer}, unchecked={**self.unchecked, **new})

    def change(self, **values: object) -> Self:
        """Apply what was typed with `/think`, or chosen by code for one turn."""
        return self._set(self._validated(values, as_typed=True), "/think")

    def fix(self, reason: Text, **values: object) -> Self:
        """Lock options at these values. Any other value, now or later, is refused with `reason`."""
        for name, value in values.items():
            if name in self.given and getattr(self.options, name) != value:
                raise UsageError(reason.format(name=self.label(name)))
        return replace(self._set(values), fixed={**self.fixed, **dict.fromkeys(values, reason)})

    def refuse(self, reason: Text, names: Iterable[str]) -> Self:
        """Lock options that do not apply here at their defaults, whatever the config says."""
        return self.fix(reason, **{name: OPTIONS[name].default for name in names})

    def require(self, needed: str, names: Iterable[str]) -> None:
        """Refuse those of `names` that were given without the option that they depend on."""
        if needed in self.given:
            return
        for name in names:
            if self.given.get(name, OPTIONS[name].default) != OPTIONS[name].default:
                other = self.label(needed)
                raise UsageError(words.NEEDS.format(name=self.label(name), other=other))

    def only_given_model(self) -> Self:
        """Reset the model options unless a model was given, so that the calling agent answers."""
        self.require("model", in_groups("model"))
        if "model" in self.given:
            return self
        return self._set({name: OPTIONS[name].default for name in in_groups("model")})

    def check(self, paradigms: Sequence[Paradigm | None]) -> Self:
        """Refuse a given option that suits none of the paradigms, or an address that goes unused.

        Once checked, each is used wherever it fits, as the config's are.
        """
        name = self.options.server or str(self.options.model)
        servers.refuse_second_address(name, self.options.models, self.unchecked)
        seats.check(self.unchecked.get("seats", {}).keys() & self.options.seats, paradigms)
        if self.unchecked.get("panel") and self.options.panel:
            seats.check_panel(paradigms, self.options.intensity)
        if self.unchecked.get("steer") and self.options.steer and not any(paradigms):
            raise UsageError(words.NO_GATE.format(name=self.label("steer")))
        is_in_force = self.unchecked.get("threshold") == self.options.threshold
        if is_in_force and not any(p and p.uses_threshold for p in paradigms):
            names = COMMA.join(paradigm.id if paradigm else "off" for paradigm in paradigms)
            raise UsageError(
                words.NO_SCORE_GATE.format(name=self.label("threshold"), paradigm=names)
            )
        return replace(self, unchecked={}) if self.unchecked else self

    def with_model(self, name: str, address: str | None = None) -> Self:
        """Choose another model, as `/model` does."""
        if address is None:
            connection = servers.switch_model(name, self.options, self.given, self.configured)
            return self._switch_model(connection)
        connection = {"model": name, "server": None, "base_url": address, "headers": ()}
        servers.refuse_second_address(name, self.options.models, connection)
        return self._switch_model(connection)

    def with_model_of(self, other: "Settings") -> Self:
        return self._switch_model(other.options.select(["model", "server", "base_url", "headers"]))

    def restore(self, stored: Mapping[str, Any], origin: str) -> Self:
        """Apply a run's or a chat's stored options over the config. Flags still override them."""
        skipped = {*self.fixed, "model", "server", "base_url"}
        values = {name: value for name, value in stored.items() if name not in skipped}
        overrides = {name: self.given[name] for name in values.keys() & self.given.keys()}
        if _asks_for_workflow(self.given):
            overrides["mode"] = "run"
        if stored.get("model"):
            values |= servers.restore_model(stored, self.options, self.given, self.configured)
        restored = self._set(values, origin)
        if self.is_model_given:
            restored = restored._without_config_seats()
        return restored.merge(overrides, "flag")

    def turn(self, task: str, paradigm: Paradigm | None) -> Turn:
        options = self.check([paradigm]).options
        workflow = paradigm if options.mode == "run" else None
        changes = {
            "mode": options.mode if paradigm else "scaffold",
            "steer": options.steer and workflow is not None,
            # Unused seats are dropped, so that their models need not be reachable.
            "seats": {s: model for s, model in options.seats.items() if seats.fits(s, workflow)},
            "panel": options.panel if seats.fits_panel(workflow, options.intensity) else (),
        }
        return Turn(task, paradigm, options.model_copy(update=changes))

    def label(self, name: str) -> str:
        """An option's name as the person gave it: a flag, or Python's argument."""
        return OPTIONS[name].flag_for(self.given.get(name)) if self.has_flags else name

    def merge(self, layer: Mapping[str, Any], origin: str) -> Self:
        """Merge validated values on top. Seats and named models add to the existing ones."""
        values = dict(layer)
        for name in layer.keys() & {"models", "seats"}:
            values[name] = self.values.get(name, {}) | layer[name]
        if "seats" in values:
            values["seats"] = {s: m for s, m in values["seats"].items() if m.casefold() != "off"}
        stale = servers.stale_options(layer, self.values)
        kept = {name: value for name, value in self.values.items() if name not in stale}
        origins = {name: where for name, where in self.origins.items() if name not in stale}
        return replace(self, values=kept, origins=origins)._set(values, origin)

    def _set(self, values: Mapping[str, Any], origin: str | None = None) -> Self:
        origins = {name: where for name, where in self.origins.items() if name not in values}
        origins |= dict.fromkeys(values, origin) if origin else {}
        return replace(self, values={**self.values, **values}, origins=origins)

    def _switch_model(self, connection: Mapping[str, Any]) -> Self:
        """Switch to another model. If the mode was the old one's default, use the new one's."""
        moved = self._without_config_seats()._set(connection, "/model")
        is_default = self.options.mode == self.default_mode and "mode" not in self.configured
        is_asked_for = "mode" in self.given or _asks_for_workflow(self.given) or self.options.steer
        if is_default and not is_asked_for:
            return moved._set({"mode": moved.default_mode})
        return moved

    def _validated(self, values: Mapping[str, object], *, as_typed: bool = False) -> dict[str, Any]:
        layer = {}
        for name, value in values.items():
            label = OPTIONS[name].flag_for(value) if self.has_flags and not as_typed else name
            if name == "paradigm":
                layer[name] = catalog.select(value, label)
            else:
                layer[name] = OPTIONS[name].validate(value, label)
            if name in self.fixed and layer[name] != getattr(self.options, name):
                raise UsageError(self.fixed[name].format(name=label))
        return layer

    def _without_config_seats(self) -> Self:
        """Drop the config's seats, so that an explicitly named model takes every step."""
        in_config, given = self.configured.get("seats", {}), self.given.get("seats", {})
        seated = self.values.get("seats", {})
        kept = {s: model for s, model in seated.items() if s in given or in_config.get(s) != model}
        if kept == seated:
            return self
        return self._set({"seats": kept}, self.origins.get("seats") if kept else None)

    def _with_flags(self, model: NamedModel) -> NamedModel:
        """A named model's own effort and timeout outrank the config's, and yield to a flag."""
        effort = self.values.get("effort")
        if "effort" in self.given or effort not in (None, self.configured.get("effort")):
            model = replace(model, effort=None)
        if not model.has_own_timeout or "timeout" in self.given:
            model = replace(model, timeout=self.values.get("timeout", TIMEOUT))
        return model


def _asks_for_workflow(given: Mapping[str, Any]) -> str | None:
    """Return the name of a given option that implies run mode, if there is one."""
    names = [name for name in ("seats", "panel", "steer") if given.get(name)]
    return next(iter(names), "threshold" if "threshold" in given else None)
