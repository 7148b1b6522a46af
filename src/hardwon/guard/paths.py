"""Resolves the paths that a plan names, and refuses those that no step may read or write."""

import os
import sys
from pathlib import Path

from hardwon.errors import InputError
from hardwon.layout import BACKUPS, SECRETS, SETTINGS, STATE_FOLDER, STORES
from hardwon.ledger.database import SCHEMA_NAME_FILE, SQLITE_FILE
from hardwon.plan.workflow import Plan
from hardwon.tables.copies import SET_ASIDE

NEVER_READ = (SECRETS, SQLITE_FILE, SCHEMA_NAME_FILE, BACKUPS, SET_ASIDE, STATE_FOLDER)
_NEVER_WRITTEN = (
    *STORES,
    "planning",
    "code",
    "soul",
    "variables",
    "runs",
    SETTINGS,
    SECRETS,
    STATE_FOLDER,
    ".git",
)


def in_scratch(scratch: Path, root: Path, path: Path) -> Path:
    if path.is_relative_to(root):
        return scratch / "workspace" / path.relative_to(root)
    return scratch / "outside" / path.relative_to(path.anchor)


def readable_path(plan: Plan, text: str) -> Path:
    """A path that the plan names for reading, resolved."""
    root, path = plan.workflow.root, _resolved(plan, text)
    closed = [*NEVER_READ, *([] if plan.workflow.settings.use_knowledgebase else ["knowledgebase"])]
    for name in closed:
        place = root / name
        beside = path.parent == place.parent and path.name.startswith((f"{place.name}-", f"{place.name}."))
        if path.is_relative_to(place.resolve()) or (beside and name in NEVER_READ):
            why = "use_knowledgebase is false" if name == "knowledgebase" else f"no step may read {name}"
            raise InputError(f'"{text}" cannot be read: {why}.')
    return path


def writable_path(plan: Plan, text: str) -> Path:
    root, path = plan.workflow.root, _resolved(plan, text)
    closed = {name: (root / name).resolve() for name in _NEVER_WRITTEN}
    closed |= {
        "Hardwon's own Python": Path(sys.prefix).resolve(),
        "Hardwon itself": Path(__file__).resolve().parents[1],
    }
    if "/" in (python := plan.workflow.settings.python or ""):
        # Hardwon runs it outside the sandbox, to ask where its packages are.
        closed["the scripts' Python"] = (root / os.path.expanduser(python)).parent.parent.resolve()
    # Compared without case, as a Mac's disk does.
    folded = Path(str(path).casefold())
    for name, place in closed.items():
        other = Path(str(place).casefold())
        if folded.is_relative_to(other) or other.is_relative_to(folded):
            cure = (
                "Stores change through save_to and the typed tools."
                if name in STORES
                else 'Try a folder like "out".'
            )
            raise InputError(f'write_paths cannot have "{text}", which holds or lies in {name}. {cure}')
    for place in plan.places.shared.values():
        if folded.is_relative_to(str(place).casefold()):
            raise InputError(
                f'write_paths cannot have "{text}". {place} changes through the typed tools alone.'
            )
    if ".git" in folded.parts:
        raise InputError(f'write_paths cannot have "{text}", which lies in .git.')
    return path


def _resolved(plan: Plan, text: str) -> Path:
    """The owner's links are followed. One that a step could have planted must stay where that step writes."""

    def literal(name: str) -> Path:
        return Path(os.path.normpath(plan.workflow.root / os.path.expanduser(name)))

    named = literal(text)
    path = Path(os.path.realpath(named))
    for area in {literal(name) for config in plan.configs.values() for name in config.write_paths}:
        if area in named.parents and not path.is_relative_to(os.path.realpath(area)):
            raise InputError(f'"{text}" is a link that leads out of {area}, where a step may write.')
    return path
