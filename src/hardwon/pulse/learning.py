"""Pulse has rules learned from a step's corrections, once enough new ones have come."""

from collections import Counter
from dataclasses import replace

from hardwon.errors import HardwonError, StoppedError
from hardwon.learning.learn import Learned, of_step
from hardwon.ledger import history
from hardwon.ledger.reviews import reviews
from hardwon.plan.steps import AgentStep
from hardwon.pulse.findings import Pass
from hardwon.sources.confirmed import table_of

NEW_CORRECTIONS = 5


def learn_where_due(current: Pass) -> Learned:
    learned: Learned = {"applied": [], "proposed": [], "rejected": [], "notices": []}
    # For each step, the newest change at the time that it last learned.
    seen = current.seen.setdefault("learned", {})
    with current.ledger.database.read() as connection:
        newest = history.newest_change(connection)
        corrected = [(one.origin.get("step", ""), one.change) for one in reviews(connection) if one.corrected]
    fresh = Counter(step for step, change in corrected if change > seen.get(step, 0))
    options = replace(current.options, groups=current.options.groups[:1], model=None)
    for step in current.plan.steps.values():
        if fresh[step.id] >= NEW_CORRECTIONS and isinstance(step, AgentStep) and table_of(current.plan, step):
            try:
                of_step(current.ledger, step.id, options, learned, reflector=current.model)
            except StoppedError:
                raise
            except HardwonError as error:
                learned["notices"].append(f"{step.id}: {error}")
            seen[step.id] = newest
    current.reload()
    return learned
