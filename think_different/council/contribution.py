"""A hat's contribution to a council, and its parsers for a JSON file and a model's reply."""

import json
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from think_different.errors import UsageError
from think_different.locales import LINES
from think_different.locales import council as words
from think_different.text import valid_unicode

_ID = r"[A-Za-z]{1,6}\d{1,3}"
_CLAIM_LINE = rf"(?m)^\W{{0,4}}\[({_ID})\][*: ]*(.+)$"
_LINK = rf"(?i)[|(]\s*(opposes|concedes):\s*((?:{_ID}[, ]*)+)\)?"
_QUESTION_LINE = r"(?mi)^(decisive )?question: *(.+)$"
_BLIND_SPOT_LINE = r"(?mi)^blind spot: *(.+)$"
_WHY_LINE = r"(?mi)^what changed: *(.+)$"
_SCORE_LINE = r"(?mi)^score for (.+) \| (.+): *(.+)$"
_MAX_JSON_OBJECTS = 200
_WHY_FIELDS = ("why", "because", "reason", "changed")
# Read leniently from the extra fields, since a stored record may hold any shape under these names.
_OPTIONAL_FIELDS = {*_WHY_FIELDS, "covered", "options", "criteria", "scores"}


def _as_list(value: object) -> object:
    if value is None:
        return []
    return [value] if isinstance(value, str) else value


_NonEmptyText = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    BeforeValidator(lambda value: valid_unicode(value) if isinstance(value, str) else value),
]
_Texts = Annotated[tuple[_NonEmptyText, ...], BeforeValidator(_as_list)]


class _LenientModel(BaseModel):
    """Base of the models that a hat writes. Unknown fields are kept, and named in a warning."""

    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True)

    def extra(self, name: str) -> object:
        return (self.model_extra or {}).get(name)

    @property
    def why(self) -> str:
        """The hat's explanation of how a new fact changed this, if it gave one."""
        return next((w.strip() for w in map(self.extra, _WHY_FIELDS) if isinstance(w, str)), "")


class Claim(_LenientModel):
    """One assertion by a hat, with the ids of the claims that it opposes or concedes."""

    id: _NonEmptyText
    text: _NonEmptyText
    opposes: _Texts = ()
    concedes: _Texts = ()


class Question(_LenientModel):
    """A hat's open question. It is `decisive` if the answer could change the decision."""

    text: _NonEmptyText
    decisive: bool = False


_QuestionOrText = Annotated[
    Question, BeforeValidator(lambda value: {"text": value} if isinstance(value, str) else value)
]


class Contribution(_LenientModel):
    """All that a hat says in one turn."""

    speech: _NonEmptyText
    claims: Annotated[tuple[Claim, ...], BeforeValidator(_as_list)] = ()
    questions: Annotated[tuple[_QuestionOrText, ...], BeforeValidator(_as_list)] = ()
    blind_spots: _Texts = ()

    @property
    def unknown_fields(self) -> list[str]:
        parts = (self, *self.claims, *self.questions)
        extra = {name for part in parts for name in part.model_extra or ()}
        return sorted(extra - _OPTIONAL_FIELDS)

    @property
    def all_words(self) -> str:
        return "\n".join([self.speech, *(claim.text for claim in self.claims)])


def from_json(text: str) -> Contribution:
    try:
        return _validated(json.loads(text, strict=False, parse_constant=str))
    except json.JSONDecodeError as error:
        message = words.BAD_JSON.format(cause=error.msg, line=error.lineno, column=error.colno)
        raise UsageError(message) from error
    except RecursionError as error:
        raise UsageError(words.TOO_DEEP) from error


def from_reply(reply: str) -> Contribution:
    """Parse a reply's last JSON object that has a speech, or else its labelled lines."""
    decoder = json.JSONDecoder(strict=False, parse_constant=str)
    starts = [match.start() for match in re.finditer(r'\{\s*"', reply)][-_MAX_JSON_OBJECTS:]
    for start in reversed(starts):
        try:
            data, _ = decoder.raw_decode(reply, start)
        except (ValueError, RecursionError):
            continue
        if "speech" in data or ("scores" in data and "option" not in data):
            return _validated(data)
    if '"speech"' in reply and starts:
        return from_json(reply[starts[0] :])
    labelled = _parse_labelled_lines(reply)
    if not any(map(labelled.get, ("claims", "questions", "blind_spots", "scores", "why"))):
        raise UsageError(words.NO_JSON)
    return _validated(labelled)


def _parse_labelled_lines(reply: str) -> dict[str, Any]:
    claims = [
        {"id": id_, "text": re.sub(_LINK, "", text).removesuffix("| Stands")}
        | {kind.lower(): re.findall(_ID, ids) for kind, ids in re.findall(_LINK, text)}
        for id_, text in re.findall(_CLAIM_LINE, reply)
    ]
    speech = reply
    for line in (_CLAIM_LINE, _QUESTION_LINE, _BLIND_SPOT_LINE, _WHY_LINE, _SCORE_LINE):
        speech = re.sub(line, "", speech)
    scores = [
        {"option": option, "criterion": criterion, "score": score}
        for option, criterion, score in re.findall(_SCORE_LINE, reply)
    ]
    optional = {"scores": scores, "why": " ".join(re.findall(_WHY_LINE, reply))}
    return {name: value for name, value in optional.items() if value} | {
        "speech": speech.strip() or " ".join(str(claim["text"]).strip() for claim in claims),
        "claims": claims,
        "questions": [
            {"text": text, "decisive": bool(mark)}
            for mark, text in re.findall(_QUESTION_LINE, reply)
        ],
        "blind_spots": re.findall(_BLIND_SPOT_LINE, reply),
    }


def _validated(data: object) -> Contribution:
    if isinstance(data, dict) and data.get("scores") and not data.get("speech"):
        data = data | {"speech": "…"}
    try:
        return Contribution.model_validate(data)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, e['loc'])) or 'JSON'}: {e['msg']}" for e in error.errors()[:5]
        )
        raise UsageError(LINES.join([words.BAD_SHAPE, LINES.join(faults)])) from error
