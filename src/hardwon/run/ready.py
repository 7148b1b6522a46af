"""The answers that need no model: those that the rules settle, saved ones, and the student's."""

from hardwon.agent.task import Task
from hardwon.plan import rules
from hardwon.plan.steps import AgentStep
from hardwon.run.advice import Advice
from hardwon.sources.items import Item, ReadyAnswer


def by_rules(task: Task[AgentStep], item: Item) -> ReadyAnswer | None:
    """An item whose tools have something to do always goes to the model."""
    step = task.step
    if not step.rules or task.grant.has_effects or task.config.must_call:
        return None
    settled = rules.settle(step.rules, item.fields, step.output_schema.fields)
    if settled is None or step.output_schema.violations(settled.answer):
        return None
    return {"answer": settled.answer, "origin": {"by": "rules", "rules": settled.decided}}


def needs_advice(task: Task[AgentStep], item: Item) -> bool:
    return bool(task.step.precedents) and not item.carried and not by_rules(task, item)


def ready_answer(task: Task[AgentStep], item: Item, advice: Advice) -> ReadyAnswer | None:
    """Today's rules are applied to it, in place of any that it was saved under."""
    if settled := by_rules(task, item):
        return settled
    ready = item.carried or advice.ready
    if ready is None or ready["origin"]["by"] == "rules":
        return None
    origin = {name: value for name, value in ready["origin"].items() if name not in ("rules", "spot_check")}
    given = rules.before_rules(ready["answer"], ready["origin"].get("rules", {}))
    answer, decided = rules.apply(task.step.rules, item.fields, given)
    if decided:
        origin["rules"] = decided
    if answer != ready["answer"] and task.step.output_schema.violations(answer):
        return None
    return {"answer": answer, "origin": origin}
