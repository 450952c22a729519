"""The values that each setting allows, however a person spells them."""

from collections.abc import Mapping
from typing import Annotated, Any

from think_different.errors import UsageError
from think_different.locales import COMMA, Text, steering
from think_different.locales import config as words
from think_different.text import fold, shorten

# Each setting's values, with their other spellings.
CHOICES: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "startup": {"auto": ("自动",), "random": ("随机",), "off": ("none", "关闭")},
    "intensity": {"light": ("轻量",), "standard": ("标准",), "deep": ("深度", "深入")},
    "placement": {"answer": ("回答",), "thinking": ("思考",)},
    "language": {"en": ("english", "英文", "英语"), "zh": ("chinese", "cn", "中文", "简体中文")},
    "mode": {"scaffold": ("脚手架",), "run": ("运行",)},
    "effort": {"low": ("低",), "medium": ("中",), "high": ("高",)},
}


def choice(key: str, written: str) -> str | None:
    name = fold(written)
    if key == "language":
        name = name.partition("-")[0]
    for value, spellings in CHOICES[key].items():
        if name == value or name in spellings:
            return value
    return None


def check(key: str, value: object, name: str = "") -> object:
    """The value in its one spelling, or a `UsageError` that gives `name` and the allowed ones."""
    name = name or key
    if key not in CHOICES:
        return _typed(key, value, name)
    if isinstance(value, str) and (chosen := choice(key, value)):
        return chosen
    raise refusal(name, value, COMMA.join(CHOICES[key]))


def _typed(key: str, value: object, name: str) -> object:
    from pydantic import Field, StringConstraints, TypeAdapter, ValidationError

    count = (Annotated[int, Field(gt=0)], words.A_COUNT)
    text = (Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], words.A_TEXT)
    seconds = (Annotated[float, Field(gt=0, allow_inf_nan=False)], words.A_NUMBER)
    kinds: dict[str, tuple[Any, Text]] = {
        "model": text,
        "base_url": text,
        "system": text,
        "starts_in_reasoning": (bool, words.A_SWITCH),
        "steer": (bool, words.A_SWITCH),
        "threshold": (Annotated[float, Field(ge=0, le=10)], steering.A_SCORE),
        "max_seconds": seconds,
        "timeout": seconds,
        "reasoning_tags": (
            tuple[Annotated[str, Field(pattern=r"^\S{2,40}( \S{2,40})?$")], ...],
            words.TAGS,
        ),
    }
    value = [value] if key == "reasoning_tags" and isinstance(value, str) else value
    kind, allowed = kinds.get(key, count)
    if isinstance(value, bool) and kind is not bool:
        raise refusal(name, value, allowed)
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise refusal(name, value, allowed) from error


def refusal(key: str, value: object, allowed: Text) -> UsageError:
    return UsageError(
        words.BAD_VALUE.format(key=key, value=shorten(repr(value), 60), allowed=allowed)
    )
