"""Offers the builder's tools to a model, carries out its calls and records each."""

from functools import partial

from hardwon.agent.task import HaltError
from hardwon.agent.tools.bench import Bench, Result
from hardwon.agent.tools.calls import Arguments, Toolbox, cut, decoded, parsed
from hardwon.agent.tools.knowledge import Editing, LearningEdit, NoteEdit
from hardwon.builder.desk import Desk, Outcome, Tool
from hardwon.builder.tools import knowledge, plan, reading, upkeep
from hardwon.errors import HardwonError, RefusedError, StoppedError, did_you_mean

TOOLS: dict[str, type[Tool | Editing]] = {
    tool.name: tool
    for tool in (
        *(reading.ReadStep, reading.ReadFile, reading.ListFiles, reading.Search, reading.ShowRun),
        *(plan.AddStep, plan.ChangeStep, plan.MoveStep, plan.RemoveStep, plan.UpdateStepConfig),
        *(plan.SetDbSchema, plan.WriteScript, plan.SetVariable, plan.SetGroup, plan.SetReportPlan),
        *(knowledge.NoteAdd, NoteEdit, knowledge.LearningAdd, LearningEdit),
        *(knowledge.ReorganizeKnowledgebase, knowledge.UpdateSoul),
        *(upkeep.Health, upkeep.Consolidate, upkeep.TestRun),
    )
}


def toolbox(desk: Desk) -> Toolbox:
    return Toolbox(list(TOOLS.values()), partial(_answer, desk))


def use(desk: Desk, name: str, arguments: Arguments) -> Outcome:
    """A refusal is an outcome too. Only a limit or a model that cannot answer ends the turn."""
    try:
        if name not in TOOLS:
            raise RefusedError(f'There is no tool "{name:.80}".' + did_you_mean(name, TOOLS))
        tool = parsed(TOOLS[name], name, decoded(arguments))
        outcome = knowledge.committed(desk, tool.edit()) if isinstance(tool, Editing) else tool.run(desk)
    except (HaltError, StoppedError):
        raise
    except (HardwonError, OSError) as error:
        first, _, rest = str(getattr(error, "strerror", None) or error).partition("\n")
        outcome = Outcome(f"Refused {name:.80}: {first}", rest, refused=True)
    desk.record(name[:80], outcome)
    return outcome


def _answer(desk: Desk, bench: Bench, name: str, arguments: Arguments) -> Result:
    bench.seconds_left()
    outcome = use(desk, name, arguments)
    text = f"{outcome.told}\n{outcome.detail}".strip()
    return {"text": cut(bench.unit, text, bench.room), "arguments": arguments}
