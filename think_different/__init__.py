"""Switch how a chat agent thinks. The names in `__all__` are the whole public Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from think_different.api import Result, Session, ThinkError, athink, think
    from think_different.session.selector import pick
    from think_different.tools.calls import call_tool

__all__ = ["Result", "Session", "ThinkError", "__version__", "athink", "call_tool", "pick", "think"]

__version__ = "0.2.0"
_OUTSIDE_API = {"call_tool": "tools.calls", "pick": "session.selector"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_OUTSIDE_API.get(name, 'api')}"), name)
