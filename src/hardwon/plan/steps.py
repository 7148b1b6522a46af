"""The steps of planning/plan.json, and their settings in planning/step_config.json."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from hardwon.plan.fetch import Fetch, is_address, shown_address
from hardwon.plan.rules import Rule
from hardwon.plan.settings import StepLimits
from hardwon.text.formats import Names, Strict, Text
from hardwon.text.json_schema import Schema

END = "end"
STDIN = "-"
Access = Literal["none", "read", "write", "read-write"]


def _file_name(name: str) -> str:
    if "/" in name or not name.isprintable() or name in (".", "..", "logs", "items") or len(name) > 100:
        raise ValueError('should be a plain file name, such as "result.json".')
    return name


def _path(path: str) -> str:
    if not path.isprintable():
        raise ValueError("a path cannot hold control characters.")
    return path


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError('should name a text encoding, such as "windows-1251" or "gbk".') from None
    return name


PathText = Annotated[Text, AfterValidator(_path)]


class Step(Strict):
    id: str
    title: str = ""
    description: str = ""
    context_dependencies: Names = []
    context_output: Annotated[Text, AfterValidator(_file_name)] | None = None
    validation_schema: dict[str, Any] | None = None
    save_to: PathText | None = None
    next_step_id: Text | None = None
    max_visits: int = Field(default=3, ge=1, le=10_000)

    @cached_property
    def output_schema(self) -> Schema:
        return Schema(self.validation_schema)

    @property
    def gives_json(self) -> bool:
        named = (self.context_output or "").lower().endswith(".json")
        return named or self.validation_schema is not None or self.save_to is not None

    @property
    def output_name(self) -> str:
        return self.context_output or ("output.json" if self.gives_json else "output.md")

    @property
    def named_fields(self) -> list[str]:
        """The fields of rows and items that the step names, to which a CSV's headers are matched."""
        return list(self.output_schema.fields)

    @property
    def inputs(self) -> list[str]:
        """The steps whose outputs this one is handed."""
        return self.context_dependencies


class Phase(Strict):
    id: Text
    message: Text


class ForEach(Strict):
    source: PathText
    sheet: Text | None = None
    encoding: Annotated[Text, AfterValidator(_encoding)] | None = None
    fetch: Fetch | None = None
    key: Names = []
    where: dict[str, Any] = {}
    fields: Names = []
    concurrency: int | None = Field(default=None, ge=1, le=64)
    spot_checks: int = Field(default=5, ge=0, le=100)

    @property
    def label(self) -> str:
        """Its source, as a message names it."""
        if is_address(self.source):
            return shown_address(self.source)
        return "standard input" if self.source == STDIN else self.source


class Precedents(Strict):
    table: Text
    match: Annotated[Names, Field(min_length=1)]
    answer: Annotated[Names, Field(min_length=1)]
    count: int = Field(default=4, ge=0, le=50)
    reuse: bool = True
    max_error: float = Field(default=0.01, ge=0, le=0.5)


class AgentStep(Step):
    type: Literal["agent"] = "agent"
    items: list[Phase] = []
    for_each: ForEach | None = None
    precedents: Precedents | None = None
    rules: list[Rule] = []

    @property
    def reviewed_fields(self) -> list[str]:
        """The fields of its answer that the owner is taken to look at."""
        return self.precedents.answer if self.precedents else list(self.output_schema.fields)

    @property
    def output_name(self) -> str:
        return self.context_output or ("output.json" if self.for_each else super().output_name)

    @property
    def named_fields(self) -> list[str]:
        each = [*self.for_each.key, *self.for_each.fields, *self.for_each.where] if self.for_each else []
        matched = [*self.precedents.match, *self.precedents.answer] if self.precedents else []
        tested = [name for rule in self.rules for name in rule.when]
        return [*each, *matched, *tested, *super().named_fields]


class ScriptedStep(Step):
    type: Literal["scripted"]
    save_as: Literal["owner"] | None = None

    @property
    def script(self) -> str:
        return f"code/{self.id}/main.py"


class RoutingStep(Step):
    type: Literal["routing"]
    source: Text
    path: str = ""
    routes: dict[str, Text]
    default: Text | None = None

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys([self.source, *self.context_dependencies]))

    @property
    def output_name(self) -> str:
        return self.context_output or "output.json"


class HumanStep(Step):
    type: Literal["human_input"]
    question: Text
    options: list[Text] = []


STEP_TYPES: dict[str, type[Step]] = {
    "agent": AgentStep,
    "scripted": ScriptedStep,
    "routing": RoutingStep,
    "human_input": HumanStep,
}


class AgentConfig(Strict):
    model: Text | None = None
    tools: Names = ["default"]
    db_access: Access = "read-write"
    knowledgebase_access: Access = "none"
    learnings_access: Access = "read"
    registry_access: Access = "read"
    knowledgebase_contribution: str = ""
    knowledgebase_write_method: Literal["agent", "direct"] = "agent"
    learning_objective: str = ""
    read_paths: list[PathText] = []
    write_paths: list[PathText] = []
    network: bool = False
    secrets: list[Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]] = []
    approve: Names = []
    must_call: Names = []
    safe_to_repeat: Names = []
    save_arguments: Names = []
    once: dict[Text, Annotated[Names, Field(min_length=1)]] = {}
    retries: int | None = Field(default=None, ge=0, le=20)
    limits: StepLimits = StepLimits()

    def approves(self, tool: str) -> bool:
        """Whether a call of it needs a person's yes."""
        return tool in self.approve or f"{tool.partition(':')[0]}:*" in self.approve


class ConfigEntry(Strict):
    step_id: Text | None = None
    id: Text | None = None
    title: str = ""
    agent_configs: AgentConfig = AgentConfig()
