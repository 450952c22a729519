"""What the person named for a run that a later command needs: a change's folder, a step's check.

It is kept apart from the journal, which may be copied or shared, and so never names either.
"""

from contextlib import suppress
from pathlib import Path

from think_different.harness.events import FrozenModel
from think_different.runs import storage


class Named(FrozenModel):
    """The folder that a run works on, and the options of the check that `step start` was given."""

    folder: Path
    check: dict[str, object] | None = None


def save(run_id: str, named: Named) -> None:
    storage.save(_path(run_id), named.model_dump_json())


def load(run_id: str) -> Named | None:
    with suppress(OSError, ValueError):
        return Named.model_validate_json(_path(run_id).read_bytes())
    return None


def delete(run_id: str) -> None:
    _path(run_id).unlink(missing_ok=True)


def _path(run_id: str) -> Path:
    return storage.folder("named") / f"{run_id}.json"
