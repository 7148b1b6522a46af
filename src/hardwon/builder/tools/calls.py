"""Offers the builder's tools to a model, carries out its calls and records each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.agent.deadline import Deadline
from hardwon.agent.tools.context import Arguments, Result, cut, spill
from hardwon.agent.tools.knowledge import Editing, LearningEdit, NoteEdit
from hardwon.agent.tools.toolbox import decoded, definition, parsed
from hardwon.authoring.looking import LOOKS, Look, Score
from hardwon.builder.tools import additions, knowledge, plan, reading, settings, upkeep
from hardwon.builder.turn import Outcome, Tool, Turn
from hardwon.builder.untried import require_triable
from hardwon.errors import HaltError, HardwonError, RefusedError, StoppedError, did_you_mean
from hardwon.signals import Interrupted, interrupted

AnyTool = type[Tool | Editing | Look]
_ALL: tuple[AnyTool, ...] = (
    *LOOKS,
    *(reading.SampleSource, reading.ListServerTools, reading.Search),
    *(plan.AddStep, plan.ChangeStep, additions.AddRule, plan.SetSource, plan.MoveStep, plan.RemoveStep),
    *(plan.UpdateStepConfig, plan.SetDbSchema, plan.WriteScript, plan.SetVariable, plan.SetGroup),
    *(settings.SetSchedule, settings.SetMcpServer, settings.SetWriteBack, plan.SetReportPlan),
    *(knowledge.NoteAdd, NoteEdit, knowledge.LearningAdd, LearningEdit),
    *(knowledge.ReorganizeKnowledgebase, knowledge.UpdateSoul),
    *(upkeep.Health, upkeep.Consolidate, upkeep.TestRun),
)


@dataclass(frozen=True)
class BuilderTools:
    turn: Turn
    deadline: Deadline

    def definitions(self) -> list[dict[str, Any]]:
        return [definition(tool) for tool in _ALL]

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


def _carried_out(turn: Turn, tool: Tool | Editing | Look) -> Outcome:
    if isinstance(tool, Score):
        require_triable(turn.plan)
    if isinstance(tool, Look):
        return Outcome(*tool.look(turn.view()))
    return knowledge.committed(turn, tool.edit()) if isinstance(tool, Editing) else tool.run(turn)


def use(turn: Turn, name: str, arguments: Arguments, offered: Sequence[AnyTool] = _ALL) -> Outcome:
    """A refusal is an outcome too. Only a limit or a model that cannot answer ends the turn."""
    tools = {tool.name: tool for tool in offered}
    try:
        if name not in tools:
            raise RefusedError(f'There is no tool "{name:.80}".' + did_you_mean(name, tools))
        outcome = _carried_out(turn, parsed(tools[name], name, decoded(arguments)))
    except (HaltError, StoppedError):
        raise
    except (HardwonError, OSError) as error:
        first, _, rest = str(getattr(error, "strerror", None) or error).partition("\n")
        outcome = Outcome(f"Refused {name:.80}: {first}", rest, refused=True)
    if interrupted.is_set():
        raise Interrupted
    turn.record(name[:80], outcome)
    return outcome
