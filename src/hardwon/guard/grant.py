"""Turns a step into its grant. Its tools, its prompt and its sandbox all derive from that one value."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from hardwon.errors import InputError, did_you_mean
from hardwon.guard.confinement import Confinement
from hardwon.guard.paths import NEVER_READ, in_scratch, readable_path, writable_path
from hardwon.layout import SETTINGS, STATE_FOLDER, STORES
from hardwon.memory.registry import registry
from hardwon.plan.guides import Guide, guides_of
from hardwon.plan.places import Places
from hardwon.plan.steps import AgentConfig, AgentStep, ScriptedStep, Step
from hardwon.plan.workflow import Plan

LOGS = "logs"
# Git's objects and the runs' transcripts can hold any store's text.
_READ_ONLY_BY_NAME = (*STORES, ".git", "runs")
_FILE_TOOLS = ("read_file", "list_files", "write_file")
WRITING_TOOLS = {"knowledgebase": ("note_add", "note_edit"), "learnings": ("learning_add", "learning_edit")}
_NEEDS = {
    "db_query": "a declared table and db_access that can read",
    "db_upsert": "a declared table, db_access that can write, and a place among its writers",
    "search": "notes, learnings, a registry or guides that the step may read",
    "registry_add": "registry_access that can write",
    **dict.fromkeys(
        WRITING_TOOLS["knowledgebase"], 'write access and the knowledgebase_write_method "direct"'
    ),
    **dict.fromkeys(
        WRITING_TOOLS["learnings"], "write access, and no learning_objective for a curator to follow"
    ),
}


@dataclass(frozen=True)
class Grant:
    folder: Path
    files: Confinement
    tools: tuple[str, ...]
    # The stores that it may read, and those that a curator writes for it.
    stores: tuple[str, ...]
    curated: tuple[str, ...]
    guides: tuple[Guide, ...]
    readable_tables: tuple[str, ...]
    writable_tables: tuple[str, ...]
    read_paths: tuple[Path, ...]
    write_paths: tuple[Path, ...]
    secrets: tuple[str, ...]
    # In a test run, where writes to `write_paths` go instead.
    scratch: Path | None
    # The folder of a registry that it may read, and of one that it may add to.
    registry: Path | None = None
    records_in: Path | None = None
    # Whether it has a tool of an MCP server that the settings do not declare read-only.
    has_outside_effects: bool = False

    @property
    def has_effects(self) -> bool:
        """Whether the step's tools can change anything but its own folder and the stores."""
        return (
            "shell" in self.tools
            or self.has_outside_effects
            or bool(self.write_paths and "write_file" in self.tools)
        )

    def leads_somewhere(self, path: Path) -> bool:
        """Whether the step may read this path, or something in it."""
        granted = (*self.files.read, *self.files.write)
        return self.files.may_read(path) or any(path in one.parents for one in granted)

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
    write_paths = tuple(writable_path(plan, text) for text in config.write_paths)
    if "HARDWON_DATABASE_URL" in config.secrets:
        raise InputError("secrets cannot hold HARDWON_DATABASE_URL, because no step may open the database.")

    guides = tuple(guides_of(plan, step))
    named = [guide.file for guide in guides if not guide.refusal]
    curated, own_tools = _writers(config, access)
    places, registry_access = plan.places, registry_access_of(plan, step)
    entries = [places.registry / name for name in registry.FILES]
    in_reach = [*stores, *(re.split("[/:]", guide.path)[0] for guide in guides if not guide.refusal)]
    searches = {"knowledgebase", "learnings", "brain"}.intersection(in_reach) or (
        "read" in registry_access and (plan.workflow.settings.registry or any(map(Path.exists, entries)))
    )
    default = list(_FILE_TOOLS)
    if readable:
        default.append("db_query")
    if writable:
        default.append("db_upsert")
    if searches:
        default.append("search")
    default.extend(own_tools)
    if "write" in registry_access:
        default.append("registry_add")
    servers = plan.workflow.settings.mcp_servers
    tools = _tools(config, default, servers) if isinstance(step, AgentStep) else ()
    _check_guards(config, ("script",) if isinstance(step, ScriptedStep) else tools)
    remote = [name.split(":", 1) for name in tools if ":" in name]

    own = ["soul", "code/shared", *stores, *([f"code/{step.id}"] if isinstance(step, ScriptedStep) else [])]
    hidden = [root / name for name in (*NEVER_READ, *_READ_ONLY_BY_NAME) if name not in stores]
    hidden += [(root / name).resolve() for name in NEVER_READ]
    # Its own logs are granted for reading below, which leaves them closed to writing.
    hidden += [path / LOGS for path in (folder, *inputs) if not path.is_file()]
    # An output is named exactly, so that it is never taken for a secret file.
    outputs = [path / plan.steps[path.name].output_name for path in inputs if path.name in plan.steps]
    shared_read = [*entries] if "read" in registry_access else []
    if places.brain and "knowledgebase" in stores:
        shared_read.append(places.brain)
    hidden += [
        path for path in entries if path not in shared_read and "knowledgebase" in stores and path.exists()
    ]
    for folder_of_others in places.shared.values():
        hidden += [folder_of_others, folder_of_others / STATE_FOLDER]
        # A hook in .git would run outside the sandbox.
        for path in (path for path in write_paths if path in folder_of_others.parents):
            hidden.append(path / ".git")
            shared_read.append(path / ".git")
    written = [in_scratch(scratch, root, path) for path in write_paths] if scratch else write_paths
    files = Confinement(
        read=(
            *(root / name for name in own),
            *named,
            *shared_read,
            *inputs,
            *outputs,
            *read_paths,
            *write_paths,
            folder / LOGS,
        ),
        write=(folder, *written),
        hidden=tuple(dict.fromkeys(hidden)),
        workspace=root,
        network=config.network and not scratch,
        own=(folder,),
    )
    secrets = () if scratch else tuple(config.secrets)
    return Grant(
        folder,
        files,
        tools,
        stores,
        curated,
        guides,
        readable,
        writable,
        read_paths,
        write_paths,
        secrets,
        scratch,
        places.registry if "read" in registry_access else None,
        places.registry if "write" in registry_access else None,
        any(not {tool, "*"}.intersection(servers[server].read_only) for server, tool in remote),
    )


def grant_of(plan: Plan, step_id: str) -> Grant:
    """What a step would be granted, outside any run."""
    return grant_for(plan, plan.step(step_id), plan.workflow.root / "runs" / step_id)


def registry_access_of(plan: Plan, step: Step) -> str:
    """A workflow's own registry lies in its knowledge base, and is switched off with it."""
    is_own = plan.places.registry not in plan.places.shared.values()
    is_off = is_own and not plan.workflow.settings.use_knowledgebase
    return "none" if is_off else plan.configs[step.id].registry_access


def curators_grant(places: Places, store: str, folder: Path, tools: tuple[str, ...]) -> Grant:
    """A curator reads its one store, and Brain beside the notes. It writes through these tools alone."""
    brain = (places.brain,) if places.brain and store == "knowledgebase" else ()
    files = Confinement(
        read=(places.root / store, *brain),
        write=(folder,),
        hidden=tuple(path / STATE_FOLDER for path in brain),
        workspace=places.root,
        network=False,
    )
    return Grant(folder, files, tools, (store,), (), (), (), (), (), (), (), None)


def _writers(config: AgentConfig, access: Mapping[str, str]) -> tuple[tuple[str, ...], list[str]]:
    """Each store that a step may write is written either by a curator or with the step's own tools."""
    curated, tools = [], list[str]()
    if "write" in access["knowledgebase"]:
        if config.knowledgebase_write_method == "direct":
            tools += WRITING_TOOLS["knowledgebase"]
        elif config.knowledgebase_contribution.strip():
            curated.append("knowledgebase")
    if "write" in access["learnings"]:
        if config.learning_objective.strip():
            curated.append("learnings")
        else:
            tools += WRITING_TOOLS["learnings"]
    return tuple(curated), tools


def _check_guards(config: AgentConfig, tools: tuple[str, ...]) -> None:
    """A guard that names no tool of the step's would guard nothing."""
    for setting in ("approve", "once", "must_call", "safe_to_repeat", "save_arguments"):
        names = getattr(config, setting)
        for name in names:
            server, _, tool = name.partition(":")
            is_covered = f"{server}:*" in tools or (
                tool == "*" and any(one.startswith(f"{server}:") for one in tools)
            )
            if (name not in tools and not (tool and is_covered)) or (tool == "*" and setting != "approve"):
                raise InputError(
                    f'{setting}: "{name}" is not one of this step\'s tools.' + did_you_mean(name, tools)
                )


def _tools(config: AgentConfig, default: list[str], servers: Collection[str]) -> tuple[str, ...]:
    for name in config.tools:
        server, _, tool = name.partition(":")
        if tool and server not in servers:
            raise InputError(f'{SETTINGS} has no MCP server "{server}".' + did_you_mean(server, servers))
        if tool:
            continue
        if name in _NEEDS and name not in default:
            raise InputError(f"the tool {name} needs {_NEEDS[name]}.")
        if name not in (known := ("default", "shell", *default)):
            raise InputError(f'unknown tool "{name}".' + did_you_mean(name, known))
    chosen = [tool for name in config.tools for tool in (default if name == "default" else [name])]
    # Asking for the direct method is asking for its tools.
    return tuple(
        dict.fromkeys([*chosen, *(tool for tool in WRITING_TOOLS["knowledgebase"] if tool in default)])
    )
