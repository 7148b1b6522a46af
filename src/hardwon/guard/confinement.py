"""What one command may reach, and the rule for paths that the file tools and both sandboxes share."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hardwon.secret_files import is_secret_entry


@dataclass(frozen=True)
class Confinement:
    """Paths are absolute and resolved, and need not exist. Writing implies reading.

    The longest path that matches decides, and a granted path wins a tie with a hidden one. Secret files
    below a granted path are hidden too.
    """

    read: tuple[Path, ...]
    write: tuple[Path, ...]
    hidden: tuple[Path, ...]
    workspace: Path
    network: bool
    # The folders in `write` that hold only what the step made, so that nothing in them is secret from it.
    own: tuple[Path, ...] = ()

    def may_read(self, path: Path) -> bool:
        return ".." not in path.parts and self.allows(str(path), write=False)

    def may_write(self, path: Path) -> bool:
        return ".." not in path.parts and self.allows(str(path), write=True)

    def allows(self, path: str, *, write: bool, is_secret: Callable[[str], bool] = is_secret_entry) -> bool:
        """The rule itself. It works on text, since it is asked for each file that a command opens."""
        granted, below = self._writable if write else self._readable, []
        while path not in granted:
            if path in ("/", "") or self._is_hidden(path):
                return False
            below.append(path)
            path = path.rpartition("/")[0] or "/"
        return path in self._own or not any(map(is_secret, below))

    def may_hide(self, path: str) -> bool:
        """False if this entry can be read wherever its folder can. It is quicker than the whole rule."""
        return self._is_hidden(path) or is_secret_entry(path)

    def hidden_inside(self, folder: Path) -> list[Path]:
        """The hidden paths below `folder`."""
        start = _folded(os.path.join(folder, ""))
        return [path for path in self.hidden if _folded(str(path)).startswith(start)]

    def for_system(self, paths: Iterable[Path]) -> "Confinement":
        """Reading of the system's `paths`, less the workspace and the home folder if they lie there."""
        private = (self.workspace, home_folder())
        read = tuple(path for path in map(Path.resolve, paths) if path not in private)
        return replace(self, read=read, write=(), own=(), hidden=(*self.hidden, *private))

    def _is_hidden(self, path: str) -> bool:
        """A hidden name with a dot also covers its extensions, such as db.sqlite-wal and .env.local."""
        folder, _, found = _folded(path).rpartition("/")
        return folder in self._hidden_names and any(
            found == name or ("." in name and found.startswith((f"{name}-", f"{name}.")))
            for name in self._hidden_names[folder]
        )

    @cached_property
    def _hidden_names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for path in self.hidden:
            folder, _, name = _folded(str(path)).rpartition("/")
            names.setdefault(folder, []).append(name)
        return names

    @cached_property
    def _readable(self) -> frozenset[str]:
        return frozenset(map(str, (*self.read, *self.write)))

    @cached_property
    def _writable(self) -> frozenset[str]:
        return frozenset(map(str, self.write))

    @cached_property
    def _own(self) -> frozenset[str]:
        return frozenset(map(str, self.own))


def home_folder() -> Path:
    # Path.home() fails for a container's user who has no name.
    return Path(os.path.expanduser("~")).resolve()


def _folded(path: str) -> str:
    # On a Mac's usual file system, .ENV opens .env.
    return path.casefold() if sys.platform == "darwin" else path
