"""What a `local…` model name refers to."""

import re
from dataclasses import dataclass
from pathlib import Path

from think_different.errors import UsageError
from think_different.locales import local as strings

_PART = r"\w[\w.+-]*"
_FILE = re.compile(rf"(?:{_PART}/)*{_PART}\.gguf", re.ASCII | re.IGNORECASE)
_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::(.*))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class HubModel:
    """A Hugging Face repository, and one GGUF file of it if the name gives one."""

    repo: str
    file: str | None = None


DEFAULT = HubModel("HuggingFaceTB/SmolLM2-1.7B-Instruct")
_SHORT_NAMES = {
    "smollm2": DEFAULT,
    "smollm3": HubModel("HuggingFaceTB/SmolLM3-3B"),
    "granite": HubModel("ibm-granite/granite-3.3-2b-instruct"),
}


def is_gguf_name(file: str) -> bool:
    """Whether a repository's file is a GGUF whose name cannot lead out of the cache."""
    return _FILE.fullmatch(file) is not None


def parse_name(name: str) -> HubModel | Path:
    target = name.removeprefix("local:")
    if name == "local":
        return DEFAULT
    if short := _SHORT_NAMES.get(target.lower()):
        return short
    on_hub = _HUB_NAME.fullmatch(target)
    if on_hub and on_hub[2] is not None:
        if is_gguf_name(on_hub[2]):
            return HubModel(on_hub[1], on_hub[2])
    elif target.lower().endswith(".gguf"):
        try:
            return Path(target).expanduser()
        except RuntimeError:  # `~name` with no such user
            return Path(target)
    elif on_hub:
        return HubModel(target)
    raise UsageError(strings.BAD_NAME.format(name=name))
