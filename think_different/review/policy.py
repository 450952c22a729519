"""A project's review settings: which rules run on which paths, their severity, and the gate."""

import difflib
import os
import reprlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from think_different.errors import UsageError
from think_different.locales import review as words
from think_different.review.analysis import MAX_COMPLEXITY, ReviewedFile
from think_different.review.kinds import KINDS, Kind
from think_different.review.report import THRESHOLD
from think_different.review.rules import GROUPS, RULES, SEVERITIES, Finding, Severity
from think_different.text import fold
from think_different.workspace.ignore_rules import excludes

# People's stored settings may hold these.
_SPELLINGS = {
    "race": "races",
    "disable": "ignore",
    "severities": "severity",
    "rules": "severity",
    "unsafe-deserialization": "unsafe-deserialisation",
}
_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("exclude", "select", "ignore", "fail-on"), (str, list)),
    **dict.fromkeys(("severity", "per-file-ignores", "kinds"), (dict,)),
    "threshold": (int, float),
    "max-complexity": (int,),
    "baseline": (str,),
}
KEYS = tuple(_TYPES)


@dataclass(frozen=True, slots=True)
class PathPatterns:
    """Patterns in `.gitignore` syntax, relative to `folder` or else to the working folder."""

    lines: list[str]
    folder: Path | None

    def match(self, path: str) -> bool:
        return bool(self.lines) and excludes(self.lines, os.path.relpath(path, self.folder))


@dataclass(slots=True)
class Policy:
    """The settings in force. `folder` is that of the nearest file that gave any."""

    folder: Path | None = None
    exclude: list[PathPatterns] = field(default_factory=list)
    disabled: set[str] = field(default_factory=set)
    severities: dict[str, Severity] = field(default_factory=dict)
    disabled_by_path: list[tuple[PathPatterns, set[str]]] = field(default_factory=list)
    kinds: list[tuple[Kind, PathPatterns]] = field(default_factory=list)
    gates: list[str] = field(default_factory=list)
    threshold: float = THRESHOLD
    max_complexity: int = MAX_COMPLEXITY
    baseline: Path | None = None

    def update(self, table: dict[str, Any]) -> None:
        """Validate and add the settings of a file's table, or of flags under the same names."""
        settings = {_valid_name(key, _TYPES): value for key, value in table.items()}
        for key, value in settings.items():
            _validate(key, value)
        self.exclude.append(PathPatterns(_strings(settings.get("exclude", [])), self.folder))
        if "select" in settings:
            self.disabled = RULES.keys() - _rules(settings["select"])
        self.disabled |= _rules(settings.get("ignore", []))
        for name, level in settings.get("severity", {}).items():
            self._set_severity(_rules(name), _valid_name(str(level), (*SEVERITIES, "off")))
        for pattern, names in settings.get("per-file-ignores", {}).items():
            self.disabled_by_path.append((PathPatterns([pattern], self.folder), _rules(names)))
        # The first that fits is taken, so those of a nearer file go in front.
        self.kinds[:0] = [
            (cast(Kind, _valid_name(name, KINDS)), PathPatterns(_strings(patterns), self.folder))
            for name, patterns in settings.get("kinds", {}).items()
        ]
        if "fail-on" in settings:
            gates = (*SEVERITIES, "none", *GROUPS, *RULES)
            named = (_valid_name(gate, gates) for gate in _names(settings["fail-on"]))
            self.gates = [gate for gate in named if gate != "none"]
        self.threshold = settings.get("threshold", self.threshold)
        self.max_complexity = settings.get("max-complexity", self.max_complexity)
        if "baseline" in settings:
            self.baseline = (self.folder or Path()) / settings["baseline"]

    def _set_severity(self, rules: set[str], level: str) -> None:
        if level == "off":
            self.disabled |= rules
        else:
            self.disabled -= rules
            self.severities |= dict.fromkeys(rules, cast(Severity, level))

    def excludes(self, path: str) -> bool:
        return any(paths.match(path) for paths in self.exclude)

    def kind_for(self, path: str) -> Kind | None:
        """The kind that the project gives this file, if it gives one."""
        return next((kind for kind, paths in self.kinds if paths.match(path)), None)

    def apply(self, file: ReviewedFile) -> None:
        """Drop a file's findings of disabled rules, and give the rest their configured severity."""
        disabled = self.disabled_for(file.source.path)
        file.findings = [self._with_severity(f) for f in file.findings if f.rule not in disabled]

    def is_serious(self, finding: Finding) -> bool:
        """Whether it would block, or trip a gate."""
        rated = self._with_severity(finding)
        return finding.rule not in self.disabled and any(map(rated.trips, ("high", *self.gates)))

    def disabled_for(self, path: str) -> set[str]:
        for_path = (rules for paths, rules in self.disabled_by_path if paths.match(path))
        return self.disabled.union(*for_path)

    def _with_severity(self, finding: Finding) -> Finding:
        """Apply the configured severity, but never raise a finding that was lowered."""
        level = self.severities.get(finding.rule, finding.severity)
        levels = (level, finding.severity) if finding.lowered else (level,)
        return replace(finding, severity_override=max(levels, key=SEVERITIES.index))


def _validate(key: str, value: Any) -> None:
    types = _TYPES[key]
    maximum = 100 if key == "threshold" else 10_000
    if type(value) in types and (type(value) not in (int, float) or 0 <= value <= maximum):
        return
    wanted = words.WANTED[types[-1].__name__].format(most=maximum)
    is_quoted = int in types and isinstance(value, str)
    message = words.QUOTED_NUMBER if is_quoted else words.BAD_VALUE
    raise UsageError(message.format(key=key, wanted=wanted, value=reprlib.repr(value)))


def _valid_name(name: str, names: Collection[str]) -> str:
    folded = _SPELLINGS.get(fold(name), fold(name))
    if folded not in names:
        suggestions = difflib.get_close_matches(folded, names, 3) or names
        raise UsageError(words.UNKNOWN_NAME.format(name=name[:60], names=", ".join(suggestions)))
    return folded


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise UsageError(words.NOT_TEXTS.format(value=reprlib.repr(value)))
    return list(map(str, items))


def _names(value: object) -> list[str]:
    return [name for names in _strings(value) for name in names.split(",")]


def _rules(value: object) -> set[str]:
    """Expand names of rules and groups into rules."""
    groups = {**GROUPS, "all": tuple(RULES)}
    names = (_valid_name(name, (*groups, *RULES)) for name in _names(value))
    return {rule for name in names for rule in groups.get(name, (name,))}
