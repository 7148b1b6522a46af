"""Leaves out the items that wait for a person in another run, or that were rejected as they are."""

from collections import Counter
from collections.abc import Iterable

import sqlalchemy as sa

from hardwon.agent.task import Task
from hardwon.inbox import approvals, questions
from hardwon.ledger import runs, schema
from hardwon.ledger.schema import units
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import fingerprint
from hardwon.sources.items import Item
from hardwon.text.wording import counted


class Held:
    """The items of a step that are not to be asked about again, as the ledger has them now."""

    def __init__(self, connection: sa.Connection, task: Task[AgentStep]) -> None:
        self._run, self._counts = task.run.id, Counter[str]()
        place = {"step": task.step.id, "group_name": task.plan.group}
        query = sa.select(units.c.item, units.c.status, units.c.run, units.c.details).filter_by(**place)
        query = query.where(units.c.item != "", units.c.status.in_(["waiting", "rejected"]))
        ended = connection.execute(query.order_by(units.c.id)).all()
        paused = {(one.run, one.item) for one in ended if one.status == "waiting"}
        self._rejected = {
            one.item: one
            for one in ended
            if one.status == "rejected" and (one.run == task.run.id or not task.run.options.redo)
        }
        # An item that was answered, and that its run never came back to, waits for nobody.
        asking = questions.OPEN.where(
            ~schema.runs.c.cancel_requested, *(schema.inbox.c[name] == value for name, value in place.items())
        )
        waits = {
            (one.run, one.item)
            for one in connection.execute(asking)
            if one.kind == approvals.APPROVAL or (one.run, one.item) in paused
        }
        root = task.run.workflow.root
        busy = {run for run in {run for run, _ in paused} if runs.is_running(connection, root, run)}
        waits |= {(run, key) for run, key in paused if run in busy}
        # Two runs that both have an item must not each leave it to the other.
        self._elsewhere = {key for _, key in waits} - {
            key for run, key in waits | paused if run == task.run.id
        }

    def leave_out(self, items: Iterable[Item]) -> list[Item]:
        """Gives the rest."""
        rest = []
        for item in items:
            was = self._rejected.get(item.key)
            if item.key in self._elsewhere:
                self._counts["waiting for you in an earlier run"] += 1
            elif not was or was.details.get("fields") != fingerprint(item.fields):
                rest.append(item)
            elif was.run != self._run:
                self._counts["rejected before; `--redo` asks again"] += 1
        return rest

    def waits(self, item: Item) -> bool:
        return item.key in self._elsewhere

    def notices(self) -> list[str]:
        return [
            f"{counted(count, 'item is', 'items are')} left out: {why}."
            for why, count in self._counts.items()
        ]
