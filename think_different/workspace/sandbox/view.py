"""Decides which of the user's files a confined command sees, whichever backend enforces it."""

import os
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from think_different.config.places import repository_root
from think_different.workspace import git, listing
from think_different.workspace.sandbox import shell, toolchain
from think_different.workspace.sandbox.survey import LARGE_FILE, is_dependencies, is_secret, survey
from think_different.workspace.sandbox.toolchain import is_under

COPY_LIMIT = 200 * 2**20
# What Git does not ignore is what a change may touch, so it is given more room.
_SOURCE_LIMIT = 5 * COPY_LIMIT
_MAX_READ_IN_PLACE = 200
_KERNEL_FOLDERS = (Path("/dev"), Path("/proc"), Path("/sys"))
_PROJECT_MARKER = re.compile(
    r"pyproject\.toml|setup\.cfg|(?:pytest|tox)\.ini|conftest\.py|package\.json|Cargo\.toml|go\.mod"
)
_SETTINGS = re.compile(
    r"\..+|.+\.(?:toml|cfg|ini|json|ya?ml|lock|config\.\w+)|conftest\.py|go\.\w+"
)


@dataclass(slots=True)
class View:
    """The paths that a command can reach.

    It gets a throwaway copy of the `copied` ones, and finds the `read_only` ones where they are.
    The `hidden` ones lie within either, and cannot be read. `node_modules` are read-only too, but
    test runners make caches in them, so the copy has a folder of links in the place of each.
    `python_sources` are the folders that editable installs import from. With `is_placed`, the
    folder's copy has been made already, and its original is out of reach.
    """

    folder: Path
    copied: list[Path] = field(default_factory=list)
    read_only: list[Path] = field(default_factory=list)
    hidden: set[Path] = field(default_factory=set)
    node_modules: list[Path] = field(default_factory=list)
    python_sources: list[Path] = field(default_factory=list)
    is_placed: bool = False

    @property
    def to_copy(self) -> list[Path]:
        return [p for p in self.copied if not (self.is_placed and p.is_relative_to(self.folder))]

    def lacks(self, path: Path) -> bool:
        """Whether a path is yet to be added. Its nearest ancestor in the view decides."""
        visible = {*self.read_only, *self.copied}
        for ancestor in (path, *path.parents):
            if ancestor in self.hidden or ancestor in visible:
                return ancestor in self.hidden and ancestor != path
        return path != self.folder


def for_command(
    command: str,
    environment: Mapping[str, str],
    passed: Collection[str],
    folder: Path,
    sources: Collection[Path] = (),
) -> View:
    """Show the system, the toolchain, the working folder and the paths that the command names.

    A variable that is `passed` with `--check-env` may name a path too. `sources` are the folder's
    entries that may be edited.
    """
    words = shell.words_of(command, environment, folder)
    words |= {environment[name] for name in passed if environment.get(name, "").startswith("/")}
    named = _with_targets(shell.paths_among(words, folder))
    view = _view_of(folder, environment, named, shell.programs_among(words, folder), sources)
    if view.hidden:
        # What is in the repository is no secret from its tests.
        view.hidden -= listing.tracked_in(folder) | {path for path in named if path.is_file()}
    return view


def for_model(
    folder: Path, environment: Mapping[str, str], check: str, sources: Collection[Path]
) -> View:
    """Show the system, the folder and the toolchain, with the check's. A model names no path."""
    programs = shell.programs_among(shell.words_of(check, environment, folder), folder)
    return _view_of(folder, environment, set(), programs, sources)


def _view_of(
    folder: Path,
    environment: Mapping[str, str],
    named: set[Path],
    programs: set[Path],
    sources: Collection[Path],
) -> View:
    view = View(folder)
    environments = _add_working_folder(view, sources)
    _add_read_only(view, toolchain.system())
    project = {*_settings_above(view.folder), *worktree_repository(view.folder)}
    environments += _add_folders(view, named | project | toolchain.user_folders(environment))

    programs = programs | {root / "bin/python" for root in environments}
    tools = toolchain.installed(environment, programs, folder)
    _add_read_only(view, (path for path in tools if not _contains_home(path)))
    view.python_sources = sorted(toolchain.editable_sources(tools))
    packages = {path for source in view.python_sources for path in toolchain.importable_in(source)}
    _add_folders(view, packages)
    _add_files(view, named | project | packages)
    return view


def system_only(folder: Path) -> View:
    """Show the system alone, with an empty working folder."""
    view = View(folder)
    _add_read_only(view, toolchain.system())
    return view


def is_too_wide(folder: Path) -> bool:
    """Whether a folder is the home, `/`, `/home` or `/tmp`, which hold more than a project."""
    home, temporary = Path.home().resolve(), Path(tempfile.gettempdir()).resolve()
    is_at_the_top = len(folder.parts) <= 2 and home.is_relative_to(folder)
    return is_at_the_top or folder.resolve() in (home, temporary, Path("/tmp").resolve())


def _add_working_folder(view: View, sources: Collection[Path]) -> list[Path]:
    """Copy its entries, the smallest first, up to the limit. Return its folders of dependencies."""
    entries = sorted(view.folder.iterdir())
    if is_too_wide(view.folder):
        entries = [path for path in entries if os.path.isfile(path) and path.name[0] != "."]  # noqa: PTH113
    surveys = {path: survey(path) for path in entries}
    rooms = {False: COPY_LIMIT, True: _SOURCE_LIMIT}
    too_large = []
    for path, found in sorted(surveys.items(), key=lambda pair: pair[1].cost):
        view.hidden.update(found.secrets)
        rooms[path in sources] -= found.cost
        if rooms[path in sources] >= 0 or path.is_symlink() or path in found.dependencies:
            view.copied.append(path)
            view.read_only += [*found.dependencies, *found.large_files]
        elif not os.path.lexists(path / "CACHEDIR.TAG"):  # A build makes its cache again.
            too_large.append(path)
    if len(too_large) > _MAX_READ_IN_PLACE and not is_too_wide(view.folder):
        view.copied, view.read_only = [], []
        too_large = [view.folder]
    view.node_modules = [
        path for path in view.read_only if path.name == "node_modules" and is_under(path, entries)
    ]
    view.read_only += too_large[:_MAX_READ_IN_PLACE]
    return [path for found in surveys.values() for path in found.dependencies]


def _add_read_only(view: View, paths: Iterable[Path]) -> None:
    for path in sorted(_with_targets(paths)):
        if view.lacks(path) and not is_too_wide(path):
            view.read_only.append(path)


def _add_folders(view: View, paths: Iterable[Path]) -> list[Path]:
    """Show the folders among these, less their secrets. Return their folders of dependencies."""
    dependencies = []
    for path in sorted(filter(os.path.isdir, _with_targets(paths))):
        if _may_be_added(path, view):
            found = survey(path, skip=view.folder)
            view.read_only.append(path)
            view.hidden.update(found.secrets)
            dependencies += found.dependencies
    return dependencies


def _add_files(view: View, paths: Iterable[Path]) -> None:
    for path in sorted(filter(os.path.isfile, _with_targets(paths))):
        if not _may_be_added(path, view):
            continue
        if path.is_symlink() or path.stat().st_size > LARGE_FILE:
            view.read_only.append(path)
        else:
            # The command may write it anew, as `cc -o /tmp/a.out` does.
            view.copied.append(path)


def _may_be_added(path: Path, view: View) -> bool:
    if is_under(path, _KERNEL_FOLDERS) or is_too_wide(path) or _contains_home(path):
        return False
    return view.lacks(path)


def _settings_above(folder: Path) -> Iterator[Path]:
    """The project's settings and dependencies. Without them, a test that should fail might pass."""
    root = repository_root(folder)
    for above in folder.parents:
        if is_too_wide(above) or _contains_home(above):
            return
        with suppress(OSError):
            entries = [path for path in above.iterdir() if path.name != ".git"]
            is_marked = any(_PROJECT_MARKER.fullmatch(path.name) for path in entries)
            if is_marked or (root and not _contains_home(root) and above.is_relative_to(root)):
                yield from filter(is_dependencies, entries)
                settings = (path for path in entries if _SETTINGS.fullmatch(path.name))
                yield from (path for path in settings if _is_plain_file(path))


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and not is_secret(path, path)


def worktree_repository(folder: Path) -> list[Path]:
    """In a linked worktree or a submodule, `.git` is a file that says where the repository is."""
    if not os.path.isfile(folder / ".git"):  # noqa: PTH113 - it never raises
        return []
    with suppress(git.GitError):
        [git_dir] = git.run_in(folder, "rev-parse", "--git-common-dir").names
        return [(folder / git_dir.rstrip("\n")).resolve()]
    return []


def _contains_home(folder: Path) -> bool:
    return any(home.is_relative_to(folder) for home in _with_targets([Path.home()]))


def _with_targets(paths: Iterable[Path]) -> set[Path]:
    """Each path as it is written, and with its links followed."""
    return {form for path in paths for form in (path, Path(os.path.realpath(path)))}
