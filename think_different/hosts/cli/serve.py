"""`serve`: the proxy."""

import click

from think_different.hosts import proxy
from think_different.hosts.cli import flags
from think_different.hosts.terminal.output import print_json
from think_different.locales import proxy as words


@click.command()
@click.option("--host", default="127.0.0.1", help="Any but loopback needs an access token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8787, help="8787; 0 takes a free one."
)
@click.option(
    "--token", envvar="THINK_DIFFERENT_ACCESS_TOKEN", show_envvar=True,
    help="The access token that clients must give as their API key.",
)  # fmt: skip
@click.option(
    "--allow-origin", "origins", multiple=True, metavar="ORIGIN", help="Let a web app in."
)
# A client's request must not reach our files or start a command, and nobody is at a gate.
@flags.run_options(
    without=["panel", "files", *flags.WORKSPACE, "context_window", "steer", *flags.CHECK]
)
def serve(host: str, port: int, token: str | None, origins: tuple[str, ...]) -> None:
    """Give /think to any chat client, as a proxy.

    It stands in front of --base-url or --model.
    """
    settings = flags.settings()

    def on_ready(url: str) -> None:
        if flags.wants_json():
            print_json({"url": url})
        flags.say(words.READY.format(url=url))

    allowed = [origin.rstrip("/") for origin in origins]
    proxy.serve(settings, (host, port), (token or "").strip() or None, allowed, on_ready)
