"""Commands that serve, set up or check another host."""

import sys
from pathlib import Path

import click

from think_different.hosts.cli import flags
from think_different.hosts.terminal.output import print_json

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
@flags.run_options(
    without=[*_CHOSEN_BY_CHECKS, *flags.CHECK, "seats", "panel", "files", *flags.WORKSPACE, "steer"]
)
@click.pass_context
def livecheck(
    context: click.Context, names: tuple[str, ...], host: str, output: Path | None
) -> None:
    """Check a real model, in real sessions and a scratch home.

    A CHECK is a paradigm, `contracts`, `tool`, `flags`, or one option such as `startup:config`.
    """
    from think_different.hosts.livecheck import run

    context.exit(
        run(names, host, flags.settings().check([None]).options, output, flags.wants_json())
    )


@click.command(hidden=True)
def hook() -> None:
    """Claude Code's UserPromptSubmit hook."""
    from think_different.hosts.hook import respond
    from think_different.hosts.install import is_second_hook

    event = sys.stdin.buffer.read()
    if not is_second_hook() and (reply := respond(event)):
        print_json(reply)
