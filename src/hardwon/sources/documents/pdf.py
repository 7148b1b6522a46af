"""The text of a PDF file."""

import threading
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium

from hardwon.errors import InputError, some
from hardwon.text.archives import locked, naming_damage

# PDFium must not be called from two threads at once, even for different files.
_LOCK = threading.Lock()
# A scanner or a fax machine may stamp a line of text on the picture of a page.
_LONGEST_STAMP = 100
# PDFium's marks for a hyphen at the end of a line, and what cannot be stored.
_MARKS = {0x02: "-", 0xFFFE: "-", 0: None, ord("\r"): None}


def pdf_text(data: bytes, label: str, most: int) -> tuple[str, list[str]]:
    """With a notice of the pages that are pictures. It stops once it has more than `most` characters."""
    pages: list[str] = []
    scanned: list[int] = []
    length, has_text = 0, False
    with _LOCK, naming_damage(label, "a PDF file"), closing(_open(data, label)) as document:
        for index in range(len(document)):
            text, is_scan = _page(document, index)
            if is_scan:
                scanned.append(index + 1)
                text = f"{text}\n[Page {index + 1} is a picture, which was not read.]".strip()
            has_text = has_text or bool(text and not is_scan)
            pages.append(text)
            if (length := length + len(text)) > most:
                break
    if scanned and not has_text:
        raise InputError(f"{label} is a scan with no text. Put it through OCR first, as `ocrmypdf` does.")
    notices = (
        [f"{label}, page {some(scanned)}: a picture with no text, which is not read."] if scanned else []
    )
    return "\n\n".join(filter(None, pages)), notices


def _open(data: bytes, label: str) -> Any:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise locked(label) from None
        raise
    document.init_forms()
    return document


def _page(document: Any, index: int) -> tuple[str, bool]:
    """Its text, and whether it is a scan."""
    if document.formenv:
        # What was typed into a form becomes part of the page only so, and when the page is next loaded.
        with closing(document[index]) as page:
            page.flatten()
    with closing(document[index]) as page, closing(page.get_textpage()) as words:
        text = words.get_text_range().translate(_MARKS).strip()
        if len(text) > _LONGEST_STAMP:
            return text, False
        pictures = (one.get_bounds() for one in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
        return text, covered > (page.get_width() * page.get_height() / 2 if text else 0)
