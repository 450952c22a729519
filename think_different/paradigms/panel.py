"""A panel: blind steps are dealt to different models, and what they said is then compared."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from string import ascii_uppercase

from think_different.harness.expected import Items, Sources, numbered_labels
from think_different.harness.gates import gate_line, listing
from think_different.harness.reading import Item
from think_different.harness.requests import (
    Call,
    DataCall,
    Gate,
    Job,
    NotesCall,
    Output,
    Steps,
    Workflow,
    WorkflowRequest,
)
from think_different.locales import COMMA, LINES, Text
from think_different.locales import panel as words
from think_different.paradigms.base import material, shown
from think_different.text import shorten

STEP = "compare"
_MAX_POINTS = 30
_COMPARE = (
    "These views were written without sight of each other. Compare their substance, and pay no "
    "heed to style or length. List the points that matter to the task, each once, however it is "
    "worded. Test each against the task, above all one that a single view makes: it may be what "
    "the others missed, or a mistake. A point is Kept or Rejected, with the reason. It is Disputed "
    "if views contradict each other on it: then say which is right, and why. End each with every "
    "view that makes or disputes it, and nothing else:"
)


def with_panel(workflow: Workflow, job: Job, *, compares: bool) -> Workflow:
    """Deal each wave's blind steps to the panel. With `compares`, a further step compares them."""
    outputs: list[Output] | None = None
    comparisons: list[str] = []
    waves = 0
    while True:
        try:
            yielded = next(workflow) if outputs is None else workflow.send(outputs)
        except StopIteration as finished:
            return str(finished.value)
        if not isinstance(yielded, Sequence):
            outputs = yield yielded
            if outputs:  # The person has changed what was compared.
                comparisons.clear()
            continue
        requests = [_with_notes(request, comparisons) for request in _dealt(yielded, job)]
        outputs = yield requests
        pairs = zip(requests, outputs, strict=True)
        views = [(r, output) for r, output in pairs if isinstance(r, Call) and r.member]
        if views and compares:
            waves += 1
            comparisons.append((yield from _compared(job, views, waves)))


def who_took_what(job: Job, views: Sequence[tuple[Call, Output]]) -> Text:
    steps: dict[str, list[Text]] = {}
    for call, output in views:
        steps.setdefault(str(output.model), []).append(call.title)
    took = (words.TOOK.format(model=model, steps=COMMA.join(ids)) for model, ids in steps.items())
    idle = (member for member in job.options.panel if all(o.asked != member for _, o in views))
    return gate_line(
        words.DEALT.format(names=Text("; ", "；").join(took)),
        listing(words.TOOK_NONE, idle),
        None if len(steps) > 1 else words.ONE_MODEL,
    )


def _dealt(requests: Sequence[WorkflowRequest], job: Job) -> list[WorkflowRequest]:
    def is_view(request: WorkflowRequest) -> bool:
        return isinstance(request, Call) and request.is_view and not isinstance(request, NotesCall)

    if sum(map(is_view, requests)) < 2:
        return [*requests]
    members = cycle(job.options.panel)
    return [
        replace(r, member=next(members)) if isinstance(r, Call) and is_view(r) else r
        for r in requests
    ]


def _with_notes(request: WorkflowRequest, comparisons: Sequence[str]) -> WorkflowRequest:
    """Give the comparisons, which name no model, to a step that answers."""
    if not isinstance(request, Call) or request.role == "step":
        return request
    notes = shown("A comparison of the views", material(*comparisons))
    return replace(request, material=material(request.material, notes))


def _compared(job: Job, views: Sequence[tuple[Call, Output]], wave: int) -> Steps[str]:
    """Have the views compared, say from code where their models stand, and return the points."""
    last, summary = views[-1][0], who_took_what(job, views)
    if len({output.model for _, output in views}) < 2:
        yield Gate(last.id, summary, names_models=True)
        return ""
    labelled = {_label(n): output for n, (_, output) in enumerate(views)}
    kinds = ("Kept_", "Rejected_", "Disputed_")
    expects = Items(
        tuple(f"{kind}1" for kind in kinds),
        "the point, and the reason",
        Sources(tuple(labelled), choices=", ".join([*labelled][:2])),
        spare=tuple(label for kind in kinds for label in numbered_labels(kind, _MAX_POINTS, 2)),
    )
    call = DataCall(
        f"{STEP}.{wave}" if wave > 1 else STEP,
        words.COMPARING,
        last.section,
        f"{_COMPARE}\n{expects.shape}",
        material(*(shown(label, output.text) for label, output in labelled.items())),
        expects=expects,
        temperature=0,
        render=lambda reply: "",  # The gate shows its points.
    )
    [reply] = yield [call]
    models = {label: str(output.model) for label, output in labelled.items()}
    titles = {_label(n): view.title[job.language] for n, (view, _) in enumerate(views)}
    items = [
        replace(item, text=re.sub(r"View_\w+", lambda m: titles.get(m[0], m[0]), item.text))
        for item in reply.read.items
    ]
    points = [_standing(point, models) for point in items if point.text]
    ending = words.SELF_MATCHED if points else words.NOT_COMPARED
    yield Gate(call.id, LINES.join([summary, *points, ending]), names_models=True)
    return "\n".join(f"{item.label.partition('_')[0]}: {item.text}" for item in items)


def _label(n: int) -> str:
    lap, letter = divmod(n, len(ascii_uppercase))
    return f"View_{ascii_uppercase[letter]}{lap or ''}"


def _standing(point: Item, models: dict[str, str]) -> Text:
    """Say which models made a point, and what became of it."""
    cited = point.value if isinstance(point.value, tuple) else ()
    authors = [*dict.fromkeys(models[label] for label in cited)]
    is_rejected = point.label.startswith("Rejected")
    if not authors:
        template = words.UNATTRIBUTED
    elif point.label.startswith("Disputed"):
        template = words.DISAGREED if authors[1:] else words.DISPUTED
    elif len(authors) == 1:
        template = words.ONLY_REJECTED if is_rejected else words.ONLY_KEPT
    else:
        template = words.SHARED_BUT_REJECTED if is_rejected else words.AGREED
    return template.format(models=COMMA.join(authors), point=shorten(point.text, 800))
