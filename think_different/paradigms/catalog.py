"""Every paradigm that can be named: the built-in ones, and the presets on disk.

A selection is a built-in's id, a preset's name, or the absolute path of a preset's file. A preset
whose own name is an alias or a word of `/think` is named `preset/NAME`.
"""

import re
from contextlib import suppress
from pathlib import Path

from think_different import paradigms
from think_different.config import values
from think_different.errors import UsageError
from think_different.locales import COMMA, Text, config
from think_different.locales import presets as words
from think_different.locales.session import COMMAND_WORDS
from think_different.paradigms import Paradigm, features

_SUFFIXES = (".yml", ".yaml")
_PREFIX = "preset/"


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
    """The name of the preset that is meant where only a preset can be, so `debug` will do."""
    bare = re.sub(r"^presets?[/:]", "", paradigms.fold(written))
    name = listed_name(bare)
    return name if bare and not is_built_in(bare) and name in _files() else None


def listed_name(stem: str) -> str:
    return _PREFIX + paradigms.fold(stem) if is_reserved(stem) else stem


def choice(written: str) -> str | None:
    """The selection that a word stands for, `auto`, `random` and `off` included."""
    return values.choice("startup", written) or named(written)


def select(value: object, setting: str = "paradigm") -> str:
    """The selection that a name or a path stands for, or a `UsageError` that lists the choices."""
    written = value if isinstance(value, str) else ""
    if (
        selection := str(Path(written).expanduser().absolute())
        if is_path(written)
        else named(written)
    ):
        get(selection)
        return selection
    if selection := choice(written):
        return selection
    allowed = COMMA.join([*(each.id for each in available()), *values.CHOICES["startup"]])
    if meant := paradigms.nearest(str(value)):
        allowed = config.PERHAPS.format(allowed=allowed, meant=meant.id)
    raise values.refusal(setting, value, allowed)


def get(selection: str) -> Paradigm:
    if is_path(selection):
        return _load(id_of(selection), Path(selection))
    if paradigms.find(selection) is None and (name := named(selection)):
        return _load(name, _files()[name])
    return paradigms.get(selection)


def file_of(name: str) -> Path:
    """The file of the preset with this name, or else the name as a path."""
    return _files().get(preset_named(name) or paradigms.fold(name), Path(name))


def find(selection: str) -> Paradigm | None:
    with suppress(UsageError):
        return get(selection) if is_path(selection) or named(selection) else None
    return None


def available() -> list[Paradigm]:
    return [*paradigms.installed(), *presets()[0]]


def presets() -> tuple[list[Paradigm], list[Text]]:
    """Those that load, and why each of the others does not."""
    loaded, faults = [], []
    for name, path in _files().items():
        try:
            loaded.append(_load(name, path))
        except UsageError as error:
            faults.append(error.text)
    return loaded, faults


def is_reserved(name: str) -> bool:
    return paradigms.find(name) is not None or paradigms.fold(name) in COMMAND_WORDS


def is_built_in(name: str) -> bool:
    return any(paradigms.fold(name) == each.id for each in paradigms.installed())


def is_good_name(name: str) -> bool:
    return re.fullmatch(r"\w[\w-]{0,63}", name) is not None


def _load(name: str, path: Path) -> Paradigm:
    if is_built_in(name):
        raise UsageError(words.NAME_TAKEN.format(path=path, name=name))
    return next(each.read for each in features.registered() if each.read)(name, path)


def _files() -> dict[str, Path]:
    return {
        name if is_built_in(name) else listed_name(name): path
        for each in features.registered()
        for name, path in each.files().items()
    }
