"""How Hardwon, which is not sandboxed, touches files that a step controls: never through a link.

Paths are absolute. Each component is opened relative to the one before, so a command that swaps a
folder for a link part-way gains nothing.
"""

import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from hardwon.errors import RefusedError

# O_PATH, where there is one, passes through folders that we may enter but not list.
_PASS_THROUGH = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a regular file of at most `limit` bytes."""
    with open_folder(path.parent) as folder:
        # Checked before, since opening a device can have effects, and after, in case it was swapped.
        _require_file(path, os.stat(_name(path), dir_fd=folder, follow_symlinks=False))
        with open(_open(path, os.O_RDONLY | os.O_NONBLOCK, folder), "rb") as file:
            _require_file(path, status := os.fstat(file.fileno()))
            if status.st_size > limit or len(data := file.read(limit + 1)) > limit:
                raise RefusedError(f"{path} is larger than the limit of {limit:,} bytes.")
    return data


def write_bytes(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Replaces the file in one step, keeping its mode, and creates the folders above it."""
    with open_folder(path.parent, create=True) as folder:
        mode = None
        with suppress(FileNotFoundError):
            _require_file(path, status := os.stat(_name(path), dir_fd=folder, follow_symlinks=False))
            mode = status.st_mode & 0o777
        draft = f".hardwon-{secrets.token_hex(8)}"
        try:
            with open(
                os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder), "wb"
            ) as file:
                if mode is not None:
                    os.fchmod(file.fileno(), mode)
                file.writelines([data] if isinstance(data, bytes) else data)
            os.replace(draft, path.name, src_dir_fd=folder, dst_dir_fd=folder)
        except BaseException:
            with suppress(FileNotFoundError):
                os.unlink(draft, dir_fd=folder)
            raise


def remove(path: Path) -> None:
    """Removes a file, a whole folder, or a link (not its target). A missing path is fine."""
    with suppress(FileNotFoundError), open_folder(path.parent) as folder:
        if stat.S_ISDIR(os.stat(_name(path), dir_fd=folder, follow_symlinks=False).st_mode):
            shutil.rmtree(path.name, dir_fd=folder)
        else:
            os.unlink(path.name, dir_fd=folder)


def make_folder(path: Path) -> None:
    """Creates the folder and those above it, where they are missing."""
    with open_folder(path, create=True):
        pass


def list_folder(path: Path) -> list[tuple[str, bool, int]]:
    """Each entry's name, whether it is a folder, and its size, by name. A link is described, not followed."""
    found = []
    with open_folder(path) as folder:
        readable = os.open(".", os.O_RDONLY, dir_fd=folder)
    try:
        for name in sorted(os.listdir(readable)):
            with suppress(FileNotFoundError):
                status = os.stat(name, dir_fd=readable, follow_symlinks=False)
                is_folder = stat.S_ISDIR(status.st_mode)
                found.append((name, is_folder, 0 if is_folder else status.st_size))
    finally:
        os.close(readable)
    return found


@contextmanager
def open_folder(path: Path, *, create: bool = False) -> Iterator[int]:
    """A descriptor of the folder, for use as a `dir_fd`."""
    if not path.is_absolute():
        raise ValueError(f"{path} is not absolute")
    folder = os.open("/", _PASS_THROUGH)
    try:
        for step in _steps_to(path):
            above, folder = folder, _enter(step, folder, create)
            os.close(above)
        yield folder
    finally:
        os.close(folder)


@lru_cache(maxsize=64)
def _steps_to(path: Path) -> tuple[Path, ...]:
    """Only the names are remembered. What they stand for is looked at on every walk."""
    return (*reversed(path.parents), path)[1:]


def _enter(path: Path, above: int, create: bool) -> int:
    try:
        return _open(path, _PASS_THROUGH, above)
    except FileNotFoundError:
        if not create:
            raise
    with suppress(FileExistsError):
        os.mkdir(_name(path), dir_fd=above)
    return _open(path, _PASS_THROUGH, above)


def _name(path: Path) -> str:
    if path.name in ("", "..") or "\0" in path.name:
        raise RefusedError(f"{str(path)!r} is not a plain path to a file or folder.")
    return path.name


def _open(path: Path, flags: int, folder: int) -> int:
    try:
        return os.open(_name(path), flags | os.O_NOFOLLOW, dir_fd=folder)
    except FileNotFoundError as error:
        raise FileNotFoundError(error.errno, error.strerror, str(path)) from None
    except OSError as error:
        # Systems differ in the error that they give for a link.
        _refuse_link(path, os.stat(path.name, dir_fd=folder, follow_symlinks=False))
        if isinstance(error, NotADirectoryError):
            raise RefusedError(f"{path} is not a folder.") from None
        raise


def _refuse_link(path: Path, status: os.stat_result) -> None:
    if stat.S_ISLNK(status.st_mode):
        raise RefusedError(f"{path} is a symbolic link, and links in a step's files are not followed.")


def _require_file(path: Path, status: os.stat_result) -> None:
    _refuse_link(path, status)
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device"
        raise RefusedError(f"{path} is {kind}, not a regular file.")
