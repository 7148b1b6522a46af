"""The system calls on files, made on a command's behalf where its access allows them."""

import errno
import os
import stat
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hardwon.guard import git_settings
from hardwon.guard.linux import kernel
from hardwon.guard.linux.access import Access
from hardwon.guard.linux.caller import MOST_LINKS, Caller, Entry, Found, signed
from hardwon.guard.quota import DiskUse

_HERE = kernel.AT_FDCWD
_NO_FOLLOW, _REMOVE_FOLDER, _FOLLOW, _EMPTY_PATH = 0x100, 0x200, 0x400, 0x1000
_EXCHANGE = 2
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
# A program with these bits would run as the owner, outside the sandbox, for whoever started it.
_RUN_AS_OWNER = stat.S_ISUID | stat.S_ISGID
_MOST_BYTES = 2**16


@dataclass(frozen=True)
class Opened:
    """A descriptor of ours, to hand over. A pipe is opened later, since that waits for its other end."""

    descriptor: int
    flags: int
    is_pipe_to_open: bool = False

    @property
    def is_for_writing(self) -> bool:
        return bool(self.flags & _WRITING)


# A call's result. None is the usual 0, and GO_ON has the kernel make the call itself.
Answer = Opened | int | None
GO_ON = -(2**31)


class FileCalls:
    """Serves one call. Each public method takes its arguments as the kernel does: text is an address."""

    def __init__(self, caller: Caller, access: Access, disk: DiskUse) -> None:
        self._caller, self._access, self._disk = caller, access, disk

    def open(self, folder: int, address: int, flags: int, mode: int) -> Opened:
        caller, path, flags = self._caller, self._caller.text(address), signed(flags)
        must_be_new = bool(flags & os.O_CREAT and flags & os.O_EXCL)
        for _ in range(MOST_LINKS):
            try:
                found = caller.find(folder, path, follow=not (must_be_new or flags & os.O_NOFOLLOW))
            except FileNotFoundError:
                if not flags & os.O_CREAT:
                    raise
            else:
                _require(not must_be_new, errno.EEXIST)
                return self._open_existing(found, flags, mode)
            entry = caller.entry(folder, path)
            if entry.status is None:
                self._before_making(entry)
                new = os.open(entry.name, flags | os.O_EXCL, _plain(mode), dir_fd=entry.folder)
                self._made(entry)
                return Opened(new, flags)
            if stat.S_ISLNK(entry.status.st_mode):
                path = caller.target_of(entry)
        raise kernel.error(errno.ELOOP)

    def list(self, descriptor: int, address: int, size: int) -> int:
        """Hidden entries are left out, so that tar, cp -r and git pass over them where they would fail."""
        caller, folder = self._caller, self._caller.file(descriptor)
        facts = caller.facts(f"fdinfo/{signed(descriptor)}")
        flags = int(facts["flags"], 8)
        _require(not flags & os.O_PATH, errno.EBADF)
        ours = caller.hold(os.open(folder.handle, os.O_RDONLY | os.O_DIRECTORY))
        os.lseek(ours, int(facts["pos"]), os.SEEK_SET)
        shown, has_hidden = b"", False
        while not shown and (chunk := kernel.read_folder(ours, min(size, _MOST_BYTES))):
            shown = b"".join(
                record for name, record in _records(chunk) if self._access.is_listed(f"{folder.path}/{name}")
            )
            has_hidden = has_hidden or len(shown) < len(chunk)
        if not has_hidden:
            return GO_ON
        caller.write(address, shown)
        # Its place in the folder cannot be set from here, so it gets our descriptor, which is at that place.
        caller.give(ours, close_on_exec=bool(flags & os.O_CLOEXEC), at=signed(descriptor))
        return len(shown)

    def make_folder(self, folder: int, address: int, mode: int) -> None:
        entry = self._new(folder, address)
        os.mkdir(entry.name, mode & 0o7777, dir_fd=entry.folder)
        self._made(entry)

    def make_node(self, folder: int, address: int, mode: int) -> None:
        entry = self._new(folder, address)
        _require(not stat.S_ISCHR(mode) and not stat.S_ISBLK(mode), errno.EPERM)
        os.mknod(entry.name, stat.S_IFMT(mode & 0xFFFF) | _plain(mode), dir_fd=entry.folder)
        self._made(entry)

    def symlink(self, target: int, folder: int, address: int) -> None:
        entry = self._new(folder, address)
        os.symlink(self._caller.text(target), entry.name, dir_fd=entry.folder)
        self._made(entry)

    def link(self, old_folder: int, old: int, folder: int, address: int, flags: int) -> None:
        found = self._named(old_folder, old, flags if flags & _FOLLOW else flags | _NO_FOLLOW)
        entry = self._new(folder, address)
        # A second name would make it writable. On this error, programs copy the file instead.
        _require(self._access.may_write(found.path), errno.EXDEV)
        os.link(found.handle, entry.name, dst_dir_fd=entry.folder)
        self._access.made(entry.path, found.status)
        self._disk.opened(entry.path, found.status)

    def remove(self, folder: int, address: int, flags: int) -> None:
        entry = self._existing(folder, address)
        (os.rmdir if flags & _REMOVE_FOLDER else os.unlink)(entry.name, dir_fd=entry.folder)
        self._gone(entry)

    def rename(self, old_folder: int, old: int, folder: int, address: int, flags: int) -> None:
        access, source = self._access, self._existing(old_folder, old)
        target = self._caller.entry(folder, self._caller.text(address))
        _require(access.may_replace(target) and access.may_move(source, target))
        _require(not flags & _EXCHANGE or access.may_move(target, source))
        self._disk.measure()
        kernel.call(
            "renameat2",
            source.folder,
            os.fsencode(source.name),
            target.folder,
            os.fsencode(target.name),
            flags,
        )
        if not flags & _EXCHANGE:
            assert source.status
            self._gone(target)
            access.forget(source.path)
            access.made(target.path, source.status)
            self._disk.opened(target.path, source.status)

    def truncate(self, address: int, size: int) -> None:
        found = self._writable(_HERE, address, 0)
        self._disk.opened(found.path, found.status)
        os.truncate(found.handle, size)

    def chmod(self, folder: int, address: int | None, mode: int, flags: int) -> None:
        found = self._writable(folder, address, flags)
        _require(not stat.S_ISLNK(found.status.st_mode), errno.EOPNOTSUPP)
        os.chmod(found.handle, mode & 0o7777 if stat.S_ISDIR(found.status.st_mode) else _plain(mode))

    def chown(self, folder: int, address: int | None, user: int, group: int, flags: int) -> None:
        kernel.call(
            "fchownat", self._writable(folder, address, flags).descriptor, b"", user, group, _EMPTY_PATH
        )

    def set_times(self, folder: int, address: int, times: int, flags: int, unit: int = 1) -> None:
        """Each time is seconds and a fraction, in `unit` nanoseconds. With a unit of 0 it has no fraction."""
        found, given = self._writable(folder, address or None, flags), None
        if times and unit:
            read, part, changed, other = struct.unpack("4q", self._caller.read(times, 32))
            given = struct.pack("4q", read, part * unit, changed, other * unit)
        elif times:
            given = struct.pack("q8xq8x", *struct.unpack("2q", self._caller.read(times, 16)))
        kernel.call("utimensat", _HERE, found.handle.encode(), given, 0)

    def set_attribute(
        self, folder: int, address: int | None, flags: int, name: int, value: int, size: int, how: int
    ) -> None:
        found = self._writable(folder, address, flags)
        _require(size <= _MOST_BYTES, errno.E2BIG)
        os.setxattr(found.handle, self._caller.text(name), self._caller.read(value, size), signed(how))

    def remove_attribute(self, folder: int, address: int | None, flags: int, name: int) -> None:
        os.removexattr(self._writable(folder, address, flags).handle, self._caller.text(name))

    def _open_existing(self, found: Found, flags: int, mode: int) -> Opened:
        access, writes = self._access, bool(flags & _WRITING)
        if writes:
            _require(found.path == os.devnull or access.may_write(found.path))
        elif not access.may_read(found.path):
            _require(access.has_stand_in(found.path))
            stand_in = self._caller.hold(os.memfd_create("config"))
            os.write(stand_in, git_settings.public_part(found.path))
            return Opened(os.open(f"/proc/self/fd/{stand_in}", os.O_RDONLY), flags)
        flags = flags & ~os.O_NOFOLLOW | os.O_NOCTTY
        if stat.S_ISFIFO(found.status.st_mode):
            return Opened(os.dup(found.descriptor), flags, is_pipe_to_open=True)
        if flags & os.O_TMPFILE == os.O_TMPFILE:
            self._caller.adopt_umask()
            nameless = os.open(found.handle, flags, _plain(mode))
            self._disk.opened("", os.fstat(nameless))
            return Opened(nameless, flags)
        if writes and stat.S_ISREG(found.status.st_mode):
            self._disk.opened(found.path, found.status)
        return Opened(os.open(found.handle, flags), flags)

    def _named(self, folder: int, address: int | None, flags: int) -> Found:
        """With no address, `folder` is the descriptor of the file itself."""
        path = "" if address is None else self._caller.text(address)
        if address is None or (not path and flags & _EMPTY_PATH):
            return self._caller.file(folder)
        return self._caller.find(folder, path, follow=not flags & _NO_FOLLOW)

    def _writable(self, folder: int, address: int | None, flags: int) -> Found:
        found = self._named(folder, address, flags)
        _require(self._access.may_write(found.path))
        return found

    def _existing(self, folder: int, address: int) -> Entry:
        entry = self._caller.entry(folder, self._caller.text(address))
        _require(entry.status is not None, errno.ENOENT)
        _require(self._access.may_replace(entry))
        return entry

    def _new(self, folder: int, address: int) -> Entry:
        entry = self._caller.entry(folder, self._caller.text(address))
        _require(entry.status is None, errno.EEXIST)
        self._before_making(entry)
        return entry

    def _before_making(self, entry: Entry) -> None:
        _require(self._access.may_replace(entry))
        self._caller.adopt_umask()

    def _made(self, entry: Entry) -> None:
        status = os.stat(entry.name, dir_fd=entry.folder, follow_symlinks=False)
        self._access.made(entry.path, status)
        self._disk.created(entry.path, status)

    def _gone(self, entry: Entry) -> None:
        self._access.forget(entry.path)
        if entry.status and (entry.status.st_nlink == 1 or stat.S_ISDIR(entry.status.st_mode)):
            self._disk.removed(entry.status)


# Each system call, in terms of the most general of its family. `a` holds its six arguments.
BY_NAME: dict[str, Callable[[FileCalls, tuple[int, ...]], Answer]] = {
    "open": lambda do, a: do.open(_HERE, *a[:3]),
    "creat": lambda do, a: do.open(_HERE, a[0], os.O_CREAT | os.O_WRONLY | os.O_TRUNC, a[1]),
    "openat": lambda do, a: do.open(*a[:4]),
    "getdents64": lambda do, a: do.list(*a[:3]),
    "mkdir": lambda do, a: do.make_folder(_HERE, *a[:2]),
    "mkdirat": lambda do, a: do.make_folder(*a[:3]),
    "mknod": lambda do, a: do.make_node(_HERE, *a[:2]),
    "mknodat": lambda do, a: do.make_node(*a[:3]),
    "symlink": lambda do, a: do.symlink(a[0], _HERE, a[1]),
    "symlinkat": lambda do, a: do.symlink(*a[:3]),
    "link": lambda do, a: do.link(_HERE, a[0], _HERE, a[1], 0),
    "linkat": lambda do, a: do.link(*a[:5]),
    "rmdir": lambda do, a: do.remove(_HERE, a[0], _REMOVE_FOLDER),
    "unlink": lambda do, a: do.remove(_HERE, a[0], 0),
    "unlinkat": lambda do, a: do.remove(*a[:3]),
    "rename": lambda do, a: do.rename(_HERE, a[0], _HERE, a[1], 0),
    "renameat": lambda do, a: do.rename(a[0], a[1], a[2], a[3], 0),
    "renameat2": lambda do, a: do.rename(*a[:5]),
    "truncate": lambda do, a: do.truncate(*a[:2]),
    "chmod": lambda do, a: do.chmod(_HERE, a[0], a[1], 0),
    "fchmod": lambda do, a: do.chmod(a[0], None, a[1], 0),
    "fchmodat": lambda do, a: do.chmod(a[0], a[1], a[2], 0),
    "fchmodat2": lambda do, a: do.chmod(*a[:4]),
    "chown": lambda do, a: do.chown(_HERE, a[0], a[1], a[2], 0),
    "lchown": lambda do, a: do.chown(_HERE, a[0], a[1], a[2], _NO_FOLLOW),
    "fchown": lambda do, a: do.chown(a[0], None, a[1], a[2], 0),
    "fchownat": lambda do, a: do.chown(*a[:5]),
    "utime": lambda do, a: do.set_times(_HERE, a[0], a[1], 0, unit=0),
    "utimes": lambda do, a: do.set_times(_HERE, a[0], a[1], 0, unit=1000),
    "futimesat": lambda do, a: do.set_times(a[0], a[1], a[2], 0, unit=1000),
    "utimensat": lambda do, a: do.set_times(*a[:4]),
    "setxattr": lambda do, a: do.set_attribute(_HERE, a[0], 0, *a[1:5]),
    "lsetxattr": lambda do, a: do.set_attribute(_HERE, a[0], _NO_FOLLOW, *a[1:5]),
    "fsetxattr": lambda do, a: do.set_attribute(a[0], None, 0, *a[1:5]),
    "removexattr": lambda do, a: do.remove_attribute(_HERE, a[0], 0, a[1]),
    "lremovexattr": lambda do, a: do.remove_attribute(_HERE, a[0], _NO_FOLLOW, a[1]),
    "fremovexattr": lambda do, a: do.remove_attribute(a[0], None, 0, a[1]),
}


def _require(holds: bool, otherwise: int = errno.EACCES) -> None:
    if not holds:
        raise kernel.error(otherwise)


def _plain(mode: int) -> int:
    return mode & 0o7777 & ~_RUN_AS_OWNER


def _records(chunk: bytes) -> Iterator[tuple[str, bytes]]:
    """Each entry's name, and its record as the kernel wrote it."""
    start = 0
    while start < len(chunk):
        record = chunk[start : start + struct.unpack_from("H", chunk, start + 16)[0]]
        yield os.fsdecode(record[19:].partition(b"\0")[0]), record
        start += len(record)
