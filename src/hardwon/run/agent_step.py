"""An agent step: the model works the description, and repairs an answer that does not pass."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from pydantic_ai.messages import ModelResponse

from hardwon.agent import briefing
from hardwon.agent import outputs as records
from hardwon.agent.session import Conversation
from hardwon.agent.task import StepError, Unit
from hardwon.agent.tools import remote
from hardwon.agent.tools.calls import Toolbox
from hardwon.errors import HardwonError, InputError
from hardwon.ledger.journal import checkpoint, journaled
from hardwon.plan.steps import AgentStep
from hardwon.run.commit import Work, commit, validate
from hardwon.text.markdown import unfenced
from hardwon.text.reading import parse_json


def run_agent(unit: Unit[AgentStep], work: Work) -> Any:
    """Gives the committed output."""
    with journaled(work.journal) if unit.is_guarded else nullcontext():
        return _run(unit, work, lambda output: checkpoint("commit", partial(commit, unit, output, work)))


def try_agent(unit: Unit[AgentStep], work: Work) -> Any:
    """Gives a valid output, and commits nothing."""
    return _run(unit, work, lambda _: None)


def _run(unit: Unit[AgentStep], work: Work, keep: Callable[[Any], None]) -> Any:
    told = checkpoint(
        "brief", lambda: briefing.brief(unit, records.inputs(unit, briefing.handed(unit.step)), work.item)
    )
    outside = checkpoint("tools", partial(remote.offered, unit)) if ":" in "".join(unit.grant.tools) else {}
    conversation = Conversation(unit, told, work, Toolbox.of(unit.grant, outside))
    *phases, message = told["turns"]
    work.details["handed"] = told["handed"]
    reviews = [briefing.review(unit)] if "note_add" in unit.grant.tools else []
    for _ in range(unit.attempts):
        work.attempts += 1
        calls_before, verdict = len(conversation.usage), "passed"
        try:
            while phases:
                conversation.ask(phases.pop(0), None)
            output = _output(unit.step, conversation.ask(message, unit.step.validation_schema))
            _check_called(unit, conversation, outside)
            validate(unit, output)
            if reviews:
                conversation.ask(reviews.pop(), None)
            work.origin = {"by": "model", "model": unit.model, **(work.item or {}).get("advice", {})}
            if unit.step.precedents and isinstance(output, dict):
                # Kept beside the row, so that a later correction shows how far this model can be trusted.
                work.origin["answer"] = {name: output.get(name) for name in unit.step.precedents.answer}
            keep(output)
            return output
        except InputError as error:
            verdict = work.verdict = str(error)
            work.trail.append(f"Attempt {work.attempts} was rejected: {verdict}")
            message = briefing.repair(verdict, staged=bool(work.stage))
        except BaseException as error:
            verdict = str(error) if isinstance(error, HardwonError) else "interrupted"
            raise
        finally:
            log = {"verdict": verdict, "model": unit.model, "calls": conversation.usage[calls_before:]}
            records.write_log(unit, work.attempts, {**log, "messages": conversation.transcript()})
    raise StepError(f"No valid answer in {unit.attempts} attempts. {work.verdict}")


def _check_called(unit: Unit[AgentStep], conversation: Conversation, outside: dict[str, Any]) -> None:
    """A model may report a call that it never made. A tool that a test run withholds is not asked for."""
    for tool in unit.config.must_call:
        name = remote.called_as(*tool.split(":", 1)) if ":" in tool else tool
        if (name in outside or ":" not in tool) and name not in conversation.called:
            raise InputError(f"The tool {name} was not called. Call it first, and then answer.")


def json_in(text: str) -> Any:
    return parse_json(unfenced(text), "The answer")


def _output(step: AgentStep, response: ModelResponse) -> Any:
    text = (response.text or "").strip()
    if response.finish_reason == "length":
        raise InputError("The answer was cut off at the length limit. It must be shorter.")
    if not text:
        raise InputError("The answer was empty.")
    if not step.gives_json and not step.for_each:
        return text
    try:
        return json_in(text)
    except InputError:
        # Plain text is an answer in its own right only where nothing asks for more.
        if not step.gives_json or step.output_schema.definition.get("type") == "string":
            return text
        raise
