"""Text in the place of what an upstream cannot be sent, so that it blocks no later turn."""

import hashlib
import json
from base64 import b64decode

from think_different.errors import UsageError
from think_different.models.chat import Json
from think_different.text import decode, first_bytes, shorten
from think_different.workspace import documents

IMAGE = "[An image is left out here, as this model cannot read it.]"
_LONGEST_DATA = 4000
_KEPT_FILES = 32
_OPAQUE = ("data", "encrypted_content", "encrypted_index", "signature", "result", "id")
# A client sends a file again with every request.
_texts: dict[bytes, str] = {}


def text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def for_file(encoded: object, name: object = None) -> Json:
    """A file's text, from base64 or a data URL, or else a line that says why there is none."""
    label, data = shorten(str(name or "The attached file"), 80), str(encoded or "")
    if not data:
        return text_part(f"[{label} is left out here: only its address or its id was sent.]")
    key = hashlib.sha256(f"{label}\n{data}".encode(errors="replace")).digest()
    if key not in _texts:
        if len(_texts) >= _KEPT_FILES:
            del _texts[next(iter(_texts))]
        _texts[key] = _file_text(data.rpartition(",")[2], label)
    return text_part(_texts[key])


def for_unknown(item: Json) -> Json:
    """A block or an item of a kind that only its own provider knows, with what is legible in it."""
    data = first_bytes(json.dumps(_legible(item), ensure_ascii=True), _LONGEST_DATA)
    return text_part(f"[{shorten(str(item.get('type')), 60)}, given here as text: {data}]")


def _file_text(encoded: str, label: str) -> str:
    try:
        data = b64decode(encoded)
        if documents.may_be_document(data):
            text = documents.text_of(data, label)
        else:
            text = decoded.text if (decoded := decode(data)) else None
    except UsageError as error:
        return f"[A file is left out here. {error.text.en}]"
    except ValueError:
        text = None
    if text is None:
        return f"[{label} is left out here, as it holds no text that can be read.]"
    return f"[{label}, as text and without its pictures:]\n{text}"


def _legible(value: object) -> object:
    if isinstance(value, dict):
        return {k: _legible(v) for k, v in value.items() if k not in _OPAQUE or len(str(v)) < 200}
    return [*map(_legible, value)] if isinstance(value, list) else value
