"""The tools with which a step looks in a workspace: `list_files`, `search` and `read_file`."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any, Self, TypeVar

import regex
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from think_different.config.options import Options
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.harness.changes import Copy
from think_different.harness.lines import page_of
from think_different.harness.tools import Excerpt, Tool, ToolCall, ToolResult
from think_different.text import first_bytes, shorten, size_of
from think_different.workspace.folder import BadCallError, Folder

_DEFAULT_LINES, _MAX_LINES = 200, 500
_MAX_BYTES = 24_000
_MAX_HITS, _MAX_HIT_LENGTH = 50, 200
_MAX_ENTRIES, _OUTLINE_ENTRIES = 200, 60
_SEARCH_SECONDS = 20
_LINE_SECONDS = 1
# The library unrolls a counted repeat when it compiles a pattern.
_MAX_UNROLLED = 100_000
_INSTRUCTIONS = "AGENTS.md"


class Arguments(BaseModel):
    """A tool's arguments."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


A = TypeVar("A", bound=Arguments)


class _ListFiles(Arguments):
    path: str = "."


class _Search(Arguments):
    pattern: Annotated[str, Field(max_length=1000)]
    path: str = "."


class _ReadFile(Arguments):
    path: str
    start: Annotated[int, Field(ge=0)] = 1
    end: int | None = None


def tool(
    name: str, description: str, required: Sequence[str], only_reads: bool = True, **properties: Any
) -> Tool:
    described = {
        key: {"type": kind, "description": text} for key, (kind, text) in properties.items()
    }
    schema = {"type": "object", "properties": described, "required": [*required]}
    return Tool(name, description, schema, only_reads)


_SCOPE = ("string", "A folder, a file or a glob. By default, the whole workspace.")
TOOLS = (
    tool("list_files", "List the workspace's files, with their lengths.", [], path=_SCOPE),
    tool(
        "search",
        f"Find up to {_MAX_HITS} lines in the workspace's files and documents.",
        ["pattern"],
        pattern=("string", "A regular expression. In lower case, it matches any case."),
        path=_SCOPE,
    ),
    tool(
        "read_file",
        f"Read numbered lines of a file or a document: {_DEFAULT_LINES}, or up to {_MAX_LINES}.",
        ["path"],
        path=("string", "The file, from the workspace's top."),
        start=("integer", "The first line, from 1."),
        end=("integer", "The last line."),
    ),
)


class Workspace:
    """A `Toolbox` that reads one folder. Each of its results is bounded, and has secrets masked."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    @classmethod
    def of(cls, options: Options) -> Self | None:
        """Open the options' workspace, if they have one, or refuse its path."""
        return cls(Folder(options.workspace)) if options.workspace else None

    def introduction(self) -> tuple[Attachment, ...]:
        """What every step is shown unasked: the project's instructions, and an outline."""
        files = []
        with suppress(BadCallError):
            text = self.folder.text(self.folder.file_named(_INSTRUCTIONS))
            if size_of(text) > _MAX_BYTES:
                text = first_bytes(text, _MAX_BYTES) + "\n(For the rest, use read_file.)"
            files.append(Attachment(_INSTRUCTIONS, text))
        outline = self._listing(self.folder.names_under("."), _OUTLINE_ENTRIES)
        return (*files, Attachment("Its files", outline.text))

    def tools_for(self, copy: Copy | None) -> Sequence[Tool]:
        return TOOLS

    async def use(self, call: ToolCall, copy: Copy | None) -> ToolResult:
        return await asyncio.to_thread(self.run, call)

    def run(self, call: ToolCall) -> ToolResult:
        handlers: dict[str, tuple[type[Arguments], Callable[[Any], ToolResult]]] = {
            "list_files": (_ListFiles, self._list_files),
            "search": (_Search, self._search),
            "read_file": (_ReadFile, self._read_file),
        }
        try:
            if call.name not in handlers:
                names = ", ".join(handlers)
                raise BadCallError(f"There is no tool {shorten(call.name, 60)}. Use {names}.")
            kind, handle = handlers[call.name]
            return handle(validated(kind, call))
        except BadCallError as error:
            return ToolResult(note=str(error), is_error=True)
        except UsageError as error:  # Git could not list the folder.
            return ToolResult(note=error.text.en, is_error=True)

    def _list_files(self, arguments: _ListFiles) -> ToolResult:
        return self._listing(self.folder.names_under(arguments.path), _MAX_ENTRIES)

    def _listing(self, names: list[str], limit: int) -> ToolResult:
        """List files as deep as the limit allows. A deeper folder is one entry."""
        groups = _grouped(names, 1)
        for depth in range(2, max((name.count("/") for name in names), default=0) + 2):
            deeper = _grouped(names, depth)
            if len(deeper) > limit and len(groups) > 1:
                break
            groups = deeper
        rows = [*islice(self._rows(groups), limit + 1)]
        if not rows:
            return ToolResult(note="No files that can be read.")
        note = "There are more. Give a folder or a glob as path." if rows[limit:] else ""
        return ToolResult(listing="\n".join(rows[:limit]), note=note)

    def _rows(self, groups: dict[str, list[str]]) -> Iterator[str]:
        for name, members in groups.items():
            if not name.endswith("/") and (cause := self.folder.why_unreadable(name)):
                yield f"{name} (left out: {cause})"
            for _, text in islice(self.folder.readable(members), 1):
                size = (
                    f"{len(members)} files" if name.endswith("/") else f"{len(_lines(text))} lines"
                )
                yield f"{name} ({size})"

    def _search(self, arguments: _Search) -> ToolResult:
        pattern = _compiled(arguments.pattern)
        deadline = time.monotonic() + _SEARCH_SECONDS
        hits: list[Excerpt] = []
        try:
            for name, raw in self.folder.readable(self.folder.names_under(arguments.path)):
                # Masking is slow, so only files that match are masked, and then searched again.
                if pattern.search(raw, timeout=_SEARCH_SECONDS / 4):
                    hits += islice(_hits(pattern, name, self.folder.text(name)), _MAX_HITS + 1)
                if len(hits) > _MAX_HITS:
                    note = "There are more matches. Narrow the pattern, or give a path."
                    return ToolResult(tuple(hits[:_MAX_HITS]), note=note)
                if time.monotonic() > deadline:
                    raise TimeoutError
        except TimeoutError:
            note = "The search took too long, and was stopped. Simplify it, or give a path."
            return ToolResult(tuple(hits), note=note, is_error=True)
        return ToolResult(tuple(hits), note="" if hits else "No line matches.")

    def _read_file(self, arguments: _ReadFile) -> ToolResult:
        name = self.folder.file_named(arguments.path)
        lines = _lines(self.folder.text(name))
        start = max(arguments.start, 1)
        end = start + _DEFAULT_LINES - 1 if arguments.end is None else arguments.end
        if not lines:
            return ToolResult(note=f"{name} is empty.")
        if not start <= min(end, len(lines)):
            raise BadCallError(f"{name} has lines 1 to {len(lines)}. Give a start and a later end.")
        wanted = "\n".join(lines[start - 1 : min(end, start + _MAX_LINES - 1)])
        text, notes = first_bytes(wanted, _MAX_BYTES), []
        if text != wanted and "\n" in text:
            text = text.rpartition("\n")[0]
        elif text != wanted:
            notes.append(f"Line {start} is cut. Use search to see another part of it.")
        last = start + text.count("\n")
        if last < len(lines):
            notes.append(f"The file has {len(lines)} lines. It goes on at line {last + 1}.")
        page = next(filter(None, map(page_of, reversed(lines[:start]))), None)
        return ToolResult((Excerpt(name, start, text, page),), note=" ".join(notes))


def validated(kind: type[A], call: ToolCall) -> A:
    takes = f"{call.name} takes: {', '.join(kind.model_fields)}."
    if (values := call.values) is None:
        raise BadCallError(f"The arguments are not a JSON object. {takes}")
    try:
        # Models send null or nothing at all for an argument that they mean to leave out.
        required = [name for name, field in kind.model_fields.items() if field.is_required()]
        given = {k: v for k, v in values.items() if k in required or v not in (None, "")}
        return kind.model_validate(given)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise BadCallError(f"{shorten('; '.join(problems), 300)}. {takes}") from error


def _compiled(pattern: str) -> regex.Pattern[str]:
    least = (regex.sub(r"\D", "", count) for count in regex.findall(r"\{([^{},]*)", pattern))
    if math.prod(max(int(count or 1), 1) for count in least) > _MAX_UNROLLED:
        raise BadCallError("The pattern's counted repeats are too large.")
    has_capital = any(character.isupper() for character in regex.sub(r"\\.", "", pattern))
    try:
        return regex.compile(pattern, regex.MULTILINE | (0 if has_capital else regex.IGNORECASE))
    except Exception as error:  # Besides its own error, the library raises many built-in ones.
        raise BadCallError(
            f"The pattern is not a regular expression: {error}. Put \\ before a literal ( or [."
        ) from error


def _hits(pattern: regex.Pattern[str], name: str, text: str) -> Iterator[Excerpt]:
    page = None
    for number, line in enumerate(_lines(text), 1):
        page = page_of(line) or page
        if match := pattern.search(line, timeout=_LINE_SECONDS):
            is_long = len(line) > _MAX_HIT_LENGTH
            start = max(match.start() - _MAX_HIT_LENGTH // 4, 0) if is_long else 0
            end = start + _MAX_HIT_LENGTH
            shown = f"{'…' if start else ''}{line[start:end]}{'…' if line[end:] else ''}"
            yield Excerpt(name, number, shown, page)


def _grouped(names: list[str], depth: int) -> dict[str, list[str]]:
    """The files under each path of up to `depth` parts. A folder's ends in a slash."""
    groups: dict[str, list[str]] = {}
    for name in names:
        parts = name.split("/")
        groups.setdefault("/".join([*parts[:depth], ""]) if parts[depth:] else name, []).append(
            name
        )
    return groups


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
