"""`@path` in a line that the person typed."""

import os
from contextlib import suppress
from dataclasses import replace

import regex

from think_different.locales import files as words
from think_different.runs.files import Attached
from think_different.text import shorten

# An email address has a letter before its @. Chinese has no spaces, so its letters do not count.
_AT = r"(?<![[\w@/\\.+=%-]--\p{Han}])@"
_MENTION = regex.compile(
    rf"""(?V1) (?<!`) (?P<ticks>`++) .*? (?<!`) (?P=ticks) (?!`)
    | {_AT} (?: "(?P<quoted>[^"\n]{{1,1000}})" | (?P<bare>(?:\\\ |[^\s@])++) )""",
    regex.VERBOSE | regex.DOTALL,
)
_UNFINISHED = regex.compile(rf"""(?V1){_AT}("[^"\n]*|[^\s@"]*)$""")
# Where the sentence may take over from the path.
_BREAKS = regex.compile(r"""(?V1)[.,;:!?)\]}>"'](?![\w/])|'s\b|[^\x00-\x7f]|[,;]|:\d""")
_LOOKS_LIKE_A_PATH = regex.compile(r"[/\\]|\.[A-Za-z]\w{0,9}(?:$|\W|\p{Han})|^\.\w")
_LONGEST, _MOST_NOTICES = 1000, 5


def with_mentioned(attached: Attached, typed: str, task: str) -> Attached:
    """Add the files that a line names. What stands in code, such as a decorator, names none."""
    paths, notices = [], []
    found = (each["quoted"] or each["bare"] for each in _MENTION.finditer(typed))
    for word in dict.fromkeys(filter(None, found)):
        if path := _existing(word[:_LONGEST].replace("\\ ", " ")):
            paths.append(path)
        elif _LOOKS_LIKE_A_PATH.search(word) and "(" not in word:
            notices.append(words.NO_SUCH_FILE.format(word=shorten(f"@{word}", 80).rstrip(".,;:?!")))
    attached = attached.plus(paths, task)
    return replace(attached, notices=(*attached.notices, *notices[:_MOST_NOTICES]))


def completions(line: str) -> list[tuple[str, str]]:
    """Offer paths for the `@word` that ends a line, each with the typed text that it replaces."""
    if not (found := _UNFINISHED.search(line[-_LONGEST:])):
        return []
    typed, paths = found[1], []
    folder, begun = os.path.split(typed.lstrip('"'))
    with suppress(OSError, ValueError), os.scandir(_at_home(folder) or ".") as entries:
        for entry in entries:
            if entry.name.startswith(begun) and (begun or not entry.name.startswith(".")):
                paths.append(os.path.join(folder, entry.name) + "/" * entry.is_dir())  # noqa: PTH118
    return [(typed, _quoted(path)) for path in sorted(paths)]


def _quoted(path: str) -> str:
    return f'"{path}"' if regex.search(r"[\s@]", path) else path


def _existing(word: str) -> str | None:
    """Find the longest start of a word that is a file. A slip never falls back to its folder."""
    cuts = [len(word), *reversed([each.start() for each in _BREAKS.finditer(word)])]
    for cut in cuts:
        path, rest = word[:cut], word[cut:]
        if not path.strip("./~") and word not in ("./", "../"):
            continue
        if os.path.isfile(_at_home(path)):  # noqa: PTH113 - unlike `Path`'s, it never raises
            return path
        is_cut_name = path.endswith("/") and regex.match(r"\w", rest)
        if os.path.isdir(_at_home(path)) and not is_cut_name:  # noqa: PTH112
            return path
    return None


def _at_home(path: str) -> str:
    return os.path.expanduser(path) if "\0" not in path else ""  # noqa: PTH111
