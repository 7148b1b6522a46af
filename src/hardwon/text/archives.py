"""Opens the ZIP archives that office files are, unless they would swell past the limit."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.errors import InputError

MAX_UNPACKED_BYTES = 512 * 2**20
# The container of .xls and .doc files, and of any newer office file that has a password.
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
ZIP = b"PK\x03\x04"


def locked(label: str) -> InputError:
    return InputError(f"{label} is locked with a password. Save a copy without one.")


def require_unlocked(data: bytes, label: str) -> None:
    if data.startswith(COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise locked(label)


def open_archive(data: bytes, label: str) -> zipfile.ZipFile:
    """The sizes that it states can be relied on, since `zipfile` reads no member past its own."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{label} unpacks to {size:,} bytes, over the limit of {MAX_UNPACKED_BYTES // 2**20} MiB."
        )
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
        raise locked(label)
    return archive


@contextmanager
def naming_damage(label: str, kind: str) -> Iterator[None]:
    """The libraries that read these files raise errors of every type at a damaged one."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{label} is damaged, or is not {kind} ({str(error) or type(error).__name__:.100})."
            " Open it and save it again."
        ) from None
