"""The workspaces that a server was started with. No request can name any other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Self

from hardwon.errors import HardwonError
from hardwon.memory.knowledge import slug
from hardwon.progress import say
from hardwon.schedules.watch import stop_delivering
from hardwon.workspace import Workspace


class NotServedError(HardwonError):
    """The name is not that of a served workspace."""


@dataclass
class Served:
    """By name, which comes from the folder's. One that cannot be opened is tried again when asked for."""

    folders: dict[str, Path] = field(default_factory=dict)
    _opened: dict[str, Workspace] = field(default_factory=dict)

    @classmethod
    def of(cls, folders: Sequence[Path]) -> Self:
        served = cls()
        for folder in dict.fromkeys(one.expanduser().resolve() for one in folders):
            stem = slug(folder.name.replace("#", " ").replace("+", " ")) or "workflow"
            names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
            served.folders[next(name for name in names if name not in served.folders)] = folder
        for one in served.states():
            if one["error"]:
                say(f"{one['name']} cannot be opened: {one['error']}")
        return served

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
