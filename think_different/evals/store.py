"""Stores an eval's trials, and decides whether a stored trial can be reused."""

import hashlib
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pydantic_core import to_json

from think_different.config.options import KEPT, OPTIONS
from think_different.errors import ThinkError
from think_different.harness.journal import Checked, Ended, Received, RunHeader, end_of
from think_different.harness.requests import Check
from think_different.models.router import public_address
from think_different.runs import formats, runner, storage
from think_different.runs.journals import JournalFile
from think_different.workspace.checks import Checker
from think_different.workspace.sandbox import shell

_KEY_ORDER = """
    task paradigm mode intensity placement contract preset model base_url starts_in_reasoning
    max_output effort system files attempts seats threshold
""".split()  # noqa: SIM905


def path_for(key: str) -> Path:
    """The path of a trial's journal, which is named by a digest of its key."""
    return storage.folder("evals") / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.jsonl"


def describe(header: RunHeader) -> str:
    """Serialise a trial's task and options. This goes into its key, so the order must stay."""
    return to_json(_non_defaults(header)).decode()


def question(header: RunHeader) -> str:
    """As `describe`, without the wording of the contract."""
    return to_json({k: v for k, v in _non_defaults(header).items() if k != "contract"}).decode()


def files_named_by(command: str) -> list[str]:
    """A digest of each file and program that a command names."""
    words = shell.words_of(command, os.environ, Path.cwd())
    digests = []
    for path in sorted(
        shell.paths_among(words, Path.cwd()) | shell.programs_among(words, Path.cwd())
    ):
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests


def opens(journal: JournalFile) -> bool:
    try:
        journal.header()
    except ThinkError:
        return False
    return True


def has_same_prompts(journal: JournalFile, header: RunHeader) -> bool:
    """Whether a replay on the current code gives the stored prompts and the stored answer."""
    stored, records = journal.read()
    if header.paradigm and not (formats.has_digests(stored) and stored.contract == header.contract):
        return False
    run = runner.replay(header, [r for r in records if not isinstance(r, Ended)])
    if run.stale_notice([r.call for r in records if isinstance(r, Received | Checked)]):
        return False
    end = end_of(records)
    return end is None or (run.is_finished and run.result().answer == end.result.answer)


async def has_same_verdicts(journal: JournalFile, checker: Checker) -> bool:
    """Whether the check, run again, agrees. It may read files that its command does not name."""
    header, records = journal.read()
    for index, record in enumerate(records):
        if isinstance(record, Checked):
            check = runner.replay(header, records[:index]).engine.ready.get(record.call)
            if isinstance(check, Check) and check.judge is None:
                verdict = await checker.judge(check.subject)
                if (verdict.passed and verdict.read_the_answer) != record.verdict.passed:
                    return False
    return True


class Index:
    """Finds the newest stored trial of a task and its options, even if its prompts differed."""

    def find(self, header: RunHeader) -> JournalFile | None:
        return self._by_question.get(question(header))

    @cached_property
    def _by_question(self) -> dict[str, JournalFile]:
        found = {}
        for journal in map(JournalFile, reversed(storage.newest_first("evals"))):
            with suppress(ThinkError):
                found[question(journal.header())] = journal
        return found


def _non_defaults(header: RunHeader) -> dict[str, object]:
    options = header.options.changed(base_url=public_address(header.options.base_url))
    values = {k: v for k, v in options.select(KEPT).items() if v != OPTIONS[k].default}
    values |= {"task": header.task, "paradigm": header.paradigm, "mode": options.mode}
    values |= header.model_dump(include={"contract", "preset", "files"}, exclude_defaults=True)
    for name in ("language", "attempts", "server"):
        values.pop(name, None)
    if header.is_checked:
        values["attempts"] = options.attempts
    return {name: values[name] for name in (*_KEY_ORDER, *values) if name in values}
