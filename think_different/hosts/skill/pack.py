"""Packs the skill and our wheel into a zip with SHA-256 sums, and verifies such a zip."""

import hashlib
import io
import zipfile
import zlib
from base64 import urlsafe_b64encode
from importlib.metadata import distribution, version

from think_different.errors import ThinkError
from think_different.hosts import skill
from think_different.hosts.skill import front_matter
from think_different.locales import LINES
from think_different.locales import skill as words

_FOLDER = "think-different"
_SUMS = "SHA256SUMS"
_INSTALL = """
## Installing the command

If `think-different` is not on PATH, install the wheel beside this file, with Python 3.11 or newer:

```sh
pip install "./{wheel}"
```
"""
_WHEEL = (
    "Wheel-Version: 1.0\nGenerator: think-different\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
)


def pack(variant: str) -> tuple[str, bytes]:
    """The zip's name and content."""
    release = version("think-different")
    texts = skill.files()
    _lint(texts["SKILL.md"], "standard")
    fields, body = front_matter.split(texts["SKILL.md"])
    if variant == "workbuddy":
        fields |= front_matter.WORKBUDDY
        fields |= {"version": release, "description_en": fields["description"]}
    else:
        fields |= {"metadata": {"version": release}}
    wheel_name, wheel_files = _wheel()
    texts["SKILL.md"] = front_matter.join(fields, body + _INSTALL.format(wheel=wheel_name))
    _lint(texts["SKILL.md"], variant)
    files = {name: text.encode() for name, text in texts.items()}
    files[wheel_name] = _zipped(wheel_files)
    files[_SUMS] = "".join(f"{_digest(data)}  {name}\n" for name, data in files.items()).encode()
    packed = _zipped({f"{_FOLDER}/{name}": data for name, data in files.items()})
    verify(packed)
    return f"{_FOLDER}-{release}-{variant}.zip", packed


def verify(packed: bytes) -> int:
    """Check a zip's sums, and return its file count. A changed, missing or added file raises."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            files = {
                name.removeprefix(f"{_FOLDER}/"): archive.read(name) for name in archive.namelist()
            }
        listed = {line[66:]: line[:64] for line in files.pop(_SUMS).decode().splitlines()}
    except (zipfile.BadZipFile, KeyError, ValueError, zlib.error) as error:
        raise ThinkError(words.NOT_A_PACK.format(cause=error)) from error
    found = {name: _digest(data) for name, data in files.items()}
    if wrong := sorted({name for name, _ in found.items() ^ listed.items()}):
        raise ThinkError(LINES.join(words.MISMATCH.format(name=name) for name in wrong))
    return len(found)


def _wheel() -> tuple[str, dict[str, bytes]]:
    """Our wheel's name and files, built from the installed package so as to need no checkout."""
    installed = distribution("think-different")
    stem = f"think_different-{installed.version}"
    files = {
        f"think_different/{path.relative_to(skill.PACKAGE).as_posix()}": path.read_bytes()
        for path in sorted(skill.PACKAGE.rglob("*"))
        if path.is_file() and path.parent.name != "__pycache__"
    }
    for name, text in skill.files().items():
        files[f"think_different/skills/think-different/{name}"] = text.encode()
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    files = dict(sorted(files.items(), key=lambda file: (".dist-info/" in file[0], file[0])))
    record = f"{stem}.dist-info/RECORD"
    rows = (f"{name},sha256={_record_digest(data)},{len(data)}\n" for name, data in files.items())
    return f"{stem}-py3-none-any.whl", files | {record: f"{''.join(rows)}{record},,\n".encode()}


def _lint(text: str, variant: str) -> None:
    if problems := front_matter.lint(text, variant):
        raise ThinkError(LINES.join(problems))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _record_digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _zipped(files: dict[str, bytes]) -> bytes:
    """Zip files with no dates, so that one release always packs to the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
