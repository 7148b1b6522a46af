"""The browsers that are signed in. A session counts only while its file is in the data folder.

So a sign-out outlasts a restart, and holds at once on every server that shares that folder. A server that
does not share it never knew the session.
"""

import hashlib
import hmac
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from hardwon.ledger.disk import place
from hardwon.machine import data_folder

# Longer than any kind of session lasts.
_SECONDS_KEPT = 100 * 24 * 3600


@dataclass(frozen=True)
class Sessions:
    """A new `secret` ends them all. A file's name is of no use as a cookie."""

    secret: str = field(repr=False)
    seconds: int

    def begin(self) -> str:
        session = secrets.token_urlsafe(24)
        self._folder.mkdir(exist_ok=True)
        for file in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if _age(file) > _SECONDS_KEPT:
                    file.unlink()
        self._file(session).touch()
        return session

    def is_open(self, session: str) -> bool:
        try:
            return _age(self._file(session)) <= self.seconds
        except FileNotFoundError:
            return False

    def end(self, session: str) -> None:
        place(self._file(session), None)

    @cached_property
    def _folder(self) -> Path:
        return data_folder() / "sessions"

    def _file(self, session: str) -> Path:
        mark = hmac.new(self.secret.encode(), session.encode(errors="replace"), hashlib.sha256)
        return self._folder / mark.hexdigest()


def _age(file: Path) -> float:
    return time.time() - file.stat().st_mtime
