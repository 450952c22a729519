"""The interface through which a run reports to the user and asks for input."""

from collections.abc import Sequence

from think_different.config.options import Options
from think_different.errors import ThinkError
from think_different.harness.events import Event
from think_different.locales import Text


class Listener:
    """Shows a run's events, and asks the user its questions. This base class does nothing."""

    def use_options(self, options: Options) -> None:
        """Receive the current options, such as the language."""

    def begin(self) -> None:
        """A turn starts. Its `Result` ends it."""

    def emit(self, event: Event) -> None:
        """Show an event."""

    def failed(self, fault: ThinkError) -> None:
        """Receive the exception that stopped the run. The result has only its message."""

    def status(self, text: Text, fraction: float | None) -> None:
        """Show what the model is waiting for. It may be called from any thread."""

    async def ask(self, questions: Sequence[str]) -> Sequence[str]:
        """Return the person's answers, in the order of the questions."""
        return ()

    async def at_gate(self, menu: str) -> str | None:
        """Return the person's line at a gate, or None with nobody to ask."""
        return None
