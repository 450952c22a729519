"""`skill`: the skill as a zip, for an agent that takes uploads."""

from pathlib import Path

import click

from think_different.hosts.cli import flags
from think_different.hosts.skill.pack import pack, verify
from think_different.locales import skill as words
from think_different.workspace.outputs import OutputFile


@click.group()
def skill() -> None:
    """Pack the skill as a zip that carries the wheel, or verify one."""


@skill.command("pack")
@click.option("--variant", type=click.Choice(["standard", "workbuddy"], False), default="standard")
@click.option("--output", type=click.Path(path_type=Path), default=".", help="A folder, or a .zip.")
@flags.report
def pack_skill(variant: str, output: Path) -> None:
    """Lint the front matter, write a versioned zip, and verify it."""
    name, packed = pack(variant)
    path = output if output.suffix == ".zip" else output / name
    OutputFile(path, is_ours=lambda data: verify(data) > 0).write(packed)
    _verify(path)


@skill.command("verify")
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@flags.report
def verify_skill(path: Path) -> None:
    """Check each file in a zip against its SHA-256."""
    _verify(path)


def _verify(path: Path) -> None:
    language, files = flags.language(), verify(path.read_bytes())
    flags.output(
        {"path": str(path), "files": files}, words.VERIFIED.format(path=path, n=files)[language]
    )
