"""A review from start to end: its settings, sources, findings and baseline."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from think_different.errors import UsageError
from think_different.locales import COMMA, SPACE, Text
from think_different.locales import review as words
from think_different.review import baseline, coverage, disk, history, settings, sources, tampering
from think_different.review.analysis import analyse
from think_different.review.change import ChangeSet, FileEdit
from think_different.review.inputs import Target, common_folder, find_target, project_root_of
from think_different.review.policy import Policy
from think_different.review.report import FileDiff, Report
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
    writes = options.write_baseline is not None
    target = find_target(paths, options.ref, options.diff, options.staged, for_baseline=writes)
    report = _build_report(target, options)
    return _with_history(report, options.coverage) if options.with_history else report


def _is_code(name: str) -> bool:
    return Path(name).is_dir() or (bool(sources.language_of(name)) and Path(name).exists())


def _with_history(report: Report, coverage_file: Path | None) -> Report:
    """Add churn and coverage. A bad coverage report is an error only if it was named."""
    paths = [file.source.path for file in report.files if file.metrics]
    report = replace(report, churn=history.churn(paths))
    try:
        path = coverage_file or coverage.find_report()
        return replace(report, coverage=coverage.line_coverage(path, paths)) if path else report
    except UsageError as error:
        if coverage_file:
            raise
        return replace(report, coverage_warning=error.text)


def _build_report(target: Target, options: ReviewOptions) -> Report:
    """Load the settings, analyse the sources, and take out what the baseline accepts."""
    change = target.change
    start = common_folder(() if change else target.paths)
    policy = _load_policy(change, options.config, start)
    policy.update(options.as_settings())
    root = project_root_of(start, policy.folder)
    placed = [
        replace(source, place=_project_path(source.path, root), kind=policy.kind_for(source.path))
        for source in _sources(target, options.exclude, policy, root)
    ]
    files = analyse(
        placed, in_parallel=True, max_complexity=policy.max_complexity, is_serious=policy.is_serious
    )
    for file in files:
        policy.apply(file)
    named = options.write_baseline or options.baseline or policy.baseline
    accepted = Path(named or root / baseline.DEFAULT_NAME)
    notice = target.notice
    if options.write_baseline is not None:
        count = baseline.write(accepted, files, root, policy)
        notice = words.BASELINE_WRITTEN.format(n=count, path=os.path.relpath(accepted))
    if not options.no_baseline:
        if change and not options.baseline:
            data = change.before(accepted)
        else:
            data = tampering.read_named_file(change, accepted)
        is_required = named or options.baseline is not None
        if data is not None:
            baseline.subtract(accepted, data, files)
        elif is_required and not (change and (change.touches(accepted) or accepted.exists())):
            raise UsageError(words.NO_BASELINE.format(path=accepted))
    report = Report(
        files,
        policy.threshold,
        is_diff=change is not None,
        read_diffs=partial(_diffs, target, options.exclude, policy),
        notice=notice,
        gates=tuple(policy.gates),
        obstacle=words.NOTHING_TO_JUDGE if target.is_missing else None,
    )
    return _with_tampering(report, change, options, accepted) if change else report


def _project_path(path: str, root: Path) -> str:
    real = Path(os.path.realpath(path))
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else path


def _load_policy(change: ChangeSet | None, config: Path | None, start: Path) -> Policy:
    data = tampering.read_named_file(change, config) if config else None
    if config and data is None and not (change and change.touches(config)):
        raise UsageError(words.NO_CONFIG.format(path=config))
    try:
        if config and data is not None:
            return settings.policy_from(config, data)
        return settings.find_policy(start, change.before if change else disk.read_if_file)
    except UsageError as error:
        # The file on disk may be mended already, so say which version was read.
        if change and change.has_base:
            raise UsageError(SPACE.join([error.text, words.READ_FROM_THE_BASE])) from error
        raise


def _sources(target: Target, exclude: Sequence[str], policy: Policy, root: Path) -> list[Source]:
    if target.change is None:
        paths = sources.gather(target.paths)
        return [sources.from_file(path) for path in paths if _is_wanted(path, exclude, policy)]
    edits = [edit for edit in _edits(target, exclude, policy) if edit.new]
    return list(tampering.changed_sources(target.change, edits, policy, root))


def _is_wanted(path: Path, exclude: Sequence[str], policy: Policy) -> bool:
    name = path.as_posix()
    return not (excludes(exclude, name) or policy.excludes(name))


def _edits(target: Target, exclude: Sequence[str], policy: Policy) -> Iterator[FileEdit]:
    """The edits of a change that are under review, deletions included."""
    limits = [path.resolve() for path in target.paths]
    for edit in target.change.edits if target.change else ():
        path = edit.new or edit.old
        is_inside = path and (not limits or any(map(path.is_relative_to, limits)))
        if path and is_inside and _is_wanted(Path(os.path.relpath(path)), exclude, policy):
            yield edit


def _diffs(target: Target, exclude: Sequence[str], policy: Policy) -> Iterator[FileDiff]:
    for edit in _edits(target, exclude, policy):
        assert target.change
        old, new = edit.names
        yield new or old or "", target.change.shown_diff(edit)


def _with_tampering(
    report: Report, change: ChangeSet, options: ReviewOptions, baseline_file: Path
) -> Report:
    """Name the settings and baselines that a change alters. With no base, the gate fails."""
    discovered = [] if options.config else settings.candidate_paths(Path.cwd())
    flagged = [options.config] if options.config else []
    if not options.no_baseline and options.baseline:
        flagged.append(baseline_file)
    elif not options.no_baseline:
        discovered.append(baseline_file)
    altered = tampering.altered_settings(change, [*discovered, *flagged])
    notes = [words.ALTERS_SETTINGS.format(paths=_relative_paths(altered))] if altered else []
    if differing := tampering.differing_from_base(change, discovered):
        notes.append(words.NOT_AS_IN_THE_BASE.format(paths=_relative_paths(differing)))
    if hidden := [f for f in report.files if Path(f.source.path).resolve() in change.newly_ignored]:
        notes.append(words.NEWLY_IGNORED.format(n=len(hidden)))
    names = tuple(map(os.path.relpath, altered))
    report = replace(report, altered=names, notice=SPACE.join(notes) if notes else None)
    if change.has_base or not altered:
        return report
    # The gate may be the very thing that the change took out.
    had_gate = any(tampering.may_have_had_a_gate(change, path) for path in altered)
    if had_gate and not (report.gates or options.fail_on):
        report = replace(report, gates=("high",))
    return replace(report, obstacle=words.NO_BASE.format(paths=_relative_paths(altered)))


def _relative_paths(paths: Iterable[Path]) -> Text:
    return COMMA.join(map(os.path.relpath, paths))
