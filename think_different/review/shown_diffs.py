"""One file's diff as a model is shown it, with secrets masked. None for one that is not shown."""

import difflib

from unidiff.patch import PatchedFile

from think_different.text import decode
from think_different.workspace import secrets
from think_different.workspace.secrets.files import is_secret_file, is_source

_CONTEXT_LINES = 10


def between(old_name: str | None, new_name: str | None, old: bytes, new: bytes) -> str | None:
    """Compare two versions. Each is masked whole, since a secret may begin outside a hunk."""
    sides = []
    for name, data in ((old_name, old), (new_name, new)):
        if (decoded := decode(data)) is None or _is_left_out(name or "", decoded.text):
            return None
        masked = _masked(name or "", decoded.text)
        sides.append(masked.removesuffix("\n").split("\n") if masked else [])
    headers = _headers(old_name, new_name)
    lines = [*difflib.unified_diff(sides[0], sides[1], n=_CONTEXT_LINES, lineterm="")]
    return "\n".join([*headers, *lines[2:]])


def from_patch(old_name: str | None, new_name: str | None, file: PatchedFile) -> str | None:
    """Rewrite a given diff. Its margin is taken off for the masking, which expects plain lines."""
    hunks = [[line for line in hunk if line.line_type in "+- "] for hunk in file]
    body = "\n".join(line.value.removesuffix("\n") for hunk in hunks for line in hunk)
    if file.is_binary_file or any(_is_left_out(n or "", body) for n in (old_name, new_name)):
        return None
    masked = iter(_masked(new_name or old_name or "", body).split("\n"))
    rows = _headers(old_name, new_name)
    for hunk, lines in zip(file, hunks, strict=True):
        old, new = (hunk.source_start, hunk.source_length), (hunk.target_start, hunk.target_length)
        rows.append(f"@@ -{old[0]},{old[1]} +{new[0]},{new[1]} @@")
        rows += (f"{line.line_type}{next(masked, '')}" for line in lines)
    return "\n".join(rows)


def _headers(old_name: str | None, new_name: str | None) -> list[str]:
    return [
        f"--- a/{old_name}" if old_name else "--- /dev/null",
        f"+++ b/{new_name}" if new_name else "+++ /dev/null",
    ]


def _is_left_out(name: str, text: str) -> bool:
    """Code is what is under review, so it is masked and never left out."""
    return not is_source(name) and is_secret_file(name, text)


def _masked(name: str, text: str) -> str:
    return secrets.mask(text, secrets.find(text, is_code=is_source(name)))
