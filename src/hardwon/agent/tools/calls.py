"""Offers a grant's tools to a model, and carries out its calls."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from hardwon.agent import effects
from hardwon.agent.task import Unit
from hardwon.agent.tools import files, knowledge, remote, tables
from hardwon.agent.tools.bench import Bench, Result, Tool
from hardwon.errors import InputError, RefusedError, did_you_mean
from hardwon.guard import nofollow
from hardwon.guard.grant import LOGS, Grant
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import Step
from hardwon.secrecy import redacted
from hardwon.text.formats import Model, Strict, parse
from hardwon.text.reading import parse_json

Arguments = str | dict[str, Any] | None
_TOOLS: dict[str, type[Tool]] = {
    tool.name: tool
    for tool in (
        *(files.ReadFile, files.ListFiles, files.WriteFile, files.Shell, tables.DbQuery, tables.DbUpsert),
        *(knowledge.Search, knowledge.NoteAdd, knowledge.NoteEdit, knowledge.NoteMove),
        *(knowledge.LearningAdd, knowledge.LearningEdit, knowledge.RegistryAdd),
    )
}


@dataclass(frozen=True)
class Toolbox:
    """What a conversation offers, and how a call by name is carried out."""

    tools: Sequence[type[Strict]]
    call: Callable[[Bench, str, Arguments], Result]
    outside: Mapping[str, remote.Remote] = field(default_factory=dict)

    @classmethod
    def of(cls, grant: Grant, outside: Mapping[str, remote.Remote] | None = None) -> "Toolbox":
        own = [_TOOLS[name] for name in grant.tools if ":" not in name]
        return cls(own, partial(call, outside=outside or {}), outside or {})

    def definitions(self) -> list[dict[str, Any]]:
        return [*map(definition, self.tools), *map(remote.definition, self.outside, self.outside.values())]


def call(bench: Bench, name: str, arguments: Arguments, outside: Mapping[str, remote.Remote]) -> Result:
    """A refusal is a result too: it goes back to the model."""
    bench.seconds_left()
    given: Any = arguments
    try:
        known = [*(one for one in bench.unit.grant.tools if ":" not in one), *outside]
        name = name.replace(":", "__")
        if name not in known:
            raise RefusedError(f'This step has no tool "{name}".' + did_you_mean(name, known))
        given = decoded(arguments)
        result = remote.call(bench, outside[name], given) if name in outside else _own(bench, name, given)
    except (InputError, RefusedError) as error:
        result = {"text": f"Refused: {error}"}
    except FileNotFoundError:
        result = {"text": "There is no such file or folder. list_files shows what there is."}
    except OSError as error:
        result = {"text": f"Failed: {error.strerror}."}
    return {**result, "text": cut(bench.unit, redacted(result["text"]), bench.longest), "arguments": given}


def _own(bench: Bench, name: str, given: Any) -> Result:
    tool, attempt = _TOOLS[name], bench.work.attempts
    checked = parsed(tool, name, given)
    if not bench.unit.is_guarded:
        return checked.run(bench)
    # A command that is given twice in one attempt, as in polling, is meant twice.
    made = f"{attempt} {name} {to_json(given)}"
    has_effects = name == "shell" and bench.unit.grant.files.network
    schema = definition(tool)["parameters_json_schema"]
    asked = effects.Call(name, given, attempt, has_effects, schema, bench.made[made], bench.work.effects_seen)

    def act(arguments: dict[str, Any]) -> Result:
        try:
            return parsed(tool, name, arguments).run(bench)
        except (InputError, OSError) as error:
            # In a guarded call, a refusal is what says that nothing happened.
            raise RefusedError(str(error)) from None

    return effects.guarded(bench.unit, asked, act) | {"made": made}


def cut(unit: Unit[Step], text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[Cut here. All {len(text):,} characters are in {spill(unit, text)}.]"


def spill(unit: Unit[Step], text: str) -> str:
    """Keep a long result in the step's folder. The name comes from the text, so replay gives the same."""
    content = text.encode(errors="backslashreplace")
    path = unit.grant.folder / LOGS / f"result-{hashlib.sha256(content).hexdigest()[:8]}.txt"
    nofollow.write_bytes(path, content)
    return unit.shown(path)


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
    schema = tool.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title")
    return {
        "name": tool.name,
        "description": " ".join(schema.pop("description").split()),
        "parameters_json_schema": schema,
    }
