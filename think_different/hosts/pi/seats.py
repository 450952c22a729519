"""Looks up seats (the models assigned to single steps) in Pi's list of models."""

from collections.abc import Mapping

from think_different.config.options import Options
from think_different.hosts.pi.channel import Channel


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
