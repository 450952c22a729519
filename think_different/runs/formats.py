"""Every reader of an older stored format. The rest of the package knows only today's.

    Journal 1  No digests, no models' names and no `end` record. A chat's turn names no run.
    Journal 2  Options stand flat in the header, which also holds all the files.
    Journal 3  As 2, but a chat's files are stored apart.
    Journal 4  No tool records: a reply holds its tools' results. The end holds whole messages.
    Chat 1     Early files have no `model` or `check` records.

A stored file is never rewritten. A resume appends today's records to it.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from think_different.config.options import KEPT
from think_different.harness.events import Result
from think_different.harness.journal import Ended, Received, Record, RunHeader, end_of

SHARED_TYPED_LINES = "history"
"""The one file in which early releases kept every chat's typed lines."""


def upgrade_journal_line(line: Any) -> Any:
    """Turn a line of an older journal into today's."""
    match line:
        case {"type": "run"} if "options" not in line:
            options = {name: line.pop(name) for name in KEPT if name in line}
            is_checked = bool(options.get("attempts"))
            if not is_checked:
                options.pop("attempts", None)
            renamed = {
                "workflow_input": line.get("given", ""),
                "is_steered": line.get("steer", False),
            }
            return line | renamed | {"options": options, "is_checked": is_checked}
        case {"type": "reply", "reply": dict(reply)}:
            reply.setdefault("tool_results", reply.get("saw", ()))
            if reply.get("finish") == "looked":
                reply["finish"] = "tool_calls"
    return line


def with_end(header: RunHeader, records: list[Record]) -> list[Record]:
    """Add the end of a format 1 run, which stored its last result as it stored a stop."""
    if header.format > 1:
        return records
    replies = [record.reply for record in records if isinstance(record, Received)]
    was_cut = any(reply.finish == "cut" and reply.text.strip() for reply in replies)
    for result in (record for record in records if isinstance(record, Result)):
        is_answered = "answer" not in result.markers.missing
        if result.status == "complete" or (is_answered if result.mode == "run" else was_cut):
            return [*records, Ended(result=result)]
    return records


def has_digests(header: RunHeader) -> bool:
    """Whether a journal tells which prompt each of its replies answered."""
    return header.format > 1


def names_its_chat(header: RunHeader) -> bool:
    return header.format > 1


def exchange_in(records: Sequence[Record]) -> tuple[str, str] | None:
    """The task and the answer, which are all that ties a format 1 run to its chat's turn."""
    end = end_of(records)
    return (end.result.task, end.result.answer) if end else None


def model_in(headers: Iterable[RunHeader]) -> dict[str, Any] | None:
    """The model of a chat with no `model` record, from its runs, the latest first."""
    named = (header.options for header in headers if header.options.model)
    return next((options.select(["model", "base_url", "server"]) for options in named), None)


def plain_trial_key(task: str, question: str, item_id: str, sample: int) -> str:
    """The text whose digest named a format 1 eval's plain trial, whose prompt is the task."""
    request = (
        f"[Request(messages=(Message(role='user', content={task!r}),), max_tokens=None, "
        "temperature=None, form=(), form_prompt=None)]"
    )
    return f"('0.1.0', {item_id!r}, {sample}, {question!r}, {request})"
