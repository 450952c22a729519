"""Carries out a model's call to `think` or `think_reply`, whichever framework it came through."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from think_different.errors import ThinkError, UsageError
from think_different.harness.events import Result
from think_different.locales import COMMA, harness
from think_different.locales import mcp as words
from think_different.runs import runner, storage
from think_different.runs.blocking import wait_for
from think_different.runs.journals import JournalFile
from think_different.runs.runner import steps
from think_different.runs.runner.steps import Progress
from think_different.settings import Settings
from think_different.settings.loading import load_settings
from think_different.text import shorten
from think_different.tools import think
from think_different.workspace.checks import Checker

Arguments = Mapping[str, object]

_ANSWER_THE_CALLS = (
    "Answer each call's prompt by itself, in a fresh subagent if you have them, and send each "
    "reply with think_reply {run, call, text}."
)
_PUT_THE_TASK_IN = (
    f"In a prompt, {steps.TASK_MARK} stands for the task that you gave think; "
    "think_reply with only run sends it, as task. For a subagent, put the task in its place."
)
_CARRY_ON = "Not finished. Call think_reply with only run to carry on."
_EXCERPT_CHARS = 200


@dataclass(frozen=True, slots=True)
class RunStatus:
    """How a run stands, and what the agent should do about it."""

    progress: Progress
    next: str | None = None

    def as_json(self) -> dict[str, Any]:
        """Return the JSON, with the task and the steps shortened: the agent has them elsewhere."""
        data = self.progress.model_dump(mode="json")
        if result := data["result"]:
            result["task"] = _excerpt(result["task"])
            if "tool_calls" in result:
                result["tool_calls"] = [call["text"] for call in result["tool_calls"]]
            for step in result["steps"]:
                step["text"] = _excerpt(step["text"])
                del step["title"], step["candidates"]
        return data | ({"next": self.next} if self.next else {})

    def with_task_apart(self, *, send_task: bool) -> dict[str, Any]:
        """Return the JSON with a placeholder for the task in each prompt, to save context."""
        data, waiting = self.as_json(), self.progress.calls
        if all(call.without_task == call.prompt for call in waiting):
            return data
        data["calls"] = [{"id": call.id, "prompt": call.without_task} for call in waiting]
        data["next"] = f"{self.next} {_PUT_THE_TASK_IN}"
        return data | ({"task": self.progress.task} if send_task else {})

    def __str__(self) -> str:
        return compact(self.as_json())


Outcome = str | RunStatus | runner.Run
"""A tool's result. A `Run` still has calls left, which the host makes on its own model."""


@dataclass(frozen=True, slots=True)
class ToolHandler:
    """A tool's definition, and the function that executes a call to it."""

    definition: think.Tool
    handle: Callable[[Arguments, Settings], Outcome]


def default_tools() -> tuple[ToolHandler, ...]:
    return (
        ToolHandler(think.definition(), _think),
        ToolHandler(think.reply_definition(), _think_reply),
    )


def execute(
    tools: tuple[ToolHandler, ...], name: str, arguments: Arguments, settings: Settings
) -> Outcome:
    for tool in tools:
        if tool.definition.name == name:
            return tool.handle(arguments, settings)
    names = COMMA.join(tool.definition.name for tool in tools)
    raise UsageError(words.NO_SUCH_TOOL.format(name=name, names=names))


def status_after(run: runner.Run, result: Result) -> RunStatus:
    """Report a run on our own model. No call is listed, as none is the agent's to answer."""
    assert run.id
    if not run.is_finished and result.status == "failed":
        raise ThinkError(words.RUN_FAILED.format(cause=result.error, run=run.id))
    progress = Progress(run=run.id, calls=(), result=result)
    return RunStatus(progress, None if run.is_finished else _CARRY_ON)


def call_tool(
    name: str,
    arguments: Mapping[str, object] | str,
    *,
    model: str | None = None,
    base_url: str | None = None,
) -> str:
    """Execute a call to a tool from `export-tools`, and return the text to give the model.

    A bad call returns a text that says what to correct. With no `model`, a run goes by steps: the
    calling model answers each prompt through `think_reply`.
    """
    settings = Settings()
    try:
        settings = load_settings({"model": model, "base_url": base_url}).only_given_model()
        outcome = execute(default_tools(), name, _parse_arguments(arguments), settings)
        if isinstance(outcome, runner.Run):
            outcome = status_after(outcome, wait_for(runner.execute(outcome)))
    except ThinkError as error:
        return words.FAULT.format(cause=error.text)[settings.options.language]
    return str(outcome)


def _think(arguments: Arguments, settings: Settings) -> Outcome:
    turn = think.turn_for(arguments, settings)
    if turn is None:
        return think.listing()
    if not turn.is_workflow:
        return think.scaffold(turn)
    return runner.start(turn) if turn.options.model else step_mode_status(steps.start(turn))


def _think_reply(arguments: Arguments, settings: Settings) -> Outcome:
    run_id, call, text = _reply_arguments(arguments)
    if run_id == storage.LATEST:
        # The latest run may be another project's. An agent knows the ids of its own.
        raise UsageError(harness.NO_SUCH_RUN.format(run=run_id))
    if settings.options.model:
        if text:
            raise UsageError(words.TAKES_NO_REPLIES)
        journal = JournalFile.open(run_id)
        run = runner.resume(journal, runner.options_for(journal.header(), settings))
        return run if run.engine.ready else RunStatus(steps.progress(run))
    if call and not text:
        raise UsageError(words.NEEDS_TEXT.format(call=call))
    checker = Checker.of(settings.options)
    if text:
        return step_mode_status(steps.reply(run_id, call, text, checker))
    return step_mode_status(steps.status(run_id, checker))


def _reply_arguments(arguments: Arguments) -> tuple[str, str | None, str | None]:
    values: dict[str, str] = {}
    for name, value in arguments.items():
        if value in (None, ""):
            continue
        if name not in think.reply_definition().parameters["properties"]:
            raise UsageError(words.UNKNOWN_REPLY_ARGUMENT.format(name=name))
        if not isinstance(value, str):
            raise UsageError(words.NOT_TEXT.format(name=name))
        values[name] = value
    if "run" not in values:
        raise UsageError(words.NEEDS_RUN)
    return values["run"], values.get("call"), values.get("text")


def step_mode_status(progress: Progress) -> RunStatus:
    return RunStatus(progress, _ANSWER_THE_CALLS if progress.calls else None)


def compact(data: Mapping[str, object]) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT_CHARS else shorten(text, _EXCERPT_CHARS)


def _parse_arguments(arguments: object) -> Arguments:
    if isinstance(arguments, str):
        try:
            # Models put raw line breaks in strings, and send nothing at all for no arguments.
            arguments = json.loads(arguments.strip() or "{}", strict=False)
        except (ValueError, RecursionError) as error:
            raise UsageError(words.NOT_AN_OBJECT) from error
    if not isinstance(arguments, Mapping | None):
        raise UsageError(words.NOT_AN_OBJECT)
    return arguments or {}
