"""The fields of one document, from its bytes."""

import re
from contextlib import suppress
from typing import NamedTuple

from hardwon.errors import InputError
from hardwon.text.reading import decode_noting

# These take work to read. Any other file is read as text.
MARKED_UP = (".pdf", ".docx", ".eml", ".html", ".htm")
SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst", *MARKED_UP)
MAX_CHARACTERS = 10_000_000
_CHARSET = re.compile(rb"<meta[^>]+charset=[\"']?([\w-]+)", re.IGNORECASE)


class Document(NamedTuple):
    fields: dict[str, str]
    notices: list[str]


def read_document(data: bytes, suffix: str, label: str, encoding: str | None) -> Document:
    """Raises InputError for one that is damaged or locked, or has nothing to answer."""
    if not data:
        raise InputError(f"{label} is empty.")
    document = _read(data, suffix, label, encoding)
    text = document.fields["text"]
    if not text and not document.fields.get("subject"):
        raise InputError(f"{label} has no text.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{label} has more than {MAX_CHARACTERS:,} characters. Split it into smaller files.")
    return document


def _read(data: bytes, suffix: str, label: str, encoding: str | None) -> Document:
    # Each reader is imported when it is needed, so that a run with no such file starts no slower.
    if suffix == ".eml":
        from hardwon.sources.mail import mail_fields

        return Document(mail_fields(data, label), [])
    notices: list[str] = []
    if suffix == ".pdf":
        from hardwon.sources.documents.pdf import pdf_text

        text, notices = pdf_text(data, label, MAX_CHARACTERS)
    elif suffix == ".docx":
        from hardwon.sources.documents.word import word_text

        text = word_text(data, label)
    elif suffix in (".html", ".htm"):
        from hardwon.text.html import html_to_text

        html, notices = _page(data, label, encoding)
        text = html_to_text(html)
    else:
        text, notices = decode_noting(data, label, encoding)
    return Document({"text": text.strip()}, notices)


def _page(data: bytes, label: str, encoding: str | None) -> tuple[str, list[str]]:
    """In the encoding that the page states, where that fits. As in a browser, Latin-1 means Windows-1252."""
    if not encoding and (stated := _CHARSET.search(data[:4096])):
        name = stated[1].decode().lower()
        with suppress(LookupError, InputError):
            return decode_noting(data, label, "cp1252" if name == "iso-8859-1" else name)
    return decode_noting(data, label, encoding)
