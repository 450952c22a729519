"""Finds secrets by what surrounds them: a command, a call, a sentence or a table's column."""

import re
from collections.abc import Iterator

from think_different.workspace.secrets.names import Kind, Label, label_of
from think_different.workspace.secrets.values import (
    Secret,
    is_placeholder,
    looks_like_a_password,
    may_be_secret,
    must_be_secret,
)

_WORD = r"""["'`]?(?P<value>(?:[^\s"'`，。\\]|\\[^n\s"']){3,200}+)"""
_STRING = r"""(?P<quote>["'`])(?P<value>[^\n"'`]{1,500})(?P=quote)"""
_ARGUMENT = r"(?:[^\n,(){]{1,200}+|\{[^\n{}]{0,200}+\}),\s{0,40}+"
# Whatever stands here is a password.
_IN_A_COMMAND = [
    re.compile(pattern)
    for pattern in (
        rf"(?:mysql|mariadb)[^\n|;]{{0,200}}?[\s\"']-p(?![\"'],){_WORD}",
        rf"(?:sshpass|login)\b[^\n|;]{{0,200}}?\s-p ?{_WORD}",
        rf"redis-cli[^\n|;]{{0,200}}?\s-a {_WORD}",
        rf"curl[^\n|]{{0,300}}?[\s\"'](?:-u|--user)[\"',= ]{{0,4}}[^\s:\"']{{1,80}}:{_WORD}",
        r":(?P<value>[^\s\"'`]{3,200}+)[\"']? ?\| ?(?:sudo )?chpasswd",
        rf"(?:PASSWORD|IDENTIFIED (?:WITH \w+ )?BY|identified by) (?!`){_STRING}",
        rf"(?:machine \S{{1,80}}\s+login \S{{1,80}}\s+password|requirepass) {_WORD}",
    )
]
_IN_A_CALL: dict[Kind, re.Pattern[str]] = {
    "password": re.compile(
        rf"(?:\.login|(?:Basic|Digest)Auth|auth ?= ?|NetworkCredential)\({_ARGUMENT}{_STRING}"
    ),
    "secret": re.compile(rf"jwt\.(?:sign|verify|encode|decode)\({_ARGUMENT}{_STRING}"),
}
# What stands here is a password if it looks like one.
_IN_PROSE = [
    re.compile(pattern)
    for pattern in (
        rf"(?i:pass(?:word|phrase)(?: \S{{1,40}}){{0,4}}?(?: (?:is|was|to)(?: now)?|:) ){_WORD}",
        rf"(?i:pass(?:word|phrase) |密码[是为：: ]{{1,3}}){_WORD}",
        rf"(?i:log[io]n|credentials?|creds|admin|root)\b[^\n/]{{0,60}} / {_WORD}",
        rf"[(\[][\"'](?:admin|root)[\"'],\s{{0,40}}{_STRING}",
        rf"(?i:auth|cred|login|connect)\w{{0,20}}+ ?=? ?\(\s{{0,40}}+(?:{_ARGUMENT}){{1,3}}"
        rf"{_STRING}\s{{0,40}}\)",
        rf"Bearer {_WORD}",
        # Twilio's token has no prefix, but follows the account's id.
        rf"AC[0-9a-f]{{32}}[\"'],\s{{0,40}}{_STRING}",
    )
]
# On a line with one of these, a string in which words meet digits or signs is taken for a password.
_LOGIN_HINT = re.compile(r"(?i)passw|pwd|credential|securestring|log_?in\(|connect\w*\(")
_MIXED_STRING = re.compile(
    r"""(["'])(?=[^"']{0,60}[a-z]{3})(?=[^"']{0,60}[A-Z!@&*])"""
    r"""([A-Za-z][\w!@#$%^&*+.~-]{7,30})\1"""
)
_IS_A_NAME = r"(?i)pass|auth|cred|error|[a-z]{3}(?:509|256|512|64|32)|^[a-z]\d|@.*\.[a-z]+$"
_TABLE_HEAD = re.compile(
    r"(?im)^(?=.{0,500}?(?:pass|pw|secret|token|key|密码))[\w \"|,;\t().-]{5,500}$"
)
_KUBERNETES_DATA = re.compile(r"(?m)^(?:data|stringData):[ \t]*\n((?:[ \t].*\n?)+)")


def in_commands_and_prose(text: str, start: int, end: int) -> Iterator[Secret]:
    for pattern in _IN_A_COMMAND:
        for match in pattern.finditer(text, start, end):
            if not is_placeholder(match["value"]):
                yield Secret(*match.span("value"), "password")
    for kind, pattern in _IN_A_CALL.items():
        for match in pattern.finditer(text, start, end):
            if may_be_secret(Label(kind, is_clear=True), match["value"]):
                yield Secret(*match.span("value"), kind, must_be_secret(kind, match["value"]))
    for pattern in _IN_PROSE:
        for match in pattern.finditer(text, start, end):
            if looks_like_a_password(value := match["value"].rstrip(".,;:)")):
                yield Secret(match.start("value"), match.start("value") + len(value), "password")
    for line in re.compile(".+").finditer(text, start, end):
        if _LOGIN_HINT.search(line[0]):
            for match in _MIXED_STRING.finditer(text, *line.span()):
                if looks_like_a_password(match[2]) and not re.search(_IS_A_NAME, match[2]):
                    yield Secret(*match.span(2), "password")


def in_tables(text: str) -> Iterator[Secret]:
    """Find the cells under a heading such as `password`, in CSV, TSV or a Markdown table."""
    end = 0
    for head in _TABLE_HEAD.finditer(text):
        separator = max("|\t,;", key=head[0].count)
        cell = re.compile(rf'(?:^|[{separator}]) *(?:"([^"]*)"|([^{separator}]*))')
        titles = ["".join(groups).strip() for groups in cell.findall(head[0])]
        labels = {n: label for n, title in enumerate(titles) if (label := _label_of_column(title))}
        if head.start() < end or len(titles) < 2 or not labels:
            continue
        end = head.end()
        for row in re.compile(r"\n(.*)").finditer(text, head.end()):
            cells = list(cell.finditer(row[1]))
            if len(cells) != len(titles):
                break
            end = row.end()
            for n, label in labels.items():
                group = cells[n].lastindex or 0
                if may_be_secret(label, value := cells[n][group].rstrip()):
                    start = row.start(1) + cells[n].start(group)
                    yield Secret(start, start + len(value), label.kind)


def in_kubernetes_secrets(text: str) -> Iterator[Secret]:
    if "kind: Secret" not in text:
        return
    for manifest in re.finditer(r"(?ms).+?(?:^---|\Z)", text):
        if not re.search(r"(?m)^kind: Secret\s*$", manifest[0]):
            continue
        for data in _KUBERNETES_DATA.finditer(text, *manifest.span()):
            for pair in re.compile(r": +(\S{4,}.*)").finditer(text, *data.span(1)):
                if not is_placeholder(pair[1]):
                    yield Secret(*pair.span(1), "secret")


def _label_of_column(title: str) -> Label | None:
    """Classify a column's heading, unless it reads as a sentence: "Condition to pass"."""
    title = title.replace("密码", "password")
    if len(title.split()) > 3 or title.endswith(" pass"):
        return None
    return label_of(title)
