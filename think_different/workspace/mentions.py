"""Attaches the files that `@path` names in a typed line, and completes such paths.

A line may hold untrusted text, as in `-p "Sum up: $(cat mail)"`. So a mention reaches only into the
working folder, and is always screened for secrets.
"""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import regex

from think_different.locales import Text
from think_different.locales import files as words
from think_different.text import shorten
from think_different.workspace.attachments import Attached, Mention
from think_different.workspace.reading import is_url

PASTED_AT = "\ufdd0"
"""Stands for a pasted @ while a line is edited. Unicode keeps this code point for such uses."""

# An email address has a letter before its @. Chinese has no spaces, so its letters do not count.
_AT = r"(?<![[\w@/\\.+=%-]--\p{Han}])@"
_MENTION = regex.compile(
    rf"""(?V1) (?<!`) (?P<ticks>`++) .*? (?<!`) (?P=ticks) (?!`)
    | {_AT} (?: "(?P<quoted>[^"\n]{{1,1000}})" (?P<lines>:\d+[-–]\d+)?
      | (?P<bare>(?:\\\ |[^\s@])++) )""",
    regex.VERBOSE | regex.DOTALL,
)
_UNFINISHED = regex.compile(rf"""(?V1){_AT}("[^"\n]*|[^\s@"]*)$""")
# Where a path may end and the sentence resume.
_BREAKS = regex.compile(r"""(?V1)[.,;:!?)\]}>"'](?![\w/])|'s\b|[^\x00-\x7f]|[,;]|:\d""")
_LINES = regex.compile(r":(\d{1,9})[-–](\d{1,9})\b")
_LOOKS_LIKE_A_PATH = regex.compile(r"[/\\]|\.[A-Za-z]\w{0,9}(?:$|\W|\p{Han})|^\.\w")
_MAX_PATH = 1000
_MAX_WARNINGS = 5


def with_mentioned(attached: Attached, typed: str, task: str) -> Attached:
    """Attach the files that a line mentions. An @ inside backticks is not a mention."""
    typed_words = _words_in(typed)
    results = [_resolve(word) for word in typed_words]
    for word in _words_in(unmark_pasted(typed)):
        if word not in typed_words and isinstance(_resolve(word), Mention):
            results.append(words.MENTION_PASTED.format(path=_for_display(word)))
    mentions = [result for result in results if isinstance(result, Mention)]
    attached = attached.plus(dict.fromkeys(mentions), task)
    warnings = [result for result in results if isinstance(result, Text)]
    return replace(attached, warnings=(*attached.warnings, *warnings[:_MAX_WARNINGS]))


def mark_pasted(pasted: str) -> str:
    """Disguise each @ in pasted text, so that it attaches nothing."""
    return pasted.replace("@", PASTED_AT)


def unmark_pasted(line: str) -> str:
    return line.replace(PASTED_AT, "@")


def completions(line: str) -> list[tuple[str, str]]:
    """Offer paths for the `@word` that ends a line, each with the typed text that it replaces."""
    if not (match := _UNFINISHED.search(line[-_MAX_PATH:])):
        return []
    typed, paths = match[1], []
    folder, prefix = os.path.split(typed.lstrip('"'))
    if not _is_in_working_folder(folder):
        return []
    with suppress(OSError, ValueError), os.scandir(_expand_home(folder) or ".") as entries:
        for entry in entries:
            if entry.name.startswith(prefix) and (prefix or not entry.name.startswith(".")):
                path = os.path.join(folder, entry.name)  # noqa: PTH118
                paths.append(f"{path}/" if entry.is_dir() else path)
    return [(typed, _quoted(path)) for path in sorted(paths)]


def _quoted(path: str) -> str:
    return f'"{path}"' if regex.search(r"[\s@]", path) else path


def _words_in(line: str) -> dict[str, None]:
    """The words after each @, in order. A range of lines may follow a quoted one."""
    matches = (
        (match["quoted"] or match["bare"] or "") + (match["lines"] or "")
        for match in _MENTION.finditer(line)
    )
    return dict.fromkeys(
        unmark_pasted(word[:_MAX_PATH]).replace("\\ ", " ") for word in matches if word
    )


def _resolve(word: str) -> Mention | Text | None:
    """Return the mention, or a warning if the word looks like a path but attaches nothing."""
    if is_url(word):
        return words.URL_NOT_FETCHED.format(scheme=word.partition(":")[0])
    if (path := _existing_prefix(word)) is None:
        is_path = _LOOKS_LIKE_A_PATH.search(word) and "(" not in word
        return words.NO_SUCH_FILE.format(word=f"@{_for_display(word)}") if is_path else None
    if not _is_in_working_folder(path):
        return words.MENTIONS_OUTSIDE.format(path=_for_display(path))
    if os.path.isdir(_expand_home(path)) and not path.endswith("/"):  # noqa: PTH112
        return words.MENTIONS_A_FOLDER.format(path=path)
    lines = _LINES.match(word, len(path))
    return Mention(Path(_expand_home(path)), (int(lines[1]), int(lines[2])) if lines else None)


def _existing_prefix(word: str) -> str | None:
    """The longest prefix of a word that is a path. A typo never falls back to its folder."""
    cuts = [len(word), *reversed([match.start() for match in _BREAKS.finditer(word)])]
    for cut in cuts:
        path, rest = word[:cut], word[cut:]
        if not path.strip("./~") and word not in ("./", "../"):
            continue
        if os.path.isfile(_expand_home(path)):  # noqa: PTH113 - unlike `Path`'s, it never raises
            return path
        is_cut_name = path.endswith("/") and regex.match(r"\w", rest)
        if os.path.isdir(_expand_home(path)) and not is_cut_name:  # noqa: PTH112
            return path
    return None


def _is_in_working_folder(path: str) -> bool:
    return Path(os.path.realpath(_expand_home(path))).is_relative_to(Path.cwd())


def _for_display(word: str) -> str:
    return shorten(word, 80).rstrip(".,;:?!")


def _expand_home(path: str) -> str:
    return os.path.expanduser(path) if "\0" not in path else ""  # noqa: PTH111
