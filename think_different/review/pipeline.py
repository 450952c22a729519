"""A review from start to end: its settings, sources, findings and baseline."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from think_different.errors import UsageError
from think_different.locales import COMMA, SPACE, Text
from think_different.locales import review as words
from think_different.review import (
    analysis,
    baseline,
    coverage,
    git,
    inputs,
    settings,
    sources,
    stored,
    terms,
)
from think_different.review.analysis import File
from think_different.review.change import Change
from think_different.review.inputs import Given
from think_different.review.policy import Policy
from think_different.review.report import Report
from think_different.review.sources import Source
from think_different.workspace.ignore_rules import excludes


@dataclass(frozen=True, slots=True)
class ReviewOptions:
    """The choices for one review, named as its flags are. A baseline of "" is the default file."""

    ref: str | None = None
    staged: bool = False
    diff: str | None = None
    exclude: Sequence[str] = ()
    config: Path | None = None
    baseline: str | None = None
    no_baseline: bool = False
    write_baseline: str | None = None
    fail_on: Sequence[str] = ()
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    severity: Sequence[str] = ()
    threshold: float | None = None
    max_complexity: int | None = None
    with_history: bool = False
    coverage: Path | None = None

    def as_settings(self) -> dict[str, Any]:
        """The choices that override a settings file, in the shape of its table."""
        table = {
            "fail-on": list(self.fail_on),
            "select": list(self.select),
            "ignore": list(self.ignore),
            "severity": dict(pair.partition("=")[::2] for pair in self.severity),
            "threshold": self.threshold,
            "max-complexity": self.max_complexity,
        }
        return {key: value for key, value in table.items() if value not in (None, [])}


def review(paths: Sequence[Path], options: ReviewOptions) -> Report:
    """Review these files and folders, or the part of a change that is in them."""
    # In `--write-baseline src`, what follows the flag is the code.
    if options.baseline and _is_code(options.baseline):
        paths = (Path(options.baseline), *paths)
        options = replace(options, baseline="")
    if options.write_baseline and _is_code(options.write_baseline):
        paths = (Path(options.write_baseline), *paths)
        options = replace(options, write_baseline="")
    report = _judge(_target(paths, options), options)
    return _with_history(report, options.coverage) if options.with_history else report


def _is_code(name: str) -> bool:
    return Path(name).is_dir() or (bool(sources.language_of(name)) and Path(name).exists())


def _target(paths: Sequence[Path], options: ReviewOptions) -> Given:
    if options.write_baseline is not None and not (paths or options.diff):
        paths = (Path(),)
    paths, ref, diff = inputs.locate_diff(paths, options.ref, options.diff, options.staged)
    if options.write_baseline is not None and (ref or diff or options.staged):
        raise UsageError(words.BASELINE_OF_A_DIFF)
    if diff:
        return inputs.diff(diff, paths)
    if ref:
        return inputs.since(ref, paths)
    if options.staged:
        return inputs.staged(paths)
    if not paths:
        raise UsageError(words.NEEDS_PATHS)
    return Given(paths)


def _with_history(report: Report, coverage_file: Path | None) -> Report:
    """Add churn and coverage. A bad coverage report is an error only if it was named."""
    paths = [file.source.path for file in report.files if file.metrics]
    report = replace(report, churn=git.churn(paths))
    try:
        path = coverage_file or coverage.usual_report()
        return replace(report, coverage=coverage.shares(path, paths)) if path else report
    except UsageError as error:
        if coverage_file:
            raise
        return replace(report, coverage_warning=error.text)


def _judge(given: Given, options: ReviewOptions) -> Report:
    change = given.change
    start = inputs.start_of(() if change else given.paths)
    policy = _policy(change, options.config, start)
    policy.update(options.as_settings())
    root = inputs.root_of(start, policy.folder)
    placed = [
        replace(inputs.placed(each, root), kind=policy.kind_for(each.path))
        for each in _sources(given, options, policy, root)
    ]
    files = analysis.analyse(
        placed, in_parallel=True, most_cognitive=policy.most_cognitive, is_serious=policy.is_serious
    )
    for file in files:
        policy.apply(file)
    named = options.write_baseline or options.baseline or policy.baseline
    accepted, notice = Path(named or root / baseline.USUAL), given.notice
    if options.write_baseline is not None:
        count = baseline.write(accepted, files, root, policy)
        notice = words.BASELINE_WRITTEN.format(n=count, path=os.path.relpath(accepted))
    if not options.no_baseline:
        is_required = bool(named) or options.baseline is not None
        _subtract(
            accepted, files, change, is_flagged=bool(options.baseline), is_required=is_required
        )
    report = Report(
        files,
        policy.threshold,
        is_diff=change is not None,
        notice=notice,
        gates=tuple(policy.gates),
        obstacle=words.NOTHING_TO_JUDGE if given.is_missing else None,
    )
    return _with_terms(report, change, options, accepted) if change else report


def _policy(change: Change | None, config: Path | None, start: Path) -> Policy:
    data = terms.named_file(change, config) if config else None
    if config and data is None and not (change and change.touches(config)):
        raise UsageError(words.NO_CONFIG.format(path=config))
    try:
        if config and data is not None:
            return settings.named(config, data)
        return settings.find(start, change.before if change else stored.if_a_file)
    except UsageError as error:
        # The file at hand may be mended already.
        if change and change.has_base:
            raise UsageError(SPACE.join([error.text, words.READ_FROM_THE_BASE])) from error
        raise


def _sources(given: Given, options: ReviewOptions, policy: Policy, root: Path) -> Iterable[Source]:
    def is_wanted(path: Path) -> bool:
        name = path.as_posix()
        return not (excludes(options.exclude, name) or policy.excludes(name))

    if given.change is None:
        return map(sources.from_file, filter(is_wanted, sources.gather(given.paths)))
    limits = [path.resolve() for path in given.paths]
    edits = [
        edit
        for edit in given.change.edits
        if edit.new
        and (not limits or any(map(edit.new.is_relative_to, limits)))
        and is_wanted(Path(os.path.relpath(edit.new)))
    ]
    return terms.sources(given.change, edits, policy, root)


def _subtract(
    path: Path, files: list[File], change: Change | None, *, is_flagged: bool, is_required: bool
) -> None:
    data = change.before(path) if change and not is_flagged else terms.named_file(change, path)
    if data is not None:
        baseline.subtract(path, data, files)
    elif is_required and not (change and (change.touches(path) or path.exists())):
        raise UsageError(words.NO_BASELINE.format(path=path))


def _with_terms(report: Report, change: Change, options: ReviewOptions, accepted: Path) -> Report:
    """Add what the change does to the terms of its own review."""
    found = [] if options.config else settings.nearby(Path.cwd())
    flagged = [options.config] if options.config else []
    if not options.no_baseline:
        (flagged if options.baseline else found).append(accepted)
    altered = terms.altered(change, [*found, *flagged])
    notes = [words.ALTERS_SETTINGS.format(paths=_listed(altered))] if altered else []
    if differing := terms.not_as_in_the_base(change, found):
        notes.append(words.NOT_AS_IN_THE_BASE.format(paths=_listed(differing)))
    if hidden := [f for f in report.files if Path(f.source.path).resolve() in change.newly_ignored]:
        notes.append(words.NEWLY_IGNORED.format(n=len(hidden)))
    names = tuple(map(os.path.relpath, altered))
    report = replace(report, altered=names, notice=SPACE.join(notes) if notes else None)
    if change.has_base or not altered:
        return report
    # The gate may be the very thing that the change took out.
    is_lost = any(terms.may_have_had_a_gate(change, path) for path in altered)
    gates = report.gates or (("high",) if is_lost and not options.fail_on else ())
    return replace(report, gates=gates, obstacle=words.NO_BASE.format(paths=_listed(altered)))


def _listed(paths: Iterable[Path]) -> Text:
    return COMMA.join(map(os.path.relpath, paths))
