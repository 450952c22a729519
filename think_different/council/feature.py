"""Registers the council as the workflow of `hats` at `deep`."""

from functools import partial
from typing import TYPE_CHECKING

from think_different.markers import HATS
from think_different.paradigms.features import Feature

if TYPE_CHECKING:
    from think_different.harness.journal import RunHeader
    from think_different.harness.run import Plan


def is_council(spec: "RunHeader") -> bool:
    return (spec.paradigm, spec.intensity, spec.mode) == ("hats", "deep", "run")


def _plan(spec: "RunHeader") -> "Plan | None":
    if not is_council(spec):
        return None
    from think_different.council.workflow import workflow
    from think_different.harness.run import Plan

    # A meeting that is under way has heard some of its hats already.
    sections = tuple(HATS.values()) if spec.given in ("", "[]") else ()
    # Only the `council` command gives records, and what it asks for is the report.
    return Plan(partial(workflow, answers=not spec.given), sections)


FEATURE = Feature(_plan)
