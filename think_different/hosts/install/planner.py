"""Plans an install or an uninstall: what is ours to change, and what is the user's to keep."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import filterfalse, takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from think_different.hosts.install import released
from think_different.hosts.install.disk import EDIT_ERRORS, Draft, FileChange, editing
from think_different.hosts.install.edits import ConfigEdit, Edited, InstallEdit, McpEntry, OwnFile
from think_different.hosts.install.launch import NAME
from think_different.hosts.install.record import ConfigRecord, InstallRecord, digest, record_path
from think_different.hosts.install.targets import HOSTS
from think_different.runs import storage

KeepReason = Literal["edited", "linked", "own_entry", "shared"]


class Backup(NamedTuple):
    """A backup, to be written at `copy`, of an entry in `path` that the user had added to."""

    path: Path
    copy: Path
    text: str


@dataclass(slots=True)
class InstallPlan:
    """The changes that an install or uninstall will make. `folders` are removed if left empty."""

    changes: list[FileChange] = field(default_factory=list)
    kept: dict[Path, KeepReason] = field(default_factory=dict)
    saved: list[Backup] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)


class _Target(NamedTuple):
    """A file, or a table in one, with links resolved. Several hosts may share it."""

    file: Path
    table: str | None


class Planner:
    """Plans one install or uninstall, in a project or else in the user's home."""

    def __init__(self, project: Path | None) -> None:
        self._project = project.resolve() if project else None
        self._draft = Draft(self._project)
        self._plan = InstallPlan()
        self._record_path = record_path(self._project)
        with editing(self._record_path):
            # Through a draft of its own, so that it is the last file to be written.
            text = Draft(self._project).read(self._record_path)
            self._record = InstallRecord.parse("{}" if text is None else text, self._project)
        self._original_record = self._record.model_copy(deep=True)
        self._edits = {name: host(self._project) for name, host in HOSTS.items()}
        self._hosts_by_target: dict[_Target, set[str]] = {}
        for name, edits in self._edits.items():
            for edit in edits:
                with suppress(*EDIT_ERRORS):
                    self._hosts_by_target.setdefault(_target_of(edit), set()).add(name)
        evidence = {name: list(self._installed_edits(name)) for name in HOSTS}
        self._installed = {name for name in HOSTS if evidence[name]}
        # Installed by an earlier release, or in a project whose record was not committed.
        self._unrecorded = {
            name for name in self._installed if not any(map(self._is_recorded, evidence[name]))
        }

    def install(self, hosts: Sequence[str], *, with_review: bool) -> InstallPlan:
        for edit in self._edits_of(hosts):
            with editing(edit.path):
                if isinstance(edit, OwnFile):
                    self._set_file(edit)
                elif isinstance(edit, McpEntry):
                    self._add_entry(replace(edit, with_review=with_review))
                else:
                    self._add_entry(edit)
        return self._finish()

    def uninstall(self, hosts: Sequence[str]) -> InstallPlan:
        staying = self._installed - set(hosts)
        for edit in self._edits_of(hosts):
            with editing(edit.path):
                if self._hosts_sharing(edit) & staying:
                    if self._installed & set(hosts) and edit.path.exists():
                        self._plan.kept[_our_folder(edit.path) or edit.path] = "shared"
                elif isinstance(edit, OwnFile):
                    self._set_file(replace(edit, content=None))
                else:
                    self._remove_entry(edit)
        return self._finish()

    def _edits_of(self, hosts: Sequence[str]) -> list[InstallEdit]:
        """The hosts' edits, and one for each recorded skill file that is no longer shipped."""
        edits = [edit for host in hosts for edit in self._edits[host]]
        for skill in [edit for edit in edits if edit.path.name == "SKILL.md"]:
            with editing(skill.path):
                folder = skill.path.parent.resolve()
            for file in self._record.files:
                if file.is_relative_to(folder) and _Target(file, None) not in self._hosts_by_target:
                    edits.append(OwnFile(skill.path.parent / file.relative_to(folder), None))
                    self._hosts_by_target[_Target(file, None)] = self._hosts_sharing(skill)
        return edits

    def _set_file(self, edit: OwnFile) -> None:
        text = self._draft.read(edit.path)
        target, content = edit.path.resolve(), edit.content
        if text is not None and (reason := self._reason_to_keep(edit, text)):
            self._plan.kept[edit.path] = reason
        elif content is None:
            self._adopt_folders(edit.path, text)
            self._draft.write(edit.path, None)
        else:
            self._adopt_folders(edit.path, text)
            self._record.files[target] = digest(content)
            if text is None or digest(text) != digest(content):
                self._write(edit.path, content)
        if content is None:
            self._record.files.pop(target, None)

    def _reason_to_keep(self, edit: OwnFile, text: str) -> KeepReason | None:
        """Why an existing file must not be overwritten or removed, if it must not."""
        if not self._is_unedited(edit, text):
            return "edited"
        target = edit.path.resolve()
        # A link may lead to a copy that we did not write.
        if target != edit.path and (_is_source(target) or not self._is_claimed(edit)):
            return "linked"
        would_dangle = edit.path.is_symlink() and target not in self._record.created
        return "linked" if edit.content is None and would_dangle else None

    def _is_unedited(self, edit: OwnFile, text: str) -> bool:
        recorded = self._record.files.get(edit.path.resolve())
        found = digest(text)
        if found == recorded or found in released.DIGESTS:
            return True
        # Where a global loader is recorded, other paths in it are the user's edit.
        if released.PI_LOADER.fullmatch(text) and (self._project or not recorded):
            return True
        return any(
            isinstance(shipped, OwnFile)
            and shipped.path.name == edit.path.name
            and found == digest(shipped.content or "")
            for host in self._hosts_sharing(edit)
            for shipped in self._edits[host]
        )

    def _adopt_folders(self, path: Path, text: str | None) -> None:
        """With no record of who made them, the folders that bear our name are taken as ours."""
        top = _our_folder(path)
        if top and text is not None and path.resolve() not in self._record.files:
            folders = takewhile(lambda folder: folder != top.parent, path.parents)
            self._record.created.update(map(Path.resolve, filterfalse(Path.is_symlink, folders)))

    def _add_entry(self, edit: ConfigEdit) -> None:
        text = self._read_config(edit)
        target = edit.path.resolve()
        style = edit.launch_style(text or "")
        if style and not self._owns_entry(edit):
            self._plan.kept[edit.path] = "own_entry"
            return
        config = self._record.configs.setdefault(target, ConfigRecord())
        if style is None:
            if config.tables == [edit.table]:
                # The entry was taken out by hand, so the record says nothing of this file.
                config.containers.clear()
                self._record.created.discard(target)
            # On uninstall a file that we created is deleted, or else keeps its braces.
            found = edit.containers("{}" if text is None else text)
            config.containers = {**found, **config.containers}
        config.tables = sorted({*config.tables, edit.table})
        edited = edit.add(text or "")
        self._back_up_additions(edit, edited)
        self._write(edit.path, edited.text)

    def _remove_entry(self, edit: ConfigEdit) -> None:
        text = self._read_config(edit) or ""
        target = edit.path.resolve()
        config = self._record.configs.get(target, ConfigRecord())
        if self._owns_entry(edit):
            edited = edit.remove(text, config.containers)
            self._back_up_additions(edit, edited)
            is_empty = target in self._record.created and not edited.text.strip("{} \t\r\n")
            self._draft.write(edit.path, None if is_empty else edited.text)
        elif edit.launch_style(text):
            self._plan.kept[edit.path] = "own_entry"
        config.tables = [table for table in config.tables if table != edit.table]
        if not config.tables:
            self._record.configs.pop(target, None)

    def _read_config(self, edit: ConfigEdit) -> str | None:
        """The text of a config, which unlike a kept file must be UTF-8."""
        text = self._draft.read(edit.path)
        return None if text is None else text.encode(errors="surrogateescape").decode()

    def _owns_entry(self, edit: ConfigEdit) -> bool:
        style = edit.launch_style(self._draft.read(edit.path) or "")
        # People write the command by name too, so only a project's record can make that ours.
        if style == "name":
            return bool(self._project) and self._is_claimed(edit)
        return style == "python"

    def _back_up_additions(self, edit: ConfigEdit, edited: Edited) -> None:
        if edited.backup:
            copy = storage.folder("saved-entries") / f"{storage.new_id()}.txt"
            self._plan.saved.append(Backup(edit.path, copy, f"{edit.path}\n\n{edited.backup}\n"))

    def _write(self, path: Path, text: str) -> None:
        self._record.created |= set(_paths_created_by(path))
        self._draft.write(path, text)

    def _hosts_sharing(self, edit: InstallEdit) -> set[str]:
        return self._hosts_by_target.get(_target_of(edit), set())

    def _is_recorded(self, edit: InstallEdit) -> bool:
        file, table = _target_of(edit)
        if table is None:
            return file in self._record.files
        return table in self._record.configs.get(file, ConfigRecord()).tables

    def _is_claimed(self, edit: InstallEdit) -> bool:
        """Whether an install is known to have written here."""
        return self._is_recorded(edit) or bool(self._hosts_sharing(edit) & self._unrecorded)

    def _installed_edits(self, host: str) -> Iterator[InstallEdit]:
        """The edits that show a host to be installed: those in place that no other host shares."""
        for edit in self._edits[host]:
            with suppress(*EDIT_ERRORS):
                if self._hosts_sharing(edit) == {host} and self._is_in_place(edit):
                    yield edit

    def _is_in_place(self, edit: InstallEdit) -> bool:
        if (text := self._draft.read(edit.path)) is None:
            return False
        if not isinstance(edit, OwnFile):
            style = edit.launch_style(text)
            return style == "python" or (style is not None and self._is_recorded(edit))
        if self._is_recorded(edit):
            return True
        # Anyone may copy or link the skill.
        folder = _our_folder(edit.path)
        return not (folder and folder.parent.name == "skills") and self._is_unedited(edit, text)

    def _finish(self) -> InstallPlan:
        """Update the record, and work out which of the folders that we created are now unused."""
        record, path = self._record, self._record_path
        with editing(path):
            written = {change.path.resolve() for change in self._draft.changes() if change.after}
            record.forget(lambda file: file not in written and not file.exists())
            recorded = {*record.files, *record.configs}
            if recorded:
                recorded.add(path.resolve())
                record.created |= set(_paths_created_by(path))
            in_use = recorded | _folders_of(recorded)
            ours = _folders_of({path.resolve(), *(target.file for target in self._hosts_by_target)})
            if self._project:
                ours -= {self._project, *self._project.parents}
            self._plan.folders = sorted((record.created & ours) - in_use, reverse=True)
            record.created &= in_use
            if record != self._original_record or not recorded:
                self._draft.write(path, record.dump(self._project) if recorded else None)
        self._plan.changes = self._draft.changes()
        return self._plan


def _folders_of(files: set[Path]) -> set[Path]:
    return {folder for file in files for folder in file.parents}


def _target_of(edit: InstallEdit) -> _Target:
    return _Target(edit.path.resolve(), None if isinstance(edit, OwnFile) else edit.table)


def _paths_created_by(path: Path) -> Iterator[Path]:
    """The file and the folders that writing to a path creates."""
    target = path.resolve()
    return takewhile(lambda ancestor: not ancestor.exists(), (target, *target.parents))


def _is_source(file: Path) -> bool:
    """Whether a file is the skill's original, in a clone or in the installed package."""
    folder = _our_folder(file)
    if folder is None or len(folder.parents) < 2:
        return False
    base = folder.parents[1]
    return base.name == "think_different" or (base / "think_different/__init__.py").exists()


def _our_folder(path: Path) -> Path | None:
    """The folder that bears our name, for a file of the skill or of Pi's extension."""
    for folder in path.parents[:2]:
        if folder.name == NAME and folder.parent.name in ("skills", "extensions"):
            return folder
    return None
