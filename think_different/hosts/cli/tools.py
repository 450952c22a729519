"""Commands that offer the `think` tools to another agent."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from think_different.errors import UsageError
from think_different.hosts.cli import flags
from think_different.hosts.export import FORMATS, lists_only
from think_different.paradigms import catalog

if TYPE_CHECKING:
    from think_different.tools.calls import ToolHandler

_toolset = click.option(
    "--toolset", type=click.Choice(["review"], False), help="Add the six-hats review tools."
)


def _tools(toolset: str | None) -> tuple["ToolHandler", ...]:
    from think_different.tools import calls, review

    return calls.default_tools() + (review.tools() if toolset else ())


@click.command("mcp")
@_toolset
@flags.run_options(without=["mode", "steer"])
def serve_mcp(toolset: str | None) -> None:
    """Serve the think tools over MCP, on standard input and output.

    The client's model takes the steps of a run, unless --model names one to take them here.
    """
    from think_different.hosts.mcp import serve
    from think_different.locales.agents import INSIDE_A_STEP
    from think_different.models.agents import STEP_VARIABLE

    if os.environ.get(STEP_VARIABLE):
        raise UsageError(INSIDE_A_STEP)
    settings = flags.settings().check(catalog.available())
    settings.require("model", ["files", *flags.WORKSPACE])
    if settings.options.check:
        from think_different.workspace.checks import Checker

        Checker.of(settings.options)
    flags.files(settings)
    serve(settings.only_given_model(), reviews=bool(toolset))


@click.command("export-tools")
@click.option(
    "--format", "shape", type=click.Choice(list(FORMATS), False), default="openai",
    help="Whose format (openai).",
)  # fmt: skip
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="A file to write.")
@_toolset
@flags.report
def export_tools(shape: str, output: Path | None, toolset: str | None) -> None:
    """Print the think tools' definitions."""
    import json

    text = FORMATS[shape]([entry.definition for entry in _tools(toolset)])
    if shape == "hermes-chatml" and flags.wants_json():
        text = json.dumps(text)
    if output:
        from think_different.workspace.outputs import OutputFile

        names = {entry.definition.name for entry in _tools("review")}
        OutputFile(output, lambda data: lists_only(names, data)).write(f"{text}\n".encode())
    else:
        click.echo(text)
