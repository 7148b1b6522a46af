"""A routing step: picks the next step from a value in an earlier output, with no model."""

import re
from functools import partial
from typing import Any

from hardwon.agent.outputs import as_inputs
from hardwon.agent.task import Task
from hardwon.errors import StepError, some
from hardwon.ledger.rows import same, to_json
from hardwon.plan.steps import RoutingStep
from hardwon.run.commit import Work, commit, validate
from hardwon.text.json_schema import text_of, value_of


def run_routing(work: Work[RoutingStep]) -> dict[str, Any]:
    output = work.journal.record("route", partial(_route, work.task))
    validate(work.task, output)
    commit(work, output)
    return output


def _route(task: Task[RoutingStep]) -> dict[str, Any]:
    """A value that is missing is a failure even with a default, which is for values that are there."""
    step, outputs = task.step, as_inputs(task, [task.step.source])
    if step.source not in outputs:
        raise StepError(f'Step "{step.source}" has given no output to route on.')
    value = outputs[step.source]
    for part in re.findall(r"[^.\[\]]+", step.path.removeprefix("$")):
        value = value_of(value) if isinstance(value, str) else value
        if isinstance(value, dict) and part in value:
            value = value[part]
        elif isinstance(value, list) and part.isdecimal() and int(part) < len(value):
            value = value[int(part)]
        else:
            raise StepError(
                f'The output of step "{step.source}" has no value at "{step.path}", so no route was taken.'
            )
    plain = value.strip() if isinstance(value, str) else value
    route = step.routes.get(text_of(plain))
    route = route or next((to for text, to in step.routes.items() if same(value_of(text), plain)), None)
    route = route or (step.default if value is not None else None)
    if route is None:
        raise StepError(
            f"No route for the value {to_json(value):.200}. The routes are for {some(step.routes)}."
        )
    return {"value": value, "route": route}
