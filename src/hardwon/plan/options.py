"""How a run, or other work on a workflow, was asked for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hardwon import secrecy
from hardwon.models.names import DEFAULT_MODEL
from hardwon.plan.fetch import is_address
from hardwon.plan.settings import Settings, hide_settings
from hardwon.plan.steps import AgentStep
from hardwon.plan.variables import NEVER
from hardwon.plan.workflow import Plan, Workflow


@dataclass(frozen=True)
class Options:
    """A run stores these."""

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
    # For a score: the items to answer, in place of the source's.
    items: Sequence[Sequence[Any]] | None = None
    # The builder's turn that pays for it, or other work whose trials share one allowance.
    turn: str | None = None
    # The file that holds its standard input, if a step reads that.
    stdin: str | None = None
    # The segment that was handed to the workers. A later one is theirs only if it is handed over too.
    shared_segment: int | None = None
    # For an ask: its "item", in place of the source's, and its weight as a "spot_check" if it was drawn.
    asked: dict[str, Any] | None = None

    @property
    def payer(self) -> str | None:
        return self.pulse or self.turn

    @property
    def is_scored(self) -> bool:
        return self.items is not None

    def plans(self, workflow: Workflow, run_id: str = "RUN_ID") -> dict[str, Plan]:
        """For each group, the steps with their variables in place."""
        return {
            name: workflow.plan(name, self.variables, run_id, self.last_success.get(name, NEVER))
            for name in self.groups
        }

    def model_for(self, settings: Settings, own: str | None, environ: Mapping[str, str]) -> str:
        """`own` is the model that a step's config names."""
        return self.model or own or environ.get("HARDWON_MODEL") or settings.model or DEFAULT_MODEL


def hide_secrets_of(settings: Settings, plans: Iterable[Plan], environ: Mapping[str, str]) -> None:
    """From here on, this process records none of those that these plans could meet."""
    plans = list(plans)
    configs = (config for plan in plans for config in plan.configs.values())
    secrecy.hide({name: environ.get(name, "") for config in configs for name in config.secrets})
    hide_settings(settings, environ)
    for step in (step for plan in plans for step in plan.steps.values()):
        if isinstance(step, AgentStep) and step.for_each and is_address(step.for_each.source):
            hide_settings(step.for_each.model_dump(include={"source", "fetch"}), environ)
