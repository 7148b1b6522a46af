"""The part of a repository's .git/config that holds no credential. Git does not run without that file."""

import re
from pathlib import Path

from hardwon.errors import RefusedError
from hardwon.guard import nofollow

_PUBLIC = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks"
    r"|autocrlf|safecrlf|eol|worktree|sparsecheckout|sparsecheckoutcone|quotepath|longpaths|hookspath)"
    r"|(extensions|index|init|pull|fetch|gc|color|advice|status)\.\w+"
    r"|user\.(name|email)|commit\.gpgsign|push\.(default|autosetupremote)|lfs\.repositoryformatversion"
    r"|branch\.(remote|pushremote|merge|rebase|vscode-merge-base)|submodule\.(url|active)"
    r"|remote\.(url|pushurl|fetch|push|mirror|tagopt|promisor|partialclonefilter)"
)
_SECTION = re.compile(r'\[([\w-]+)(?: "[^"@:]*")?\]')
_SETTING = re.compile(r"([\w-]+)\s*(=[^#;]*)?")
# An address's user, password and query. SSH's usual user is no secret.
_CREDENTIALS = re.compile(r"(?<=://)(?!git@)\S*@|\?.*")
_MAX_BYTES = 2**20


def public_part(path: str) -> bytes:
    """Only settings that are known to be harmless are kept."""
    return _public(nofollow.read_bytes(Path(path), _MAX_BYTES))


def is_all_public(path: str) -> bool:
    try:
        content = nofollow.read_bytes(Path(path), _MAX_BYTES)
    except (OSError, RefusedError):
        return False
    return _public(content).split() == content.split()


def _public(content: bytes) -> bytes:
    kept, section = [], ""
    for line in content.decode(errors="surrogateescape").split("\n"):
        if line.lstrip().startswith("["):
            heading = _SECTION.fullmatch(line.strip())
            section = heading[1] if heading else ""
            if heading:
                kept.append(line)
        elif (found := _SETTING.fullmatch(line.strip())) and _PUBLIC.fullmatch(
            f"{section}.{found[1]}".lower()
        ):
            kept.append(_CREDENTIALS.sub("", line).rstrip("\\"))
    return "".join(f"{line}\n" for line in kept).encode(errors="surrogateescape")
