"""What one command may reach, and the rule for paths that the file tools and both kernels share."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Confinement:
    """Paths are absolute and resolved, and need not exist. Writing implies reading.

    The longest path that matches decides, and a granted path wins a tie with a hidden one.
    """

    read: tuple[Path, ...]
    write: tuple[Path, ...]
    hidden: tuple[Path, ...]
    workspace: Path
    network: bool

    def may_read(self, path: Path) -> bool:
        return self._allows((*self.read, *self.write), path)

    def may_write(self, path: Path) -> bool:
        return self._allows(self.write, path)

    def hidden_inside(self, folder: Path) -> list[Path]:
        """The hidden paths below `folder`, which keep it from being granted whole."""
        parts = _folded(folder)
        return [path for path in self.hidden if _folded(path)[:-1][: len(parts)] == parts]

    def for_system(self, paths: Iterable[Path]) -> "Confinement":
        """Reading of the system's `paths`, less the workspace and the home folder if they lie there."""
        private = (self.workspace, home_folder())
        read = tuple(path for path in map(Path.resolve, paths) if path not in private)
        return replace(self, read=read, write=(), hidden=(*self.hidden, *private))

    def _allows(self, granted: Iterable[Path], path: Path) -> bool:
        depth = max((len(root.parts) for root in granted if path.is_relative_to(root)), default=0)
        if not depth or ".." in path.parts:
            return False
        return not any(len(hidden.parts) > depth and _covers(hidden, path) for hidden in self.hidden)


def home_folder() -> Path:
    # Path.home() fails for a container's user who has no name.
    return Path(os.path.expanduser("~")).resolve()


def _covers(hidden: Path, path: Path) -> bool:
    """A hidden name with a dot also covers its extensions, such as db.sqlite-wal and .env.local."""
    (*folder, name), parts = _folded(hidden), _folded(path)
    if len(parts) <= len(folder) or parts[: len(folder)] != tuple(folder):
        return False
    found = parts[len(folder)]
    return found == name or ("." in name and found.startswith((f"{name}-", f"{name}.")))


def _folded(path: Path) -> tuple[str, ...]:
    # On a Mac's usual file system, .ENV opens .env.
    return tuple(part.casefold() for part in path.parts) if sys.platform == "darwin" else path.parts
