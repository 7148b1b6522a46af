"""Where things are in a workspace, and which of its files have history."""

import os
from collections.abc import Iterator
from pathlib import Path

SETTINGS = "workflow.json"
PLAN = "planning/plan.json"
STEP_CONFIG = "planning/step_config.json"
VARIABLES = "variables/variables.json"
TABLES = "db/schema.json"
CONTRACT = "db/README.md"
SECRETS = ".env"
DEFAULT_GROUP = "default"

STORES = ("db", "knowledgebase", "learnings")
AUTHORED = (SETTINGS, "soul", "planning", "variables", "code", "reports")


def copy_of(table: str) -> str:
    return f"db/{table}.json"


def files_with_history(root: Path) -> Iterator[str]:
    yield SETTINGS
    for top in (*AUTHORED, *STORES):
        for folder, folders, names in os.walk(root / top):
            folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
            prefix = Path(folder).relative_to(root).as_posix()
            for name in names:
                if (
                    name.isprintable()
                    and not name.startswith(".")
                    and (top != "db" or name.endswith(".json"))
                ):
                    yield f"{prefix}/{name}"
