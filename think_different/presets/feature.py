"""Registers presets: where their files are, how one is read, and how it runs."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from think_different.config.places import agent_folder, project_folders, project_root
from think_different.errors import UsageError
from think_different.locales import presets as words
from think_different.paradigms import Paradigm
from think_different.paradigms.catalog import is_good_name, is_path
from think_different.paradigms.features import Feature
from think_different.text import fold, read_file

if TYPE_CHECKING:
    from think_different.harness.journal import RunHeader
    from think_different.harness.run import Plan

SIZE_LIMIT = 2**20


def _plan(spec: "RunHeader") -> "Plan | None":
    if not (spec.paradigm and spec.preset):
        return None
    from think_different.presets.paradigm import from_source
    from think_different.runs.turns import plan_of

    paradigm = from_source(spec.paradigm, spec.preset)
    plan = plan_of(paradigm, spec)
    # Events decide which hats speak, so no section is owed.
    return replace(plan, sections=(), caveat=paradigm.caveat) if spec.mode == "run" else plan


def _read(name: str, path: Path) -> Paradigm:
    from think_different.presets.document import PresetError
    from think_different.presets.paradigm import from_source

    try:
        return from_source(name, read_file(path, SIZE_LIMIT))
    except PresetError as error:
        at = words.AT_LINE.format(path=path, line=error.line, cause=error.text)
        raise UsageError(at) from error


def _files() -> dict[str, Path]:
    """Find the presets. The user's own come first, so a repository's cannot stand in for one."""
    root = project_root()
    found: dict[str, Path] = {}
    for home in (agent_folder(), *(f for f in project_folders() if f.is_relative_to(root))):
        for folder in ("presets", "presets/minimal"):
            for path in sorted((home / folder).glob("*")):
                name = fold(path.stem)
                # `isfile` leaves out a pipe or a device, and a file that we may not look at.
                if is_path(path.name) and is_good_name(name) and os.path.isfile(path):  # noqa: PTH113
                    shadowed = name in found and folder != "presets"
                    found.setdefault(f"minimal/{name}" if shadowed else name, path)
    return found


FEATURE = Feature(_plan, _files, _read)
