"""The workspaces that a server was started with, or has made. No request can name any other."""

import os
import shutil
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Self

from hardwon.errors import HardwonError, InputError
from hardwon.memory.knowledge import slug
from hardwon.progress import say
from hardwon.schedules.watch import stop_delivering
from hardwon.text.reading import read_text
from hardwon.workspace import Workspace

# In the server's own folder: the names of the workflows that its console has made. Other workspaces that
# lie there, such as a copy, are not served unasked, since serving one runs its schedules.
MADE_HERE = ".hardwon-workflows"
_LONGEST_NAME = 60


class NotServedError(HardwonError):
    """The name is not that of a served workspace."""


@dataclass
class Served:
    """By name, which comes from the folder's. One that cannot be opened is tried again when asked for."""

    folders: dict[str, Path] = field(default_factory=dict)
    # Where new workflows are made. With none, the console makes none.
    home: Path | None = None
    on_made: Callable[[Path], None] = lambda _: None
    _opened: dict[str, Workspace] = field(default_factory=dict)
    _making: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def at(cls, home: Path) -> Self:
        """The workflows that were made in this folder, and are still there."""
        home = home.expanduser().resolve()
        names = read_text(home / MADE_HERE).splitlines() if (home / MADE_HERE).is_file() else []
        served = cls.of([home / name for name in map(str.strip, names) if name and (home / name).is_dir()])
        served.home = home
        return served

    @classmethod
    def of(cls, folders: Sequence[Path]) -> Self:
        served = cls()
        for folder in dict.fromkeys(one.expanduser().resolve() for one in folders):
            stem = _name_in(folder.name) or "workflow"
            names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
            served.folders[next(name for name in names if name not in served.folders)] = folder
        for one in served.states():
            if one["error"]:
                say(f"{one['name']} cannot be opened: {one['error']}")
        return served

    def make(self, title: str, write: Callable[[Path], object]) -> str:
        """Has `write` fill a new folder, and serves that. Gives its name. A failure leaves nothing behind."""
        if self.home is None:
            raise InputError("This server was started with its workflows, and makes no new one.")
        name = _name_in(title)
        if not name or len(name) > _LONGEST_NAME:
            raise InputError(f"Give the workflow a name, of up to {_LONGEST_NAME} letters or digits.")
        folder = self.home / name
        with self._making:
            if name in self.folders or os.path.lexists(folder):
                raise InputError(f'The name "{name}" is taken. Choose another.')
            folder.mkdir()
            try:
                write(folder)
                with (self.home / MADE_HERE).open("a", encoding="utf-8") as listed:
                    listed.write(f"\n{name}" if listed.tell() else name)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            # A new dict, since other threads may be going through the old one.
            self.folders = self.folders | {name: folder}
        self.on_made(folder)
        return name

    def get(self, name: str) -> Workspace:
        """By its name, or by its folder's whole path."""
        known = next((key for key, folder in self.folders.items() if name in (key, str(folder))), None)
        if known is None:
            raise NotServedError(
                f'No workspace "{name:.100}" is served. These are: {", ".join(self.folders) or "none"}.'
            )
        if known not in self._opened:
            try:
                workspace = Workspace.open(self.folders[known])
                # The first use of its database migrates it.
                workspace.version()
            except OSError as error:
                raise HardwonError(str(error)) from None
            self._opened.setdefault(known, workspace)
        return self._opened[known]

    def states(self) -> list[dict[str, str | None]]:
        found: list[dict[str, str | None]] = []
        for name, folder in self.folders.items():
            found.append({"name": name, "path": str(folder), "error": None})
            try:
                self.get(name)
            except HardwonError as error:
                found[-1]["error"] = str(error)
        return found

    def close(self) -> None:
        for workspace in self._opened.values():
            stop_delivering(workspace)
            workspace.close()


def _name_in(title: str) -> str:
    return slug(title.replace("#", " ").replace("+", " "))
