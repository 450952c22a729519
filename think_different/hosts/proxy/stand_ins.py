"""Text in the place of what an upstream cannot be sent, so that it blocks no later turn."""

import hashlib
import json
import re
from base64 import b64decode

from think_different.errors import UsageError
from think_different.hosts.proxy.wire import DOCUMENT
from think_different.models import chat
from think_different.models.chat import Json
from think_different.text import decode, shorten, valid_unicode
from think_different.workspace import documents

IMAGE = "[An image is left out here, as this model cannot read it.]"
_LONGEST_DATA = 50_000
_KEPT_FILES = 32
_OPAQUE = ("data", "encrypted_content", "encrypted_index", "signature", "result", "id")
# A client sends a file again with every request.
_texts: dict[bytes, str] = {}


def text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def document(text: str) -> Json:
    return {"type": DOCUMENT, "text": text}


def for_part(part: Json) -> Json:
    """A Chat Completions content part that any server knows: text, or an image."""
    if part.get("type") in ("text", "image_url"):
        return part
    if file := chat.as_object(part.get("file")):
        part = for_file(file.get("file_data"), file.get("filename"))
    return text_part(str(part["text"] if "text" in part else for_unknown(part)["text"]))


def for_file(encoded: object, name: object = None) -> Json:
    """A file's text, from base64 or a data URL, or else a line that says why there is none."""
    label, data = shorten(str(name or "The attached file"), 80), str(encoded or "")
    if not data:
        return document(f"[{label} is left out here: only its address or its id was sent.]")
    key = hashlib.sha256(f"{label}\n{data}".encode(errors="replace")).digest()
    if key not in _texts:
        if len(_texts) >= _KEPT_FILES:
            del _texts[next(iter(_texts))]
        _texts[key] = _file_text(data.rpartition(",")[2], label)
    return document(_texts[key])


def for_unknown(item: Json) -> Json:
    """A block or an item of a kind that only its own provider knows, with what is legible in it."""
    data = valid_unicode(json.dumps(_legible(item), ensure_ascii=False))
    if len(data) > _LONGEST_DATA:
        data = f"{data[:_LONGEST_DATA]} (the rest is left out)"
    return document(f"[{shorten(str(item.get('type')), 60)}, given here as text: {data}]")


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
    if isinstance(value, str) and re.match(r"data:[\w.+/-]*;base64,", value):
        return shorten(value, 40)
    return [*map(_legible, value)] if isinstance(value, list) else value
