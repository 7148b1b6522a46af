"""A run in progress, and its tasks. A task is one visit to a step, or one item of that visit."""

import hashlib
import re
import threading
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from hardwon.guard.grant import LOGS, Grant, grant_for
from hardwon.layout import copy_of
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.runs import Segment, StoredRun
from hardwon.models.context import context_of
from hardwon.models.stated import Stated
from hardwon.plan.options import Options, hide_secrets_of
from hardwon.plan.settings import environment
from hardwon.plan.steps import AgentConfig, AgentStep, ForEach, Step
from hardwon.plan.workflow import Plan, Workflow, load, open_index
from hardwon.sources.confirmed import table_of
from hardwon.tables.declarations import item_name

if TYPE_CHECKING:
    from hardwon.agent.mcp_client import Servers
    from hardwon.search.index import Index

Kind = TypeVar("Kind", bound=Step, covariant=True)
_starting_servers = threading.Lock()


@dataclass(frozen=True)
class Run:
    id: str
    ledger: Ledger
    workflow: Workflow
    options: Options
    # None for a run that is only looked at.
    _segment: Segment | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    _servers: list["Servers"] = field(default_factory=list)

    @classmethod
    def of(cls, ledger: Ledger, stored: StoredRun, lease: Lease | None = None) -> "Run":
        """With a lease, it can be worked on."""
        segment = Segment(stored.id, stored.segment, lease) if lease else None
        return cls(stored.id, ledger, load(ledger.root, stored.snapshot), Options(**stored.options), segment)

    @property
    def is_started(self) -> bool:
        return self._segment is not None

    @property
    def segment(self) -> Segment:
        assert self._segment
        return self._segment

    @cached_property
    def plans(self) -> dict[str, Plan]:
        return self.options.plans(self.workflow, self.id)

    @cached_property
    def environ(self) -> dict[str, str]:
        return environment(self.workflow.root)

    @cached_property
    def index(self) -> "Index":
        return open_index(self.workflow.root)

    @cached_property
    def folder(self) -> Path:
        return self.workflow.root / "runs" / self.id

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
        hide_secrets_of(self.workflow.settings, self.plans.values(), self.environ)

    def task(self, group: str, step: str, visit: int) -> "Task[Step]":
        return Task(self, self.plans[group], self.plans[group].step(step), visit)


@dataclass(frozen=True)
class Task(Generic[Kind]):
    run: Run
    plan: Plan
    step: Kind
    visit: int
    # The item's key, and the visit that it is part of.
    item: str = ""
    whole: "Task[Kind] | None" = None

    @cached_property
    def key(self) -> TaskKey:
        return TaskKey(self.run.id, self.plan.group, self.step.id, self.visit, self.item)

    @property
    def config(self) -> AgentConfig:
        return self.plan.configs[self.step.id]

    @property
    def name(self) -> str:
        group = f"{self.plan.group}/" if len(self.run.options.groups) > 1 else ""
        item = f" [{item_name(self.item)}]" if self.item else ""
        return f"{group}{self.step.id}{item}"

    @property
    def model(self) -> str:
        return self.run.options.model_for(self.run.workflow.settings, self.config.model, self.run.environ)

    @property
    def stated(self) -> Stated:
        return self.run.workflow.settings.stated(self.model)

    @property
    def context_characters(self) -> int:
        return context_of(self.model, self.stated).characters

    @property
    def seconds(self) -> float:
        return self.config.limits.seconds or self.run.workflow.settings.limits.seconds

    @property
    def attempts(self) -> int:
        usual = 2 if isinstance(self.step, AgentStep) else 0
        return 1 + (usual if self.config.retries is None else self.config.retries)

    @property
    def for_each(self) -> ForEach | None:
        return self.step.for_each if isinstance(self.step, AgentStep) else None

    @property
    def gathers_items(self) -> bool:
        """Whether this is the visit to a for_each, which only gathers what its items have saved."""
        return self.for_each is not None and not self.item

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
        folder = self.folder / "items" / self._slug if self.item else self.folder
        inputs = tuple(self.folder_of(step) for step in self.step.inputs if step != self.step.id)
        grant = grant_for(self.plan, self.step, folder, inputs, self.scratch)
        if (
            self.run.options.is_scored
            and isinstance(self.step, AgentStep)
            and (table := table_of(self.plan, self.step))
        ):
            # The table's readable copy has the answers.
            hidden = (*grant.files.hidden, self.run.workflow.root / copy_of(table.name))
            grant = replace(grant, files=replace(grant.files, hidden=hidden))
        return grant

    @cached_property
    def folder(self) -> Path:
        return self.whole.folder if self.whole else self.folder_of(self.step.id)

    def for_item(self, key: str) -> "Task[Kind]":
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
        visit = f"visit-{self.visit}-" if self.visit > 1 else ""
        item = f"{self._slug}-" if self.item else ""
        return self.folder.joinpath(LOGS, f"{visit}{item}attempt-{attempt}.json")

    @cached_property
    def _slug(self) -> str:
        readable = re.sub(r"[^A-Za-z0-9]+", "-", item_name(self.item))[:40].strip("-")
        return f"{readable or 'item'}-{hashlib.sha256(self.item.encode()).hexdigest()[:8]}"
