"""The command line: parse, call, present."""

import os
import sys

from hardwon.cli import (
    ask,
    brain,
    build,
    history,
    knowledge,
    mcp,
    mcp_login,
    migrate,
    operations,
    pad,
    pad_eval,
    plan,
    pulse,
    registry,
    report,
    runs,
    schedules,
    scores,
    serve,
    setup,
    tables,
    upkeep,
    worker,
    write_back,
)
from hardwon.cli.command import app
from hardwon.errors import message_of
from hardwon.progress import say
from hardwon.run.launcher import leave_if_interrupted

__all__ = [
    "app",
    "ask",
    "brain",
    "build",
    "history",
    "knowledge",
    "main",
    "mcp",
    "mcp_login",
    "migrate",
    "operations",
    "pad",
    "pad_eval",
    "plan",
    "pulse",
    "registry",
    "report",
    "runs",
    "schedules",
    "scores",
    "serve",
    "setup",
    "tables",
    "upkeep",
    "worker",
    "write_back",
]


def main() -> None:
    try:
        app(prog_name="hardwon")
    except OSError as error:
        say(message_of(error))
        sys.exit(1)
    except SystemExit as ending:
        leave_if_interrupted(int(ending.code or 0))
        raise
    finally:
        _drop_unwritable_output()


def _drop_unwritable_output() -> None:
    """Python would try it once more on its way out, and print a traceback."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
