"""Finds and reads the files that search covers."""

import os
import stat
import time
from collections.abc import Sequence
from pathlib import Path

from hardwon.errors import InputError
from hardwon.progress import printable
from hardwon.secret_files import is_secret_entry
from hardwon.text.reading import decode

MAX_FILE_BYTES = 2**20
_SUFFIXES = (".md", ".markdown", ".txt")
_SETTLED_NS = 2_000_000_000


def scan(root: Path, folders: Sequence[str]) -> tuple[dict[str, str | None], dict[str, str]]:
    """By path: the stamp of each file, and what is wrong with each file or folder that is left out."""
    stamps: dict[str, str | None] = {}
    problems: dict[str, str] = {}
    real, now = os.path.realpath(root), time.time_ns()
    waiting = [
        Path(name).as_posix() for name in folders if os.path.realpath(root / name) == str(Path(real, name))
    ]
    while waiting:
        folder = waiting.pop()
        try:
            entries = list(os.scandir(root / folder))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            problems[folder] = f"{printable(folder)} cannot be read: {error.strerror}."
            continue
        for entry in entries:
            path = f"{folder}/{entry.name}"
            try:
                if entry.name.startswith(".") or entry.is_symlink() or is_secret_entry(entry.path):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(path)
                elif entry.name.lower().endswith(_SUFFIXES):
                    path.encode()
                    stamps[path] = _stamp(entry.stat(follow_symlinks=False), now)
            except FileNotFoundError:
                continue
            except OSError as error:
                problems[path] = f"{printable(path)} cannot be read: {error.strerror}."
            except UnicodeEncodeError:
                problems[path] = f"{printable(path)} has a name that is not UTF-8. Rename it."
    return stamps, problems


def _stamp(status: os.stat_result, now: int) -> str | None:
    """A sign that a file is untouched. A very new file has none: a second write could leave it equal."""
    if now - status.st_ctime_ns < _SETTLED_NS:
        return None
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def read(root: Path, path: str) -> str:
    """The file's text, which is empty if it has just gone. Raises InputError if it must be left out."""
    label = printable(path)
    try:
        if not stat.S_ISREG((root / path).lstat().st_mode):
            raise InputError(f"{label} is not a regular file.")
        # It may have become a link or a pipe since.
        with open(os.open(root / path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise InputError(f"{label} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{label} is over {MAX_FILE_BYTES // 2**20} MiB. Split it into smaller files.")
    return decode(data, label)
