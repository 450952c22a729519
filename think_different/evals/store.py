"""Where an eval keeps its trials, and whether a stored one still stands for today's."""

import hashlib
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from think_different.errors import ThinkError
from think_different.harness.journal import Checked, Ended, Received, RunHeader, end_of
from think_different.harness.requests import Check
from think_different.runs import storage, turns
from think_different.runs.journals import JournalFile
from think_different.workspace.checks import Checker
from think_different.workspace.sandbox import shell


def path_for(asked: str) -> Path:
    """A trial's journal is named by a digest of what was asked."""
    return storage.folder("evals") / f"{hashlib.sha256(asked.encode()).hexdigest()[:24]}.jsonl"


def format_1_path(spec: RunHeader, item_id: str, sample: int) -> Path:
    """Rebuild the name that format 1 gave a plain trial, whose prompt is the task itself."""
    request = (
        f"[Request(messages=(Message(role='user', content={spec.task!r}),), max_tokens=None, "
        "temperature=None, form=(), form_prompt=None)]"
    )
    return path_for(f"('0.1.0', {item_id!r}, {sample}, {_question(spec)!r}, {request})")


def files_named_by(command: str) -> list[str]:
    """A digest of each file and program that a command names."""
    words = shell.words_of(command, os.environ)
    digests = []
    for path in sorted(shell.paths_among(words) | shell.programs_among(words)):
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests


def opens(journal: JournalFile) -> bool:
    try:
        journal.spec()
    except ThinkError:
        return False
    return True


def has_same_prompts(journal: JournalFile, spec: RunHeader) -> bool:
    """Whether today's workflow, given the stored replies, asks and answers just as it did."""
    stored, records = journal.read()
    if spec.paradigm and (stored.format == 1 or stored.contract != spec.contract):
        return False  # Format 1 kept no record of its prompts.
    run = turns.create(spec, [r for r in records if not isinstance(r, Ended)], save=False)
    if run.stale_notice([r.call for r in records if isinstance(r, Received | Checked)]):
        return False
    end = end_of(records)
    return end is None or (run.is_finished and run.result().answer == end.result.answer)


async def has_same_verdicts(journal: JournalFile, checker: Checker) -> bool:
    """Run the check again, since it may depend on files that its command does not name."""
    spec, records = journal.read()
    for index, record in enumerate(records):
        if isinstance(record, Checked):
            check = turns.create(spec, records[:index], save=False).ready.get(record.call)
            if isinstance(check, Check) and check.judge is None:
                verdict = await checker.judge(check.subject)
                if (verdict.passed and verdict.read_the_answer) != record.verdict.passed:
                    return False
    return True


class Index:
    """The newest stored trial of each question, whatever its prompts and its name were."""

    def find(self, spec: RunHeader) -> JournalFile | None:
        return self._by_question.get(_question(spec))

    @cached_property
    def _by_question(self) -> dict[str, JournalFile]:
        found = {}
        for journal in map(JournalFile, reversed(storage.newest_first("evals"))):
            with suppress(ThinkError):
                found[_question(journal.spec())] = journal
        return found


def _question(spec: RunHeader) -> str:
    unasked = {"created", "language", "format", "contract"}
    return spec.model_dump_json(exclude=unasked, exclude_defaults=True)
