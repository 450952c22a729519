"""Runs a model's command in a copy, and records what it changed there."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain

from think_different.harness.changes import Change, FileEdit, Ran
from think_different.harness.tools import ToolResult
from think_different.text import TASK_LIMIT, decode, shorten
from think_different.workspace import process, sandbox, variables
from think_different.workspace.copies import contents
from think_different.workspace.copies.contents import Contents
from think_different.workspace.copies.disk import DiskCopy
from think_different.workspace.copies.snapshot import Snapshot
from think_different.workspace.folder import BadCallError
from think_different.workspace.sandbox.toolchain import is_under

_HEAD, _TAIL = 2000, 6000
_MAX_FILES, _MAX_BYTES = 300, 4 * TASK_LIMIT
_NAMES_SHOWN = 10
_BY_PRODUCT = re.compile(r"(?:\.(?:log|out|tmp|bak|orig|rej)|~)$")
_UNDONE = "All that it changed in the copy is undone"


async def run_command(
    snapshot: Snapshot, copy: DiskCopy, change: Change, command: str, timeout: float
) -> ToolResult:
    def prepare() -> tuple[dict[str, object], sandbox.Confinement]:
        copy.bring_to(change)
        return copy.stamps(), copy.lend(sandbox.confine, command, _variables(snapshot))

    before, launch = await process.in_a_thread(prepare)
    try:
        result = await sandbox.run(launch, copy.scratch, timeout)
    finally:
        is_whole = copy.take_back()
    ran = Ran(command, result.status, _shown(snapshot, result.output))
    notes = [f"A command may take {timeout:g} seconds."] if result.status is None else []
    if "not a git repository" in result.output:
        notes.append("This copy has no Git history. The diff of your change is recorded for you.")
    try:
        if not is_whole:
            raise BadCallError("it moved the copy.")
        edits, said = await process.in_a_thread(lambda: _harvest(snapshot, copy, change, before))
    except (BadCallError, OSError) as error:
        copy.start_over()
        cause = error.strerror if isinstance(error, OSError) else error
        edits, said = (), [f"{_UNDONE}: {cause}"]
    return ToolResult(ran=ran, edits=edits, note="\n".join([*notes, *said]))


def _variables(snapshot: Snapshot) -> dict[str, str]:
    """The project's own virtual environment is activated, unless another is."""
    # Python would trust stale bytecode after two edits of one length within a second.
    given = variables.harmless() | {"PYTHONDONTWRITEBYTECODE": "1"}
    for folder in (snapshot.root / name for name in (".venv", "venv")):
        if (folder / "pyvenv.cfg").exists() and "VIRTUAL_ENV" not in given:
            path = os.pathsep.join([str(folder / "bin"), given.get("PATH", os.defpath)])
            given |= {"VIRTUAL_ENV": str(folder), "PATH": path}
    return given


def _shown(snapshot: Snapshot, output: str) -> str:
    """Masked first, since a cut could separate a secret from its name."""
    text = snapshot.secrets.masked(output).rstrip()
    if len(text) <= _HEAD + _TAIL:
        return text
    head = text[:_HEAD] if len(output.encode()) < process.KEPT_BYTES else ""
    return f"{head}\n… (some of the output is left out) …\n{text[-_TAIL:]}".lstrip("\n")


def _harvest(
    snapshot: Snapshot, copy: DiskCopy, change: Change, before: dict[str, object]
) -> tuple[tuple[FileEdit, ...], list[str]]:
    """The edits that a command made, and notes on them for the model."""
    after, mounted = copy.stamps(), {*snapshot.for_model.read_only} - {*snapshot.root.parents}
    names = [
        name
        for name in sorted({*before, *after})
        if before.get(name) != after.get(name) and not is_under(snapshot.root / name, mounted)
    ]
    if len(names) > _MAX_FILES:
        raise BadCallError(f"it wrote over {_MAX_FILES} files. Put what it builds in $TMPDIR.")
    edits, refusals, stale = [], [], []
    for name in names:
        try:
            if edit := _edit_of(snapshot, copy, change, name):
                edits.append(edit)
        except BadCallError as refusal:
            refusals.append(str(refusal))
            if not snapshot.why_fixed(name) and snapshot.read(name, change):
                stale.append(name)
    _refuse_lost_files(snapshot, copy, change, edits, names)
    if sum(len(splice.data) for edit in edits for splice in edit.splices) > _MAX_BYTES:
        raise BadCallError("it wrote too much. Put what it builds in $TMPDIR.")
    copy.settle(change.then(edits), stale)
    notes = [
        _listed("It changed: ", (edit.path for edit in edits), ", "),
        _listed("Not part of the change: ", refusals, " "),
    ]
    return tuple(edits), [*filter(None, notes)]


def _refuse_lost_files(
    snapshot: Snapshot,
    copy: DiskCopy,
    change: Change,
    edits: Sequence[FileEdit],
    names: Sequence[str],
) -> None:
    """A file that is moved to where a change cannot hold it would only be deleted."""
    gone = [edit.path for edit in edits if edit.after is None]
    if not gone:
        return
    kept = {*change.then(edits).files, *snapshot.names}
    moved = {file.data for name in gone if (file := snapshot.read(name, change)) and file.data}
    places = (name for name in contents.files_with(copy.path, moved) if name not in kept)
    blocked = (name for name in names if any(path.startswith(f"{name}/") for path in gone))
    below = (name for name in names if any(name.startswith(f"{path}/") for path in gone))
    if name := next(chain(places, blocked, below), None):
        raise BadCallError(f"it removes a file, and {name} cannot be part of the change.")


def _edit_of(snapshot: Snapshot, copy: DiskCopy, change: Change, name: str) -> FileEdit | None:
    path = copy.path / name
    if reason := snapshot.why_fixed(name):
        raise BadCallError(f"{name} {reason}.")
    if os.path.lexists(path) and path.lstat().st_size > TASK_LIMIT:
        raise BadCallError(f"{name} is over 2 MB.")
    before, after = snapshot.read(name, change), contents.read(path)
    if after is None and os.path.lexists(path):
        raise BadCallError(f"{name} is no longer a plain file." if before else f"{name} is a link.")
    if after == before:
        return None
    if after and not before and not snapshot.read(name):
        if _BY_PRODUCT.search(name):
            raise BadCallError(f"{name} is a by-product.")
        if decode(after.data) is None and not _is_the_persons(snapshot, after):
            raise BadCallError(f"{name} is a new file that is not text.")
    return snapshot.edit(name, after)


def _is_the_persons(snapshot: Snapshot, file: Contents) -> bool:
    return any(name in snapshot.names for name in contents.files_with(snapshot.path, {file.data}))


def _listed(heading: str, texts: Iterable[str], separator: str) -> str:
    shown = [shorten(text, 200) for text in texts]
    more = f" ({len(shown) - _NAMES_SHOWN} more)" if shown[_NAMES_SHOWN:] else ""
    return f"{heading}{separator.join(shown[:_NAMES_SHOWN])}{more}" if shown else ""
