"""Loads paradigms through entry points. A broken one is skipped with a warning."""

import os
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.metadata import EntryPoint, distributions
from typing import cast

from think_different.harness.requests import (
    Check,
    Gate,
    Job,
    Output,
    Verdict,
    Workflow,
    WorkflowRequest,
)
from think_different.locales import Text
from think_different.locales import paradigms as words
from think_different.locales.session import COMMAND_WORDS
from think_different.paradigms.base import Paradigm
from think_different.paradigms.checking import CheckLoop
from think_different.text import fold, shorten

GROUP = "think_different.paradigms"


def built_in_entries(folders: Iterable[str]) -> Iterator[EntryPoint]:
    """Find the built-in paradigms by scanning modules, so that a checkout needs no install."""
    for module in (f"{GROUP}.{found.name}" for found in pkgutil.iter_modules(folders)):
        if hasattr(import_module(module), "PARADIGM"):
            yield EntryPoint(module, f"{module}:PARADIGM", GROUP)


def installed_entries() -> list[EntryPoint]:
    # `python -m` and `-c` put the working folder first on the path, and it may be a clone.
    path = sys.path[:]
    if path and not sys.flags.safe_path and os.path.realpath(path[0]) == os.path.realpath(""):
        del path[0]
    found: dict[str, EntryPoint] = {}
    for package in distributions(path=path):
        try:
            found |= {e.value: e for e in package.entry_points.select(group=GROUP)}
        except (ValueError, TypeError, OSError):
            continue  # Skip a package whose metadata is damaged.
    return sorted(found.values(), key=lambda entry: entry.name)


def load(
    entries: Iterable[EntryPoint], earlier: Iterable[Paradigm] = ()
) -> tuple[list[Paradigm], list[Text]]:
    """Return the paradigms that load, and a warning for each of the others."""
    taken = {fold(name) for paradigm in earlier for name in paradigm.names} | COMMAND_WORDS
    loaded, warnings = [], []
    for entry in entries:
        try:
            # Standard output may be carrying JSON.
            with redirect_stdout(sys.stderr):
                paradigm = _validate_paradigm(entry.load(), taken)
        except (Exception, SystemExit) as error:
            warnings.append(words.BROKEN_PLUGIN.format(name=entry.name, cause=_cause(error)))
        else:
            taken |= {fold(name) for name in paradigm.names}
            loaded.append(paradigm)
    return loaded, warnings


def guarded(plugin: Paradigm) -> Paradigm:
    """Wrap a plugin's workflows, so that an exception ends only the run, not the host."""

    def workflow(job: Job) -> Workflow:
        return _run_guarded(plugin.id, lambda: plugin.workflow(job))

    def checked(job: Job, loop: CheckLoop) -> Workflow:
        assert plugin.checked
        answer = yield from _run_guarded(plugin.id, partial(plugin.checked, job, loop))
        if loop.is_open and not (answer and answer == loop.answer):
            yield from loop.check(answer)
        return answer

    # Only its code knows whether it reads the threshold.
    plugin_checked = checked if plugin.checked else None
    return replace(plugin, workflow=workflow, checked=plugin_checked, uses_threshold=True)


def _validate_paradigm(loaded: object, taken: set[str]) -> Paradigm:
    if not isinstance(loaded, Paradigm):
        raise TypeError(f"it is a {type(loaded).__name__}, and not a Paradigm")
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", loaded.id):
        raise ValueError("an id has small letters, digits and hyphens")
    if clashes := {fold(name) for name in loaded.names} & taken:
        raise ValueError(f"the name {min(clashes)!r} is taken")
    texts = [loaded.suits, *(section.label for section in loaded.sections)]
    has_texts = loaded.moves and all(isinstance(text, Text) for text in texts)
    if not (has_texts and callable(loaded.workflow) and isinstance(loaded.steps, tuple)):
        raise TypeError("it needs moves, a workflow, a tuple of steps, and Text for what is shown")
    return loaded


def _run_guarded(name: str, start: Callable[[], Workflow]) -> Workflow:
    outputs: list[Output] | None = None
    used_ids: set[str] = set()
    try:
        steps = start()
        while True:
            yielded = next(steps) if outputs is None else steps.send(outputs)
            if not isinstance(yielded, Gate):
                requests = cast(Iterable[object], yielded)
                yielded = [_validate_request(request, used_ids) for request in requests]
            elif not isinstance(yielded.text, Text):
                raise TypeError("a gate's text is a Text")
            outputs = yield yielded
    except StopIteration as finished:
        if isinstance(finished.value, str):
            return finished.value
        cause = "it returned no text"
    except (Exception, SystemExit) as error:
        cause = _cause(error)
    yield Gate(None, words.PLUGIN_FAILED.format(name=name, cause=cause), stops=True)
    return ""


def _validate_request(request: object, used_ids: set[str]) -> WorkflowRequest:
    if not isinstance(request, WorkflowRequest) or request.id in used_ids:
        raise TypeError("a workflow yields a Gate, or a list of calls and checks with new ids")
    used_ids.add(request.id)
    if isinstance(request, Check) and request.judge:
        return replace(request, judge=partial(_run_judge, request.judge))
    if not isinstance(request, Check) and not isinstance(request.title, Text):
        raise TypeError("a call's title is a Text")
    return request


def _run_judge(judge: Callable[[str], Verdict], subject: str) -> Verdict:
    try:
        verdict = judge(subject)
        return Verdict(bool(verdict.passed), str(verdict.output))
    except (Exception, SystemExit) as error:
        return Verdict(False, _cause(error))


def _cause(error: BaseException) -> str:
    return shorten(f"{type(error).__name__}: {error}", 200)
