"""Where things are in a workspace, and which of its files have history."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hardwon.secret_files import is_secret_entry

SETTINGS = "workflow.json"
PLAN = "planning/plan.json"
STEP_CONFIG = "planning/step_config.json"
VARIABLES = "variables/variables.json"
TABLES = "db/schema.json"
CONTRACT = "db/README.md"
BACKUPS = "db/migrations/.backups"
SOUL = "soul/soul.md"
NOTES = "knowledgebase/notes"
NOTES_INDEX = f"{NOTES}/_index.json"
SKILL = "learnings/_global/SKILL.md"
REFERENCES = "learnings/_global/references"
REPORT = "reports/report_plan.md"
SECRETS = ".env"
STATE_FOLDER = ".hardwon"
RUNS = "runs"
DEFAULT_GROUP = "default"

STORES = ("db", "knowledgebase", "learnings")
AUTHORED = (SETTINGS, "soul", "planning", "variables", "code", "reports")


def copy_of(table: str) -> str:
    return f"db/{table}.json"


def files_with_history(root: Path) -> Iterator[str]:
    yield SETTINGS
    for top in (*AUTHORED, *STORES):
        for path in files_under(root, top):
            if path != NOTES_INDEX and (top != "db" or path.endswith(".json")):
                yield path


def files_under(root: Path, top: str) -> Iterator[str]:
    """Paths from the root, less hidden files, secret files and links."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(root / top) as found:
        for entry in found:
            is_hidden = entry.name.startswith((".", "__pycache__")) or is_secret_entry(entry.path)
            if entry.name.isprintable() and not is_hidden:
                if entry.is_dir(follow_symlinks=False):
                    yield from files_under(root, f"{top}/{entry.name}")
                elif entry.is_file(follow_symlinks=False):
                    yield f"{top}/{entry.name}"


def shown(root: Path, path: Path) -> str:
    """A path as a model or a person is told it."""
    return str(path.relative_to(root) if path.is_relative_to(root) else path)
