"""Loads the settings: defaults, the config files, the environment and flags, in that order."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from think_different import paradigms
from think_different.config import FILE_NAME, FILE_NAME_IN_PI, LOCAL, MODEL_VARIABLE
from think_different.config.files import read_layer
from think_different.config.options import Option
from think_different.config.places import agent_folder, own_folder, project_folders
from think_different.errors import UsageError
from think_different.locales import COMMA, Text, config, presets
from think_different.paradigms import catalog
from think_different.settings import Settings


def load_settings(
    given: Mapping[str, object] | None = None,
    *,
    has_flags: bool = False,
    paradigm: str = "off",
    cwd: Path | None = None,
) -> Settings:
    """Load the settings. A bad value in `given` is refused, and one in a file is a warning.

    `paradigm` applies if no source names one. With `has_flags`, messages name flags.
    """
    warnings = list(paradigms.warnings())
    settings = Settings({"paradigm": paradigm, "model": LOCAL}, has_flags=has_flags)
    project = None
    for path, trusted in _config_files(cwd):
        layer = read_layer(path, trusted, validate_in_file, warnings.append)
        settings = settings.merge(layer, str(path))
        project = None if trusted else str(path)
    if model := os.environ.get(MODEL_VARIABLE, "").strip():
        settings = settings.merge({"model": model}, MODEL_VARIABLE)
    configured = {name: settings.values[name] for name in settings.origins}
    settings = replace(settings, configured=configured, warnings=tuple(warnings)).give(given or {})
    return replace(settings, project_notice=_cost_notice(project, settings) if project else None)


def validate_in_file(option: Option, value: object, trusted: bool) -> object:
    if option.name != "paradigm":
        return option.validate(value)
    written = str(value)
    is_preset = catalog.is_path(written) or (catalog.named(written) and not paradigms.find(written))
    if is_preset and not trusted:
        raise UsageError(presets.NOT_AT_STARTUP)
    return catalog.select(value, option.key)


def _config_files(cwd: Path | None) -> list[tuple[Path, bool]]:
    """The config files that exist, each with whether the user, not a repository, wrote it."""
    user_files = (
        agent_folder() / "extensions/pi-think-different/config.json",
        agent_folder() / FILE_NAME_IN_PI,
        own_folder() / FILE_NAME,
    )
    in_project = (folder / ".pi" / FILE_NAME_IN_PI for folder in project_folders(cwd))
    nearest = next(filter(os.path.lexists, in_project), None)
    found = [(path, True) for path in user_files if os.path.lexists(path)]
    return [*found, (nearest, False)] if nearest and nearest not in user_files else found


def _cost_notice(project: str, settings: Settings) -> Text | None:
    """Return a notice if a repository's config file selects run mode or deep intensity."""
    from_project = {
        key: settings.values[name]
        for key, name in (("startup", "paradigm"), ("mode", "mode"), ("intensity", "intensity"))
        if settings.origins.get(name) == project
    }
    if not from_project.items() & {("mode", "run"), ("intensity", "deep")}:
        return None
    named = COMMA.join(f"{key}={value}" for key, value in from_project.items())
    return config.COSTLY_PROJECT.format(path=project, values=named)
