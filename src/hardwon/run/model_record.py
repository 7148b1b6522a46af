"""Learns how right the model is, by asking it about confirmed rows whose answers it is not shown."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TYPE_CHECKING

from hardwon.agent.task import StepError, UnansweredError, Unit
from hardwon.ledger import runs
from hardwon.ledger.change import Author
from hardwon.plan.steps import AgentStep
from hardwon.progress import say
from hardwon.run.commit import Work, keep_lesson
from hardwon.sources.items import Item

if TYPE_CHECKING:
    from hardwon.run.advisor import Advisor

# The rest of each limit is kept for the run's own items.
_SHARE_OF_LIMITS = 0.25


def learn_record(unit: Unit[AgentStep], advisor: "Advisor", pending: int, lanes: int) -> None:
    """Each answer is kept as it comes, so neither a crash nor a later run pays for it again."""
    asked, stop = 0, threading.Event()
    while not stop.is_set() and (items := advisor.record_items(pending, asked)):
        if not asked:
            say(f"{unit.name}: asking the model about confirmed rows, to learn how right it is")
        asked += len(items)
        with ThreadPoolExecutor(lanes) as pool:
            for call in [pool.submit(copy_context().run, _ask, unit, item, stop) for item in items]:
                call.result()


def _ask(whole: Unit[AgentStep], item: Item, stop: threading.Event) -> None:
    # Imported here, so that a run that needs no model loads no model library.
    from hardwon.agent import budget
    from hardwon.run.agent_step import try_agent

    if stop.is_set() or budget.share_spent(whole) >= _SHARE_OF_LIMITS:
        stop.set()
        return
    unit, ledger = whole.for_item(item["key"]), whole.run.ledger
    work = Work(item=item)
    try:
        answer = try_agent(unit, work)
    except UnansweredError:
        stop.set()
        return
    except StepError:
        # That it gave no answer is kept too, or this row would stop every run's asking.
        stop.set()
        answer = None
    except BaseException:
        stop.set()
        raise
    # It belongs to no run, since undoing the run would not make the answer untrue.
    with ledger.change(Author(f"step:{unit.step.id}"), f"Kept the model's answer to {unit.name}") as change:
        runs.require_live(change.connection, unit.run)
        keep_lesson(change, unit, answer, work)
