"""Closes what Landlock leaves open on Linux: other kinds of socket, a few system calls, and root's powers.

Both changes bind only the calling thread and the processes that it starts, and cannot be undone.
"""

import ctypes
import errno
import os
import platform
import socket
import struct

_ARCHITECTURES = ("x86_64", "aarch64")
# These have one number for each architecture, in that order.
_AUDIT_ARCH = (0xC000003E, 0xC00000B7)
_SOCKET, _SOCKETPAIR = (41, 198), (53, 199)
_DENIED_CALLS = {
    # It opens sockets without calling socket().
    "io_uring_setup": (425, 425),
    # The thread that starts a command is in the command's Landlock domain, yet shares our memory.
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "pidfd_getfd": (438, 438),
    # The user's keyrings hold credentials.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
}

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_CALL_NUMBER, _CALL_ARCH, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_ALLOW, _DENY = 0x7FFF0000, 0x00050000 | errno.EPERM
_X32_CALLS, _SOCKET_TYPE_MASK, _AF_NETLINK = 0x40000000, 0xF, 16
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_CAPABILITY_VERSION, _CAP_DAC_OVERRIDE = 0x20080522, 1 << 1

_libc = ctypes.CDLL(None, use_errno=True)


def filter_calls(*, network: bool, unix_sockets: bool) -> None:
    """Installs the filter. The thread must already have no_new_privs set."""
    arch = _ARCHITECTURES.index(platform.machine())
    families: list[int] = [socket.AF_UNIX] if unix_sockets else []
    if network:
        # Name look-ups use netlink to learn the machine's addresses.
        families += [socket.AF_INET, socket.AF_INET6, _AF_NETLINK]
    # One end of a datagram pair can still send to any named socket.
    pair_types = [socket.SOCK_STREAM, socket.SOCK_SEQPACKET, *([socket.SOCK_DGRAM] if unix_sockets else [])]
    deny = [_op(_RETURN, _DENY)]
    program = [
        # 32-bit programs number their calls differently, and would slip past the rest.
        _op(_LOAD, _CALL_ARCH),
        _op(_IF_EQUAL, _AUDIT_ARCH[arch], skip_if_true=1),
        *deny,
        _op(_LOAD, _CALL_NUMBER),
        _op(_IF_AT_LEAST, _X32_CALLS, skip_if_false=1),
        *deny,
        *(op for numbers in _DENIED_CALLS.values() for op in _when(numbers[arch], deny)),
        *_when(_SOCKET[arch], [_op(_LOAD, _FIRST_ARGUMENT), *_allow_only(*families)]),
        *_when(
            _SOCKETPAIR[arch],
            [_op(_LOAD, _SECOND_ARGUMENT), _op(_AND, _SOCKET_TYPE_MASK), *_allow_only(*pair_types)],
        ),
        _op(_RETURN, _ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    _check(_libc.prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_MODE_FILTER), header, None, None), "seccomp")


def drop_capabilities() -> None:
    """Root keeps only its right to ignore file modes, which a container's mounted folders often need."""
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    held = (ctypes.c_uint32 * 6)()
    _check(_libc.capget(header, held), "capget")
    kept = held[0] & _CAP_DAC_OVERRIDE
    _check(_libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)), "capset")


def _op(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _when(value: int, then: list[bytes]) -> list[bytes]:
    return [_op(_IF_EQUAL, value, skip_if_false=len(then)), *then]


def _allow_only(*values: int) -> list[bytes]:
    return [*(op for value in values for op in _when(value, [_op(_RETURN, _ALLOW)])), _op(_RETURN, _DENY)]


def _check(result: int, call: str) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), f"{call}: {os.strerror(ctypes.get_errno())}")
