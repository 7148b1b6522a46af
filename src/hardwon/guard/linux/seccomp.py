"""The filter on a command's system calls: which go to the broker, and which are denied outright."""

import ctypes
import errno
import os
import signal
import socket
import struct
from collections.abc import Iterable

from hardwon.errors import RefusedError
from hardwon.guard.linux import kernel, landlock

_DENIED = (
    # These open sockets or files without the usual calls.
    *("io_uring_setup", "open_by_handle_at", "uselib"),
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd"),
    # The user's keyrings hold credentials.
    *("add_key", "request_key", "keyctl"),
    # In a namespace of its own, a command could use these to give a file another path.
    *("chroot", "setns", "open_tree", "fsopen", "fspick", "mount_setattr"),
    # What these make is open to all of the user's programs, and outlives the command.
    *("shmget", "shmat", "shmctl", "semget", "semop", "semctl", "semtimedop"),
    *("msgget", "msgsnd", "msgrcv", "msgctl", "mq_open", "mq_unlink"),
)
# Programs take these to be missing from an older kernel, and use calls that the broker knows.
_MISSING, _FIRST_UNKNOWN_CALL = ("openat2", "getdents"), 463
# chattr's flags, its project, verity, the generation and encryption: all work on a file opened for reading.
_CHANGING_IOCTLS = (0x40086602, 0x401C5820, 0x40806685, 0x40087602, 0x40086604, 0x800C6613)
# These name a process that is to get signals for a file.
_OWNER_FCNTLS, _OWNER_IOCTLS = (8, 15), (0x8901, 0x8902)
# These arrive in the course of ordinary work, and nobody counts on them to interrupt a call.
_ROUTINE_SIGNALS = (signal.SIGCHLD, signal.SIGPROF, signal.SIGVTALRM)

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_CALL_NUMBER, _CALL_ARCH, _ARGUMENTS = 0, 4, 16
_ALLOW, _ASK_BROKER, _ERRNO = 0x7FFF0000, 0x7FC00000, 0x00050000
_DENY, _NOT_THERE = _ERRNO | errno.EPERM, _ERRNO | errno.ENOSYS
_SOCKET_TYPE_MASK, _AF_NETLINK, _PR_SET_DUMPABLE = 0xF, 16, 4
_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 1 << 3, 1 << 5


def install(brokered: Iterable[str], *, network: bool, abi: int) -> int:
    """Binds this process for good, and gives the descriptor on which its `brokered` calls arrive."""
    if kernel.AUDIT_ARCH is None:
        raise RefusedError("only x86-64 and ARM64 processors are supported")
    program = [
        # 32-bit programs number their calls differently, and would slip past the rest.
        _op(_LOAD, _CALL_ARCH),
        _op(_IF_EQUAL, kernel.AUDIT_ARCH, skip_if_true=1),
        _op(_RETURN, _DENY),
        _op(_LOAD, _CALL_NUMBER),
        _op(_IF_AT_LEAST, _FIRST_UNKNOWN_CALL, skip_if_false=1),
        _op(_RETURN, _NOT_THERE),
        # Such a descriptor only stands for a path. Whatever is done with it is judged in its turn.
        *_on("open", _by_flag(1, os.O_PATH, _ALLOW, _ASK_BROKER)),
        *_on("openat", _by_flag(2, os.O_PATH, _ALLOW, _ASK_BROKER)),
        *_on("rt_sigaction", _by_value(0, _ROUTINE_SIGNALS, _ASK_BROKER, _ALLOW)),
        *_each(brokered, _ASK_BROKER),
        *_each(_DENIED, _DENY),
        *_each(_MISSING, _NOT_THERE),
        *_sockets(network, abi >= landlock.UNIX_SOCKET_ABI),
        *_other_processes_and_files(abi >= landlock.SIGNAL_ABI),
        # A listener of its own would answer in the broker's place, if the broker died.
        *_on("seccomp", _by_flag(1, _NEW_LISTENER, _DENY, _ALLOW)),
        # This would close its memory to the broker, as ssh and gpg try to. It is told that it worked.
        *_on("prctl", _by_value(0, [_PR_SET_DUMPABLE], _ERRNO, _ALLOW)),
        _op(_RETURN, _ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(program))
    # Linux 5.19 brought both this flag and Landlock's second version.
    flags = _NEW_LISTENER | (_WAIT_KILLABLE if abi >= 2 else 0)
    return kernel.call("seccomp", _SET_FILTER, flags, struct.pack("HP", len(program), ctypes.addressof(code)))


def _sockets(network: bool, unix_sockets: bool) -> list[bytes]:
    families: list[int] = [socket.AF_UNIX] if unix_sockets else []
    if network:
        # Name look-ups use netlink to learn the machine's addresses.
        families += [socket.AF_INET, socket.AF_INET6, _AF_NETLINK]
    # One end of a datagram pair can still send to any named socket.
    pair_types = [socket.SOCK_STREAM, socket.SOCK_SEQPACKET, *([socket.SOCK_DGRAM] if unix_sockets else [])]
    return [
        *_on("socket", _by_value(0, families, _ALLOW, _DENY)),
        *_on("socketpair", _by_value(1, pair_types, _ALLOW, _DENY, mask=_SOCKET_TYPE_MASK)),
    ]


def _other_processes_and_files(has_signal_scope: bool) -> list[bytes]:
    ioctls = _CHANGING_IOCTLS if has_signal_scope else _CHANGING_IOCTLS + _OWNER_IOCTLS
    rules = _on("ioctl", _by_value(1, ioctls, _DENY, _ALLOW)) + _on(
        "prlimit64", _by_value(0, [0], _ALLOW, _DENY)
    )
    if not has_signal_scope:
        rules += _on("fcntl", _by_value(1, _OWNER_FCNTLS, _DENY, _ALLOW))
        rules += _each(["pidfd_send_signal"], _NOT_THERE)
    return rules


def _op(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _when(value: int, then: list[bytes]) -> list[bytes]:
    return [_op(_IF_EQUAL, value, skip_if_false=len(then)), *then]


def _on(call: str, then: list[bytes]) -> list[bytes]:
    return _when(kernel.CALLS[call], then) if call in kernel.CALLS else []


def _each(calls: Iterable[str], verdict: int) -> list[bytes]:
    return [op for call in calls for op in _on(call, [_op(_RETURN, verdict)])]


def _by_flag(argument: int, flag: int, if_set: int, otherwise: int) -> list[bytes]:
    load = _op(_LOAD, _ARGUMENTS + 8 * argument)
    return [load, _op(_IF_ANY_BIT, flag, skip_if_false=1), _op(_RETURN, if_set), _op(_RETURN, otherwise)]


def _by_value(
    argument: int, values: Iterable[int], if_any: int, otherwise: int, mask: int = 0xFFFFFFFF
) -> list[bytes]:
    checks = [op for value in values for op in _when(value, [_op(_RETURN, if_any)])]
    return [_op(_LOAD, _ARGUMENTS + 8 * argument), _op(_AND, mask), *checks, _op(_RETURN, otherwise)]
