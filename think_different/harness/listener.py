"""The person's side of a run."""

from collections.abc import Sequence

from think_different.config.options import Options
from think_different.errors import ThinkError
from think_different.harness.events import Event
from think_different.locales import Text


class Listener:
    """Shows a run's events, and puts its questions to the person. This base has nobody there."""

    def use_options(self, options: Options) -> None:
        """Learn the options in force, such as the language."""

    def begin(self) -> None:
        """A turn starts. Its `Result` ends it."""

    def emit(self, event: Event) -> None:
        """Show an event."""

    def failed(self, fault: ThinkError) -> None:
        """Learn the fault that stopped the run, which its result gives only in words."""

    def status(self, text: Text, fraction: float | None) -> None:
        """Show what the model is waiting for. It may be called from any thread."""

    async def ask(self, questions: Sequence[str]) -> Sequence[str]:
        """Return the person's answers, in the order of the questions."""
        return ()

    async def at_gate(self, menu: str) -> str | None:
        """Return the person's line at a gate, or None with nobody to ask."""
        return None
