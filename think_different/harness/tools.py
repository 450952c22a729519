"""A model's use of tools: what it is offered, what it calls, and what comes back."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from think_different.harness.attachments import Attachment
from think_different.harness.changes import Copy, FileEdit, Ran
from think_different.harness.lines import Line, Place, page_heading, page_of
from think_different.text import shorten, valid_unicode


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool's definition. `parameters` is the JSON Schema of its arguments."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    only_reads: bool = True
    strict: bool | None = None


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call as the model wrote it. Its `arguments` are meant to be a JSON object."""

    id: str
    name: str
    arguments: str

    @property
    def values(self) -> dict[str, Any] | None:
        """The arguments, or None if they are no JSON object."""
        try:
            # Models put raw line breaks in strings, and send nothing at all for no arguments.
            values = json.loads(self.arguments.strip() or "{}", strict=False)
            # JSON can spell half of a surrogate pair, which nothing can print or store.
            values = json.loads(valid_unicode(json.dumps(values, ensure_ascii=False)))
        except (ValueError, RecursionError):
            return None
        return values if isinstance(values, dict) else None

    def __str__(self) -> str:
        given = [value for value in (self.values or {}).values() if value is not None]
        if self.name in ("edit_file", "write_file"):  # The diff shows the rest.
            given = [(self.values or {}).get("path")]
        written = [json.dumps(value, ensure_ascii=False) for value in given]
        return shorten(f"{self.name}({', '.join(written)})", 160)


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Lines of a file that follow one another, from line `start`, which may be on a `page`."""

    path: str
    start: int
    text: str
    page: str | None = None

    def lines(self) -> Iterator[Line]:
        page = self.page
        for number, text in enumerate(self.text.split("\n"), self.start):
            page = page_of(text) or page
            yield Line(text, Place(self.path, number, page))


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What a tool returned.

    Other steps are shown its `excerpts` and its `listing`, which hold none of the caller's words.
    The `note` is for the caller alone: what went wrong, or what was left out. `ran` is a command,
    and `edits` are the files that the call changed.
    """

    excerpts: tuple[Excerpt, ...] = ()
    listing: str = ""
    note: str = ""
    is_error: bool = False
    ran: Ran | None = None
    edits: tuple[FileEdit, ...] = ()

    def lines(self) -> Iterator[Line]:
        return (line for excerpt in self.excerpts for line in excerpt.lines())

    @property
    def text(self) -> str:
        files = [f"{file.name}\n{file.text}" for file in numbered_files(self.lines())]
        note = f"Error: {self.note}" if self.is_error else self.note
        return "\n\n".join(
            filter(None, [*files, self.listing, self.ran.text if self.ran else None, note])
        )


class Toolbox(Protocol):
    """The tools of one run."""

    def tools_for(self, copy: Copy | None) -> Sequence[Tool]: ...

    async def use(self, call: ToolCall, copy: Copy | None) -> ToolResult:
        """Carry out a call. A bad call returns an error, and raises nothing."""
        ...


def numbered_files(lines: Iterable[Line]) -> list[Attachment]:
    """Group lines by their file, each after its number."""
    rows: dict[str, list[str]] = {}
    page = None
    for line in lines:
        place = line.place
        is_new_page = place.page != page or place.path not in rows
        file = rows.setdefault(place.path, [])
        if place.page and is_new_page and not page_of(line.text):
            file.append(page_heading(place.page))
        page = place.page
        file.append(f"{place.line}: {line.text}")
    return [Attachment(path, "\n".join(file)) for path, file in rows.items()]
