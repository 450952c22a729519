"""The checks of `livecheck`: what each types into a session, and how its result is judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from think_different import paradigms
from think_different.errors import UsageError
from think_different.locales import COMMA, Text
from think_different.locales import livecheck as words
from think_different.markers import Markers
from think_different.paradigms import contract

_TASK = "Our bakery throws away a fifth of its bread. Should we bake to order instead?"
_SUM = "What is 17 + 26?"


@dataclass(frozen=True, slots=True)
class Observation:
    """What the last turn of a session showed. For a contract, `markers` is of the raw reply."""

    paradigm: str | None = None
    mode: str = ""
    answer: str = ""
    thinking: str = ""
    markers: Markers = field(default_factory=lambda: Markers("absent"))
    error: str | None = None


@dataclass(frozen=True, slots=True)
class LiveCheck:
    """A scripted session: the lines to type, and the paradigm that should answer them."""

    name: str
    kind: Literal["contract", "workflow", "option"]
    paradigm: str
    lines: tuple[str, ...]
    problem: Callable[[Observation], Text | None] = lambda seen: None
    flags: tuple[str, ...] = ()
    config: Mapping[str, str] = field(default_factory=dict)

    def judge(self, seen: Observation) -> Text | None:
        """Say what is wrong with the outcome, or return None if the check passed."""
        if seen.error:
            return Text(seen.error, seen.error)
        if seen.paradigm != self.paradigm:
            return words.WRONG_PARADIGM.format(expected=self.paradigm, seen=seen.paradigm or "off")
        return self.problem(seen) if seen.answer else words.NO_ANSWER


def select_checks(names: Sequence[str], has_tool: bool) -> list[LiveCheck]:
    """The checks that these names of checks, paradigms or groups select. No names select all."""
    checks = _all_checks(has_tool)
    groups = {"contracts": "contract", "options": "option"}
    picked: dict[str, LiveCheck] = {}
    for name in map(paradigms.fold, names or [*groups, "tool"]):
        wanted = paradigm.id if (paradigm := paradigms.find(name)) else name
        found = [
            check
            for check in checks
            if wanted in (check.name, check.name.partition(":")[0])
            or groups.get(name) == check.kind
        ]
        if not found:
            known = COMMA.join([*groups, *(check.name for check in checks)])
            raise UsageError(words.NO_SUCH_CHECK.format(name=name, names=known))
        picked |= {check.name: check for check in found}
    return list(picked.values())


def _all_checks(has_tool: bool) -> list[LiveCheck]:
    call = f'Call the think tool once, with paradigm "tot", mode "run" and this task: {_TASK}'
    tool_prompt = call if has_tool else f"/think run tot {_TASK}"
    label = paradigms.get("cot").sections[0].label
    # Language and placement use a workflow, so as to test the option and not the model's obedience.
    workflow = f"/think run cot {_SUM}"

    def option(name: str, *lines: str, **fields: Any) -> LiveCheck:
        return LiveCheck(name, "option", "cot", lines, **fields)

    ids = [paradigm.id for paradigm in paradigms.built_in()]
    return [
        *(
            LiveCheck(name, "contract", name, (f"/think {name} {_TASK}",), _contract_problem)
            for name in ids
        ),
        LiveCheck("tool:run", "workflow", "tot", (tool_prompt,), _workflow_problem),
        option("startup:config", _SUM, config={"startup": "cot"}),
        option("startup:flag", _SUM, flags=("--think", "cot"), config={"startup": "hats"}),
        option("sentence", f"/think use a chain of thought on: {_SUM}"),
        option(
            "language",
            "/think lang zh",
            workflow,
            problem=lambda seen: _missing_label(seen.thinking, label.zh),
        ),
        option(
            "placement",
            "/think placement answer",
            workflow,
            problem=lambda seen: _missing_label(seen.answer, label.en),
        ),
    ]


def _missing_markers(seen: Observation) -> Text | None:
    if seen.markers.missing:
        return words.MISSING.format(names=COMMA.join(seen.markers.missing))
    return None


def _contract_problem(seen: Observation) -> Text | None:
    """Report missing markers, or a reply that only copies the contract, as small models do."""
    instructions = contract.full_contract(paradigms.get(seen.paradigm or ""), "standard")
    written = _four_grams(f"{seen.thinking} {seen.answer}")
    is_copy = len(written & _four_grams(instructions)) > len(written) / 2
    return _missing_markers(seen) or (words.COPIED if is_copy else None)


def _four_grams(text: str) -> set[tuple[str, ...]]:
    tokens = text.split()
    return set(zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False))


def _workflow_problem(seen: Observation) -> Text | None:
    return words.NOT_A_WORKFLOW if seen.mode != "run" else _missing_markers(seen)


def _missing_label(text: str, label: str) -> Text | None:
    return None if f"**{label}**" in text else words.NO_LABEL.format(label=label)
