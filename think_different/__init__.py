"""Switch how a chat agent thinks. The names in `__all__` are the whole public Python API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from think_different.api import Result, ThinkError, athink, think

__all__ = ["Result", "ThinkError", "athink", "think"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from think_different import api

    return getattr(api, name)
