"""Keeps databases, transcripts and backups from the machine's other users."""

import stat
from contextlib import suppress
from pathlib import Path


def make_private(root: Path, *names: str) -> None:
    """Takes away all access but the owner's, and that of a group which may write in `root` itself.

    Such a group, as a fleet's workers are, could replace these anyway. What is missing is passed over, and so
    is what belongs to another member of the group.
    """
    shut = stat.S_IRWXO if root.stat().st_mode & stat.S_IWGRP else stat.S_IRWXO | stat.S_IRWXG
    for name in names:
        with suppress(OSError):
            if (mode := stat.S_IMODE((root / name).stat().st_mode)) & shut:
                (root / name).chmod(mode & ~shut)


def private_folder(root: Path, name: str) -> Path:
    (root / name).mkdir(exist_ok=True)
    make_private(root, name)
    return root / name
