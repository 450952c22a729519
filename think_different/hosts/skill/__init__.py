"""Reads the skill's files, from the installed package or from a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parents[2]


def files() -> dict[str, str]:
    """Each file's text, by its path within the skill."""
    base = PACKAGE if (PACKAGE / "skills").is_dir() else PACKAGE.parent
    root = base / "skills/think-different"
    paths = sorted(path for path in root.rglob("*") if path.suffix in (".md", ".json"))
    return {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in paths}
