"""What Hardwon asks of a command's supervisor, and what it is told back."""

from dataclasses import dataclass
from pathlib import Path

from hardwon.guard.confinement import Confinement
from hardwon.guard.quota import Quota


@dataclass(frozen=True)
class Request:
    argv: tuple[str, ...]
    cwd: Path
    env: dict[str, str]
    confinement: Confinement | None
    quota: Quota
    # The newest version of Landlock whose features may be used.
    newest_abi: int


@dataclass(frozen=True)
class Ending:
    """It is sent once the command, and all that it started, are gone."""

    exit_code: int
    passed_limit: str | None = None
    # Why the command could not be confined, and so never ran.
    refusal: str | None = None
