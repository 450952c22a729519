"""Commands that serve, set up or check another host."""

from pathlib import Path

import click

from think_different.hosts.cli import flags

_CHOSEN_BY_CHECKS = ("paradigm", "mode", "placement", "threshold")


@click.command("pi-bridge", hidden=True)
def pi_bridge() -> None:
    """The child process of the Pi extension."""
    import asyncio

    from think_different.hosts.pi.channel import Channel
    from think_different.hosts.pi.extension import Extension

    channel = Channel()
    asyncio.run(channel.serve(Extension(channel).handle))


@click.command()
@click.argument("names", nargs=-1, metavar="[CHECK]...")
@click.option(
    "--host", type=click.Choice(["chat", "pi"], False), default="chat", help="Where to run."
)
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the transcripts.",
)
@flags.run_options(without=[*_CHOSEN_BY_CHECKS, *flags.CHECK, "seats", "files", "steer"])
@flags.as_json
@click.pass_context
def livecheck(
    context: click.Context, names: tuple[str, ...], host: str, output: Path | None
) -> None:
    """Check a real model, in real sessions and a scratch home.

    A CHECK is a paradigm, `contracts`, `tool`, `flags`, or one option such as `startup:config`.
    """
    from think_different.hosts.livecheck import run

    context.exit(run(names, host, flags.settings().options, output, flags.wants_json()))


COMMANDS = [livecheck, pi_bridge]
