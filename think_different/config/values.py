"""The kinds of value that options take, however a person spells them.

Each type carries a `Text` that says what it allows, for the message that refuses a value.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from os import PathLike
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BeforeValidator, Field, StringConstraints, TypeAdapter, ValidationError

from think_different.errors import UsageError
from think_different.locales import COMMA, Text
from think_different.locales import config as words
from think_different.text import fold, shorten

# The values of each option that is a choice, with their other spellings.
CHOICES: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "paradigm": {"auto": ("自动",), "random": ("随机",), "off": ("none", "关闭")},
    "intensity": {"light": ("轻量",), "standard": ("标准",), "deep": ("深度", "深入")},
    "placement": {"answer": ("回答",), "thinking": ("思考",)},
    "language": {"en": ("english", "英文", "英语"), "zh": ("chinese", "cn", "中文", "简体中文")},
    "mode": {"scaffold": ("脚手架",), "run": ("运行",)},
    "effort": {"low": ("低",), "medium": ("中",), "high": ("高",)},
}


def _not_a_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("pydantic would take it for 0 or 1")
    return value


def _as_tuple(value: object) -> object:
    if isinstance(value, str | PathLike):
        return (value,)
    return tuple(value) if isinstance(value, Iterable) else value


_NOT_A_BOOL = BeforeValidator(_not_a_bool)
ONE_OR_MANY = BeforeValidator(_as_tuple)

Count = Annotated[int, Field(gt=0), _NOT_A_BOOL, words.A_COUNT]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False), _NOT_A_BOOL, words.A_NUMBER]
Score = Annotated[float, Field(ge=0, le=10), _NOT_A_BOOL, words.A_SCORE]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), words.A_TEXT]
Switch = Annotated[bool, words.A_SWITCH]
Tag = Annotated[str, Field(pattern=r"^\S{2,40}( \S{2,40})?$")]


def choice(option: str, written: str) -> str | None:
    """The value of a choice that a word stands for, in any of its spellings."""
    word = fold(written)
    if option == "language":
        word = word.partition("-")[0]
    for value, spellings in CHOICES[option].items():
        if word == value or word in spellings:
            return value
    return None


def validate(kind: Any, option: str, value: object, label: str) -> Any:
    """Convert a value to the type `kind`, or raise a `UsageError` that names `label`."""
    canonical = choice(option, value) if option in CHOICES and isinstance(value, str) else None
    if canonical:
        return canonical
    try:
        return _adapter(kind).validate_python(value, context=label)
    except ValidationError as error:
        cause = error.errors()[0].get("ctx", {}).get("error")
        if isinstance(cause, UsageError):
            raise cause from None
        raise refusal(label, value, _allowed(kind)) from None


def refusal(label: str, value: object, allowed: Text) -> UsageError:
    excerpt = shorten(repr(value), 60)
    return UsageError(words.BAD_VALUE.format(key=label, value=excerpt, allowed=allowed))


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _allowed(kind: Any) -> Text:
    """Find what a type allows: the `Text` that it carries, or else its literal values."""
    if get_origin(kind) is Literal:
        return COMMA.join(get_args(kind))
    parts = get_args(kind)
    if texts := [part for part in parts if isinstance(part, Text)]:
        return texts[0]
    return _allowed(parts[0]) if parts else Text(kind.__name__)
