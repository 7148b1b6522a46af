"""A step that is checked and ready for asks, with its student, while the workflow's files stay the same."""

import threading
from dataclasses import replace
from typing import TYPE_CHECKING

from hardwon.agent import briefing, outputs
from hardwon.agent.task import Run, Task
from hardwon.errors import InputError
from hardwon.ledger import history, runs
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.plan.options import Options
from hardwon.plan.steps import AgentStep
from hardwon.plan.variables import names_in
from hardwon.plan.workflow import Snapshot, fingerprint, load
from hardwon.run.advice import Advice
from hardwon.run.asked_item import askable
from hardwon.run.asks import Ask
from hardwon.run.catching_up import take_in_edits
from hardwon.run.check import require_sound
from hardwon.run.choosing import lanes_for
from hardwon.run.ready import needs_advice
from hardwon.sources.items import Item
from hardwon.student import stored

if TYPE_CHECKING:
    from hardwon.run.advisor import Advisor

# Each ask has someone waiting for it, so more go side by side than in a run.
_USUAL_LANES = 32


class LoadedStep:
    def __init__(self, ledger: Ledger, snapshot: Snapshot, ask: Ask) -> None:
        self._ledger, self._step = ledger, ask.step
        self.workflow = workflow = load(ledger.root, snapshot)
        groups = workflow.groups([ask.group] if ask.group else [])
        if len(groups) > 1:
            raise InputError(f"Say which group the item belongs to: {', '.join(groups)}.")
        self._options = Options(groups, ask.step, ask.variables, ask.model)
        require_sound(ledger.root, snapshot, self._options, read_items=False)
        self._uses_last_success = "LAST_SUCCESS_AT" in names_in([workflow.raw_steps, workflow.raw_configs])
        task = self.task(None)
        task.run.hide_secrets()
        take_in_edits(ledger)
        self.snapshot_name = fingerprint(snapshot)
        with ledger.database.write() as connection:
            runs.keep_snapshot(connection, ledger.root, self.snapshot_name, snapshot)
        self.lanes = threading.Semaphore(lanes_for(task, _USUAL_LANES))
        self._opening = threading.Lock()
        self._advisor: Advisor | None = None
        # What the advisor was made from: the items' fields, the step's inputs, and the ledger up to a change.
        self._field_names: set[str] = set()
        self._inputs, self._seen = "", 0

    def task(self, lease: Lease | None) -> Task[AgentStep]:
        """The step's visit in a new run, which is not stored yet."""
        run_id, options = runs.new_ask_id(), self._options
        if self._uses_last_success:
            with self._ledger.database.read() as connection:
                options = replace(options, last_success=runs.last_successes(connection, options.groups))
        segment = runs.Segment(run_id, 1, lease) if lease else None
        run = Run(run_id, self._ledger, self.workflow, options, segment)
        plan = run.plans[options.groups[0]]
        return Task(run, plan, askable(plan, self._step), 1)

    def advice(self, task: Task[AgentStep], item: Item) -> Advice | None:
        return (
            self._current_advisor(task, item).advise(item, task.run.id) if needs_advice(task, item) else None
        )

    def _current_advisor(self, task: Task[AgentStep], item: Item) -> "Advisor":
        """It hears of the model's answers by itself. For anything else that it goes by, it is made anew."""
        # Imported here, so that a step with no student loads no classifier.
        from hardwon.run.advisor import Advisor

        step = task.step
        assert step.precedents and step.for_each
        table, names = task.plan.table(step.precedents.table), {*(step.for_each.fields or item.fields)}
        assert table
        with self._opening:
            with self._ledger.database.read() as connection:
                newest = history.newest_change(connection)
                inputs = fingerprint(outputs.of_steps(connection, task, briefing.handed(step)))
                is_current = (
                    self._advisor is not None
                    and inputs == self._inputs
                    and names <= self._field_names
                    and not stored.is_revised_since(connection, table, self._seen)
                )
            if self._advisor is None or not is_current:
                self._advisor = Advisor(task, sorted(self._field_names | names))
            self._field_names |= names
            self._inputs, self._seen = inputs, newest
            return self._advisor
