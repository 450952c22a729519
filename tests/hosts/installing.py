"""What the installer's tests share."""

import os
import shutil
import sysconfig
from pathlib import Path

from think_different.hosts.install import apply_plan, plan


def tree(root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())
    return Path(name)


def everything(root):
    """Each file's bytes, each link's target and each folder."""
    found = {}
    for path in root.rglob("*"):
        held = path.readlink() if path.is_symlink() else path.is_dir() or path.read_bytes()
        found[path.relative_to(root).as_posix()] = held
    return found


def link(name, target):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).symlink_to(Path(target).absolute())
    return Path(name)


def install(host, undo=False, scope="project"):
    planned = plan([host], Path.cwd() if scope == "project" else None, undo=undo)
    apply_plan(planned)
    return planned


def with_the_script():
    """The environment, with `think-different` on its PATH."""
    return os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


def without_the_script():
    folders = os.environ["PATH"].split(os.pathsep)
    others = (folder for folder in folders if not shutil.which("think-different", path=folder))
    return os.environ | {"PATH": os.pathsep.join(others)}
