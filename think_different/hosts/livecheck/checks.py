"""What livecheck asks of a session, and how it judges what came back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from think_different import paradigms
from think_different.errors import UsageError
from think_different.locales import COMMA, Text
from think_different.locales import livecheck as words
from think_different.markers import Markers
from think_different.paradigms import contract

_TASK = "Our bakery throws away a fifth of its bread. Should we bake to order instead?"
_SUM = "What is 17 + 26?"


@dataclass(frozen=True, slots=True)
class Seen:
    """The last turn of a session. For a contract, `markers` describes the model's raw text."""

    paradigm: str | None = None
    mode: str = ""
    answer: str = ""
    thinking: str = ""
    markers: Markers = field(default_factory=lambda: Markers("absent"))
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Check:
    """`fault` gives what is wrong, once the session is known to have answered with `paradigm`."""

    name: str
    kind: Literal["contract", "workflow", "option"]
    paradigm: str
    lines: tuple[str, ...]
    fault: Callable[[Seen], Text | None] = lambda seen: None
    flags: tuple[str, ...] = ()
    config: Mapping[str, str] = field(default_factory=dict)

    def judge(self, seen: Seen) -> Text | None:
        if seen.error:
            return Text(seen.error, seen.error)
        if seen.paradigm != self.paradigm:
            return words.WRONG_PARADIGM.format(expected=self.paradigm, seen=seen.paradigm or "off")
        return self.fault(seen) if seen.answer else words.NO_ANSWER


def chosen(names: Sequence[str], has_tool: bool) -> list[Check]:
    checks = _all(has_tool)
    groups = {"contracts": "contract", "options": "option"}
    picked: dict[str, Check] = {}
    for name in map(paradigms.fold, names or [*groups, "tool"]):
        wanted = paradigm.id if (paradigm := paradigms.find(name)) else name
        found = [
            c
            for c in checks
            if wanted in (c.name, c.name.partition(":")[0]) or groups.get(name) == c.kind
        ]
        if not found:
            known = COMMA.join([*groups, *(check.name for check in checks)])
            raise UsageError(words.NO_SUCH_CHECK.format(name=name, names=known))
        picked |= {check.name: check for check in found}
    return list(picked.values())


def _all(has_tool: bool) -> list[Check]:
    call = f'Call the think tool once, with paradigm "tot", mode "run" and this task: {_TASK}'
    cot = paradigms.get("cot").sections[0].label
    # These two use a workflow, so that they test the option and not the model's obedience.
    workflow = f"/think run cot {_SUM}"
    return [
        *(
            Check(p.id, "contract", p.id, (f"/think {p.id} {_TASK}",), _unkept)
            for p in paradigms.built_in()
        ),
        Check(
            "tool:run",
            "workflow",
            "tot",
            (call if has_tool else f"/think run tot {_TASK}",),
            _ungated,
        ),
        Check("startup:config", "option", "cot", (_SUM,), config={"startup": "cot"}),
        Check(
            "startup:flag",
            "option",
            "cot",
            (_SUM,),
            flags=("--think", "cot"),
            config={"startup": "hats"},
        ),
        Check("sentence", "option", "cot", (f"/think use a chain of thought on: {_SUM}",)),
        Check(
            "language",
            "option",
            "cot",
            ("/think lang zh", workflow),
            lambda s: _lacks(s.thinking, cot.zh),
        ),
        Check(
            "placement",
            "option",
            "cot",
            ("/think placement answer", workflow),
            lambda s: _lacks(s.answer, cot.en),
        ),
    ]


def _broken(seen: Seen) -> Text | None:
    if seen.markers.missing:
        return words.MISSING.format(names=COMMA.join(seen.markers.missing))
    return None


def _unkept(seen: Seen) -> Text | None:
    """A small model often copies the contract back, which has every marker."""
    asked = contract.in_full(paradigms.get(seen.paradigm or ""), "standard")
    written = _phrases(f"{seen.thinking} {seen.answer}")
    is_copy = len(written & _phrases(asked)) > len(written) / 2
    return _broken(seen) or (words.COPIED if is_copy else None)


def _phrases(text: str) -> set[tuple[str, ...]]:
    each = text.split()
    return set(zip(each, each[1:], each[2:], each[3:], strict=False))


def _ungated(seen: Seen) -> Text | None:
    return words.NOT_A_WORKFLOW if seen.mode != "run" else _broken(seen)


def _lacks(text: str, label: str) -> Text | None:
    return None if f"**{label}**" in text else words.NO_LABEL.format(label=label)
