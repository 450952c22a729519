"""Every paradigm that can be named: the built-in ones, and the presets on disk.

A selection is a built-in's id, a preset's name, or the absolute path of a preset's file. A preset
whose own name is an alias or a word of `/think` is named `preset/NAME`.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from think_different import paradigms
from think_different.config import values
from think_different.config.places import agent_folder, own_folder, project_folders, project_root
from think_different.errors import UsageError
from think_different.locales import COMMA, Text, config
from think_different.locales import presets as words
from think_different.locales.session import COMMAND_WORDS
from think_different.paradigms import Paradigm
from think_different.text import fold

_SUFFIXES = (".yml", ".yaml")
_PREFIX = "preset/"
# Entry points, loaded on use. Each takes a preset's name, and its file or its source.
_PRESET_FROM_FILE = "think_different.presets.paradigm:from_file"
_PRESET_FROM_SOURCE = "think_different.presets.paradigm:from_source"


def is_path(selection: str) -> bool:
    return selection.lower().endswith(_SUFFIXES)


def id_of(selection: str) -> str:
    return Path(selection).stem if is_path(selection) else selection


def named(name: str) -> str | None:
    """The selection that a name stands for, without reading any file. A path is no name."""
    if paradigm := paradigms.find(name):
        return paradigm.id
    return None if is_reserved(name) else preset_named(name)


def preset_named(written: str) -> str | None:
    """Resolve a name as a preset's. The `preset/` prefix is optional, even for `debug`."""
    bare = re.sub(r"^presets?[/:]", "", fold(written))
    name = listed_name(bare)
    return name if bare and not is_built_in(bare) and name in _preset_files() else None


def listed_name(stem: str) -> str:
    return _PREFIX + fold(stem) if is_reserved(stem) else stem


def choice(written: str) -> str | None:
    """The selection that a word stands for, `auto`, `random` and `off` included."""
    return values.choice("paradigm", written) or named(written)


def select(value: object, setting: str = "paradigm") -> str:
    """The selection that a name or a path stands for, or a `UsageError` that lists the choices."""
    name = value if isinstance(value, str) else ""
    selection = str(Path(name).expanduser().absolute()) if is_path(name) else named(name)
    if selection:
        get(selection)  # Raises if a preset does not load.
        return selection
    if selection := choice(name):
        return selection
    allowed = COMMA.join([*(paradigm.id for paradigm in available()), *values.CHOICES["paradigm"]])
    if meant := paradigms.nearest(str(value)):
        allowed = config.PERHAPS.format(allowed=allowed, meant=meant.id)
    raise values.refusal(setting, value, allowed)


def get(selection: str) -> Paradigm:
    if is_path(selection):
        return _load(id_of(selection), Path(selection))
    if paradigms.find(selection) is None and (name := named(selection)):
        return _load(name, _preset_files()[name])
    return paradigms.get(selection)


def candidates(selection: str) -> Sequence[Paradigm | None]:
    """The paradigms that a selection may turn out to be. With thinking off, that is None."""
    if selection in ("auto", "random"):
        return available()
    return [None if selection == "off" else get(selection)]


def for_run(name: str, preset: str) -> Paradigm:
    """The paradigm of a stored run. A preset is made from the source that the run kept."""
    paradigm: Paradigm = (
        resolve_name(_PRESET_FROM_SOURCE)(name, preset) if preset else paradigms.by_id(name)
    )
    return paradigm


def file_of(name: str) -> Path:
    """The file of the preset with this name, or else the name as a path."""
    return _preset_files().get(preset_named(name) or fold(name), Path(name))


def find(selection: str) -> Paradigm | None:
    with suppress(UsageError):
        return get(selection) if is_path(selection) or named(selection) else None
    return None


def available() -> list[Paradigm]:
    return [*paradigms.installed(), *presets()[0]]


def presets() -> tuple[list[Paradigm], list[Text]]:
    """Return the presets that load, and an error message for each of the others."""
    loaded, faults = [], []
    for name, path in _preset_files().items():
        try:
            loaded.append(_load(name, path))
        except UsageError as error:
            faults.append(error.text)
    return loaded, faults


def is_reserved(name: str) -> bool:
    return paradigms.find(name) is not None or fold(name) in COMMAND_WORDS


def is_built_in(name: str) -> bool:
    return any(fold(name) == paradigm.id for paradigm in paradigms.installed())


def is_good_name(name: str) -> bool:
    return re.fullmatch(r"\w[\w-]{0,63}", name) is not None


def _load(name: str, path: Path) -> Paradigm:
    if is_built_in(name):
        raise UsageError(words.NAME_TAKEN.format(path=path, name=name))
    paradigm: Paradigm = resolve_name(_PRESET_FROM_FILE)(name, path)
    return paradigm


def _preset_files() -> dict[str, Path]:
    """Find the presets. The user's own come first, so a repository's cannot stand in for one."""
    root = project_root()
    found: dict[str, Path] = {}
    in_project = (folder for folder in project_folders() if folder.is_relative_to(root))
    for home in (own_folder(), agent_folder(), *in_project):
        for folder in ("presets", "presets/minimal"):
            for path in sorted((home / folder).glob("*")):
                name = fold(path.stem)
                # `isfile` leaves out a pipe or a device, and a file that we may not look at.
                if is_path(path.name) and is_good_name(name) and os.path.isfile(path):  # noqa: PTH113
                    is_shadowed = name in found and folder != "presets"
                    found.setdefault(f"minimal/{name}" if is_shadowed else name, path)
    return {name if is_built_in(name) else listed_name(name): path for name, path in found.items()}
