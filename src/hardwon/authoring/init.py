"""Starts a workspace from a template."""

import json
from pathlib import Path

from hardwon.errors import InputError, did_you_mean, some
from hardwon.ledger.legacy.tables import BACKUPS
from hardwon.stores.copies import contract
from hardwon.stores.declarations import parse_tables
from hardwon.stores.layout import CONTRACT, SETTINGS, TABLES

TEMPLATES = Path(__file__).parents[1] / "templates"
_FOLDERS = ("planning/steps", "knowledgebase/notes", "learnings/_global/references", "code/shared", "reports")
_IGNORED = (
    ".hardwon/",
    "runs/",
    ".env",
    "db/db.sqlite*",
    "db/.*",
    f"{BACKUPS}/",
    "db/*.json",
    "!db/schema.json",
)


def template_names() -> list[str]:
    return sorted(folder.name for folder in TEMPLATES.iterdir() if (folder / SETTINGS).exists())


def init(folder: Path, template: str) -> list[str]:
    """A template is laid over the blank one. Gives the files written; overwrites none."""
    if template not in template_names():
        raise InputError(f'There is no template "{template}".' + did_you_mean(template, template_names()))
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the workspace.")
    files = {
        path.relative_to(TEMPLATES / name).as_posix(): path.read_bytes()
        for name in ("blank", template)
        for path in sorted((TEMPLATES / name).rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    settings = {"name": folder.resolve().name, **json.loads(files[SETTINGS])}
    files[SETTINGS] = (json.dumps(settings, indent=2) + "\n").encode()
    if tables := parse_tables(json.loads(files[TABLES])):
        files[CONTRACT] = contract(tables)
    if clashes := [path for path in files if (folder / path).exists()]:
        raise InputError(
            f"{folder} already has {some(clashes, 3)}. Nothing was written; choose another folder."
        )
    for name in _FOLDERS:
        (folder / name).mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    with (folder / ".gitignore").open("a") as ignored:
        ignored.write("\n" * bool(ignored.tell()) + "\n".join(_IGNORED) + "\n")
    return [*files, ".gitignore"]
