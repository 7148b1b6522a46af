"""Writes a confinement as a profile for macOS's sandbox-exec."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from hardwon.guard import git_settings
from hardwon.guard.confinement import Confinement
from hardwon.secret_files import DOCKER_SETTINGS, GIT_SETTINGS, NAMES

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
        # Git does not run without its settings, and a profile cannot give it a stand-in.
        *(
            f"(allow file-read* (literal {_quoted(str(folder / '.git/config'))}))"
            for folder in confinement.read
            if confinement.may_read(folder / ".git") and git_settings.is_all_public(f"{folder}/.git/config")
        ),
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
            filters.append(_unless(f"^{_literal(hidden)}([-./].*)?$"))
        if path not in scope.own:
            filters.append(
                _unless(f"^{_literal(path)}(/.*)?/({NAMES}|{GIT_SETTINGS}|{DOCKER_SETTINGS})(/.*)?$")
            )
        yield f"(allow {operations} (require-all {' '.join(filters)}))"


def _unless(pattern: str) -> str:
    return f"(require-not (regex {_quoted(pattern)}))"


def _literal(path: Path) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", str(path))


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
