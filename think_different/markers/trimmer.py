"""Trims the edges of a text that arrives in chunks."""

_CODE_INDENT = 4


class Trimmer:
    """A streaming `strip`: whitespace is held until more text follows, so none ends the text.

    The first line keeps its indentation. On a marker's own line, a space or two is only padding.
    """

    def __init__(self, *, after_marker: bool = True, trims_end: bool = True) -> None:
        self.started = False
        self._after_marker = after_marker
        self._trims_end = trims_end
        self._held_whitespace: list[str] = []
        self._before_label: str | None = None

    def skip_label(self, leaving: str = "") -> None:
        """Drop the whitespace after a label that was removed here. `leaving` takes its place."""
        if self._before_label is None:
            self._before_label = "".join(self._held_whitespace) if self.started else ""
        self._before_label += leaving
        self._held_whitespace, self._after_marker = [], True

    def add(self, text: str) -> str:
        """Take a chunk, and return the text that is ready to emit."""
        if self.started and not self._trims_end:
            return text
        visible = text.rstrip()
        if not visible:
            self._held_whitespace.append(text)
            return ""
        ready = "".join(self._held_whitespace) + (visible if self._trims_end else text)
        self._held_whitespace = [text[len(visible) :]]
        if not self.started or self._before_label is not None:
            ready = (self._before_label or "") + self._trim_start(ready)
            self.started, self._before_label = True, None
        return ready

    def _trim_start(self, text: str) -> str:
        body = text.lstrip()
        _, newline, indent = text[: len(text) - len(body)].rpartition("\n")
        padding = self._after_marker and not newline and len(indent.expandtabs()) < _CODE_INDENT
        return body if padding else indent + body
