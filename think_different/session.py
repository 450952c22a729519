"""The session core: what a typed line does, as a pure function that every host shares."""

from dataclasses import dataclass

from think_different.config import Settings
from think_different.errors import UsageError
from think_different.harness.calls import Intensity, Mode
from think_different.locales import Language
from think_different.locales import harness as words
from think_different.markers import Placement
from think_different.text import within_limit


@dataclass(frozen=True, slots=True)
class State:
    selection: str = "off"
    intensity: Intensity = "standard"
    placement: Placement = "thinking"
    language: Language = "en"
    mode: Mode = "scaffold"

    @classmethod
    def at_start(cls, settings: Settings) -> "State":
        mode = settings.mode or ("run" if settings.model == "local" else "scaffold")
        return cls(
            settings.startup, settings.intensity, settings.placement, settings.language, mode
        )


@dataclass(frozen=True, slots=True)
class Turn:
    task: str
    paradigm: str | None
    mode: Mode
    intensity: Intensity
    placement: Placement
    language: Language


def turn_for(state: State, task: str) -> Turn:
    if not task.strip():
        raise UsageError(words.TASK_EMPTY)
    paradigm = None if state.selection == "off" else state.selection
    return Turn(
        within_limit(task), paradigm, state.mode, state.intensity, state.placement, state.language
    )
