"""The settings and their defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Literal

from think_different.locales import Language, Text

Intensity = Literal["light", "standard", "deep"]
Effort = Literal["low", "medium", "high"]
Mode = Literal["scaffold", "run"]
Placement = Literal["answer", "thinking"]

LOCAL = "local"
_TOO_SMALL_FOR_CONTRACTS = (LOCAL, "local:smollm2", "local:smollm3", "local:granite")
FILE_NAME = "pi-think-different.json"
MODEL_VARIABLE = "THINK_DIFFERENT_MODEL"
THRESHOLD = 6
# Long, because a reasoning model or a CPU reading a long prompt is silent for minutes.
TIMEOUT = 300.0


@dataclass(frozen=True, slots=True)
class NamedModel:
    """A model with all that it takes to reach it. A server gets no key but `api_key_env`'s."""

    model: str
    base_url: str | None = field(default=None, repr=False)
    api_key_env: str | None = None
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    effort: Effort | None = None
    timeout: float = TIMEOUT
    instance: object = field(default=None, repr=False, hash=False)


@dataclass(frozen=True, slots=True)
class Settings:
    """`origins` says where each value that is not a default came from."""

    startup: str = "off"
    intensity: Intensity = "standard"
    placement: Placement = "thinking"
    language: Language = "en"
    mode: Mode | None = None
    threshold: float = THRESHOLD
    model: str = LOCAL
    base_url: str | None = None
    models: Mapping[str, NamedModel] = field(default_factory=dict)
    seats: Mapping[str, str] = field(default_factory=dict)
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    timeout: float = TIMEOUT
    starts_in_reasoning: bool = False
    reasoning_tags: tuple[str, ...] = ()
    max_output: int | None = None
    effort: Effort | None = None
    system: str | None = None
    max_calls: int = 100
    max_tokens: int | None = None
    max_seconds: float | None = None
    concurrency: int = 6
    origins: Mapping[str, str] = field(default_factory=dict)
    warnings: tuple[Text, ...] = ()
    costly_project: Text | None = None
    flagged_seats: tuple[str, ...] = ()
    config_seats: Mapping[str, str] = field(default_factory=dict)
    steer: bool = False

    def without_config_seats(self, seats: Mapping[str, str]) -> dict[str, str]:
        """The seats that still hold once the person has named a model."""
        return {
            step: model
            for step, model in seats.items()
            if step in self.flagged_seats or self.config_seats.get(step) != model
        }

    @property
    def mode_in_force(self) -> Mode:
        return self.mode or (
            "run" if self.model.lower() in _TOO_SMALL_FOR_CONTRACTS else "scaffold"
        )


CALL_KEYS = ("max_output", "effort", "system")
"""The settings that shape each call. A run keeps them, so that a resume asks in the same way."""
_NOT_IN_FILES = ("origins", "warnings", "costly_project", "flagged_seats", "config_seats", "steer")
KEYS = tuple(each.name for each in fields(Settings) if each.name not in _NOT_IN_FILES)
