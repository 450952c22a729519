"""Looks up seats (the models assigned to single steps) in Pi's list of models."""

from collections.abc import Mapping

from think_different.config.options import Options
from think_different.errors import UsageError
from think_different.hosts.pi.channel import Channel
from think_different.locales.seats import NOT_IN_PI


async def resolve(
    channel: Channel, seats: Mapping[str, str], options: Options
) -> dict[str, str | None]:
    """Spell each model as `PROVIDER/ID`, or give None for one that Pi cannot use."""
    known: list[str] = await channel.ask("models") if seats else []

    def find(name: str) -> str | None:
        named = options.models.get(name.casefold())
        wanted = (named.model if named else name).casefold()
        exact = [
            model for model in known if model.casefold() in (wanted, wanted.replace(":", "/", 1))
        ]
        by_id = [model for model in known if model.casefold().partition("/")[2] == wanted]
        if exact:
            return exact[0]
        return by_id[0] if len(by_id) == 1 else None

    return {step: find(name) for step, name in seats.items()}


async def resolve_panel(channel: Channel, options: Options) -> list[str]:
    """Spell each member of the panel as `PROVIDER/ID`, or refuse one that Pi cannot use."""
    found = await resolve(channel, {name: name for name in options.panel}, options)
    if missing := [name for name, model in found.items() if not model]:
        raise UsageError(NOT_IN_PI.format(name=missing[0]))
    return [*filter(None, found.values())]
