"""Turns a step into its grant. Its tools, its prompt and its sandbox all derive from that one value."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from hardwon.errors import InputError, did_you_mean
from hardwon.guard.sandbox import Confinement
from hardwon.ledger.database import SCHEMA_NAME_FILE, SQLITE_FILE, STATE_FOLDER
from hardwon.plan.steps import AgentStep, ScriptedStep, Step
from hardwon.plan.workflow import Plan
from hardwon.stores.copies import SET_ASIDE
from hardwon.stores.layout import SECRETS, SETTINGS, STORES

LOGS = "logs"
_NEVER_READ = (SECRETS, SQLITE_FILE, SCHEMA_NAME_FILE, SET_ASIDE, STATE_FOLDER)
# Git's objects and the runs' transcripts can hold any store's text.
_READ_ONLY_BY_NAME = (*STORES, ".git", "runs")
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
_FILE_TOOLS = ("read_file", "list_files", "write_file")


@dataclass(frozen=True)
class Grant:
    folder: Path
    files: Confinement
    tools: tuple[str, ...]
    stores: tuple[str, ...]
    readable_tables: tuple[str, ...]
    writable_tables: tuple[str, ...]
    read_paths: tuple[Path, ...]
    write_paths: tuple[Path, ...]
    secrets: tuple[str, ...]
    # In a test run, where writes to `write_paths` go instead.
    scratch: Path | None

    @property
    def has_effects(self) -> bool:
        """Whether the step's tools can change anything but its own folder and the stores."""
        return "shell" in self.tools or bool(self.write_paths and "write_file" in self.tools)

    def written_at(self, path: Path) -> Path:
        """Where a write to this path lands."""
        if self.scratch and any(map(path.is_relative_to, self.write_paths)):
            return in_scratch(self.scratch, self.files.workspace, path)
        return path


def grant_for(
    plan: Plan, step: Step, folder: Path, inputs: tuple[Path, ...] = (), scratch: Path | None = None
) -> Grant:
    """`inputs` are the folders of the steps that it depends on. Raises InputError for an unsafe grant."""
    root, config, tables = plan.workflow.root, plan.configs[step.id], plan.workflow.tables
    access = {
        "db": config.db_access,
        "knowledgebase": config.knowledgebase_access if plan.workflow.settings.use_knowledgebase else "none",
        "learnings": config.learnings_access,
    }
    stores = tuple(store for store, mode in access.items() if "read" in mode)
    readable = tuple(tables) if "db" in stores else ()
    writable = tuple(
        t.name for t in tables.values() if "write" in config.db_access and t.is_written_by(step.id)
    )
    read_paths = tuple(readable_path(plan, text) for text in config.read_paths)
    write_paths = tuple(_writable_path(plan, text) for text in config.write_paths)
    if "HARDWON_DATABASE_URL" in config.secrets:
        raise InputError("secrets cannot hold HARDWON_DATABASE_URL, because no step may open the database.")

    own = ["soul", "code/shared", *stores, *([f"code/{step.id}"] if isinstance(step, ScriptedStep) else [])]
    hidden = [root / name for name in (*_NEVER_READ, *_READ_ONLY_BY_NAME) if name not in stores]
    hidden += [(root / name).resolve() for name in _NEVER_READ]
    hidden += [path / SECRETS for path in read_paths] + [path / LOGS for path in inputs]
    written = [in_scratch(scratch, root, path) for path in write_paths] if scratch else write_paths
    files = Confinement(
        read=(*(root / name for name in own), *inputs, *read_paths, *write_paths),
        write=(folder, *written),
        hidden=tuple(dict.fromkeys(hidden)),
        workspace=root,
        network=config.network and not scratch,
    )
    tools = _tools(config.tools, bool(readable), bool(writable)) if isinstance(step, AgentStep) else ()
    secrets = () if scratch else tuple(config.secrets)
    return Grant(folder, files, tools, stores, readable, writable, read_paths, write_paths, secrets, scratch)


def in_scratch(scratch: Path, root: Path, path: Path) -> Path:
    if path.is_relative_to(root):
        return scratch / "workspace" / path.relative_to(root)
    return scratch / "outside" / path.relative_to(path.anchor)


def readable_path(plan: Plan, text: str) -> Path:
    """A path that the plan names for reading, resolved."""
    root, path = plan.workflow.root, _resolved(plan, text)
    closed = [*_NEVER_READ, *([] if plan.workflow.settings.use_knowledgebase else ["knowledgebase"])]
    for name in closed:
        place = root / name
        beside = path.parent == place.parent and path.name.startswith((f"{place.name}-", f"{place.name}."))
        if path.is_relative_to(place.resolve()) or (beside and name in _NEVER_READ):
            why = "use_knowledgebase is false" if name == "knowledgebase" else f"no step may read {name}"
            raise InputError(f'"{text}" cannot be read: {why}.')
    return path


def _writable_path(plan: Plan, text: str) -> Path:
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


def _tools(named: list[str], reads_tables: bool, writes_tables: bool) -> tuple[str, ...]:
    default = [*_FILE_TOOLS, *["db_query"] * reads_tables, *["db_upsert"] * writes_tables]
    for name in named:
        if name in ("db_query", "db_upsert") and name not in default:
            raise InputError(
                f"the tool {name} needs a declared table, and db_access and writers that allow it."
            )
        if name not in (known := ("default", "shell", *default)):
            raise InputError(f'unknown tool "{name}".' + did_you_mean(name, known))
    return tuple(dict.fromkeys(tool for name in named for tool in (default if name == "default" else [name])))
