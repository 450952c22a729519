"""Finds values assigned to a secret's name, in any syntax: `DB_PASSWORD=…`, `--key …`."""

import re
from collections.abc import Iterator

from think_different.workspace.secrets.names import Label, label_of
from think_different.workspace.secrets.values import (
    Secret,
    looks_like_a_password,
    may_be_secret,
    must_be_secret,
)

_NAME = r"(?<![\w.-])(?P<name>[\w.-]{2,80}+)"
_TYPE = r"(?:[ ]{0,4}:?[ ]{0,4}&?(?:'static )?(?:[Ss]tr(?:ing)?|bytes|\[u8\]|Final))?"
_STRING_AHEAD = r"(?=[br]?[\"'`])"
_ON_THE_NEXT_LINE = r"(?:[(|>]-?)?[ \t]{0,40}\r?\n[ \t]{1,40}+(?![\w.-]{1,80}:\s|- )"
# Each of these ends where the value starts.
_ASSIGNMENT = re.compile(
    rf"{_NAME}(?:\\?[\"']|\[\])?\]?{_TYPE}[ \t]{{0,40}}(?::=|=>|={{1,3}}|:(?!:)|：)"
    rf"[ \t]{{0,40}}+(?:{_ON_THE_NEXT_LINE})?"
)
_DEFAULT_VALUE = re.compile(
    r"(?<![\w.-])(?P<name>[\w.]{0,40}[A-Z])"
    rf"(?:[\"'], ?(?:default=)?(?=[^\n,]{{1,500}}\))|[\"'\])]{{0,2}} (?:\|\||\?\?|or) )"
    rf"{_STRING_AHEAD}"
)
_OTHER_FORMS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:\w\( ?[\"']|[\"']--)(?P<name>[\w.-]{{2,80}})[\"'],\s{{0,40}}{_STRING_AHEAD}",
        rf"\.(?:[sS]et|with)_?(?P<name>\w{{2,40}})\({_STRING_AHEAD}",
        r"\$\{(?P<name>\w{2,80}):-",
        # The name in one field and the value in the next, as Kubernetes and Terraform have them.
        rf"(?:name|key|variable)[\"']?\s?[:=]?\s?[\"']?{_NAME}[\"']?"
        r"(?:[\s,]{1,40}\"?(?:\w+:)?value|\s\{[^{}]{0,300}?default)\"?\s{0,20}[:=]\s?",
        r"(?:<|<\w{1,40} name=\")(?P<name>[\w.-]{2,80})\"?>",
        r"(?:(?<![\w-])--|\b(?:ENV|define) )(?P<name>[\w.-]{2,80})[ \t]+(?!-)(?=\S*\d|[\"'])",
    )
]
_VALUE = re.compile(
    r"""(?x) (?: [br] | String::from\( | \[\]byte\( | bytes\.fromhex\( | Secret(?:Str)?\( )?
    (?: (?P<triple>\"\"\"|''') \s{0,40} (?P<long>[\s\S]{1,2000}?) \s{0,40} (?P=triple)
      | (?P<quote>\\?["'`]) (?:(?:Bearer|Basic|Token)[ ])? (?P<quoted>[^\n]{0,2000}?) (?P=quote) )
    | (?:(?:Bearer|Basic|Token)[ ])?
      # With no quotes, a value ends before the next pair, a closing tag or an escaped line end.
      (?P<bare> (?: [^\s"'`，。&;,<\\] | [&;,](?![\w.-]{1,40}=) | <(?!/) | \\(?!n) )++ )"""
)
_TRAILING_PUNCTUATION = ",;:)]}."
_LONG_VALUE = 200
_EXPRESSION = re.compile(r"[-!&*@~]*[\w.?:>#-]*(?:[(\[{<=|,)].*|!)?")
_PHRASE = re.compile(r"[\w!@$%^&*+~-]+(?: [\w!@$%^&*+~-]+){0,9}(?=[ \t\r]*(?:$| #))", re.M)
_IN_CONNECTION = re.compile(r"(?i)(?:host|server|user|uid|dbname|database|id)=[^\s;\"']+[ ;]+$")


def find(text: str, start: int, end: int, *, is_code: bool) -> Iterator[Secret]:
    for pattern in (_ASSIGNMENT, _DEFAULT_VALUE, *_OTHER_FORMS):
        position = start
        for lhs in pattern.finditer(text, start, end):
            label = label_of(lhs["name"]) if lhs.start() >= position else None
            if not label or not (value := _VALUE.match(text, lhs.end())):
                continue
            if secret := _secret_in(value, lhs, label, is_code):
                yield secret
            # To read a long value again from each name in it would take quadratic time.
            if value.end() - value.start() > _LONG_VALUE and value["bare"]:
                position = value.end()


def _secret_in(
    match: re.Match[str], lhs: re.Match[str], label: Label, is_code: bool
) -> Secret | None:
    """Judge the value in `match`. `lhs` matched the name, and all else up to the value."""
    group = next(filter(match.group, ("bare", "long")), "quoted")
    text, start, value = match.string, match.start(group), match[group]
    is_literal = lhs.re in (_ASSIGNMENT, _DEFAULT_VALUE)
    if group == "bare":
        value = _bare_value(lhs, text, start, value.rstrip(_TRAILING_PUNCTUATION), is_code)
        is_literal = bool(_IN_CONNECTION.search(text, max(lhs.start() - 100, 0), lhs.start()))
    if not may_be_secret(label, value):
        return None
    is_certain = is_literal and label.is_clear and must_be_secret(label.kind, value)
    return Secret(start, start + len(value), label.kind, is_certain)


def _bare_value(lhs: re.Match[str], text: str, start: int, word: str, is_code: bool) -> str:
    """The value that has no quotes, or nothing if it is a variable, a call or a type."""
    line = text[max(lhs.start() - 80, 0) : lhs.start()].rpartition("\n")[2]
    is_setting = lhs.re is _ASSIGNMENT and "\n" not in lhs[0] and not line.strip(" \t-#/;*")
    phrase = _PHRASE.match(text, start) if is_setting else None
    if is_code and word.isidentifier() and _is_variable(word, text, start):
        return ""
    if phrase and not is_code and ":" in lhs[0]:
        return phrase[0]
    if looks_like_a_password(word) or not _EXPRESSION.fullmatch(word):
        return word
    if not re.fullmatch(r"[\w-]+!?", word):
        return ""
    # `NAME=word` is a shell assignment, wherever it stands.
    if lhs["name"].isupper() and lhs[0].endswith("="):
        return word
    if is_code:
        is_yaml = phrase and ":" in lhs[0] and re.fullmatch("[a-z-]{8,}", word)
        return word if is_yaml else ""
    is_enclosed = text.startswith(("</", "}"), start + len(word))
    is_alone = phrase or (is_enclosed and lhs.re is not _ASSIGNMENT) or word.count("-") > 1
    return word if is_alone else ""


def _is_variable(word: str, text: str, start: int) -> bool:
    """Whether a word is a class's name, or is used nearby other than as a value."""
    around = text[max(start - 3000, 0) : start] + "\n" + text[start + len(word) : start + 3000]
    is_class = word[0].isupper() and label_of(word) and not word[-1].isdigit()
    return bool(is_class or re.search(rf"{word}\b(?<![\w=]{word})(?<![:=] {word})", around))
