"""An agent step, or one item of it: brief the model, ask, validate, and commit or ask for a repair."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic_ai.messages import ModelResponse

from hardwon.agent import briefing, outputs
from hardwon.agent.answers import json_in, text_in, text_or_json_in
from hardwon.agent.budget import WorkflowBudget
from hardwon.agent.deadline import Deadline
from hardwon.agent.session import Session
from hardwon.agent.task import Task
from hardwon.agent.tools import remote
from hardwon.agent.tools.context import StepContext
from hardwon.agent.tools.toolbox import GrantedTools
from hardwon.errors import HardwonError, InputError, StepError
from hardwon.ledger.runs import is_ask
from hardwon.plan import rules
from hardwon.plan.steps import AgentStep
from hardwon.run import kept
from hardwon.run.commit import Work, commit, validate

Keep = Callable[[Work[AgentStep], Any], None]


def run_agent(work: Work[AgentStep], keep: Keep = commit) -> Any:
    """Gives a valid output, once `keep` has taken it. An InputError from there is repaired like any other."""
    task = work.task
    told = work.journal.record("brief", partial(_brief, work))
    work.stage.handed = told["handed"]
    # The record also says whether the model writes by tool, which a score does not keep.
    for_record = None if task.grant.tools else work.advice.scored_as
    scored_as = task.item if task.run.options.is_scored else for_record
    if scored_as is not None and (earlier := _kept_answer(work, told, scored_as)):
        return _finish(work, earlier[0], keep)
    session, context, outside = _open_session(work, told)
    *phases, message = told["turns"]
    reviews = [briefing.review(task)] if "note_add" in task.grant.tools else []
    for _ in range(task.attempts):
        context.attempt = work.attempts = work.attempts + 1
        calls_before, verdict = len(session.usage), "passed"
        try:
            while phases:
                session.ask(phases.pop(0))
            output = _output(task.step, session.ask(message, task.step.validation_schema))
            _require_calls(task, session, outside)
            validate(task, output)
            if reviews:
                session.ask(reviews.pop())
            work.cut_short = session.cut_short
            return _finish(work, output, keep)
        except InputError as error:
            verdict = work.verdict = str(error)
            session.trail.append(f"Attempt {work.attempts} was rejected: {verdict}")
            message = briefing.repair(verdict, staged=bool(work.stage.edits))
        except BaseException as error:
            verdict = str(error) if isinstance(error, HardwonError) else "interrupted"
            raise
        finally:
            work.cut_short = session.cut_short
            outputs.write_log(task, work.attempts, session.log(verdict, calls_before))
    work.details["never_fitted"] = True
    raise StepError(f"No valid answer in {task.attempts} attempts. {work.verdict}")


def _finish(work: Work[AgentStep], given: Any, keep: Keep) -> Any:
    """The step's rules have the last word."""
    output, decided = rules.apply(work.task.step.rules, work.item.fields if work.item else {}, given)
    work.origin = _origin(work, given)
    if decided:
        work.origin["rules"] = decided
        validate(work.task, output)
    keep(work, output)
    return output


def _kept_answer(work: Work[AgentStep], told: briefing.Briefing, item: str) -> list[Any]:
    """What the model said to this very briefing in an earlier score, as a list of one or none."""
    with work.task.run.ledger.database.read() as connection:
        work.details["prompt"] = kept.mark_of(connection, work.task, told)
        earlier = kept.find(connection, work.task, item, work.details["prompt"])
    if earlier and earlier.status != "completed":
        work.details["never_fitted"] = True
        raise StepError(earlier.error)
    return [rules.before_rules(earlier.output[0], earlier.details.get("rules", {}))] if earlier else []


def budget_of(task: Task[AgentStep]) -> WorkflowBudget:
    run = task.run
    settings, database = run.workflow.settings, run.ledger.database
    return WorkflowBudget(
        database, settings, task.key, run.options, task.config.limits, run.stop, run.segment
    )


def _brief(work: Work[AgentStep]) -> briefing.Briefing:
    inputs = outputs.as_inputs(work.task, briefing.handed(work.task.step))
    return briefing.brief(work.task, inputs, work.item, work.advice.examples, remote.instructions(work.task))


def _open_session(
    work: Work[AgentStep], told: briefing.Briefing
) -> tuple[Session, StepContext, dict[str, remote.Remote]]:
    task, run = work.task, work.task.run
    uses_servers = any(":" in name for name in task.grant.tools)
    outside = work.journal.record("tools", partial(remote.offered, task)) if uses_servers else {}
    context = StepContext(
        task=task,
        item=work.item,
        step_id=task.step.id,
        grant=task.grant,
        places=task.plan.places,
        stage=work.stage,
        deadline=Deadline(task.seconds, run.stop),
        index=lambda: run.index,
        room=task.context_characters // 4,
    )
    session = Session(
        task.model,
        told["system"],
        told["examples"],
        stated=task.stated,
        budget=budget_of(task),
        deadline=context.deadline,
        turns=task.config.limits.turns or run.workflow.settings.limits.turns,
        toolbox=GrantedTools(context, outside),
        journal=work.journal,
        shared=told.get("shared", 0),
        is_patient=not is_ask(run.id),
    )
    work.trail = session.trail
    return session, context, outside


def _output(step: AgentStep, response: ModelResponse) -> Any:
    text, schema = text_in(response), step.output_schema
    if not step.gives_json and not step.for_each:
        return text
    # Plain text is an answer in its own right only where nothing asks for more.
    if not step.gives_json or schema.definition.get("type") == "string":
        return text_or_json_in(text, schema)
    return json_in(text, schema)


def _require_calls(task: Task[AgentStep], session: Session, outside: dict[str, remote.Remote]) -> None:
    """A model may report a call that it never made, or that failed."""
    for tool in task.config.must_call:
        name = remote.called_as(*tool.split(":", 1)) if ":" in tool else tool
        is_withheld = task.run.options.test and ":" in tool and name not in outside
        if is_withheld or name in session.succeeded:
            continue
        if name not in session.called:
            raise InputError(f"The tool {name} was not called. Call it first, and then answer.")
        raise InputError(f"No call of {name} succeeded, and one must. The last: {_last_call(session, name)}")


def _last_call(session: Session, name: str) -> str:
    calls = (line for line in reversed(session.trail) if line.replace(":", "__").startswith(f"{name}("))
    return next(calls)


def _origin(work: Work[AgentStep], output: Any) -> dict[str, Any]:
    step = work.task.step
    origin = {"by": "model", "model": work.task.model, **(work.advice.origin or {})}
    if step.precedents and isinstance(output, dict):
        # Kept beside the row, so that a later correction shows how far this model can be trusted.
        origin["answer"] = {name: output.get(name) for name in step.precedents.answer}
    return origin
