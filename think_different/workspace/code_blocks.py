"""Extracts the program from an answer, leaving out install commands, demos and quoted code."""

import ast
import builtins
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

_UNLABELLED = ("", "text", "txt", "plaintext")
_SESSION_LANGUAGES = ("console", "output", "pycon", "shell-session", "traceback", "pytb")
_SHELLS = ("bash", "powershell", "batch")
_DATA_FORMATS = ("json", "yaml", "toml", "ini", "csv", "diff", "markdown")
_SESSION_START = re.compile(r"\s*(?:>>> |\$ |In \[\d+\]:|Traceback \()")
_INTRODUCES_OUTPUT = re.compile(
    r"(?i)(?:output|result|prints?|returns?|gives|输出|打印|结果)\W{0,4}$"
)
_INTRODUCES_USAGE = re.compile(r"(?i)\b(?:usage|use it|example|demo|test)|用法|示例|测试")
_INTRODUCES_OLD = re.compile(r"(?i)\b(?:original|old|before|previous|instead of|was)\b|原|之前")
_FENCE_AFTER_WORDS = re.compile(r"(?m)(?<=[:.：。])[ \t]*(?=```\w*$)")
_SETS_UP_OR_RUNS = re.compile(
    r"\s*(?:sudo |[!%])?(?:(?:pip3?|pipx|uv|poetry|conda|npm|npx|pnpm|yarn|cargo|go|gem|brew|apt"
    r"|apt-get|python3?|pytest|node|bash|sh|chmod|cd|source)(?: |$)|\./|#(?!!)|$)"
)
_DEFINES = re.compile(
    r"(?m)^(?:(?:export|async|pub|public|static) )*(?:def|class|function|func|fn) +(\w+)"
)
_ASSIGNS = re.compile(r"(?m)^(?:export )?(?:const |let )?(\w+) = (?!require\()")
_DECLARES = re.compile(r"(?m)^(?:import|from|use|using|package|#include|#define|const|type|#!)")
_SHORT_LINES = 2
_QUOTE_LINES = 8
_MIN_SIMILARITY = 0.75
_MAX_COMPARED = 20


@dataclass(frozen=True, slots=True)
class _CodeBlock:
    """A fenced code block, with the end of the prose that introduces it."""

    language: str
    suffix: str
    code: str
    introduction: str

    @property
    def lines(self) -> list[str]:
        return [line.strip() for line in self.code.splitlines() if line.strip()]

    @property
    def defined(self) -> set[str]:
        return {*_DEFINES.findall(self.code)}

    @property
    def is_short(self) -> bool:
        return len(self.lines) <= _SHORT_LINES and not self.defined

    @property
    def is_output(self) -> bool:
        """Whether it shows a session, or what something prints."""
        if self.language in _SESSION_LANGUAGES or _SESSION_START.match(self.code):
            return True
        is_data = self.language in (*_UNLABELLED, *_DATA_FORMATS)
        return is_data and bool(_INTRODUCES_OUTPUT.search(self.introduction))

    @property
    def is_commands(self) -> bool:
        """Whether it shows how to install or run something."""
        is_shell = self.language in (*_UNLABELLED, *_SHELLS) or "install" in self.code
        return is_shell and all(map(_SETS_UP_OR_RUNS.match, self.lines))

    def covers(self, other: "_CodeBlock") -> bool:
        """Whether it redefines all that the other defines, or resembles each of its lines."""
        if other.defined:
            return other.defined <= self.defined
        lines = [line[:200] for line in self.lines]
        matches = (get_close_matches(line[:200], lines, 1, _MIN_SIMILARITY) for line in other.lines)
        return len(other.lines) <= _QUOTE_LINES and all(matches)

    def shows_use_of(self, other: "_CodeBlock") -> bool:
        """Whether it is an example that imports the other, and so belongs in another file."""
        imports = " ".join(filter(re.compile(r"\b(?:import|require)\b").search, self.lines))
        names = {*other.defined, *_ASSIGNS.findall(other.code)}
        is_importing = not names.isdisjoint(re.findall(r"\w+", imports))
        return is_importing and bool(_INTRODUCES_USAGE.search(self.introduction))


def code_of(answer: str) -> tuple[str, str]:
    """Return the program and its file suffix. An answer with no fence is all code.

    A block that may be part of the program stays, since leaving it out could pass a broken one.
    """
    if not (blocks := [*_blocks_in(answer)]):
        return f"{answer}\n" if answer else "", ""
    blocks = [block for block in blocks if not block.is_output] or blocks
    by_language = defaultdict(list)
    programs = [block for block in blocks if not block.is_commands]
    for block in programs or blocks:
        by_language[block.language].append(block)
    main = max(by_language.values(), key=_rank)
    language, suffix = main[0].language, main[0].suffix
    if language in _SHELLS and all(block.is_short for block in main):
        # Beside a line or two, a longer run of commands is the script itself.
        scripts = [block for block in blocks if block.language == language]
        main = [block for block in scripts if block in main or not block.is_short]
    current = _without_superseded(main) if len(main) <= _MAX_COMPARED else main
    return "\n".join(block.code for block in _without_fragments(current) or main), suffix


def _blocks_in(answer: str) -> Iterator[_CodeBlock]:
    from markdown_it import MarkdownIt

    introduction = ""
    for token in MarkdownIt().parse(_FENCE_AFTER_WORDS.sub("\n", answer)):
        if token.type == "inline":
            introduction = token.content[-40:]
        elif token.type == "fence" and token.content.strip():
            yield _CodeBlock(*_language(token.info, token.content), token.content, introduction)
            introduction = ""


def _language(info: str, code: str) -> tuple[str, str]:
    """The canonical name and the file suffix of a fence's language."""
    from pygments.lexers import get_all_lexers

    name = re.split(r"[\s,:{]", info.strip().lower())[0]
    if name in _UNLABELLED:
        is_python = re.search(r"(?m)^(?:def \w+\(|class \w+.*:$|from \w[\w.]* import )", code)
        return ("python", ".py") if is_python else ("", "")
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        if name in aliases and name not in _SESSION_LANGUAGES and patterns:
            return aliases[0], Path(patterns[0]).suffix
    return name, ""


def _rank(blocks: list[_CodeBlock]) -> tuple[bool, bool, bool, int]:
    """Prefer a full block to a usage line, then a program to data, then the longer code."""
    language = blocks[0].language
    return (
        not all(block.is_short for block in blocks),
        language not in (*_UNLABELLED, *_SHELLS, *_DATA_FORMATS),
        language not in _UNLABELLED,
        sum(len(block.code) for block in blocks),
    )


def _without_superseded(blocks: list[_CodeBlock]) -> list[_CodeBlock]:
    """Leave out the old version of a block, a quote of it, and an example that imports it."""
    kept: list[_CodeBlock] = []
    for block in blocks:
        is_quote = block.is_short or _INTRODUCES_OLD.search(block.introduction)
        if any(block.shows_use_of(earlier) for earlier in kept):
            continue
        if is_quote and any(not earlier.is_short and earlier.covers(block) for earlier in kept):
            continue
        kept = [earlier for earlier in kept if not _is_replaced(earlier, block)] + [block]
    return kept


def _is_replaced(earlier: _CodeBlock, later: _CodeBlock) -> bool:
    """Whether `later` supersedes `earlier`, and needs none of its imports or constants."""
    if not later.covers(earlier):
        return False
    if earlier.defined and earlier.language == "python":
        return not _compiles(earlier.code)
    return not _DECLARES.search(earlier.code) or bool(_DECLARES.search(later.code))


def _without_fragments(blocks: list[_CodeBlock]) -> list[_CodeBlock]:
    """Leave out snippets that are quoted before the program and cannot run on their own."""
    start = next((n for n, block in enumerate(blocks) if block.defined), None)
    if start is None:
        start = next((n for n, block in enumerate(blocks) if not block.is_short), 0)
    return [block for block in blocks[:start] if not _is_fragment(block)] + blocks[start:]


def _is_fragment(block: _CodeBlock) -> bool:
    if _DECLARES.match(block.code):
        return False
    if block.language != "python":
        return block.is_short
    if not _compiles(block.code):
        return block.is_short or block.code[0].isspace()
    return block.is_short and _reads_unknown_names(block.code)


def _reads_unknown_names(code: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        names = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
    stored = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    return not {name.id for name in names} <= {*stored, *dir(builtins)}


def _compiles(code: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "candidate", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
