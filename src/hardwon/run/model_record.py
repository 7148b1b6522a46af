"""Learns how right the model is, by asking it about confirmed rows whose answers it is not shown."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from math import inf
from typing import Any

from hardwon.agent.task import Task
from hardwon.errors import StepError, UnansweredError
from hardwon.ledger import claims, journal
from hardwon.ledger.change import Author
from hardwon.plan.steps import AgentStep
from hardwon.progress import say
from hardwon.run.advice import Advice
from hardwon.run.advisor import Advisor
from hardwon.run.choosing import Chosen
from hardwon.run.commit import Work, begin, keep_lesson
from hardwon.sources.items import Item

# The rest of each limit is kept for the run's own items.
_SHARE_OF_LIMITS = 0.25


def learn_record(task: Task[AgentStep], advisor: Advisor, chosen: Chosen) -> None:
    """Each answer is kept as it comes, so neither a crash nor another run pays for it again."""
    asked, stop, run = 0, threading.Event(), task.run
    name = f"record:{task.plan.group}/{task.step.id}"
    with (
        suppress(claims.TakenError),
        claims.held(run.segment.lease, name, seconds=inf, stop=run.stop, run=run.id),
    ):
        while not stop.is_set() and (rows := advisor.record_items(chosen.pending, asked)):
            if not asked:
                say(f"{task.name}: asking the model about confirmed rows, to learn how right it is")
            asked += len(rows)
            with ThreadPoolExecutor(chosen.lanes) as pool:
                asks = [partial(_ask, task, item, advice, stop) for item, advice in rows]
                for call in [pool.submit(copy_context().run, ask) for ask in asks]:
                    call.result()


def _ask(whole: Task[AgentStep], item: Item, advice: Advice, stop: threading.Event) -> None:
    # Imported here, so that a run that needs no model loads no model library.
    from hardwon.run.agent_step import budget_of, run_agent

    if stop.is_set() or budget_of(whole).share_spent() >= _SHARE_OF_LIMITS:
        stop.set()
        return
    work = begin(whole.for_item(item.key), item, lambda: advice)
    try:
        run_agent(work, keep=_keep)
    except UnansweredError:
        stop.set()
    except StepError:
        stop.set()
        # That it gave no answer is kept too, or this row would stop every run's asking.
        _keep(work, None)
    except BaseException:
        stop.set()
        raise


def _keep(work: Work[AgentStep], answer: Any) -> None:
    task = work.task
    # It belongs to no run, since undoing the run would not make the answer untrue.
    author, reason = Author(f"step:{task.step.id}"), f"Kept the model's answer to {task.name}"
    with task.run.ledger.change(author, reason) as change:
        task.run.segment.require_live(change.connection)
        keep_lesson(change, work, answer)
        journal.forget(change.connection, task.key)
