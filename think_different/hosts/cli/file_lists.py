"""Lets `--file` take several paths, as from `--file *.py`, though a click option takes one."""

import os
from collections.abc import Collection, Sequence
from itertools import takewhile

# No argument can hold this character, so it can join several.
_SEPARATOR = "\0"
_TASK_FLAGS = ("-p", "--print", "--prompt", "-P", "--prompt-file", "--task")


def joined(arguments: Sequence[str], commands: Collection[str] = ()) -> list[str]:
    """Make one value of the paths that follow each `--file`."""
    has_task_flag = any(word.partition("=")[0] in _TASK_FLAGS for word in arguments)
    result, rest = [], [*arguments]
    while rest and rest[0] != "--":
        result.append(flag := rest.pop(0))
        if flag == "--file" and rest:
            following = [*takewhile(lambda word: not word.startswith("-"), rest[1:])]
            if following and following[0] in commands:
                following = []
            count = 1 + len(following if has_task_flag else _paths_before_a_question(following))
            result.append(_SEPARATOR.join(rest[:count]))
            del rest[:count]
    return result + rest


def split(values: Sequence[str]) -> list[object]:
    """Undo `joined`. Several paths in one value count as the matches of a glob."""
    from think_different.workspace.attachments import Matches

    groups = (value.split(_SEPARATOR) for value in values)
    return [Matches(paths) if paths[1:] else paths[0] for paths in groups]


def _paths_before_a_question(words: list[str]) -> list[str]:
    """The leading words that are paths. In `--file a.py src is slow`, `src` opens the question."""
    paths = [*takewhile(os.path.lexists, words)]
    return [*takewhile(os.path.isfile, paths)] if words[len(paths) + 1 :] else paths
