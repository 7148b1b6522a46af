"""Writes a confinement as a profile for macOS's sandbox-exec."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from hardwon.guard.confinement import Confinement

_SYSTEM = """
    /bin /sbin /usr /opt /nix/store /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes
    /Library/Apple /Library/Frameworks /Library/Developer/CommandLineTools /Applications/Xcode.app
    /private/var/db/dyld /private/var/db/timezone /private/var/select /private/etc/passwd /private/etc/group
    /private/etc/apache2/mime.types /private/etc/ssl/openssl.cnf /dev/zero /dev/random /dev/urandom
"""
_NETWORK = """
    /private/etc/hosts /private/etc/resolv.conf /private/etc/services /private/etc/protocols
    /private/etc/ssl/cert.pem /private/etc/ssl/certs
"""
_ALWAYS = """(version 1)
(deny default)
(allow process-fork process-exec file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read-data (literal "/"))
(allow file-read-data file-write-data (literal "/dev/null") (subpath "/dev/fd"))"""
_ONLINE = """(allow system-socket)
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow mach-lookup (global-name "com.apple.trustd.agent"))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd"))"""


def confined_argv(confinement: Confinement, argv: Sequence[str]) -> list[str]:
    return ["/usr/bin/sandbox-exec", "-p", profile(confinement), "--", *argv]


def profile(confinement: Confinement) -> str:
    system = confinement.for_system(
        map(Path, (_SYSTEM + _NETWORK if confinement.network else _SYSTEM).split())
    )
    rules = [
        _ALWAYS,
        *([_ONLINE] if confinement.network else []),
        *_allow("file-read* file-map-executable", system, system.read),
        *_allow("file-read* file-map-executable", confinement, confinement.read + confinement.write),
        *_allow("file-write*", confinement, confinement.write),
        # Renaming a folder would carry what is hidden in it out from under its rule.
        *(
            f"(deny file-write-unlink (literal {_quoted(str(folder))}))"
            for folder in sorted({folder for hidden in confinement.hidden for folder in hidden.parents})
            if confinement.may_write(folder)
        ),
    ]
    return "\n".join(rules) + "\n"


def _allow(operations: str, scope: Confinement, paths: Iterable[Path]) -> Iterable[str]:
    for path in paths:
        filters = [f"(subpath {_quoted(str(path))})"]
        for hidden in scope.hidden_inside(path):
            literal = re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", str(hidden))
            filters.append(f"(require-not (regex {_quoted(f'^{literal}([-./].*)?$')}))")
        yield f"(allow {operations} (require-all {' '.join(filters)}))"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
