"""The kernel's own fence around a command.

The broker opens and changes files for the command, so this allows little more than running programs. A
way of writing that the broker does not know is thereby denied, on every version of Landlock.
"""

import glob
import os
import stat
from pathlib import Path

import py_landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope
from py_landlock.prctl import set_no_new_privs

from hardwon.errors import RefusedError
from hardwon.guard import nofollow
from hardwon.guard.confinement import Confinement

_SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /usr /opt /nix/store
    /etc/ld.so.* /etc/ld-musl-* /etc/alternatives /etc/*-release /etc/debian_version
    /etc/localtime /etc/timezone /etc/locale.alias /etc/fonts /etc/terminfo
    /etc/passwd /etc/group /etc/nsswitch.conf /etc/mime.types /etc/magic
    /etc/python3* /etc/perl /etc/java* /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/crypto-policies
    /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /dev/zero /dev/random /dev/urandom
"""
_NETWORK = """
    /etc/resolv.conf /etc/hosts /etc/host.conf /etc/gai.conf /etc/services /etc/protocols
    /etc/ssl/certs /etc/ssl/cert.pem /etc/ca-certificates /etc/pki/ca-trust /etc/pki/tls/certs
    /var/lib/ca-certificates
"""

# From these versions the kernel can keep a command's signals, and its Unix sockets, to itself.
SIGNAL_ABI, UNIX_SOCKET_ABI = 6, 9
# py-landlock has no name for this right.
_RESOLVE_UNIX = 1 << 16
_RUN = AccessFs.READ_FILE | AccessFs.EXECUTE


def version() -> int:
    try:
        return int(py_landlock.get_abi_version())
    except py_landlock.LandlockError as error:
        raise RefusedError(f"Linux 5.14 or later, with Landlock enabled, is needed ({error})") from None


def system_paths(confinement: Confinement) -> Confinement:
    """What every command may read."""
    patterns = (_SYSTEM + _NETWORK if confinement.network else _SYSTEM).split()
    return confinement.for_system(Path(match) for pattern in patterns for match in glob.glob(pattern))


def restrict(confinement: Confinement, system: Confinement, abi: int) -> None:
    """Binds this process, and those that it starts, for good."""
    # py-landlock's own builder follows links when it adds a rule, so this uses the calls beneath it.
    known = py_landlock.ABIVersion(abi)
    ruleset = py_landlock.create_ruleset(
        py_landlock.RulesetAttr(
            handled_access_fs=int(get_supported_fs(known)) | (_RESOLVE_UNIX if abi >= UNIX_SOCKET_ABI else 0),
            handled_access_net=0 if confinement.network else get_supported_net(known),
            scoped=get_supported_scope(known),
        )
    )
    for path in (*system.read, *confinement.read):
        _add_rule(ruleset, path, _RUN)
    for path in confinement.write:
        _add_rule(ruleset, path, _RUN | AccessFs.MAKE_SOCK)
    set_no_new_privs()
    py_landlock.restrict_self(ruleset, None)
    os.close(ruleset)


def _add_rule(ruleset: py_landlock.RulesetFd, path: Path, access: AccessFs) -> None:
    try:
        with nofollow.open_folder(path.parent) as folder:
            target = os.open(path.name or ".", os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
    except (FileNotFoundError, PermissionError, RefusedError):
        return
    try:
        mode = os.fstat(target).st_mode
        access = access if stat.S_ISDIR(mode) else access & _RUN
        if not stat.S_ISLNK(mode):
            py_landlock.add_rule(
                ruleset, py_landlock.PathBeneathAttr(allowed_access=access, parent_fd=target)
            )
    finally:
        os.close(target)
