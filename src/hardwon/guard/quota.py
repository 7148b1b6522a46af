"""How much of the machine one command may take, and the measuring of what it has taken."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

_MB = 2**20
# What an empty file or a folder is charged, since a disk can also run out of those.
_ENTRY_BYTES = 4096
_Inode = tuple[int, int]


@dataclass(frozen=True)
class Quota:
    """Each limit is for a command together with all that it starts."""

    memory_mb: int
    processes: int
    disk_mb: int

    def passed_by(self, processes: "list[psutil.Process]", disk: "DiskUse") -> str | None:
        """The limit that has been passed, in words."""
        if len(processes) > self.processes:
            return f"{self.processes:,} processes (limits.processes in workflow.json)"
        # Forked workers share their pages. Dividing those among them is slow, so it is done only at need.
        if all(_memory(processes, exactly) > self.memory_mb * _MB for exactly in (False, True)):
            return f"{self.memory_mb:,} MiB of memory (limits.memory_mb in workflow.json)"
        if disk.added_by(process.pid for process in processes) > self.disk_mb * _MB:
            return f"{self.disk_mb:,} MiB of new data on disk (limits.disk_mb in workflow.json)"
        return None


def _memory(processes: "list[psutil.Process]", exactly: bool) -> int:
    import psutil

    total = 0
    for process in processes:
        with suppress(psutil.Error):
            sizes = process.memory_full_info() if exactly else process.memory_info()
            total += getattr(sizes, "pss", sizes.rss)
    return total


class DiskUse:
    """How much the files that a command opened for writing have grown. No folder is ever walked."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._first_size: dict[_Inode, int] = {}
        self._growth: dict[_Inode, int] = {}
        self._to_measure: set[str] = set()

    def created(self, path: str, status: os.stat_result) -> None:
        with self._lock:
            self._first_size[_inode(status)] = 0
            self._growth[_inode(status)] = _ENTRY_BYTES
            self._to_measure.add(path)

    def opened(self, path: str, status: os.stat_result) -> None:
        with self._lock:
            self._first_size.setdefault(_inode(status), status.st_size)
            self._to_measure.add(path)

    def removed(self, status: os.stat_result) -> None:
        with self._lock:
            self._growth.pop(_inode(status), None)

    def measure(self) -> None:
        """Must be called before a rename, while the paths still hold."""
        with self._lock:
            for path in self._to_measure:
                with suppress(OSError):
                    self._note(os.lstat(path))
            self._to_measure.clear()

    def added_by(self, pids: Iterable[int]) -> int:
        with self._lock:
            self.measure()
            nameless = {}
            for path, status in _open_files(pids) if self._first_size else ():
                if _inode(status) not in self._first_size:
                    continue
                if status.st_nlink:
                    self._note(status)
                    self._to_measure.add(path)
                else:
                    nameless[_inode(status)] = status.st_size - self._first_size[_inode(status)]
            return sum((self._growth | nameless).values())

    def _note(self, status: os.stat_result) -> None:
        if (inode := _inode(status)) in self._first_size:
            least = min(self._growth.get(inode, 0), _ENTRY_BYTES)
            self._growth[inode] = max(status.st_size - self._first_size[inode], least)


def _inode(status: os.stat_result) -> _Inode:
    return status.st_dev, status.st_ino


def _open_files(pids: Iterable[int]) -> Iterator[tuple[str, os.stat_result]]:
    """psutil's list leaves out files that have been deleted, which still take up room."""
    for pid in pids:
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as links:
            for link in links:
                with suppress(OSError):
                    yield os.readlink(link.path), os.stat(link.path)
