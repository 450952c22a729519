"""Getting a repository's model into the cache: its own GGUF, or its weights converted."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

from think_different.errors import ModelError
from think_different.locales import COMMA, Text
from think_different.locales import local as strings
from think_different.models import OnStatus
from think_different.models.local import convert
from think_different.models.local.hub import Repository, download, hub_errors
from think_different.models.local.names import HubModel, is_gguf_name

# Quantizations, as file names spell them.
_BEST_FIRST = ("q4_k_m", "q4_0.", "q4_0-", "q4", "q5", "q6", "q8")
_SHARD = re.compile(r"-\d{5}-of-(\d{5})(?=\.gguf$)")
_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")
_CONFIG_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
# Below about a billion 16-bit weights, four bits cost too much quality and save little.
_SMALL_MODEL_BYTES = 2_000_000_000
_CONVERTED_SHARE = 0.55  # A GGUF's size, at most, as a share of its source's.


def fetch(model: HubModel, folder: Path, on_status: OnStatus) -> str:
    """Put the model in `folder`, whose lock the caller holds, and return the file's name."""
    staging = folder / "partial"
    staging.mkdir(exist_ok=True)
    with hub_errors(model.repo):
        repo = Repository(model.repo)
        if file := _choose_gguf(model, repo.files):
            file = _fetch_gguf(repo, file, staging, on_status)
        else:
            file = _fetch_and_convert(repo, staging, on_status)
    shutil.rmtree(staging, ignore_errors=True)
    return file


def _choose_gguf(model: HubModel, files: list[str]) -> str | None:
    # An mmproj file is a vision adapter, not a model.
    ggufs = [file for file in files if is_gguf_name(file) and "mmproj" not in file.lower()]
    if model.file is None:
        preferred = [file for kind in _BEST_FIRST for file in ggufs if kind in file.lower()]
        return next(iter(preferred or ggufs), None)
    if model.file not in ggufs:
        offered = COMMA.join(ggufs) if ggufs else strings.NONE
        raise ModelError(
            strings.UNKNOWN_FILE.format(repo=model.repo, file=model.file, files=offered)
        )
    return model.file


def _fetch_gguf(repo: Repository, file: str, staging: Path, on_status: OnStatus) -> str:
    folder = staging.parent
    shards = [name for name in repo.files if _unsharded(name) == _unsharded(file)]
    missing = [name for name in shards if not (folder / name).is_file()]
    sources = _get_files(repo, missing, staging, on_status)
    # The first shard stands for the model, so it appears last.
    for name, source in reversed(sources.items()):
        if source.parent != staging:
            source = Path(shutil.copyfile(source, staging / "copy"))
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        source.replace(folder / name)
    return shards[0]


def _unsharded(file: str) -> str:
    return _SHARD.sub(r"-of-\1", file)


def _fetch_and_convert(repo: Repository, staging: Path, on_status: OnStatus) -> str:
    weights = [name for name in repo.files if _WEIGHTS.fullmatch(name)]
    try:
        if not weights:
            raise convert.UnsupportedError("no model.safetensors")
        if absent := [name for name in _CONFIG_FILES if name not in repo.files]:
            raise convert.UnsupportedError(f"no {absent[0]}")
        # Checked first, so that a refusal does not cost gigabytes.
        names = [*_CONFIG_FILES, *{"chat_template.jinja"}.intersection(repo.files)]
        settings = convert.ModelConfig.parse(*map(repo.read, names))
        sources = [*_get_files(repo, weights, staging, on_status, _CONVERTED_SHARE).values()]
        is_small = sum(path.stat().st_size for path in sources) < _SMALL_MODEL_BYTES
        quantization: convert.Quantization = "Q8_0" if is_small else "Q4_0"
        title = repo.name.partition("/")[2]
        report = _progress_reporter(strings.CONVERTING.format(repo=repo.name), on_status)
        draft = staging / "converted"
        try:
            convert.write_gguf(draft, title, settings, sources, quantization, report)
            file = f"{title}-{quantization}.gguf"
            draft.replace(staging.parent / file)
        finally:
            draft.unlink(missing_ok=True)
    except convert.UnsupportedError as error:
        shutil.rmtree(staging, ignore_errors=True)
        raise ModelError(strings.UNSUPPORTED.format(repo=repo.name, what=error)) from error
    return file


def _get_files(
    repo: Repository, names: list[str], staging: Path, on_status: OnStatus, output_share: float = 0
) -> dict[str, Path]:
    """Find or download files, leaving room for an output that is `output_share` of their size."""
    paths = {name: path for name in names if (path := repo.cached_copy(name))}
    files = [repo.describe(name) for name in names if name not in paths]
    total = sum(file.size for file in files)

    def received() -> int:
        return sum(file.bytes_in(staging) for file in files)

    folder = staging.parent
    needed = total * (1 + output_share) - received()
    free = shutil.disk_usage(staging).free
    if needed > free:
        sizes = {"needed": _format_size(needed), "free": _format_size(free)}
        raise ModelError(strings.NO_SPACE.format(repo=repo.name, folder=folder, **sizes))
    if left := total - received():
        notice = strings.WILL_DOWNLOAD.format(
            repo=repo.name, size=_format_size(left), folder=folder
        )
        on_status(notice, None)
    report = _progress_reporter(strings.DOWNLOADING.format(repo=repo.name), on_status)
    for file in files:
        paths[file.name] = download(file, staging, lambda: report(received() / total))
        report(received() / total)
    return {name: paths[name] for name in names}


def _progress_reporter(text: Text, on_status: OnStatus) -> Callable[[float], None]:
    """A callback that reports a fraction only when its whole percentage changes."""
    last = -1

    def report(fraction: float) -> None:
        nonlocal last
        if (percent := min(100, int(fraction * 100))) != last:
            last = percent
            on_status(text, percent / 100)

    return report


def _format_size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
