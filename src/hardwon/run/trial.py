"""A trial runs a step under a given snapshot of the files, and commits nothing.

The builder, Pulse's repairs and consolidation all use it, so no file changes until it has passed.
"""

from dataclasses import dataclass, replace

from hardwon.guard.grant import grant_of
from hardwon.ledger import outcomes, runs
from hardwon.ledger.ledger import Ledger
from hardwon.plan.options import Options
from hardwon.plan.steps import AgentStep, ScriptedStep
from hardwon.plan.workflow import Plan, Snapshot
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
    summary: Summary


def run(ledger: Ledger, snapshot: Snapshot, options: Options) -> Trial:
    """In the first of the options' groups, and in this process."""
    run_id, options = runs.new_id(), replace(options, groups=options.groups[:1], test=True)
    start.begin(Launcher(ledger, in_process=True), run_id, snapshot, options)
    told = summary(ledger, run_id)
    return Trial(
        run_id,
        told["status"],
        told["error"],
        told["model_calls"],
        was_rejected=any(step["rejected"] for step in told["steps"]),
        needed_retries=any(step["attempts"] > max(1, step["from_model"]) for step in told["steps"]),
        summary=told,
    )


def obstacles(ledger: Ledger, plan: Plan, step_id: str) -> list[str]:
    """Why a trial of this step would show nothing."""
    step, config, grant, why = plan.step(step_id), plan.configs[step_id], grant_of(plan, step_id), []
    runs_commands = "shell" in grant.tools or isinstance(step, ScriptedStep)
    if runs_commands and (config.network or config.secrets):
        why.append("The step cannot be tested, because a test withholds its network and secrets.")
    if grant.has_outside_effects:
        why.append("The step cannot be tested, because a test withholds its tools that have effects.")
    order = list(plan.steps)
    source = [step.for_each.source] if isinstance(step, AgentStep) and step.for_each else []
    needed = [name for name in (*step.inputs, *source) if name in order[: order.index(step.id)]]
    with ledger.database.read() as connection:
        lacking = set(needed) - outcomes.outputs(connection, None, plan.group, needed).keys()
    return why + [
        f'The step cannot be tested until "{name}" has given an output.' for name in sorted(lacking)
    ]
