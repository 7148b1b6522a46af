"""The command line: parse, call, present."""

from hardwon.cli import (
    brain,
    build,
    history,
    knowledge,
    mcp,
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
)
from hardwon.cli.command import app
from hardwon.run.launcher import leave_if_interrupted

__all__ = [
    "app",
    "brain",
    "build",
    "history",
    "knowledge",
    "main",
    "mcp",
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
]


def main() -> None:
    try:
        app(prog_name="hardwon")
    except SystemExit as ending:
        leave_if_interrupted(int(ending.code or 0))
        raise
