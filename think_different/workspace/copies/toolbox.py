"""The tools of a run that may run commands or edit, and the copies that they work in."""

import asyncio
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from pydantic import Field

from think_different.config.options import Options
from think_different.errors import ThinkError
from think_different.harness.changes import Change, Copy
from think_different.harness.requests import Verdict
from think_different.harness.tools import Tool, ToolCall, ToolResult
from think_different.locales import changes as words
from think_different.text import TASK_LIMIT, shorten
from think_different.workspace import process, variables
from think_different.workspace.check_command import CheckCommand
from think_different.workspace.copies import judging
from think_different.workspace.copies.commands import run_command
from think_different.workspace.copies.contents import Contents
from think_different.workspace.copies.disk import DiskCopy
from think_different.workspace.copies.snapshot import Snapshot
from think_different.workspace.copies.texts import SavedText
from think_different.workspace.folder import BadCallError, Folder
from think_different.workspace.sandbox import view
from think_different.workspace.sandbox.scratch import scratch_folder
from think_different.workspace.tools import TOOLS, Arguments, Workspace, tool, validated

_LEAST_SECONDS = 120
_PATH = ("string", "The file, from the workspace's top.")
RUN_COMMAND = tool(
    "run_command",
    "Run a shell command at the top of your own throwaway copy of the workspace, and get its "
    "output and exit status. It has the person's programs and installed dependencies, but no "
    "network. Files in the copy and in $TMPDIR last from one command to the next; processes do "
    "not.",
    ["command"],
    only_reads=False,
    command=("string", "A command for sh."),
)
EDIT_FILE = tool(
    "edit_file",
    "Replace one passage of a file in your copy.",
    ["path", "old", "new"],
    only_reads=False,
    path=_PATH,
    old=("string", "The exact text to replace, without line numbers. It must be there only once."),
    new=("string", "The text to put in its place."),
)
WRITE_FILE = tool(
    "write_file",
    "Create a file in your copy, or replace all of one. To delete one, use run_command.",
    ["path", "content"],
    only_reads=False,
    path=_PATH,
    content=("string", "The whole text."),
)

_Text = Annotated[str, Field(max_length=TASK_LIMIT)]


class _RunCommand(Arguments):
    command: Annotated[str, Field(max_length=30_000, pattern=r"^[^\x00]+$")]


class _EditFile(Arguments):
    path: str
    old: Annotated[_Text, Field(min_length=1)]
    new: _Text


class _WriteFile(Arguments):
    path: str
    content: _Text


class Copies:
    """A `Toolbox` in which each step has a copy. `close` deletes them all, as a kill would."""

    def __init__(self, options: Options, check: CheckCommand | None) -> None:
        self._options = options
        self._check = check
        self._exits = ExitStack()
        self._taking = asyncio.Lock()
        self._snapshot: Snapshot | None = None
        self._on_disk: dict[str, DiskCopy] = {}

    def close(self) -> None:
        self._exits.close()

    def tools_for(self, copy: Copy | None) -> Sequence[Tool]:
        tools = [*TOOLS] if self._options.workspace else []
        if copy:
            tools.append(RUN_COMMAND)
        if copy and copy.purpose != "look" and self._options.edit:
            tools += [EDIT_FILE, WRITE_FILE]
        return tools

    async def use(self, call: ToolCall, copy: Copy | None) -> ToolResult:
        names = [each.name for each in self.tools_for(copy)]
        try:
            if call.name not in names:
                offered = ", ".join(names)
                raise BadCallError(f"There is no tool {shorten(call.name, 60)}. Use {offered}.")
            return await self._use(await self.snapshot(), call, copy or Copy(""))
        except BadCallError as error:
            return ToolResult(note=str(error), is_error=True)
        except OSError as error:
            raise ThinkError(words.CANNOT_COPY.format(cause=error)) from error

    async def judge(self, change: Change) -> Verdict:
        assert self._check
        try:
            return await judging.judge(await self.snapshot(), self._check, change)
        except OSError as error:
            raise ThinkError(words.CANNOT_COPY.format(cause=error)) from error

    async def snapshot(self) -> Snapshot:
        async with self._taking:
            if self._snapshot is None:
                self._snapshot = await process.in_a_thread(self._take_snapshot)
            return self._snapshot

    def _take_snapshot(self) -> Snapshot:
        self._store = self._exits.enter_context(scratch_folder()).path
        if not (path := self._options.workspace):
            (empty := self._exits.enter_context(scratch_folder()).path / "work").mkdir()
            path = str(empty)
        folder, check = Folder(path), self._check
        sources = {folder.root / name.partition("/")[0] for name in folder.paths}
        command = check.command if check else ""
        for_model = view.for_model(folder.root, variables.harmless(), command, sources)
        for_check = check.view_of(folder.root, sources) if check else None
        return Snapshot(folder, self._store, for_model, for_check)

    async def _use(self, snapshot: Snapshot, call: ToolCall, copy: Copy) -> ToolResult:
        snapshot.require_fit(copy.change)
        if call.name == RUN_COMMAND.name:
            command = validated(_RunCommand, call).command
            if copy.name not in self._on_disk:
                store = self._store / f"copy-{len(self._on_disk)}"
                self._on_disk[copy.name] = DiskCopy(snapshot, snapshot.for_model, store)
            timeout = max(self._options.check_timeout, _LEAST_SECONDS)
            on_disk = self._on_disk[copy.name]
            return await run_command(snapshot, on_disk, copy.change, command, timeout)
        if call.name in (EDIT_FILE.name, WRITE_FILE.name):
            return await process.in_a_thread(lambda: _edit(snapshot, call, copy.change))
        return await process.in_a_thread(
            lambda: Workspace(snapshot.folder_with(copy.change)).run(call)
        )


def _edit(snapshot: Snapshot, call: ToolCall, change: Change) -> ToolResult:
    arguments = (
        validated(_EditFile, call) if call.name == EDIT_FILE.name else validated(_WriteFile, call)
    )
    folder = snapshot.folder_with(change)
    is_new = isinstance(arguments, _WriteFile)
    name = folder.name_for(arguments.path) if is_new else folder.file_named(arguments.path)
    if reason := snapshot.why_fixed(name):
        raise BadCallError(f"{name} {reason}, so it cannot be changed.")
    for other in change.files:
        if Path(other) in Path(name).parents or Path(name) in Path(other).parents:
            raise BadCallError(f"{name} and {other} cannot both be files.")
    before = snapshot.read(name, change) or Contents(b"")
    if len(before.data) > TASK_LIMIT or (text := SavedText.of(name, before.data)) is None:
        raise BadCallError(f"{name} is not a text file of up to 2 MB, so it cannot be edited.")
    if isinstance(arguments, _WriteFile):
        data = text.rewritten(arguments.content)
    else:
        data = text.replaced(arguments.old, arguments.new)
    if data == before.data and name in folder.paths:
        return ToolResult(note=f"{name} is as it was.")
    edit = snapshot.edit(name, Contents(data, before.is_executable))
    return ToolResult(note=f"{name} is saved.", edits=(edit,))
