"""Durable file placement, and cheap ways to tell that a file has changed."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_SETTLED_NS = 2_000_000_000
_NO_FILE = (FileNotFoundError, NotADirectoryError, IsADirectoryError)


def digest(content: bytes | None) -> str | None:
    """A content hash; None stands for a file that is not there."""
    return None if content is None else hashlib.sha256(content).hexdigest()


def digest_of_file(path: Path) -> str | None:
    """The `digest` of a file of any size."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except _NO_FILE:
        return None


def read_or_none(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except _NO_FILE:
        return None


def stamp(path: Path) -> str | None:
    """A sign that a file is untouched. A very new file has none: a second write could leave it equal."""
    try:
        status = path.stat()
    except OSError:
        return None
    if time.time_ns() - status.st_ctime_ns < _SETTLED_NS:
        return None
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def place(path: Path, content: bytes | Iterable[bytes] | None) -> None:
    """Put a file in place by rename, or remove it, and flush that to disk. The caller holds a lock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if content is None:
        path.unlink(missing_ok=True)
    else:
        # One name per folder, so whatever a crash left is used up by the next write.
        staging = path.with_name(".hardwon-placing")
        staging.unlink(missing_ok=True)
        with staging.open("xb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, staging)
        staging.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
