"""The types and constants of the options. The options themselves are in `options.py`."""

from dataclasses import dataclass, field
from typing import Literal

Intensity = Literal["light", "standard", "deep"]
Effort = Literal["low", "medium", "high"]
Mode = Literal["scaffold", "run"]
Placement = Literal["answer", "thinking"]

LOCAL = "local"
FILE_NAME = "config.json"
FILE_NAME_IN_PI = "pi-think-different.json"
MODEL_VARIABLE = "THINK_DIFFERENT_MODEL"
THRESHOLD = 6
# Long, because a reasoning model or a CPU reading a long prompt is silent for minutes.
TIMEOUT = 300.0


@dataclass(frozen=True, slots=True)
class NamedModel:
    """A model and its connection details. Its server is sent only the key in `api_key_env`.

    `instance` is a pydantic-ai model that a Python caller passed. No config file can set it.
    """

    model: str
    base_url: str | None = field(default=None, repr=False)
    api_key_env: str | None = None
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    effort: Effort | None = None
    timeout: float = TIMEOUT
    has_own_timeout: bool = False
    instance: object = field(default=None, repr=False, hash=False)
