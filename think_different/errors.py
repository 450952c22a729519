"""The errors and warnings that the user sees as one message, with no traceback."""

from think_different.locales import Text


class ThinkError(Exception):
    """The base of every error that we raise. The command line prints it, and exits with 1."""

    exit_code = 1

    def __init__(self, text: Text) -> None:
        super().__init__(text)
        self.text = text


class UsageError(ThinkError, ValueError):
    """Wrong usage or refused input. The command exits with 2."""

    exit_code = 2


class NoSandboxError(UsageError):
    """A command was to be confined, and no sandbox works here."""


class BusyError(ThinkError):
    """Another process is executing this run."""


class ModelError(ThinkError):
    """A model could not be reached, or refused the request."""

    status = 0  # The HTTP status that its server gave, if any.
    retry_after: float | None = None


class ContextOverflowError(ModelError):
    """The request is longer than the model's context, whose `window` the refusal may give."""

    def __init__(self, text: Text, window: int | None = None) -> None:
        super().__init__(text)
        self.window = window


class ThinkWarning(UserWarning):
    """Something that the person should know, though the work goes on."""

    def __init__(self, text: Text) -> None:
        super().__init__(text)
        self.text = text


class ImageRefusedError(ModelError):
    """The model reads no images, or not one so large."""
