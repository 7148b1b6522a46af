"""The one definition of a secret file, for a step's tools and commands, sources, history and backups."""

import os
import re
import stat
from pathlib import Path

# Both patterns keep to the syntax that macOS's sandbox reads too.
# A folder with one of these names is secret with all that it holds.
NAMES = (
    r"\.env([-._][^/]*)?|\.envrc|\.envs|\.secrets|\.ssh|\.aws|\.azure|\.gnupg|\.kube"
    r"|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.htpasswd|\.git-credentials|\.vault-token|oauth\.sqlite3"
    r"|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|secrets\.toml|[^/]*\.(env|p12|pfx|tfstate|tfstate\.backup)"
)
GIT_SETTINGS = r"\.git/((modules|worktrees)/.+/)?config(\.worktree)?"
DOCKER_SETTINGS = r"\.docker/config\.json"

_NAME = re.compile(NAMES, re.IGNORECASE)
_GIT = re.compile(f"/{GIT_SETTINGS}$", re.IGNORECASE)
_DOCKER = re.compile(f"/{DOCKER_SETTINGS}$", re.IGNORECASE)
_HOLDER = re.compile(r"/(\.docker|\.git(/(modules|worktrees)(/.+)?)?)$", re.IGNORECASE)
_SAMPLES = (".example", ".sample", ".template", ".dist")
_KEY_SUFFIXES, _KEY_MARK, _KEY_BYTES = (".pem", ".key"), b"PRIVATE KEY-----", 2**16


def is_secret(path: Path, inside: Path) -> bool:
    """Whether `path` is secret to one who named `inside`, which is that path or a folder above it.

    What was named exactly is not secret.
    """
    below = (path, *path.parents)[: len(path.relative_to(inside).parts)]
    return any(is_secret_entry(os.path.abspath(entry)) for entry in below)


def is_secret_entry(path: str) -> bool:
    """Whether the file or folder at this absolute path is secret, whatever the folders above it are."""
    name = path.rpartition("/")[2].lower()
    if _NAME.fullmatch(name):
        return not name.endswith(_SAMPLES)
    if name.startswith("config"):
        return is_git_settings(path) or bool(_DOCKER.search(path))
    return name.endswith(_KEY_SUFFIXES) and _holds_private_key(path)


def is_git_settings(path: str) -> bool:
    return bool(_GIT.search(path))


def makes_secret(folder: str) -> bool:
    """Whether a file can be secret only because of where it lies in this folder, as in .git."""
    return bool(_HOLDER.search(folder))


def _holds_private_key(path: str) -> bool:
    """Certificates and slides have the same suffixes."""
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode):
            return False
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            return _KEY_MARK in file.read(_KEY_BYTES)
    except (OSError, ValueError):
        return False
