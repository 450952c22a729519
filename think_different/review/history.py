"""What git knows of a project's history: its usual base, and how often each file changes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from think_different.config.places import repository_root
from think_different.errors import UsageError
from think_different.workspace import git

_LOG_LIMIT = "--max-count=1000"
# Whatever the user's settings, git is to run no other program and to print plain paths.
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color")
_MAX_PATHSPECS = 200


@dataclass(slots=True)
class Churn:
    """How much a file has changed: its commits, lines added or deleted, and authors."""

    commits: int = 0
    lines: int = 0
    authors: set[bytes] = field(default_factory=set)


def likely_base() -> str:
    """The ref that a branch's work is usually compared with."""
    names = ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    if target := next(filter(None, map(os.environ.get, names)), None):
        return f"origin/{target}"
    usual = ("origin/main", "origin/master", "main", "master")
    with suppress(UsageError):
        behind = git.run("for-each-ref", "--no-contains=HEAD", "--format=%(refname:short)").split()
        if found := next((ref for ref in usual if ref.encode() in behind), None):
            return found
    return "origin/main"


def churn(paths: Iterable[str]) -> dict[str, Churn]:
    """Each file's churn over the latest commits. A file outside a repository has none."""
    by_root: dict[Path, dict[bytes, str]] = defaultdict(dict)
    for path in paths:
        real = Path(path).resolve()
        if top := repository_root(real.parent):
            by_root[top][os.fsencode(real.relative_to(top).as_posix())] = path
    totals: dict[str, Churn] = defaultdict(Churn)
    for root, names in by_root.items():
        limits = map(os.fsdecode, names) if len(names) <= _MAX_PATHSPECS else ()
        flags = ("--numstat", "-z", "--no-renames", "--no-show-signature", "--format=%x01%aE%x00")
        try:
            log = git.run("log", *PLAIN_DIFF, *flags, _LOG_LIMIT, "--", *limits, folder=root)
        except UsageError:
            continue
        for commit in log.split(b"\x01"):
            author, _, rest = commit.partition(b"\0")
            for added, deleted, name in re.findall(rb"(\d+)\t(\d+)\t([^\0]+)", rest):
                if name in names:
                    total = totals[names[name]]
                    total.commits += 1
                    total.lines += int(added) + int(deleted)
                    total.authors.add(author)
    return dict(totals)
