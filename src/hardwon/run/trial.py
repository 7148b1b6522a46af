"""A trial runs a step under a given snapshot of the files, and commits nothing.

Scores, the builder, Pulse's repairs and consolidation all use it, so no file changes until it has passed.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from hardwon.guard.grant import grant_of
from hardwon.ledger import outcomes, runs, schema
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import units
from hardwon.plan.options import Options
from hardwon.plan.steps import AgentStep, ScriptedStep
from hardwon.plan.workflow import Plan, Snapshot, Workflow
from hardwon.run import start
from hardwon.run.launcher import Launcher
from hardwon.run.summary import Summary, summary


@dataclass(frozen=True)
class Trial:
    run_id: str
    status: str
    error: str | None
    model_calls: int
    # Whether an answer failed validation for good, and whether any needed a second attempt.
    was_rejected: bool
    needed_retries: bool
    # Whether a spent budget or a failing server stopped it.
    is_halted: bool
    summary: Summary


def run(ledger: Ledger, snapshot: Snapshot, options: Options) -> Trial:
    """In the first of the options' groups, and in this process."""
    run_id = runs.SCORE + runs.new_id() if options.is_scored else runs.new_id()
    options = replace(options, groups=options.groups[:1], test=True)
    start.begin(Launcher(ledger, in_process=True), run_id, snapshot, options)
    told = summary(ledger, run_id)
    with ledger.database.read() as connection:
        ended = connection.scalars(sa.select(units.c.details).filter_by(run=run_id, item="")).all()
    return Trial(
        run_id,
        told["status"],
        told["error"],
        told["model_calls"],
        was_rejected=any(step["rejected"] for step in told["steps"]),
        needed_retries=any(step["attempts"] > max(1, step["from_model"]) for step in told["steps"]),
        is_halted=any(details.get("halted") for details in ended),
        summary=told,
    )


def outcomes_of_items(ledger: Ledger, tried: Trial) -> dict[str, sa.Row[Any]]:
    with ledger.database.read() as connection:
        return {one.item: one for one in connection.execute(sa.select(units).filter_by(run=tried.run_id))}


def usual_options(
    ledger: Ledger, workflow: Workflow, group: str | None = None, variables: Mapping[str, Any] | None = None
) -> Options:
    """For one group. A variable with no value in the files takes the one that the latest run had."""
    groups, stored = workflow.groups([group] if group else [])[:1], schema.runs
    latest = sa.select(stored.c.options).filter_by(test=False).where(runs.IS_NO_ASK)
    latest = latest.order_by(stored.c.started.desc()).limit(1)
    with ledger.database.read() as connection:
        given = (connection.scalar(latest) or {}).get("variables", {})
    unset = {name: given.get(name, name) for name in workflow.open_variables(groups[0])}
    return Options(groups, variables={**unset, **(variables or {})})


def obstacles(ledger: Ledger, plan: Plan, step_id: str, *, has_items: bool = False) -> list[str]:
    """Why a trial of this step would show nothing. One that `has_items` of its own needs no source."""
    step, config, grant, why = plan.step(step_id), plan.configs[step_id], grant_of(plan, step_id), []
    runs_commands = "shell" in grant.tools or isinstance(step, ScriptedStep)
    if runs_commands and (config.network or config.secrets):
        why.append("The step cannot be tested, because a test withholds its network and secrets.")
    if grant.has_outside_effects:
        why.append("The step cannot be tested, because a test withholds its tools that have effects.")
    order = list(plan.steps)
    source = {step.for_each.source} if isinstance(step, AgentStep) and step.for_each else set()
    handed = set(step.inputs) - source if has_items else set(step.inputs) | source
    needed = [name for name in order[: order.index(step.id)] if name in handed]
    with ledger.database.read() as connection:
        lacking = set(needed) - outcomes.outputs(connection, None, plan.group, needed).keys()
    return why + [
        f'The step cannot be tested until "{name}" has given an output.' for name in sorted(lacking)
    ]
