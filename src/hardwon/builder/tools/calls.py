"""Offers the builder's tools to a model, carries out its calls and records each."""

from dataclasses import dataclass
from typing import Any

from hardwon.agent.deadline import Deadline
from hardwon.agent.tools.context import Arguments, Result, cut, spill
from hardwon.agent.tools.knowledge import Editing, LearningEdit, NoteEdit
from hardwon.agent.tools.toolbox import decoded, definition, parsed
from hardwon.authoring.looking import LOOKS, Look, Score, ShowRun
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
# For a model that cannot attend to a long prompt: fewer tools, each with these of its optional arguments.
_FEW: dict[AnyTool, tuple[str, ...]] = {
    knowledge.NoteAdd: (),
    knowledge.LearningAdd: (),
    additions.AddRule: (),
    additions.AddTextStep: ("after",),
    additions.AddToSoul: (),
    additions.AddToReport: ("group_by",),
    plan.RemoveStep: (),
    plan.MoveStep: (),
    plan.UpdateStepConfig: (),
    plan.SetDbSchema: (),
    plan.SetVariable: ("value",),
    plan.SetSource: (),
    settings.SetSchedule: ("cron", "watch", "timezone"),
    reading.SampleSource: (),
    upkeep.TestRun: ("step",),
    Score: (),
    ShowRun: (),
    upkeep.Health: (),
    upkeep.Consolidate: (),
    knowledge.ReorganizeKnowledgebase: (),
}


@dataclass(frozen=True)
class BuilderTools:
    turn: Turn
    deadline: Deadline

    def definitions(self) -> list[dict[str, Any]]:
        if self.turn.assistant.profile.takes_batches:
            return [definition(tool) for tool in _ALL]
        return [_shortened(tool, optional) for tool, optional in _FEW.items()]

    def call(self, name: str, arguments: Arguments) -> Result:
        self.deadline.seconds_left()
        outcome, assistant = _use(self.turn, name, arguments), self.turn.assistant
        text = f"{outcome.told}\n{outcome.detail}".strip()
        most = assistant.context_characters // 4
        return {"text": cut(text, most, self.turn.root, assistant.folder), "arguments": arguments}

    def take(self, result: Result) -> None:
        """Each of these tools commits at once, so nothing is staged."""

    def spill(self, text: str) -> str:
        return spill(text, self.turn.root, self.turn.assistant.folder)


def _shortened(tool: AnyTool, optional: tuple[str, ...]) -> dict[str, Any]:
    """With the first sentence of its description."""
    whole = definition(tool)
    schema = whole["parameters_json_schema"]
    kept = {*schema.get("required", ()), *optional}
    fields = {name: field for name, field in schema["properties"].items() if name in kept}
    sentence = whole["description"].partition(". ")[0]
    return whole | {"description": sentence, "parameters_json_schema": schema | {"properties": fields}}


def _carried_out(turn: Turn, tool: Tool | Editing | Look) -> Outcome:
    if isinstance(tool, Score):
        require_triable(turn.plan)
    if isinstance(tool, Look):
        return Outcome(*tool.look(turn.view()))
    return knowledge.committed(turn, tool.edit()) if isinstance(tool, Editing) else tool.run(turn)


def _use(turn: Turn, name: str, arguments: Arguments) -> Outcome:
    """A refusal is an outcome too. Only a limit or a model that cannot answer ends the turn."""
    tools = {tool.name: tool for tool in (_ALL if turn.assistant.profile.takes_batches else _FEW)}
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
