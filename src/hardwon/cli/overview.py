"""What `hardwon --help` shows: examples first, then the commands by task."""

import re
from typing import Any

from typer.core import TyperGroup

EXAMPLES = {
    "hardwon serve": "all of it in a browser",
    "hardwon init desk --from tickets.xlsx --answer Queue": "a workflow from a sheet",
    "hardwon run": "answer its new items",
    "hardwon db export tickets review.xlsx": "review them in a sheet",
    "hardwon db upsert tickets review.xlsx --confirm": "keep what you reviewed",
    "hardwon score": "see how right it is",
}
EXAMPLE_LINES = [f"{example:<53}# {purpose}" for example, purpose in EXAMPLES.items()]
TASKS = {
    "Start": ("serve", "init", "demo", "doctor"),
    "Run": ("run", "ask", "inbox", "answer", "runs", "show", "resume", "cancel"),
    "Review and improve": ("db", "score", "accuracy", "learn", "report", "pulse"),
    "Change a workflow": ("build", "plan", "check", "prompt", "log", "diff", "undo"),
    "Keep knowledge": ("note", "learning", "kb", "search", "why", "registry", "brain"),
    "Keep instructions lean": ("health", "consolidate", "no-loss", "tidy"),
    "Connect": ("write-back", "asks", "token", "mcp-login", "mcp-logout", "mcp"),
    "Operate": ("schedules", "alerts", "worker", "backup", "restore", "prune", "move-db", "migrate"),
    "Think": ("pad", "pad-eval"),
}


class CommandsByTask(TyperGroup):
    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        super().format_help_text(ctx, formatter)
        with formatter.section("Examples"):
            for line in EXAMPLE_LINES:
                formatter.write(f"  {line}\n")

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for task, names in TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), self._first_sentence(name)) for name in names])

    def _first_sentence(self, name: str) -> str:
        return re.split(r"(?<=\.)\s", " ".join((self.commands[name].help or "").split()))[0]
