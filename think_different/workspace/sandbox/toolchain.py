"""Finds the programs and libraries that a confined command may read, and nothing beside them."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

# Of /etc and /opt, only what programs need: the rest holds services' keys and passwords.
_LINUX_PATHS = """
    /usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store /snap /run/current-system/sw
    /home/linuxbrew/.linuxbrew /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage
    /etc/ld.so.* /etc/ld-musl-* /etc/alternatives /etc/passwd /etc/group /etc/nsswitch.conf
    /etc/hosts /etc/protocols /etc/services /etc/localtime /etc/timezone /etc/locale.* /etc/terminfo
    /etc/os-release /etc/*_version /etc/mime.types /etc/*/mime.types /etc/fonts /etc/crypto-policies
    /etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/pki/ca-trust /etc/pki/tls/certs
    /etc/pki/tls/openssl.cnf /etc/python* /etc/perl /etc/php* /etc/java* /etc/maven/m2.conf /etc/R
"""
_MACOS_PATHS = """
    /usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /nix/store
    /Library/Apple /Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode*.app
    /opt/homebrew /opt/local /private/var/db/dyld /private/var/db/timezone /private/var/select
    /private/etc/passwd /private/etc/group /private/etc/hosts /private/etc/localtime
    /private/etc/ssl /private/etc/apache2/mime.types
"""
# Version managers and package stores. Their neighbours, such as ~/.cargo/credentials, stay unread.
_HOME_TOOLCHAINS = """
    .pyenv .rbenv .nodenv .asdf .nvm/versions .volta .rustup .sdkman/candidates .nix-profile
    .cargo/registry .cargo/git .bun/install go/pkg/mod .m2/repository .local/lib Library/Python
    .local/share/uv/python .local/share/uv/tools .local/share/mise .local/share/virtualenvs
    .local/share/fnm .local/share/gem .virtualenvs .cache/pypoetry/virtualenvs
"""
_BESIDE_BIN = ("lib", "lib64", "libexec", "include")
# These mark a folder that is all toolchain: a version manager's, conda's, a JDK's and Go's.
_TOOLCHAIN_MARKERS = ("shims", "conda-meta", "lib/jvm.cfg", "pkg/tool")
_VERSION_FILES = (".python-version", ".node-version", ".ruby-version", ".tool-versions")
_SEARCH_PATHS = ("LD_LIBRARY_PATH", "GEM_HOME", "GEM_PATH", "GOROOT", "RUSTUP_HOME")
_MAX_LINKS = 10


def system() -> list[Path]:
    listed = _MACOS_PATHS if sys.platform == "darwin" else _LINUX_PATHS
    return [Path(path) for pattern in listed.split() for path in glob.glob(pattern)]  # noqa: PTH207


def installed(
    environment: Mapping[str, str], more_programs: Iterable[Path], project: Path
) -> set[Path]:
    """The toolchain paths: behind `PATH`, behind `more_programs`, and in version managers."""
    found = {Path.home() / name for name in _HOME_TOOLCHAINS.split()}
    found |= {folder / name for folder in project.parents for name in _VERSION_FILES}
    for name in _SEARCH_PATHS:
        found.update(_split_search_path(environment.get(name, "")))
    for cargo in _split_search_path(environment.get("CARGO_HOME", "")):
        found |= {cargo / "registry", cargo / "git"}
    programs = list(more_programs)
    system_paths = system()
    for folder in _split_search_path(environment.get("PATH", "")):
        if not is_under(folder, system_paths):
            found |= {folder, *_installation(folder)}
            with suppress(OSError):
                programs += [Path(entry) for entry in os.scandir(folder) if entry.is_symlink()]
    links = {link for program in programs for link in _link_chain(program)}
    folders = {link.parent for link in links if not is_under(link, system_paths)}
    found |= links | {path for folder in folders for path in _installation(folder)}
    return {path for path in found if os.path.exists(path)}  # noqa: PTH110 - it never raises


def user_folders(environment: Mapping[str, str]) -> set[Path]:
    """The search-path folders that belong to no installation, and so may hold secrets."""
    names = ("PATH", "PYTHONPATH", "NODE_PATH")
    listed = {folder for name in names for folder in _split_search_path(environment.get(name, ""))}
    return {folder for folder in listed if not _is_installed(folder)}


def importable_in(source: Path) -> list[Path]:
    """The modules and packages in a folder, which may be the root of another project."""
    if _is_installed(source):
        return [source]
    with suppress(OSError):
        return [
            path
            for path in source.iterdir()
            if path.suffix in (".py", ".so", ".egg-info")
            or (path.name.isidentifier() and path.is_dir() and any(path.rglob("*.py")))
        ]
    return []


def _is_installed(folder: Path) -> bool:
    if {"site-packages", "dist-packages", "node_modules"} & {*folder.parts}:
        return True
    marks = ("pyvenv.cfg", *_TOOLCHAIN_MARKERS)
    return any(os.path.lexists(folder.parent / mark) for mark in marks)


def editable_sources(installations: Iterable[Path]) -> set[Path]:
    """The folders from which these Python environments import the packages of `pip install -e`."""
    found = set()
    for site in (site for root in installations for site in root.glob("lib/*/site-packages")):
        for file in [*site.glob("*.pth"), *site.glob("__editable__*_finder.py")]:
            with suppress(OSError):
                found |= set(_sources_in(file))
    return {path for path in found if os.path.isdir(path)}  # noqa: PTH112 - it never raises


def is_under(path: Path, folders: Iterable[Path]) -> bool:
    return not {path, *path.parents}.isdisjoint(folders)


def _sources_in(file: Path) -> Iterator[Path]:
    for line in file.read_text("utf-8", "replace").splitlines():
        if line.startswith("/"):
            yield Path(line.rstrip())
        elif line.startswith("MAPPING"):
            # setuptools maps each package to its own folder: {'name': '/project/name'}
            yield from (Path(path).parent for path in line.split("'")[3::4])


def _split_search_path(search_path: str) -> list[Path]:
    folders = search_path.split(os.pathsep)
    return [Path(os.path.normpath(folder)) for folder in folders if folder.startswith("/")]


def _installation(bin_folder: Path) -> list[Path]:
    """The paths that the programs in a folder need. A `bin` may stand among private files."""
    prefix = bin_folder.parent
    for folder in reversed((bin_folder, *bin_folder.parents)):
        if folder.name == "node_modules":
            return [folder]
    if bin_folder.name not in ("bin", "sbin", "shims"):
        return []
    if os.path.isfile(prefix / "pyvenv.cfg"):  # noqa: PTH113 - it never raises
        bases = {link.parent for link in _link_chain(bin_folder / "python")}
        bases.update(_base_python_folder(prefix))
        return [prefix, *(path for base in bases for path in _with_its_libraries(base))]
    return _with_its_libraries(bin_folder)


def _with_its_libraries(bin_folder: Path) -> list[Path]:
    prefix = bin_folder.parent
    if prefix.resolve() == Path.home().resolve():
        return [bin_folder]
    if any(os.path.lexists(prefix / mark) for mark in _TOOLCHAIN_MARKERS):
        return [prefix]
    # ~/.local/share holds people's data, our own chats among it.
    shared = [] if prefix.name == ".local" else [prefix / "share"]
    return [bin_folder, *(prefix / name for name in _BESIDE_BIN), *shared]


def _base_python_folder(environment: Path) -> list[Path]:
    """The folder of the Python that a virtual environment was made from."""
    with suppress(OSError):
        for line in (environment / "pyvenv.cfg").read_text("utf-8", "replace").splitlines():
            key, _, value = line.partition("=")
            if key.strip() == "home":
                return _split_search_path(value.strip())
    return []


def _link_chain(program: Path) -> list[Path]:
    """A program, and each link on the way to its real file."""
    chain = [program]
    while os.path.islink(chain[-1]) and len(chain) < _MAX_LINKS:  # noqa: PTH114
        chain.append(Path(os.path.normpath(chain[-1].parent / chain[-1].readlink())))
    return [*chain, Path(os.path.realpath(program))]
