"""The command line: parse, call, present."""

from hardwon.cli import history, runs, setup, tables
from hardwon.cli.command import app

__all__ = ["app", "history", "main", "runs", "setup", "tables"]


def main() -> None:
    app(prog_name="hardwon")
