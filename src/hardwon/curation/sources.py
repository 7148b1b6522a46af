"""What finished runs have for the notes, by today's contributions."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.ledger import runs, schema
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import scan, to_json
from hardwon.ledger.schema import changes, units
from hardwon.memory.stage import notes_among
from hardwon.plan.options import Options
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, Workflow
from hardwon.tables.declarations import key_of

_UNDONE = "Undo run "


class Contribution(NamedTuple):
    plan: Plan
    step: str
    # What the step gave, oldest first: its output, or for a for_each, its rows.
    values: list[Any]
    # The notes that it had seen, whose facts are no news.
    seen: list[str]


def of_outcomes(plan: Plan, step: str, passed: Sequence[Any]) -> Contribution:
    values = [row for one in passed for row in (one.output if isinstance(one.output, list) else [one.output])]
    seen = (notes_among(one.details.get("handed", ()), one.details.get("opened", ())) for one in passed)
    return Contribution(plan, step, [value for value in values if value], [p for some in seen for p in some])


def of_run(ledger: Ledger, workflow: Workflow, run: runs.StoredRun) -> list[Contribution]:
    """What each contributing step gave in that run, in order. Raises InputError, saying why, if none did."""
    plans = _contributing_plans(workflow, run)
    with ledger.database.read() as connection:
        ended = connection.execute(sa.select(units).filter_by(run=run.id).order_by(units.c.id)).all()
    ended = [one for one in ended if _contributes(plans[one.group_name], one.step)]
    visits = groupby(filter(_teaches, ended), lambda one: (one.group_name, one.step, one.visit))
    if found := [of_outcomes(plans[group], step, list(passed)) for (group, step, _), passed in visits]:
        return found
    if any(one.details.get("skipped") for one in ended):
        raise InputError(
            f"Run {run.id} answered no item: it skipped those that were saved before."
            " Choose the run that answered them, or replace the notes, which reads all the saved work."
        )
    if any(one.details.get("cut_short") for one in ended):
        raise InputError(f"In run {run.id} the server dropped part of the prompt, so nothing is learned.")
    raise InputError(f"No step that contributes to the notes gave anything in run {run.id}.")


def of_saved_work(ledger: Ledger, workflow: Workflow, run: runs.StoredRun) -> list[Contribution]:
    """What each contributing step has given in any run that was not undone. `run` supplies the variables."""
    plans, found = _contributing_plans(workflow, run), []
    others = [group for group in workflow.variables.groups if group.name not in plans]
    with ledger.database.read() as connection:
        for group in others:
            latest = _real_outcomes().filter(units.c.group_name == group.name).order_by(units.c.id.desc())
            if outcome := connection.execute(latest.limit(1)).first():
                options = Options(**runs.find(connection, outcome.run).options | {"groups": [group.name]})
                plans |= options.plans(workflow, outcome.run)
        for plan in plans.values():
            for step in (step for step in plan.steps if _contributes(plan, step)):
                if values := _saved_values(connection, plan, step):
                    found.append(Contribution(plan, step, values, []))
    if not found:
        raise InputError("No step that contributes to the notes has saved any work, so the notes stay.")
    return found


def _saved_values(connection: sa.Connection, plan: Plan, name: str) -> list[Any]:
    """An item counts by its latest answer, and a saved row as it is now, with the owner's corrections."""
    query = _real_outcomes().filter(units.c.step == name, units.c.group_name == plan.group)
    latest: dict[Any, Any] = {}
    for one in filter(_teaches, connection.execute(query.order_by(units.c.id)).all()):
        mark = one.item or to_json(one.output)
        latest.pop(mark, None)
        latest[mark] = one
    values = of_outcomes(plan, name, list(latest.values())).values
    step = plan.steps[name]
    table = plan.table(step.save_to)
    if not (table and table.key and isinstance(step, AgentStep) and step.for_each):
        return values
    rows = dict(scan(connection, table.name))
    group = {"group": plan.group} if table.declared.per_group else {}
    answered = dict.fromkeys(key for key in _keys(table.key, values, group) if key in rows)
    # These have outlasted the record of their run.
    older = [
        key
        for key, row in rows.items()
        if key not in answered and (row.origin.get("step"), row.origin.get("group")) == (name, plan.group)
    ]
    return [rows[key].data for key in (*older, *answered)]


def _keys(names: Sequence[str], values: Sequence[Any], group: dict[str, str]) -> Iterator[str]:
    for value in values:
        if isinstance(value, dict) and all((value | group).get(name) not in (None, "") for name in names):
            yield key_of(names, value | group)


def _real_outcomes() -> sa.Select[Any]:
    undone = sa.select(sa.func.substr(changes.c.reason, len(_UNDONE) + 1))
    undone = undone.where(changes.c.reason.startswith(_UNDONE))
    real = sa.select(schema.runs.c.id).filter_by(test=False)
    return sa.select(units).where(units.c.run.in_(real), units.c.run.not_in(undone))


def _contributing_plans(workflow: Workflow, run: runs.StoredRun) -> dict[str, Plan]:
    plans = Options(**run.options).plans(workflow, run.id)
    if not any(_contributes(plan, step) for plan in plans.values() for step in plan.steps):
        raise InputError("No step has write access to the notes and a knowledgebase_contribution.")
    return plans


def _contributes(plan: Plan, step: str) -> bool:
    config = plan.configs.get(step)
    return bool(
        config and config.knowledgebase_contribution.strip() and "write" in config.knowledgebase_access
    )


def _teaches(outcome: Any) -> bool:
    """A for_each's own outcome only gathers those of its items."""
    details = outcome.details
    return outcome.status == "completed" and "skipped" not in details and not details.get("cut_short")
