"""A run in progress, and its units of work: one visit to a step, or one item of that visit."""

import hashlib
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hardwon import secrecy
from hardwon.errors import HardwonError, InputError
from hardwon.guard.grant import LOGS, Grant, grant_for
from hardwon.ledger.database import STATE_FOLDER
from hardwon.ledger.ledger import Ledger
from hardwon.models.names import DEFAULT_MODEL
from hardwon.plan.settings import environment, hide_settings
from hardwon.plan.steps import AgentConfig, AgentStep, Step
from hardwon.plan.variables import NEVER
from hardwon.plan.workflow import Plan, Workflow, places_of
from hardwon.progress import say
from hardwon.tables.declarations import item_name

if TYPE_CHECKING:
    from hardwon.agent.mcp_client import Servers
    from hardwon.run.advisor import Advisor
    from hardwon.search.index import Index

Kind = TypeVar("Kind", bound=Step, covariant=True)
_starting_servers = threading.Lock()


class StepError(HardwonError):
    """A unit failed. Other items and groups go on."""


class UnansweredError(StepError):
    """The model's server failed, so nothing is known to be wrong with the unit itself."""


class HaltError(HardwonError):
    """Nothing more can succeed until the owner acts: a spent budget, a bad key."""


class WaitingError(HardwonError):
    """A unit cannot go on until a person answers. Other items do."""


class RejectedError(HardwonError):
    """The owner rejected a call, which ends its unit without failing the run."""


class UncertainError(HardwonError):
    """A call may or may not have happened."""


@dataclass(frozen=True)
class Options:
    """How a run was asked for. It is stored with the run."""

    groups: list[str] = field(default_factory=list)
    step: str | None = None
    variables: dict[str, Any] = field(default_factory=dict)
    model: str | None = None
    test: bool = False
    redo: bool = False
    last_success: dict[str, str] = field(default_factory=dict)
    # The pass of Pulse that pays for it, and the keys of the items that a test takes before any others.
    pulse: str | None = None
    first_items: list[str] = field(default_factory=list)
    # The builder's turn that pays for it.
    turn: str | None = None
    # The segment that was handed to the workers. A later one is theirs only if it is handed over too.
    shared_segment: int | None = None

    @property
    def payer(self) -> str | None:
        return self.pulse or self.turn


@dataclass(frozen=True)
class Run:
    id: str
    ledger: Ledger
    workflow: Workflow
    options: Options
    stop: threading.Event = field(default_factory=threading.Event)
    _servers: list["Servers"] = field(default_factory=list)
    # By group, step and visit.
    advisors: dict[tuple[str, str, int], "Advisor"] = field(default_factory=dict)
    # The segment that an engine drives, and how a worker puts one of its lanes in the fleet's queue.
    segment: int | None = None
    share: Callable[..., Any] | None = None

    @cached_property
    def plans(self) -> dict[str, Plan]:
        given, since = self.options.variables, self.options.last_success
        return {
            name: self.workflow.plan(name, given, self.id, since.get(name, NEVER))
            for name in self.options.groups
        }

    @cached_property
    def environ(self) -> dict[str, str]:
        return environment(self.workflow.root)

    @cached_property
    def index(self) -> "Index":
        return open_index(self.workflow.root)

    @property
    def servers(self) -> "Servers":
        from hardwon.agent.mcp_client import Servers

        with _starting_servers:
            if not self._servers:
                declared = self.workflow.settings.mcp_servers
                self._servers.append(Servers(declared, self.workflow.root, self.environ, self.stop))
            return self._servers[0]

    def close(self) -> None:
        """Ends the MCP servers that it has started."""
        while self._servers:
            self._servers.pop().close()

    def hide_secrets(self) -> None:
        """From here on, this process records none of those that the run could meet."""
        configs = (config for plan in self.plans.values() for config in plan.configs.values())
        secrecy.hide({name: self.environ.get(name, "") for config in configs for name in config.secrets})
        hide_settings(self.workflow.settings, self.environ)

    @cached_property
    def folder(self) -> Path:
        return self.workflow.root / "runs" / self.id

    def unit(self, group: str, step: str, visit: int) -> "Unit[Any]":
        return Unit(self, self.plans[group], self.plans[group].step(step), visit)


# Set on Ctrl-C. Work then ends as in a crash, with no outcome, so that `resume` goes on from it.
interrupted = threading.Event()
# A workflow's arguments are stored as JSON, so it is handed an id and finds its run here.
ACTIVE_RUNS: dict[str, Run] = {}


@dataclass(frozen=True)
class Unit(Generic[Kind]):
    run: Run
    plan: Plan
    step: Kind
    visit: int
    item: str = ""
    # The visit that an item is part of.
    whole: "Unit[Kind] | None" = None

    @property
    def key(self) -> dict[str, Any]:
        """The commit's key, by column."""
        place = {"run": self.run.id, "group_name": self.plan.group}
        return {**place, "step": self.step.id, "visit": self.visit, "item": self.item}

    @property
    def config(self) -> AgentConfig:
        return self.plan.configs[self.step.id]

    @property
    def name(self) -> str:
        group = f"{self.plan.group}/" if len(self.run.options.groups) > 1 else ""
        return f"{group}{self.step.id}" + (f" [{item_name(self.item)}]" if self.item else "")

    @property
    def model(self) -> str:
        return model_for(self.plan, self.config, self.run.options.model, self.run.environ)

    @property
    def turns(self) -> int:
        return self.config.limits.turns or self.run.workflow.settings.limits.turns

    @property
    def seconds(self) -> float:
        return self.config.limits.seconds or self.run.workflow.settings.limits.seconds

    @property
    def attempts(self) -> int:
        usual = 2 if isinstance(self.step, AgentStep) else 0
        return 1 + (usual if self.config.retries is None else self.config.retries)

    @property
    def is_guarded(self) -> bool:
        """Whether any of its calls could be recorded as an effect."""
        config = self.config
        return bool(
            config.approve or config.once or config.network or any(":" in name for name in config.tools)
        )

    @property
    def scratch(self) -> Path | None:
        return self.run.folder / self.plan.group / "scratch" if self.run.options.test else None

    @cached_property
    def grant(self) -> Grant:
        if self.whole and not self.config.tools:
            return self.whole.grant
        # Items with tools run side by side, so each has a folder of its own.
        folder = (
            self.folder_of(self.step.id) / "items" / self._slug if self.item else self.folder_of(self.step.id)
        )
        inputs = tuple(self.folder_of(step) for step in self.step.inputs if step != self.step.id)
        return grant_for(self.plan, self.step, folder, inputs, self.scratch)

    def for_item(self, key: str) -> "Unit[Kind]":
        return replace(self, item=key, whole=self)

    def folder_of(self, step: str) -> Path:
        return self.run.folder.joinpath(self.plan.group, "execution", step)

    def output_of(self, step: str) -> Path:
        return self.folder_of(step) / self.plan.steps[step].output_name

    def input_from(self, step: str) -> Path:
        """A step's own last output comes back under another name, so that it cannot pass for the new one."""
        path = self.output_of(step)
        return path.with_name(f"previous-{path.name}") if step == self.step.id else path

    def log_of(self, attempt: int) -> Path:
        prefix = (f"visit-{self.visit}-" if self.visit > 1 else "") + (f"{self._slug}-" if self.item else "")
        return self.folder_of(self.step.id).joinpath(LOGS, f"{prefix}attempt-{attempt}.json")

    def shown(self, path: Path) -> str:
        root = self.run.workflow.root
        return str(path.relative_to(root) if path.is_relative_to(root) else path)

    @property
    def _slug(self) -> str:
        readable = re.sub(r"[^A-Za-z0-9]+", "-", item_name(self.item))[:40].strip("-")
        return f"{readable or 'item'}-{hashlib.sha256(self.item.encode()).hexdigest()[:8]}"


def open_index(root: Path) -> "Index":
    from hardwon.search.index import Index

    try:
        shared = places_of(root).shared
    except InputError as error:
        shared = {}
        say(f"Only this workspace's own files are searched. {error}")
    return Index(root, ("knowledgebase", "learnings"), root / STATE_FOLDER / "search", shared)


def model_for(plan: Plan, config: AgentConfig, chosen: str | None, environ: dict[str, str]) -> str:
    names = (chosen, config.model, environ.get("HARDWON_MODEL"), plan.workflow.settings.model)
    return next(filter(None, names), DEFAULT_MODEL)
