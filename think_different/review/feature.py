"""Registers the review's workflows, which are no paradigms."""

from typing import TYPE_CHECKING

from think_different.paradigms.features import Feature

if TYPE_CHECKING:
    from think_different.harness.journal import RunHeader
    from think_different.harness.run import Plan

_WORKFLOWS = {"review": "review", "review-quick": "quick_review", "review-debate": "debate"}


def _plan(spec: "RunHeader") -> "Plan | None":
    if spec.preset or spec.paradigm not in _WORKFLOWS:
        return None
    from think_different.harness.run import Plan
    from think_different.review import workflows

    return Plan(getattr(workflows, _WORKFLOWS[spec.paradigm]))


FEATURE = Feature(_plan)
