"""How a feature joins the core, which names none: its folder has a `feature.py` with a `FEATURE`.

That module is imported by every command, so it imports the rest of its feature on use.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from think_different.paradigms.base import Paradigm

if TYPE_CHECKING:
    from think_different.harness.journal import RunHeader
    from think_different.harness.run import Plan


@dataclass(frozen=True, slots=True)
class Feature:
    """`plan` claims the runs that are its own. `files` name the paradigms that it can `read`."""

    plan: Callable[["RunHeader"], "Plan | None"]
    files: Callable[[], Mapping[str, Path]] = dict
    read: Callable[[str, Path], Paradigm] | None = None


@cache
def registered() -> tuple[Feature, ...]:
    found = sorted(Path(__file__).parents[1].glob("*/feature.py"))
    return tuple(import_module(f"think_different.{p.parent.name}.feature").FEATURE for p in found)
