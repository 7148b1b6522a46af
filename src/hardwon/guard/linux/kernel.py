"""The numbers of Linux's system calls, and the few that Python's library does not offer."""

import ctypes
import os
import platform
import struct

# Each call's number on x86-64, and on ARM64, which lacks the oldest.
_NUMBERS = """
    open 2 -  creat 85 -  openat 257 56  openat2 437 437  getdents 78 -  getdents64 217 61  truncate 76 45
    mkdir 83 -  mkdirat 258 34  mknod 133 -  mknodat 259 33  symlink 88 -  symlinkat 266 36
    link 86 -  linkat 265 37  rmdir 84 -  unlink 87 -  unlinkat 263 35
    rename 82 -  renameat 264 38  renameat2 316 276
    chmod 90 -  fchmod 91 52  fchmodat 268 53  fchmodat2 452 452
    chown 92 -  fchown 93 55  lchown 94 -  fchownat 260 54
    utime 132 -  utimes 235 -  futimesat 261 -  utimensat 280 88
    setxattr 188 5  lsetxattr 189 6  fsetxattr 190 7
    removexattr 197 14  lremovexattr 198 15  fremovexattr 199 16
    kill 62 129  tkill 200 130  tgkill 234 131  rt_sigqueueinfo 129 138  rt_tgsigqueueinfo 297 240
    rt_sigaction 13 134
    pidfd_send_signal 424 424  socket 41 198  socketpair 53 199  ioctl 16 29  fcntl 72 25  prctl 157 167
    seccomp 317 277  prlimit64 302 261  io_uring_setup 425 425  uselib 134 -  open_by_handle_at 304 265
    ptrace 101 117  process_vm_readv 310 270  process_vm_writev 311 271  pidfd_getfd 438 438
    add_key 248 217  request_key 249 218  keyctl 250 219
    chroot 161 51  setns 308 268  open_tree 428 428  fsopen 430 430  fspick 433 433  mount_setattr 442 442
    shmget 29 194  shmat 30 196  shmctl 31 195  semget 64 190  semop 65 193  semctl 66 191  semtimedop 220 192
    msgget 68 186  msgsnd 69 189  msgrcv 70 188  msgctl 71 187  mq_open 240 180  mq_unlink 241 181
"""
_ARCHITECTURES = {"x86_64": (1, 0xC000003E), "aarch64": (2, 0xC00000B7)}
_COLUMN, AUDIT_ARCH = _ARCHITECTURES.get(platform.machine(), (1, None))
_WORDS = _NUMBERS.split()
CALLS = {name: int(one) for name, one in zip(_WORDS[::3], _WORDS[_COLUMN::3], strict=True) if one != "-"}

AT_FDCWD = -100
_RESOLVE_NO_MAGICLINKS = 0x02
_PR_SET_CHILD_SUBREAPER = 36
_CAPABILITY_VERSION, _CAP_DAC_OVERRIDE = 0x20080522, 1 << 1

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: int | bytes | None) -> int:
    wide = [ctypes.c_long(one) if isinstance(one, int) else one for one in (CALLS[name], *arguments)]
    return _checked(_libc.syscall(*wide))


def find(folder: int, path: str, flags: int) -> int:
    """An O_PATH descriptor. Links such as /proc/self/fd/1 are refused: they would name our files."""
    how = struct.pack("QQQ", os.O_PATH | os.O_CLOEXEC | flags, 0, _RESOLVE_NO_MAGICLINKS)
    return call("openat2", folder, os.fsencode(path), how, len(how))


def read_folder(folder: int, most: int) -> bytes:
    entries = ctypes.create_string_buffer(most)
    size = call("getdents64", folder, ctypes.addressof(entries), most)
    return entries.raw[:size]


def adopt_orphans() -> None:
    """A descendant whose parent dies becomes this process's child, however it has detached itself."""
    call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def drop_capabilities() -> None:
    """Root keeps only its right to ignore file modes, which a container's mounted folders often need."""
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    held = (ctypes.c_uint32 * 6)()
    _checked(_libc.capget(header, held))
    kept = held[0] & _CAP_DAC_OVERRIDE
    _checked(_libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)))


def error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def _checked(result: int) -> int:
    if result < 0:
        raise error(ctypes.get_errno())
    return result
