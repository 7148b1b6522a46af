"""Offers the builder's tools to a model, carries out its calls and records each."""

from dataclasses import dataclass
from typing import Any

from hardwon.agent.deadline import Deadline
from hardwon.agent.tools.context import Arguments, Result, cut, spill
from hardwon.agent.tools.knowledge import Editing, LearningEdit, NoteEdit
from hardwon.agent.tools.toolbox import decoded, definition, parsed
from hardwon.builder.tools import knowledge, plan, reading, upkeep
from hardwon.builder.turn import Outcome, Tool, Turn
from hardwon.errors import HaltError, HardwonError, RefusedError, StoppedError, did_you_mean
from hardwon.signals import Interrupted, interrupted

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


@dataclass(frozen=True)
class BuilderTools:
    turn: Turn
    deadline: Deadline

    def definitions(self) -> list[dict[str, Any]]:
        return [definition(tool) for tool in TOOLS.values()]

    def call(self, name: str, arguments: Arguments) -> Result:
        self.deadline.seconds_left()
        outcome, assistant = use(self.turn, name, arguments), self.turn.assistant
        text = f"{outcome.told}\n{outcome.detail}".strip()
        most = assistant.context_characters // 4
        return {"text": cut(text, most, self.turn.root, assistant.folder), "arguments": arguments}

    def take(self, result: Result) -> None:
        """Each of these tools commits at once, so nothing is staged."""

    def spill(self, text: str) -> str:
        return spill(text, self.turn.root, self.turn.assistant.folder)


def use(turn: Turn, name: str, arguments: Arguments) -> Outcome:
    """A refusal is an outcome too. Only a limit or a model that cannot answer ends the turn."""
    try:
        if name not in TOOLS:
            raise RefusedError(f'There is no tool "{name:.80}".' + did_you_mean(name, TOOLS))
        tool = parsed(TOOLS[name], name, decoded(arguments))
        outcome = knowledge.committed(turn, tool.edit()) if isinstance(tool, Editing) else tool.run(turn)
    except (HaltError, StoppedError):
        raise
    except (HardwonError, OSError) as error:
        first, _, rest = str(getattr(error, "strerror", None) or error).partition("\n")
        outcome = Outcome(f"Refused {name:.80}: {first}", rest, refused=True)
    if interrupted.is_set():
        raise Interrupted
    turn.record(name[:80], outcome)
    return outcome
