"""What a running command may do with a path: its grant, the system's files, and what it has made itself."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from hardwon.guard import git_settings
from hardwon.guard.confinement import Confinement
from hardwon.guard.linux.caller import Entry
from hardwon.secret_files import is_git_settings, is_secret_entry, makes_secret

# Files with no path, which a command can reach only through descriptors that it holds.
_NAMELESS = ("pipe:[", "/memfd:")


class Access:
    def __init__(self, confinement: Confinement, system: Confinement) -> None:
        self._grant, self._system = confinement, system
        # multiprocessing keeps its locks there, among the files of other programs.
        self._shared_memory = os.path.realpath("/dev/shm")
        self._made: dict[str, int] = {}

    def may_read(self, path: str) -> bool:
        return (
            self._grant.allows(path, write=False, is_secret=self._is_secret)
            or self._system.allows(path, write=False)
            or path == os.devnull
            or self._is_outside_any_folder(path)
        )

    def may_write(self, path: str) -> bool:
        return self._grant.allows(path, write=True, is_secret=self._is_secret) or self._is_outside_any_folder(
            path
        )

    def may_replace(self, entry: Entry) -> bool:
        """Whether it may create, remove or rename what has this name."""
        folder = os.path.dirname(entry.path)
        if folder == self._shared_memory and (entry.status is None or self._is_its_own(entry.path)):
            return True

        def is_secret(path: str) -> bool:
            return (entry.status is not None or path != entry.path) and self._is_secret(path)

        return all(self._grant.allows(path, write=True, is_secret=is_secret) for path in (folder, entry.path))

    def may_move(self, source: Entry, target: Entry) -> bool:
        """A folder takes along all that it holds, and what is hidden in it must stay hidden."""
        if not (source.status and stat.S_ISDIR(source.status.st_mode)):
            return True
        old, new, grant = Path(source.path), Path(target.path), self._grant
        if grant.hidden_inside(old) or grant.hidden_inside(new):
            return False
        if any(map(old.is_relative_to, grant.own)):
            return True
        could_show = (
            makes_secret(source.path)
            or any(map(new.is_relative_to, grant.own))
            or any(path.is_relative_to(new) for path in (*grant.read, *grant.write))
        )
        return not could_show or not any(
            self._is_secret(f"{folder}/{name}")
            for folder, inner, names in os.walk(old)
            for name in inner + names
        )

    def is_listed(self, path: str) -> bool:
        """Whether this entry is shown in the listing of a folder that may be read."""
        return not self._system.may_hide(path) or self.may_read(path)

    def has_stand_in(self, path: str) -> bool:
        """Whether this is a repository's settings, closed only for the credentials that it may hold."""
        return is_git_settings(path) and self._grant.allows(
            path, write=False, is_secret=lambda one: one != path and self._is_secret(one)
        )

    def made(self, path: str, status: os.stat_result) -> None:
        self._made[path] = status.st_ino

    def forget(self, path: str) -> None:
        self._made.pop(path, None)

    def clear_shared_memory(self) -> None:
        for path in self._made:
            if os.path.dirname(path) == self._shared_memory and self._is_its_own(path):
                with suppress(OSError):
                    (os.rmdir if stat.S_ISDIR(os.lstat(path).st_mode) else os.unlink)(path)

    def _is_secret(self, path: str) -> bool:
        if not is_secret_entry(path) or self._is_its_own(path):
            return False
        return not (is_git_settings(path) and git_settings.is_all_public(path))

    def _is_outside_any_folder(self, path: str) -> bool:
        return path.startswith(_NAMELESS) or (
            os.path.dirname(path) == self._shared_memory and self._is_its_own(path)
        )

    def _is_its_own(self, path: str) -> bool:
        try:
            return path in self._made and os.lstat(path).st_ino == self._made[path]
        except OSError:
            return False
