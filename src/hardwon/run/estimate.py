"""What a run would take in items, calls, tokens and dollars, found with no call."""

import json
import random
from contextlib import closing
from dataclasses import dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sa

from hardwon.agent import briefing, outputs
from hardwon.agent.task import Run, Task
from hardwon.agent.tools import remote, toolbox
from hardwon.ledger.schema import calls
from hardwon.ledger.spool import in_pages
from hardwon.models.names import CHARACTERS_PER_TOKEN
from hardwon.plan.steps import AgentStep, RoutingStep
from hardwon.run import receipts
from hardwon.run.advice import Advice
from hardwon.run.reading import read_items
from hardwon.run.ready import by_rules
from hardwon.run.unanswerable import why_unanswerable
from hardwon.sources.items import Item

if TYPE_CHECKING:
    from hardwon.run.advisor import Advisor

# So many items are put to the student and briefed, and they stand for the others.
_SAMPLE = 200
_USUAL_ANSWER_TOKENS = 100


class _Habit(NamedTuple):
    """How the step's calls went in its last run."""

    calls_an_item: float
    answer_tokens: float


@dataclass
class _Need:
    """The items that need an answer, and a random sample of those that no rule settles."""

    items: int = 0
    unsettled: int = 0
    sample: list[Item | None] = field(default_factory=list)
    # Seeded, so that the same source gives the same estimate.
    _chance: random.Random = field(default_factory=lambda: random.Random(0))

    def add_unsettled(self, item: Item) -> None:
        self.unsettled += 1
        if len(self.sample) < _SAMPLE:
            self.sample.append(item)
        elif (place := self._chance.randrange(self.unsettled)) < _SAMPLE:
            self.sample[place] = item


def estimate(run: Run) -> dict[str, Any]:
    steps: list[dict[str, Any]] = []
    notices: list[str] = []
    with closing(run):
        for group, plan in run.plans.items():
            for name in [run.options.step] if run.options.step else plan.steps:
                task: Task[Any] = run.task(group, name, 1)
                if isinstance(task.step, AgentStep):
                    steps.append(_of_step(task, notices))
                elif isinstance(task.step, RoutingStep):
                    notices.append(f'"{name}" chooses what comes next. Every step is counted once.')
    prices = [step["usd"] for step in steps]
    return {
        **{name: sum(step[name] for step in steps) for name in ("items", "model_calls", "tokens")},
        "usd": None if None in prices else sum(prices),
        "steps": steps,
        "notices": list(dict.fromkeys(notices)),
    }


def _of_step(task: Task[AgentStep], notices: list[str]) -> dict[str, Any]:
    with task.run.ledger.database.read() as connection:
        need = _need(connection, task, notices)
        inputs = outputs.of_steps(connection, task, briefing.handed(task.step))
        habit = _habit(connection, task)
    asked = _for_the_model(task, need.sample)
    count = sent = received = 0
    price: float | None = 0.0
    if asked:
        if habit is None:
            habit = _Habit(len(task.step.items) or 1, _USUAL_ANSWER_TOKENS)
            if task.grant.tools:
                notices.append(f'"{task.step.id}" has not run yet, so its turns with tools are not counted.')
        if task.config.knowledgebase_contribution or task.config.learning_objective:
            notices.append(f'The calls of the curators of "{task.step.id}" are not counted.')
        count = round(need.unsettled * len(asked) / len(need.sample) * habit.calls_an_item)
        sent = round(_prompt_tokens(task, inputs, asked))
        received = round(habit.answer_tokens)
    if count:
        # Imported here, so that an estimate of no calls loads no model library.
        from hardwon.models.client import estimate_usd

        price = estimate_usd(task.model, sent, received, task.stated)
    if price is None:
        notices.append(f'The price of {task.model} is not known. State it under "models" in workflow.json.')
    return {
        "id": task.step.id,
        "group": task.plan.group,
        "model": task.model,
        "items": need.items,
        "model_calls": count,
        "tokens": count * (sent + received),
        "usd": None if price is None else count * price,
    }


def _need(connection: sa.Connection, task: Task[AgentStep], notices: list[str]) -> _Need:
    if task.step.for_each is None:
        return _Need(unsettled=1, sample=[None])
    need, source = _Need(), task.step.for_each.source
    if source in task.plan.steps:
        notices.append(f'The items of "{task.step.id}" come from "{source}": only its last are counted.')
        if not outputs.of_steps(connection, task, [source]):
            return need
    items, unread = read_items(task)
    notices += unread
    for page in in_pages(items):
        for item in receipts.sort(connection, task, page, again=task.run.options.redo).pending:
            need.items += 1
            if not by_rules(task, item) and not why_unanswerable(task, item):
                need.add_unsettled(item)
    return need


def _for_the_model(task: Task[AgentStep], sample: list[Item | None]) -> list[tuple[Item | None, Advice]]:
    """Those that the student would not answer."""
    items = [item for item in sample if item]
    if not (items and task.step.precedents):
        return [(item, Advice()) for item in sample]
    advised = zip(items, map(_advisor(task, items).advise, items), strict=True)
    return [(item, advice) for item, advice in advised if not advice.ready]


def _advisor(task: Task[AgentStep], items: list[Item]) -> "Advisor":
    from hardwon.run.advisor import Advisor

    advisor = Advisor(task, list({name: None for item in items for name in item.fields}))
    advisor.expect(items)
    return advisor


def _prompt_tokens(
    task: Task[AgentStep], inputs: dict[str, Any], asked: list[tuple[Item | None, Advice]]
) -> float:
    tools = toolbox.definitions(task.grant, remote.offered(task))
    sizes = []
    for item, advice in asked:
        told = briefing.brief(task.for_item(item.key) if item else task, inputs, item, advice.examples)
        texts = [told["system"], *told["turns"], *(text for pair in told["examples"] for text in pair)]
        sizes.append(sum(map(len, texts)))
    return (fmean(sizes) + (len(json.dumps(tools)) if tools else 0)) / CHARACTERS_PER_TOKEN


def _habit(connection: sa.Connection, task: Task[AgentStep]) -> _Habit | None:
    own = (calls.c.step == task.step.id, calls.c.model == task.model, calls.c.status == "answered")
    last_run = connection.scalar(sa.select(calls.c.run).where(*own).order_by(calls.c.id.desc()).limit(1))
    by_item = sa.select(sa.func.count(), sa.func.avg(calls.c.output_tokens)).where(
        *own, calls.c.run == last_run
    )
    found = connection.execute(by_item.group_by(calls.c.group_name, calls.c.visit, calls.c.item)).all()
    if not found:
        return None
    lengths = [float(length) for _, length in found if length is not None]
    return _Habit(fmean(count for count, _ in found), fmean(lengths or [_USUAL_ANSWER_TOKENS]))
