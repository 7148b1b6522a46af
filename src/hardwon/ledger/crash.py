"""Named points at which a test can have the process killed, through HARDWON_CRASH_AT."""

import os
import signal
from typing import Literal

Point = Literal[
    "before-commit",
    "after-commit",
    "after-rename",
    "before-copy",
    "after-copy",
    "before-curation",
    "after-curation",
    "after-brain-copy",
    "during-backup",
    "after-backup",
    "after-upgrade",
    "after-import",
    "after-stamp",
    "after-migration",
    "before-turn-commit",
    "after-intent",
    "after-effect",
    "after-delivery",
    "after-closing",
    "after-moving",
]


def crash_point(name: Point) -> None:
    if os.environ.get("HARDWON_CRASH_AT") == name:
        os.kill(os.getpid(), signal.SIGKILL)
