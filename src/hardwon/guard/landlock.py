"""Starts a command under Landlock, on Linux."""

import glob
import os
import stat
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import py_landlock as kernel
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope
from py_landlock.prctl import set_no_new_privs

from hardwon.errors import RefusedError
from hardwon.guard import nofollow, seccomp
from hardwon.guard.confinement import Confinement

_T = TypeVar("_T")

_SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /usr /opt /nix/store
    /etc/ld.so.* /etc/ld-musl-* /etc/alternatives /etc/os-release /etc/localtime /etc/timezone
    /etc/locale.alias /etc/fonts /etc/terminfo
    /etc/passwd /etc/group /etc/nsswitch.conf /etc/mime.types /etc/magic
    /etc/python3* /etc/perl /etc/java* /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/crypto-policies
    /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /dev/zero /dev/random /dev/urandom
"""
_NETWORK = """
    /etc/resolv.conf /etc/hosts /etc/host.conf /etc/gai.conf /etc/services /etc/protocols
    /etc/ssl/certs /etc/ssl/cert.pem /etc/ca-certificates /etc/pki/ca-trust /etc/pki/tls/certs
    /var/lib/ca-certificates
"""
_SHARED_MEMORY = Path("/dev/shm")

# Before this version, any file can be truncated.
_OLDEST_ABI = 3
# From this version the kernel can keep a command to its own Unix sockets. py-landlock has no name for that.
_UNIX_SOCKET_ABI, _RESOLVE_UNIX = 9, 1 << 16

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE
_WRITE = ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV)
_ON_FILES = AccessFs.READ_FILE | AccessFs.EXECUTE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_SEMAPHORES = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.MAKE_REG | AccessFs.REMOVE_FILE


def start_confined(confinement: Confinement, start: Callable[[], _T]) -> _T:
    """Calls `start` on a new thread that is confined for good, so that its child processes are too."""

    def confine_and_start() -> _T:
        try:
            _confine_thread(confinement)
        except (kernel.LandlockError, OSError) as error:
            raise RefusedError(f"Landlock could not confine the command: {error}") from None
        return start()

    with ThreadPoolExecutor(1, "sandbox") as single_use:
        return single_use.submit(confine_and_start).result()


def _confine_thread(confinement: Confinement) -> None:
    # py-landlock's own builder follows links when it adds a rule, so this uses the calls beneath it.
    abi = kernel.get_abi_version()
    if abi < _OLDEST_ABI:
        raise kernel.LandlockError(f"this kernel has version {abi}, and {_OLDEST_ABI} (Linux 6.2) is needed")
    unix_sockets = abi >= _UNIX_SOCKET_ABI
    ruleset = kernel.create_ruleset(
        kernel.RulesetAttr(
            handled_access_fs=int(get_supported_fs(abi)) | (_RESOLVE_UNIX if unix_sockets else 0),
            handled_access_net=0 if confinement.network else get_supported_net(abi),
            scoped=get_supported_scope(abi),
        )
    )
    try:
        for path, access in _rules(confinement):
            _add_rule(ruleset, path, access)
        set_no_new_privs()
        kernel.restrict_self(ruleset, None)
    finally:
        os.close(ruleset)
    seccomp.drop_capabilities()
    seccomp.filter_calls(network=confinement.network, unix_sockets=unix_sockets)


def _rules(confinement: Confinement) -> Iterator[tuple[Path, AccessFs]]:
    patterns = (_SYSTEM + _NETWORK if confinement.network else _SYSTEM).split()
    system = confinement.for_system(Path(match) for pattern in patterns for match in glob.glob(pattern))
    for scope in (system, confinement):
        for path in scope.read:
            yield from _around_hidden(scope, path, _READ, scope.may_read)
    for path in confinement.write:
        yield from _around_hidden(confinement, path, _WRITE, confinement.may_write)
    yield Path(os.devnull), _ON_FILES
    # multiprocessing keeps its locks there. The rule must not reach any of the workflow's files.
    shared = _SHARED_MEMORY.resolve()
    named = (confinement.workspace, *confinement.read, *confinement.hidden)
    if not any(path.is_relative_to(shared) for path in named):
        yield shared, _SEMAPHORES


def _around_hidden(
    scope: Confinement, path: Path, access: AccessFs, allowed: Callable[[Path], bool]
) -> Iterator[tuple[Path, AccessFs]]:
    """Rules only allow, so a folder with something hidden inside is granted entry by entry."""
    if not allowed(path):
        return
    if not (inside := scope.hidden_inside(path)):
        yield path, access
        return
    # The right to list is inherited, and would show the names in a hidden folder.
    if not any(os.path.isdir(hidden) and not scope.may_read(hidden) for hidden in inside):
        yield path, AccessFs.READ_DIR
    with suppress(FileNotFoundError, PermissionError, RefusedError):
        for name, _, _ in nofollow.list_folder(path):
            yield from _around_hidden(scope, path / name, access, allowed)


def _add_rule(ruleset: kernel.RulesetFd, path: Path, access: AccessFs) -> None:
    try:
        with nofollow.open_folder(path.parent) as folder:
            target = os.open(path.name or ".", os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
    except (FileNotFoundError, PermissionError, RefusedError):
        return
    try:
        mode = os.fstat(target).st_mode
        access = access if stat.S_ISDIR(mode) else access & _ON_FILES
        if access and not stat.S_ISLNK(mode):
            kernel.add_rule(ruleset, kernel.PathBeneathAttr(allowed_access=access, parent_fd=target))
    finally:
        os.close(target)
