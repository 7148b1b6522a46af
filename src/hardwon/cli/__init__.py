"""The command line: parse, call, present."""

from hardwon.cli import (
    brain,
    build,
    history,
    knowledge,
    mcp,
    migrate,
    pad,
    plan,
    pulse,
    registry,
    report,
    runs,
    serve,
    setup,
    tables,
    upkeep,
)
from hardwon.cli.command import app
from hardwon.runtime.child import leave_if_interrupted

__all__ = [
    "app",
    "brain",
    "build",
    "history",
    "knowledge",
    "main",
    "mcp",
    "migrate",
    "pad",
    "plan",
    "pulse",
    "registry",
    "report",
    "runs",
    "serve",
    "setup",
    "tables",
    "upkeep",
]


def main() -> None:
    try:
        app(prog_name="hardwon")
    except SystemExit as ending:
        leave_if_interrupted(int(ending.code or 0))
        raise
