"""The command line: parse, call, present."""

from hardwon.cli import history, knowledge, runs, setup, tables
from hardwon.cli.command import app

__all__ = ["app", "history", "knowledge", "main", "runs", "setup", "tables"]


def main() -> None:
    app(prog_name="hardwon")
