"""The documents of a folder as rows. What was read out of each is kept, so that a rerun parses none again."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hardwon.errors import InputError, RefusedError
from hardwon.guard import nofollow
from hardwon.layout import STATE_FOLDER
from hardwon.ledger.disk import digest
from hardwon.plan.workflow import fingerprint
from hardwon.sources.documents.formats import MARKED_UP, Document, read_document
from hardwon.sources.documents.listing import Folder, Listed
from hardwon.sources.items import UNREADABLE
from hardwon.tables.row_stream import PlacedRow, RowStream
from hardwon.text.reading import MAX_FILE_BYTES

# Raise it when a reader changes what it gives, so that what is kept is read anew.
_READERS = 1
_MOST_NOTICES = 20


def rows_in_folder(root: Path, folder: Folder, source: str, encoding: str | None) -> RowStream:
    listing = folder.listing()
    notices = listing.notices(source)
    kept = (root / STATE_FOLDER).resolve() / "documents" / fingerprint(source)
    version = fingerprint([[[one.name, one.size, one.modified] for one in listing.files], notices, encoding])
    return RowStream(_rows(listing.files, kept, encoding, notices), False, notices, version, key=("path",))


def _rows(files: list[Listed], kept: Path, encoding: str | None, notices: list[str]) -> Iterator[PlacedRow]:
    used: set[Path] = set()
    told: list[str] = []
    for file in files:
        try:
            document = _document(file, kept, used, encoding)
        except InputError as error:
            document = Document({"text": "", UNREADABLE: str(error)}, [str(error)])
        told += document.notices
        yield file.name, {"path": file.name, **document.fields}
    notices += told[:_MOST_NOTICES]
    if len(told) > _MOST_NOTICES:
        notices.append(f"There are {len(told) - _MOST_NOTICES:,} more such notices of documents.")
    with suppress(OSError):
        for stale in {*kept.glob("*.json")} - used:
            stale.unlink(missing_ok=True)


def _document(file: Listed, kept: Path, used: set[Path], encoding: str | None) -> Document:
    try:
        data, suffix = nofollow.read_bytes(file.path, MAX_FILE_BYTES), file.path.suffix.lower()
    except OSError as error:
        raise InputError(f"{file.name} cannot be read: {error.strerror}.") from None
    except RefusedError as error:
        raise InputError(str(error)) from None
    if suffix not in MARKED_UP:
        return read_document(data, suffix, file.name, encoding)
    copy = kept / f"{fingerprint([digest(data), file.name, encoding, _READERS])}.json"
    used.add(copy)
    with suppress(OSError, ValueError):
        return Document(*json.loads(copy.read_bytes()))
    document = read_document(data, suffix, file.name, encoding)
    # A workspace that cannot be written to can still be checked.
    with suppress(OSError):
        nofollow.write_bytes(copy, json.dumps(document).encode())
    return document
