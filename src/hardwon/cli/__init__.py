"""The command line: parse, call, present."""

from hardwon.cli import history, knowledge, plan, runs, setup, tables, upkeep
from hardwon.cli.command import app

__all__ = ["app", "history", "knowledge", "main", "plan", "runs", "setup", "tables", "upkeep"]


def main() -> None:
    app(prog_name="hardwon")
