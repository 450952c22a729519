"""Finds a seat's model among Pi's own."""

from collections.abc import Mapping

from think_different.config import Settings
from think_different.hosts.pi.channel import Channel


async def in_pi(
    channel: Channel, seats: Mapping[str, str], settings: Settings
) -> dict[str, str | None]:
    """Spell each model as `PROVIDER/ID`, or give None for one that Pi cannot use."""
    known: list[str] = await channel.ask("models") if seats else []

    def find(name: str) -> str | None:
        named = settings.models.get(name.casefold())
        wanted = (named.model if named else name).casefold()
        whole = [each for each in known if each.casefold() in (wanted, wanted.replace(":", "/", 1))]
        by_id = [each for each in known if each.casefold().partition("/")[2] == wanted]
        return whole[0] if whole else by_id[0] if len(by_id) == 1 else None

    return {step: find(name) for step, name in seats.items()}
