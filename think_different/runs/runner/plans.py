"""Turns a run's header into its plan: the paradigm's workflow, wrapped as the options require."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name

from think_different import paradigms
from think_different.harness.journal import RunHeader
from think_different.harness.requests import Job, Workflow
from think_different.harness.run import Plan
from think_different.harness.steering import with_steering
from think_different.locales import harness as words
from think_different.paradigms import Paradigm, catalog, contract
from think_different.paradigms.checking import CheckLoop, under_check
from think_different.paradigms.in_parts import in_parts
from think_different.paradigms.panel import with_panel
from think_different.runs.runner.typed_output import value_of, with_typed_output


def plan_for(header: RunHeader) -> Plan:
    plan, output_type = _paradigm_plan(header), header.options.output_type
    if output_type:
        return replace(plan, read_output=partial(value_of, output_type))
    return plan if header.output_schema is None else replace(plan, note=words.TYPE_UNCHECKED)


def _paradigm_plan(header: RunHeader) -> Plan:
    options = header.options
    if header.paradigm is None:
        return Plan(partial(_workflow, header, None))
    paradigm = catalog.for_run(header.paradigm, header.preset)
    if options.mode == "scaffold":
        whole_contract = contract.full_contract(paradigm, options.intensity)
        return Plan(partial(_workflow, header, None), paradigm.sections, whole_contract)
    if paradigm.at_deep and options.intensity == "deep":
        paradigm = paradigms.by_id(paradigm.at_deep)
    # A workflow that starts from earlier work may have no call left for a section.
    sections = paradigm.sections if paradigm.owes_sections and not header.workflow_input else ()
    if header.rights == "edit" and paradigm.edits:
        sections = sections[:1]  # With no change made, there is nothing for the rest to work on.
    workflow, count = partial(_workflow, header, paradigm), partial(_count_calls, paradigm)
    return Plan(workflow, sections, caveat=paradigm.caveat, count_calls=count)


def _count_calls(paradigm: Paradigm, job: Job) -> int:
    if paradigm.calls_in_parts:
        return paradigm.calls_in_parts(job)
    usual, deep = paradigm.calls or (len(paradigm.steps), len(paradigm.steps))
    return len(job.parts) + (deep if job.intensity == "deep" else usual)


def _workflow(header: RunHeader, paradigm: Paradigm | None, job: Job) -> Workflow:
    """Wrap the paradigm's workflow, or a single reply, in a panel, steering, checks and so on."""

    def steered(workflow: Workflow) -> Workflow:
        if paradigm and job.options.panel:
            workflow = with_panel(workflow, job, compares=not paradigm.compares_models)
        return with_steering(workflow, stops_before_answer=header.is_steered)

    def plain(job: Job) -> Workflow:
        return steered(paradigm.workflow(job) if paradigm else contract.one_reply(job))

    def checked(job: Job, loop: CheckLoop) -> Workflow:
        assert paradigm and paradigm.checked
        return steered(paradigm.checked(job, loop))

    def whole(job: Job) -> Workflow:
        if job.may_edit:
            workflow = _under_edit(plain, steered, paradigm, job)
        elif header.is_checked:
            workflow = under_check(plain, checked if paradigm and paradigm.checked else None, job)
        else:
            workflow = plain(job)
        if job.rights == "run":
            workflow = _with_commands(workflow, paradigm, job)
        if header.options.output_type is None:
            return workflow
        return with_typed_output(workflow, header.options.output_type)

    if job.parts and not (paradigm and paradigm.calls_in_parts):
        return in_parts(whole, job)
    return whole(job)


def _under_edit(
    plain: Callable[[Job], Workflow],
    steered: Callable[[Workflow], Workflow],
    paradigm: Paradigm | None,
    job: Job,
) -> Workflow:
    from think_different.paradigms.hands_on.copies import under_edit

    if paradigm and paradigm.edits:
        own = resolve_name(paradigm.edits)
        return under_edit(lambda loop: steered(own(job, loop)), job, shares=False)
    return under_edit(
        lambda loop: plain(job), job, shares=bool(paradigm and paradigm.shares_a_copy)
    )


def _with_commands(workflow: Workflow, paradigm: Paradigm | None, job: Job) -> Workflow:
    from think_different.paradigms.hands_on.copies import Copies

    return Copies(job, None, shares=bool(paradigm and paradigm.shares_a_copy)).around(workflow)
