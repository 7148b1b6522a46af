"""Offers a grant's tools to a model, and carries out its calls."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from hardwon.errors import InputError, RefusedError, did_you_mean
from hardwon.formats import Model, Strict, parse
from hardwon.guard import nofollow
from hardwon.guard.grant import LOGS, Grant
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import Step
from hardwon.runtime.tools import files, knowledge, tables
from hardwon.runtime.tools.bench import Bench, Result, Tool
from hardwon.runtime.unit import Unit
from hardwon.text import parse_json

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

    @classmethod
    def of(cls, grant: Grant) -> "Toolbox":
        return cls([_TOOLS[name] for name in grant.tools], call)


def definitions(grant: Grant) -> list[dict[str, Any]]:
    return [definition(_TOOLS[name]) for name in grant.tools]


def call(bench: Bench, name: str, arguments: Arguments) -> Result:
    """A refusal is a result too: it goes back to the model."""
    bench.seconds_left()
    given: Any = arguments
    try:
        if name not in bench.unit.grant.tools:
            raise RefusedError(
                f'This step has no tool "{name}".' + did_you_mean(name, bench.unit.grant.tools)
            )
        given = decoded(arguments)
        result = parsed(_TOOLS[name], name, given).run(bench)
    except (InputError, RefusedError) as error:
        result = {"text": f"Refused: {error}"}
    except FileNotFoundError:
        result = {"text": "There is no such file or folder. list_files shows what there is."}
    except OSError as error:
        result = {"text": f"Failed: {error.strerror}."}
    if len(text := result["text"]) > bench.longest:
        note = f"\n[Cut here. All {len(text):,} characters are in {spill(bench.unit, text)}.]"
        result["text"] = text[: bench.longest // 2] + note
    return {**result, "arguments": given}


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
