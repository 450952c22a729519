"""Turns a PDF or an Office document into text, with its page numbers or its sheets' names."""

import io
import re
import threading
import warnings
from pathlib import PurePath
from typing import TYPE_CHECKING

from think_different.errors import ThinkWarning, UsageError
from think_different.harness.lines import page_heading
from think_different.locales import COMMA, Text
from think_different.locales import files as words
from think_different.text import TASK_LIMIT, valid_unicode

if TYPE_CHECKING:
    from zipfile import ZipFile

    import anydoc

SIZE_LIMIT = 50 * 2**20
"""The most bytes of a document, as it is saved and once it is unpacked."""

_PDF = b"%PDF-"
_ZIP = b"PK\x03\x04"
# The container of Office 97, and of any later file that has a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OFFICE_FORMATS: dict[str, "anydoc.Format"] = {
    ".doc": "doc",
    ".docx": "docx",
    ".xls": "xlsx",
    ".xlsx": "xlsx",
}
_PDFIUM_NEEDS_A_PASSWORD = (4, 5)
# PDFium may be used by only one thread at a time.
_PDFIUM = threading.Lock()


class DocumentError(UsageError):
    """A document that gives no text, with the reason."""


def may_be_document(head: bytes) -> bool:
    return head.startswith((_PDF, _ZIP, _COMPOUND_FILE))


def text_of(data: bytes, name: str) -> str | None:
    """Return a document's text, or None for an archive of another kind."""
    if data.startswith(_PDF):
        _refuse_if_large(len(data), name)
        text: str | None = _pdf_text(data, name)
    else:
        text = _office_text(data, name)
    if text and len(text.encode()) > TASK_LIMIT:
        raise DocumentError(words.DOCUMENT_TOO_LONG.format(path=name))
    return text


def _refuse_if_large(size: int, name: str) -> None:
    if size > SIZE_LIMIT:
        raise DocumentError(words.DOCUMENT_TOO_LARGE.format(path=name, limit=SIZE_LIMIT // 2**20))


def _pdf_text(data: bytes, name: str) -> str:
    import pypdfium2

    try:
        with _PDFIUM:
            pages = _pdf_pages(data)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in _PDFIUM_NEEDS_A_PASSWORD
        message = words.ENCRYPTED if is_locked else words.DAMAGED_DOCUMENT
        raise DocumentError(message.format(path=name)) from error
    if not any(pages):
        raise DocumentError(words.SCANNED.format(path=name))
    if scanned := [str(number) for number, text in enumerate(pages, 1) if text is None]:
        _warn(words.PAGES_SCANNED.format(path=name, pages=COMMA.join(scanned)))
    unread = "(This page is a picture, and could not be read.)"
    return "\n\n".join(
        f"{page_heading(f'Page {number}')}\n{unread if text is None else text}"
        for number, text in enumerate(pages, 1)
    )


def _pdf_pages(data: bytes) -> list[str | None]:
    """Each page's text, or None for a page that holds only pictures."""
    import pypdfium2

    pages: list[str | None] = []
    size = 0
    with pypdfium2.PdfDocument(data) as document:
        for page in document:
            raw = page.get_textpage().get_text_range()
            # U+FFFE stands where a word was hyphenated at the end of a line.
            text = valid_unicode("\n".join(raw.replace("\ufffe", "").splitlines())).strip()
            is_picture = not text and any(True for _ in page.get_objects())
            pages.append(None if is_picture else text)
            page.close()
            size += len(text)
            if size > TASK_LIMIT:
                break  # It is refused, so the rest need not be read.
    return pages


def _office_text(data: bytes, name: str) -> str | None:
    from zipfile import ZipFile

    import anydoc

    # A damaged or encrypted file is known only by its name.
    kind = anydoc.format_from_bytes(data) or _OFFICE_FORMATS.get(PurePath(name).suffix.lower())
    if kind is None:
        return None
    _refuse_if_large(len(data), name)
    try:
        archive = ZipFile(io.BytesIO(data)) if data.startswith(_ZIP) else None
        if archive:
            _refuse_if_large(sum(entry.file_size for entry in archive.infolist()), name)
        text = anydoc.to_markdown_bytes(data, kind).strip()
        if text and archive and "xl/workbook.xml" in archive.namelist():
            text = _with_sheet_names(text, archive, name)
        if kind == "xlsx":
            text = re.sub(r"(?m)^## (.+)\n", lambda sheet: page_heading(f"Sheet {sheet[1]}"), text)
    except anydoc.EncryptedError as error:
        raise DocumentError(words.ENCRYPTED.format(path=name)) from error
    except anydoc.ResourceLimitError as error:
        limit = SIZE_LIMIT // 2**20
        raise DocumentError(words.DOCUMENT_TOO_LARGE.format(path=name, limit=limit)) from error
    except DocumentError:
        raise
    except Exception as error:  # A damaged archive can make its readers raise anything.
        raise DocumentError(words.DAMAGED_DOCUMENT.format(path=name)) from error
    if not text:
        raise DocumentError(words.SCANNED.format(path=name))
    return text


def _with_sheet_names(text: str, workbook: "ZipFile", name: str) -> str:
    """Name a lone sheet, as the library names only several. Say what it left out as hidden."""
    from xml.etree import ElementTree

    sheets = ElementTree.fromstring(workbook.read("xl/workbook.xml")).findall(".//{*}sheet")
    visible = [sheet for sheet in sheets if sheet.get("state", "visible") == "visible"]
    parts = (part for part in workbook.namelist() if part.startswith("xl/worksheets/"))
    hidden_cells = re.compile(rb'<(?:row|col) [^<>]*\bhidden="(?:1|true)"')
    if visible != sheets or any(hidden_cells.search(workbook.read(part)) for part in parts):
        _warn(words.HIDDEN_LEFT_OUT.format(path=name))
    if len(visible) == 1 and not text.startswith("## "):
        return f"## {visible[0].get('name')}\n\n{text}"
    return text


def _warn(text: Text) -> None:
    warnings.warn(ThinkWarning(text), stacklevel=1)
