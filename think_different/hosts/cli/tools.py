"""Commands that offer the `think` tools to another agent."""

from pathlib import Path

import click

from think_different.hosts.cli import options
from think_different.hosts.export import FORMATS


@click.command("mcp")
@options.model
@options.intensity
@options.language
def serve_mcp() -> None:
    """Serve the think tools over MCP, on standard input and output.

    The client's model takes the steps of a run, unless --model names one to take them here.
    """
    import asyncio

    from think_different.hosts.mcp import serve
    from think_different.tool_calls import default_tools

    asyncio.run(serve(options.settings(), default_tools()))


@click.command("export-tools")
@click.option(
    "--format", "shape", type=click.Choice(list(FORMATS), False), default="openai",
    help="Whose format (openai).",
)  # fmt: skip
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="A file to write.")
@options.as_json
def export_tools(shape: str, output: Path | None) -> None:
    """Print the think tools' definitions, for function calling."""
    import json

    from think_different.tool_calls import default_tools

    text = FORMATS[shape]([entry.definition for entry in default_tools()])
    if shape == "hermes-chatml" and options.wants_json():
        text = json.dumps(text)
    if output:
        output.write_text(f"{text}\n", encoding="utf-8")
    else:
        click.echo(text)


COMMANDS = [serve_mcp, export_tools]
