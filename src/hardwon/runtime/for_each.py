"""Chooses which items of a for_each need an answer, and gathers the rows that they gave."""

from typing import Any

import sqlalchemy as sa

from hardwon.ledger.schema import units
from hardwon.llm.names import split_name
from hardwon.plan.steps import AgentStep
from hardwon.runtime import saved_items
from hardwon.runtime.items import read_items
from hardwon.runtime.unit import Unit

TEST_ITEMS = 3


def choose(unit: Unit[AgentStep]) -> dict[str, Any]:
    """The "items" to work on and their "lanes", this visit's keys in "order", and "details" of the rest."""
    assert unit.step.for_each
    items, notices = read_items(unit)
    total, notices = len(items), list(notices)
    if unit.run.options.test and total > TEST_ITEMS:
        notices.append(f"A test takes the first {TEST_ITEMS} of the {total:,} items.")
        items = items[:TEST_ITEMS]
    with unit.run.ledger.database.read() as connection:
        done = set(connection.scalars(_completed(unit, units.c.item)))
        found = saved_items.sort(connection, unit, [item for item in items if item["key"] not in done])
    if found.outdated:
        notices.append(
            f"{found.outdated:,} saved rows were answered under older instructions."
            " `--redo` answers them again."
        )
    if unit.step.precedents and found.pending:
        from hardwon.runtime.precedents import advise

        notices += advise(unit, found.pending)
    processed = done | {item["key"] for item in found.pending}
    # The embedded model answers one call at a time, so further lanes would only wait out their time limits.
    one_lane = split_name(unit.model)[0] == "local" and not unit.config.tools
    return {
        "lanes": 1 if one_lane else unit.step.for_each.concurrency,
        "items": found.pending + found.carried,
        "order": [item["key"] for item in items if item["key"] in processed],
        "details": {"items": total, "skipped": found.skipped, "outdated": found.outdated, "notices": notices},
    }


def gather(unit: Unit[AgentStep], order: list[str]) -> list[dict[str, Any]]:
    """The rows of the items that this visit answered, in the source's order."""
    with unit.run.ledger.database.read() as connection:
        query = _completed(unit, units.c.item, units.c.output, units.c.details).order_by(units.c.id)
        rows = {
            key: output for key, output, details in connection.execute(query) if not details.get("carried")
        }
    return [row for key in dict.fromkeys([*order, *rows]) for row in rows.get(key, ())]


def _completed(unit: Unit[AgentStep], *columns: sa.Column[Any]) -> sa.Select[*tuple[Any, ...]]:
    visit = {name: value for name, value in unit.key.items() if name != "item"}
    return sa.select(*columns).filter_by(**visit, status="completed").where(units.c.item != "")
