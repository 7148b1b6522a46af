"""Offers a grant's tools to a model, and carries out its calls."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from hardwon.agent import effects
from hardwon.agent.deadline import Deadline
from hardwon.agent.tools import files, knowledge, remote, tables
from hardwon.agent.tools.context import Arguments, Result, StepContext, Tool, ToolContext, cut, spill
from hardwon.errors import InputError, RefusedError, did_you_mean
from hardwon.guard.grant import Grant
from hardwon.ledger.rows import to_json
from hardwon.secrecy import redacted
from hardwon.text.formats import Model, parse
from hardwon.text.reading import parse_json

_TOOLS: dict[str, type[Tool]] = {
    tool.name: tool
    for tool in (
        *(files.ReadFile, files.ListFiles, files.WriteFile, files.Shell, tables.DbQuery, tables.DbUpsert),
        *(knowledge.Search, knowledge.NoteAdd, knowledge.NoteEdit, knowledge.NoteMove),
        *(knowledge.LearningAdd, knowledge.LearningEdit, knowledge.RegistryAdd),
    )
}


@dataclass(frozen=True)
class GrantedTools:
    """`outside` has the tools of MCP servers, by the names that the model calls."""

    context: ToolContext
    outside: Mapping[str, remote.Remote] = field(default_factory=dict)

    @property
    def deadline(self) -> Deadline:
        return self.context.deadline

    def definitions(self) -> list[dict[str, Any]]:
        """The metadata is for the embedded model's grammar, and is in no prompt."""
        metadata = {
            name: {"read_only": one.read_only, "when_told": one.when_told} for name, one in _TOOLS.items()
        }
        metadata |= {name: {"read_only": one["read_only"]} for name, one in self.outside.items()}
        offered = definitions(self.context.grant, self.outside)
        return [told | {"metadata": metadata[told["name"]]} for told in offered]

    def take(self, result: Result) -> None:
        self.context.take(result)

    def spill(self, text: str) -> str:
        return spill(text, self.context.root, self.context.grant.folder)

    def call(self, name: str, arguments: Arguments) -> Result:
        context = self.context
        context.deadline.seconds_left()
        given: Any = arguments
        try:
            name, known = name.replace(":", "__"), [*_own_names(context.grant), *self.outside]
            if name not in known:
                raise RefusedError(f'This step has no tool "{name}".' + did_you_mean(name, known))
            given = decoded(arguments)
            result = self._carried_out(name, given)
        except (InputError, RefusedError) as error:
            result = {"text": f"Refused: {error}", "failed": not isinstance(error, effects.DoneBeforeError)}
        except FileNotFoundError:
            result = {"text": _not_found(context.grant, given), "failed": True}
        except OSError as error:
            result = {"text": f"Failed: {error.strerror}.", "failed": True}
        text = cut(redacted(result["text"]), context.longest, context.root, context.grant.folder)
        return {**result, "text": text, "arguments": given}

    def _carried_out(self, name: str, given: Any) -> Result:
        context = self.context
        if isinstance(context, StepContext) and name in self.outside:
            return remote.call(context, self.outside[name], given)
        tool = parsed(_TOOLS[name], name, given)
        if isinstance(context, StepContext) and context.task.is_guarded:
            return _guarded(context, name, given)
        return tool.run(context)


def definitions(grant: Grant, outside: Mapping[str, remote.Remote]) -> list[dict[str, Any]]:
    own = [definition(_TOOLS[name]) for name in _own_names(grant)]
    return own + [remote.definition(name, tool) for name, tool in outside.items()]


def decoded(arguments: Arguments) -> Any:
    text = arguments if isinstance(arguments, str) and arguments else to_json(arguments or {})
    return parse_json(text, "The arguments")


def parsed(tool: type[Model], name: str, given: Any) -> Model:
    try:
        return parse(tool, given, name)
    except InputError as error:
        raise RefusedError(
            f"{error} Nothing was done. Call {name}({', '.join(tool.model_fields)})."
        ) from None


@cache
def definition(tool: Any) -> dict[str, Any]:
    # This takes pydantic's lock. Left to build the class itself, the next line races with other lanes.
    tool.model_rebuild()
    schema = tool.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title")
    return {
        "name": tool.name,
        "description": " ".join(schema.pop("description").split()),
        "parameters_json_schema": schema,
    }


def _own_names(grant: Grant) -> list[str]:
    return [name for name in grant.tools if ":" not in name]


def _not_found(grant: Grant, given: Any) -> str:
    """A model may take a table for a file."""
    words = re.findall(r"[\w-]+", str(given.get("path", "")))
    tables = [name for name in grant.readable_tables if name in words and "db_query" in grant.tools]
    cure = f'"{tables[0]}" is a table: use db_query.' if tables else "list_files shows what there is."
    return f"There is no such file or folder. {cure}"


def _guarded(context: StepContext, name: str, given: Any) -> Result:
    tool = _TOOLS[name]
    # A command that is given twice in one attempt, as in polling, is meant twice.
    made = f"{context.attempt} {name} {to_json(given)}"
    asked = effects.Call(
        name,
        given,
        context.attempt,
        has_effects=name == "shell" and context.grant.files.network,
        schema=definition(tool)["parameters_json_schema"],
        repeat=context.made[made],
        seen=context.effects_seen,
    )

    def act(arguments: dict[str, Any]) -> Result:
        try:
            return parsed(tool, name, arguments).run(context)
        except (InputError, OSError) as error:
            # In a guarded call, a refusal is what says that nothing happened.
            raise RefusedError(str(error)) from None

    return effects.guarded(context.task, asked, act) | {"made": made}
