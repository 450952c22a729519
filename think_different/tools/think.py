"""The `think` tool: one definition and one meaning, for every host."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from think_different.config.values import CHOICES
from think_different.errors import UsageError
from think_different.locales import tool as words
from think_different.paradigms import catalog, contract
from think_different.session import listings, selector
from think_different.settings import Settings, Turn
from think_different.text import within_limit

if TYPE_CHECKING:
    from think_different.harness.events import Result


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool's definition. Its schema is flat, since some providers refuse `$defs` and `anyOf`."""

    name: str
    description: str
    parameters: dict[str, Any]
    read_only: bool = False


def definition() -> Tool:
    names = [paradigm.id for paradigm in catalog.available()]
    return Tool(
        "think",
        "Think a hard problem through with a named paradigm. With no task, lists the paradigms and "
        "what each suits.",
        {
            "type": "object",
            "properties": {
                "task": {"type": "string", "description": "The problem, with the facts it needs."},
                "paradigm": {
                    "type": "string",
                    "enum": names,
                    "description": "Omit to have one picked.",
                },
                "mode": {
                    "type": "string",
                    "enum": list(CHOICES["mode"]),
                    "description": "scaffold (default): a structure for your own reply. run: "
                    "separate model calls, pruned in code; slower and costlier.",
                },
                "intensity": {"type": "string", "enum": list(CHOICES["intensity"])},
            },
        },
    )


def reply_definition() -> Tool:
    """Define `think_reply`, for hosts that cannot finish a run within one call of `think`."""
    return Tool(
        "think_reply",
        "Give your reply to one call of a think run. With only run, carries the run on.",
        {
            "type": "object",
            "properties": {
                "run": {"type": "string", "description": "The run's id."},
                "call": {"type": "string", "description": "The call's id."},
                "text": {"type": "string", "description": "Your reply to that call's prompt."},
            },
            "required": ["run"],
        },
    )


def turn_for(arguments: Mapping[str, object], settings: Settings) -> Turn | None:
    """What a call asks for, or None for the list. Models send null and "" for "not given"."""
    present = {key: value for key, value in arguments.items() if value not in (None, "")}
    if unknown := present.keys() - definition().parameters["properties"].keys():
        raise UsageError(words.UNKNOWN_ARGUMENT.format(name=min(unknown)))
    task = present.get("task", "")
    if not isinstance(task, str):
        raise UsageError(words.TASK_NOT_TEXT)
    if not task.strip():
        return None
    task = within_limit(task)
    if catalog.is_path(str(present.get("paradigm"))):
        raise UsageError(words.BY_NAME_ONLY)
    paradigm = catalog.select(present.get("paradigm", settings.options.paradigm))
    # A contract alone would go round the check and the copy that the person started us with.
    needs_a_run = settings.options.check or settings.options.allow_commands
    settings = settings.change(
        paradigm=selector.pick(task).paradigm if paradigm in CHOICES["paradigm"] else paradigm,
        mode="run" if needs_a_run else present.get("mode", "scaffold"),
        intensity=present.get("intensity", settings.options.intensity),
    )
    return settings.turn(task, catalog.get(settings.options.paradigm))


def listing() -> str:
    rule = "\nUse a preset only when the user names it." if catalog.presets()[0] else ""
    return listings.paradigm_list().en + rule


def scaffold(turn: Turn) -> str:
    assert turn.paradigm
    return contract.full_contract(turn.paradigm, turn.options.intensity)


def report(result: "Result") -> str:
    """A finished run, for the agent that asked for it."""
    heading = f"think: {result.paradigm}, {result.status}, {result.usage.calls} calls"
    answer = f"**Answer**\n{result.answer}" if result.thinking and result.answer else result.answer
    return "\n\n".join(filter(None, (heading, result.error, result.note, result.thinking, answer)))
