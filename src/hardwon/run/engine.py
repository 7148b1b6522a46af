"""Walks a run's plan, group by group and step by step, as one durable workflow."""

from collections import Counter
from functools import partial
from typing import Any

from dbos import DBOS

from hardwon import tracing
from hardwon.agent import outputs as records
from hardwon.agent.task import ACTIVE_RUNS, HaltError, RejectedError, Run, StepError, Unit, WaitingError
from hardwon.errors import HardwonError, InputError, StoppedError
from hardwon.inbox import questions as inbox
from hardwon.ledger.journal import checkpoint
from hardwon.plan.steps import END, AgentStep, HumanStep, RoutingStep, ScriptedStep
from hardwon.progress import say, task
from hardwon.run.commit import Work, beginning, commit, fail, validate
from hardwon.run.for_each import run_for_each
from hardwon.run.routing_step import choose_route
from hardwon.run.scripted_step import run_script


class _WaitingError(Exception):
    """A person must answer. The workflow ends, and the answer starts a new segment."""


@DBOS.workflow(name="segment", max_recovery_attempts=None)
def run_segment(run_id: str) -> dict[str, Any]:
    return walk_groups(ACTIVE_RUNS[run_id])


def walk_groups(run: Run) -> dict[str, Any]:
    """Goes as far as it can, skipping what is committed. One group's failure does not stop the next."""
    errors, waiting = [], False
    for group in run.options.groups:
        try:
            _walk(run, group)
        except (_WaitingError, WaitingError):
            waiting = True
        except RejectedError:
            # The steps after a rejected one would build on what did not happen.
            continue
        except StoppedError:
            return {"status": "cancelled", "error": "Cancelled."}
        except HardwonError as error:
            errors.append(str(error))
            if isinstance(error, HaltError):
                break
    return {
        "status": "failed" if errors else "waiting" if waiting else "completed",
        "error": "\n".join(errors) or None,
    }


def _walk(run: Run, group: str) -> None:
    plan, visits = run.plans[group], Counter[str]()
    step_id = run.options.step or next(iter(plan.steps))
    while step_id != END:
        visits[step_id] += 1
        unit = run.unit(group, step_id, visits[step_id])
        with tracing.span(f"step {step_id}"):
            output = _visit(unit)
        if run.options.step:
            return
        step_id = output["route"] if isinstance(unit.step, RoutingStep) else plan.after(unit.step)


def _visit(unit: Unit[Any]) -> Any:
    """The output of one visit to a step, from an earlier segment if that committed it."""
    work = Work()
    try:
        begun = checkpoint("begin", partial(beginning, unit))
        if "output" in begun:
            return begun["output"]
        work = Work(**begun)
        for notice in work.details["notices"]:
            say(f"{unit.name}: {notice}")
        if unit.visit > unit.step.max_visits:
            raise StepError(
                f"The loop came back to this step after its max_visits of {unit.step.max_visits}."
            )
        output = _do(unit, work)
        checkpoint("output", partial(_publish, unit, output))
        return output
    except HardwonError as error:
        checkpoint("fail", partial(fail, unit, work, error))
        raise type(error)(f'Step "{unit.name}": {error}') from None


def _do(unit: Unit[Any], work: Work) -> Any:
    step = unit.step
    if isinstance(step, AgentStep) and step.for_each:
        return run_for_each(unit, work)
    if isinstance(step, AgentStep):
        # Imported here, so that a run that needs no model loads no model library.
        from hardwon.run.agent_step import run_agent

        with task(f"{unit.name}: asking {unit.model}"):
            return run_agent(unit, work)
    if isinstance(step, ScriptedStep):
        with task(f"{unit.name}: running {step.script}"):
            return run_script(unit, work)
    if isinstance(step, HumanStep):
        return _wait_for_answer(unit, work)
    output = checkpoint("route", partial(choose_route, unit))
    validate(unit, output)
    checkpoint("commit", partial(commit, unit, output, work))
    return output


def _wait_for_answer(unit: Unit[HumanStep], work: Work) -> Any:
    asked = checkpoint("ask", partial(inbox.ask, unit))
    if "answer" in asked:
        try:
            checkpoint("commit", partial(commit, unit, asked["answer"], work))
            return asked["answer"]
        except InputError as error:
            checkpoint("ask", partial(inbox.ask, unit, rejected=str(error)))
    raise _WaitingError


def _publish(unit: Unit[Any], output: Any) -> None:
    path = unit.output_of(unit.step.id)
    if not isinstance(unit.step, ScriptedStep):
        records.write_output(path, output)
    say(f"{unit.name}: " + (f"goes to {output['route']}" if isinstance(unit.step, RoutingStep) else "done"))
