"""Tries an edit to a step with a test run from a snapshot, so that no file changes until it has passed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from hardwon.agent import outputs as records
from hardwon.agent.task import Options, Unit
from hardwon.ledger import runs
from hardwon.ledger.ledger import Ledger
from hardwon.plan.steps import AgentStep, ScriptedStep, Step
from hardwon.plan.workflow import Snapshot
from hardwon.run.summary import summary


def obstacles(unit: Unit[Step]) -> list[str]:
    """Why a test of this step would show nothing."""
    step, why = unit.step, []
    runs_commands = "shell" in unit.grant.tools or isinstance(step, ScriptedStep)
    if runs_commands and (unit.config.network or unit.config.secrets):
        why.append("The step cannot be tested, because a test withholds its network and secrets.")
    if any(":" in name for name in unit.grant.tools) and unit.grant.has_outside_effects:
        why.append("The step cannot be tested, because a test withholds its tools that have effects.")
    order = list(unit.plan.steps)
    source = [step.for_each.source] if isinstance(step, AgentStep) and step.for_each else []
    needed = [name for name in (*step.inputs, *source) if name in order[: order.index(step.id)]]
    with unit.run.ledger.database.read() as connection:
        lacking = set(needed) - records.outputs(connection, unit, needed).keys()
    return why + [
        f'The step cannot be tested until "{name}" has given an output.' for name in sorted(lacking)
    ]


def run(ledger: Ledger, work: Callable[[str], None], edited: Snapshot, options: Options) -> dict[str, Any]:
    """The summary of a test in the first of the options' groups."""
    run_id = runs.create(ledger, edited, replace(options, groups=options.groups[:1], test=True))
    work(run_id)
    return summary(ledger, run_id)
