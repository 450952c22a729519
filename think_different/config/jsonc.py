"""Parses JSON with comments, and edits it in place. No library preserves the untouched bytes."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_JSON5_STRING = r"'(?:[^'\\\n]|\\.)*+'"
_FILLER = r"[\s\ufeff]++|//[^\r\n]*+|/\*.*?\*/"
_TOKEN = re.compile(rf"(?s){_FILLER}|({_STRING}|{_JSON5_STRING}|[\w.+$-]++|.)")

Path = Sequence[str | int]


@dataclass(slots=True)
class _Node:
    """A JSON value's span in the text, with its children by key or by index."""

    key_start: int
    start: int
    end: int
    children: dict[str | int, "_Node"] = field(default_factory=dict)
    has_duplicate_key: bool = False


def loads(text: str) -> Any:
    """Parse JSONC. Comments and trailing commas become spaces, so errors keep their lines."""
    bare = _TOKEN.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    bare = re.sub(rf"({_STRING})|,(?=\s*[}}\]])", lambda match: match[1] or " ", bare)
    return json.loads(bare) if bare.strip() else {}


def put(text: str, path: Path, value: object) -> str:
    """Set a value, creating any missing parents. The index -1 adds an item to an array."""
    newline = _newline(text)
    if not has(text, ()):
        text += _new_root(text, newline)
    indented = re.search(r'(?m)^([ \t]+)"', text)
    indent = indented[1] if indented else "  "
    node, depth = _descend(text, path)
    for key in reversed(path[depth + 1 :]):
        value = [value] if isinstance(key, int) else {key: value}
    margin = newline + indent * min(depth + 1, len(path))
    serialised = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", margin)
    if depth == len(path):
        return text[: node.start] + serialised + text[node.end :]
    # A new member goes first, where it cannot come between another and its comment.
    key_prefix = f"{json.dumps(path[depth])}: " if isinstance(path[depth], str) else ""
    inside = node.start + 1
    closing = "" if text[inside : node.end - 1].strip(" \t") else newline + indent * depth
    ending = "," if node.children else closing
    return f"{text[:inside]}{margin}{key_prefix}{serialised}{ending}{text[inside:]}"


def remove(text: str, path: Path) -> str:
    """Delete a value if it exists, and then each parent that this leaves empty."""
    if not has(text, path):
        return text
    text = delete(text, path)
    parent, _ = _descend(text, path[:-1])
    is_empty = whitespace_in(text, path[:-1]) is not None and not parent.has_duplicate_key
    return remove(text, path[:-1]) if is_empty and len(path) > 1 else text


def delete(text: str, path: Path) -> str:
    """Delete a value that exists, with the white space that `put` gave it, and nothing else."""
    node, _ = _descend(text, path)
    if not path:
        head = text[: node.start]
        for rest in (head, head.removesuffix("\n").removesuffix("\r")):
            if rest + _new_root(rest, _newline(text)) == text:
                return rest
        return text
    before, after = text[: node.key_start], text[node.end :]
    preceding, following = list(_tokens(before))[-1], next(_tokens(after))
    in_comment = "//" in before[preceding.end() :].rstrip().rpartition("\n")[2]
    if following[1] == ",":
        after = after[: following.start()] + after[following.end() :]
    elif preceding[1] == ",":
        before = before[: preceding.start()] + before[preceding.end() :]
    # A line comment must not swallow what follows once the break before the member is gone.
    if in_comment and not re.match(r"\s*\n", after):
        return before + after
    ends_line = re.match(r"[ \t]*\r?\n", after) or before.rstrip().endswith(("{", "["))
    return (before.rstrip() if ends_line else before) + after


def has(text: str, path: Path) -> bool:
    return next(_tokens(text), None) is not None and _descend(text, path)[1] == len(path)


def source(text: str, path: Path) -> str:
    """The text of a member that exists."""
    node, _ = _descend(text, path)
    return text[node.key_start : node.end]


def comments(text: str) -> list[str]:
    return [match[0] for match in _TOKEN.finditer(text) if match[0].startswith(("//", "/*"))]


def whitespace_in(text: str, path: Path) -> str | None:
    """The white space between a container's brackets, if it holds nothing else."""
    node, _ = _descend(text, path)
    inside = text[node.start + 1 : node.end - 1]
    return None if inside.strip() else inside


def set_whitespace(text: str, path: Path, whitespace: str) -> str:
    """Give an empty container this white space between its brackets."""
    node, _ = _descend(text, path)
    return text[: node.start + 1] + whitespace + text[node.end - 1 :]


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _new_root(text: str, newline: str) -> str:
    return f"{newline if comments(text) else ''}{{}}{newline}"


def _descend(text: str, path: Path) -> tuple[_Node, int]:
    """The deepest node on the path, and how many of its keys led there."""
    tokens = _tokens(text)
    node = _parse(next(tokens), tokens)
    for depth, key in enumerate(path):
        if key not in node.children:
            return node, depth
        node = node.children[key]
    return node, len(path)


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (match for match in _TOKEN.finditer(text) if match[1])


def _parse(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    node = _Node(first.start(), first.start(), first.end())
    if first[1] not in ("{", "["):
        return node
    while (token := next(tokens))[1] not in ("}", "]"):
        if token[1] == ",":
            continue
        key_start = token.start()
        key: str | int = len(node.children)
        if first[1] == "{":
            key = json.loads(token[1]) if token[1][0] == '"' else token[1].strip("'")
            next(tokens)  # The colon.
            token = next(tokens)
        child = _parse(token, tokens)
        child.key_start = key_start
        child.has_duplicate_key = key in node.children
        node.children[key] = child
    node.end = token.end()
    return node
