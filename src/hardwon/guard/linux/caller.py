"""A thread of the command that waits in a system call: its memory, and the files that its paths lead to.

Each argument is copied once, and a path is judged by where it really led. So a command gains nothing by
changing an argument, or swapping a folder for a link, while its call waits.
"""

import errno
import fcntl
import os
import re
import struct
from dataclasses import dataclass

from hardwon.guard.linux import kernel

_IS_WAITING, _ADD_DESCRIPTOR = 0x40082102, 0x40182103
_REPLACE, _AND_ANSWER = 1, 2
_PATH_MAX = 4096
MOST_LINKS = 40
# Paths that mean something else in our process.
_ITS_OWN = re.compile(
    r"/(?:dev/(stdin|stdout|stderr|fd/\d+)|proc/(?:self|thread-self)/(fd/\d+|cwd|exe))(?:/+(.*))?", re.DOTALL
)
_STREAMS = {"stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}


@dataclass(frozen=True)
class Found:
    """A file that exists, held so that it cannot be swapped."""

    descriptor: int
    path: str
    status: os.stat_result

    @property
    def handle(self) -> str:
        """A path that leads to this very file, even if it is a link."""
        return f"/proc/self/fd/{self.descriptor}"


@dataclass(frozen=True)
class Entry:
    """A name in a folder, which is not followed if it is a link. A free name has no status."""

    folder: int
    name: str
    path: str
    status: os.stat_result | None


class Caller:
    def __init__(self, listener: int, call_id: int, thread: int) -> None:
        self._listener, self.call_id, self.thread = listener, call_id, thread
        self._held: list[int] = []
        # What has been read at each address.
        self.texts: dict[int, str] = {}

    def hold(self, descriptor: int) -> int:
        """It is closed when the call has been answered."""
        self._held.append(descriptor)
        return descriptor

    def release(self) -> None:
        while self._held:
            os.close(self._held.pop())

    def read(self, address: int, size: int) -> bytes:
        if len(data := self._read_up_to(address, size)) < size:
            raise kernel.error(errno.EFAULT)
        return data

    def text(self, address: int) -> str:
        text, end, _ = self._read_up_to(address, _PATH_MAX).partition(b"\0")
        if not end:
            raise kernel.error(errno.ENAMETOOLONG)
        self.texts[address] = os.fsdecode(text)
        return self.texts[address]

    def write(self, address: int, data: bytes) -> None:
        memory = self.hold(os.open(f"/proc/{self.thread}/mem", os.O_WRONLY))
        self._require_waiting()
        os.pwrite(memory, data, address)

    def give(
        self, descriptor: int, *, close_on_exec: bool, answer: bool = False, at: int | None = None
    ) -> int:
        """Gives it a copy of our descriptor, and says which number that has."""
        how = (_AND_ANSWER if answer else 0) | (0 if at is None else _REPLACE)
        order = struct.pack(
            "QIIII", self.call_id, how, descriptor, at or 0, os.O_CLOEXEC if close_on_exec else 0
        )
        return int(fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, bytearray(order)))

    def facts(self, name: str) -> dict[str, str]:
        """One of its files in /proc that has a name and a value on each line."""
        text = os.read(self.hold(os.open(f"/proc/{self.thread}/{name}", os.O_RDONLY)), 1024)
        return dict(line.partition(":")[::2] for line in os.fsdecode(text).split("\n"))

    def adopt_umask(self) -> None:
        os.umask(int(self.facts("status")["Umask"], 8))

    def file(self, descriptor: int) -> Found:
        """The file that it has open under this number."""
        return _found(self._start(descriptor))

    def find(self, folder: int, path: str, *, follow: bool = True) -> Found:
        for _ in range(MOST_LINKS):
            try:
                return _found(self._walk(folder, path, 0 if follow else os.O_NOFOLLOW))
            except OSError as error:
                if error.errno != errno.ELOOP or not follow:
                    raise
            # It may be a link to a path of its own, such as /dev/stdout.
            path = self.target_of(self.entry(folder, path))
        raise kernel.error(errno.ELOOP)

    def entry(self, folder: int, path: str) -> Entry:
        if not path:
            raise kernel.error(errno.ENOENT)
        above, name = os.path.split(path.rstrip("/") or "/.")
        parent = _found(self._walk(folder, above or ".", os.O_DIRECTORY))
        try:
            status = os.stat(name, dir_fd=parent.descriptor, follow_symlinks=False)
        except FileNotFoundError:
            status = None
        whole = os.path.normpath(os.path.join(parent.path, name))
        return Entry(parent.descriptor, f"{name}/" if path.endswith("/") else name, whole, status)

    def target_of(self, link: Entry) -> str:
        return os.path.join(os.path.dirname(link.path), os.readlink(link.name, dir_fd=link.folder))

    def _walk(self, folder: int, path: str, flags: int) -> int:
        if own := _ITS_OWN.fullmatch(path):
            link = _STREAMS.get(own[1], own[1] or own[2])
            start = self.hold(os.open(f"/proc/{self.thread}/{link}", os.O_PATH))
            return self.hold(kernel.find(start, own[3], flags)) if own[3] else start
        start = kernel.AT_FDCWD if path.startswith("/") else self._start(folder)
        return self.hold(kernel.find(start, path, flags))

    def _start(self, descriptor: int) -> int:
        link = "cwd" if signed(descriptor) == kernel.AT_FDCWD else f"fd/{signed(descriptor)}"
        try:
            return self.hold(os.open(f"/proc/{self.thread}/{link}", os.O_PATH))
        except FileNotFoundError:
            raise kernel.error(errno.EBADF) from None

    def _read_up_to(self, address: int, size: int) -> bytes:
        memory = self.hold(os.open(f"/proc/{self.thread}/mem", os.O_RDONLY))
        try:
            data = os.pread(memory, size, address)
        except (OSError, OverflowError):
            raise kernel.error(errno.EFAULT) from None
        self._require_waiting()
        return data

    def _require_waiting(self) -> None:
        """Otherwise its memory may hold something else by now, or its number be another process's."""
        fcntl.ioctl(self._listener, _IS_WAITING, struct.pack("Q", self.call_id))


def signed(argument: int) -> int:
    """A C int, from the register that held it."""
    return (argument + 2**31) % 2**32 - 2**31


def _found(descriptor: int) -> Found:
    path = os.readlink(f"/proc/self/fd/{descriptor}")
    if path.endswith(" (deleted)") and not os.path.lexists(path):
        path = path.removesuffix(" (deleted)")
    return Found(descriptor, path, os.fstat(descriptor))
