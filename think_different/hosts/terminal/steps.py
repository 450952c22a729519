"""A line for each step of a run, with what it is reading or running."""

from collections import defaultdict
from collections.abc import Iterator

from rich.text import Text as Styled

from think_different.harness.events import Step, ToolUsed
from think_different.locales import COMMA, Language
from think_different.locales import terminal as words
from think_different.markers import inert
from think_different.session import listings, readable

_STYLES = {
    "running": "cyan",
    "done": "green",
    "pruned": "dim",
    "cut": "yellow",
    "refused": "red",
    "failed": "red",
}


class StepLines:
    """The steps and tool calls that have been reported, and which of them are printed for good."""

    def __init__(self) -> None:
        self._steps: dict[str, Step] = {}
        self._calls = defaultdict[str, list[ToolUsed]](list)
        self._printed: dict[str, Step] = {}

    def __bool__(self) -> bool:
        return bool(self._steps)

    def add(self, event: Step | ToolUsed) -> None:
        if isinstance(event, Step):
            self._steps[event.id] = event
        else:
            self._calls[event.step].append(event)

    def live(self, language: Language) -> Iterator[Styled]:
        """One line for each step that is not yet printed. A turn of one call has no step."""
        for step in self._steps.values():
            if step.id not in self._printed:
                calls = self._calls.get(step.id, []) if step.status == "running" else []
                doing = f" · {listings.activity(calls[-1], language)}" if calls else ""
                yield _one_line(_label(step, language), Styled(inert(doing), "dim"))
        for name, calls in self._calls.items():
            if name not in self._steps:
                yield _one_line(Styled(inert(listings.activity(calls[-1], language)), "dim"))

    def take(self, language: Language, *, has_answer: bool) -> tuple[list[Styled], list[Step]]:
        """The lines to print for good, and the steps with a decision that is not yet drawn."""
        lines: list[Styled] = []
        decided = []
        for name in [name for name in self._calls if name not in self._steps]:
            lines += _work(self._calls.pop(name), language)
        for step in self._steps.values():
            before = self._printed.get(step.id)
            if step.status == "running":
                continue
            work = [*_work(self._calls.pop(step.id, []), language)]
            # Under the answer, the step that wrote it needs no line.
            if work or not (before or (has_answer and step.status == "done")):
                lines += [_one_line(_label(step, language)), *work]
            new_gate = (step.gate or "").removeprefix((before and before.gate) or "").strip()
            if new_gate:
                is_known = before and before.candidates == step.candidates
                unseen = {"gate": new_gate, "candidates": () if is_known else step.candidates}
                decided.append(step.model_copy(update=unseen))
            self._printed[step.id] = step
        return lines, decided


def _label(step: Step, language: Language) -> Styled:
    label = Styled.assemble(
        (words.MARKS[step.status], _STYLES[step.status]), f" {inert(readable.title(step.title))}"
    )
    if step.status not in ("running", "done"):
        label.append(f" ({words.STATUSES[step.status][language]})", _STYLES[step.status])
    return label


def _work(calls: list[ToolUsed], language: Language) -> Iterator[Styled]:
    """The files that a step read, on one line, and each other call but its searches."""
    lines = []
    if paths := listings.files_read(calls):
        lines.append(words.READ.format(names=COMMA.join(paths))[language])
    errors = set()
    for call in calls:
        is_look = call.name in ("read_file", "search", "list_files")
        if not is_look or (call.error and call.error not in errors):
            lines.append(listings.activity(call, language))
        errors.add(call.error)
    for line in dict.fromkeys(lines):
        yield _one_line(Styled(f"  {inert(line)}", "dim"))


def _one_line(*parts: Styled) -> Styled:
    return Styled.assemble(*parts, no_wrap=True, overflow="ellipsis")
