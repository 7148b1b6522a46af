"""Everything that an agent step is told. The part that is the same for every item comes first."""

import re
from pathlib import Path
from typing import Any, TypedDict

from hardwon.json_schema import text_of
from hardwon.ledger.rows import to_json
from hardwon.llm.names import context_tokens
from hardwon.plan.steps import AgentStep
from hardwon.rendering import render
from hardwon.runtime import records, saved_items
from hardwon.runtime.unit import Unit

CHARACTERS_PER_TOKEN = 3
_PROMPTS = Path(__file__).with_name("prompts")


class Briefing(TypedDict):
    system: str
    # Precedents, as a user's and an assistant's turn each.
    examples: list[list[str]]
    # One user turn, or one for each phase.
    turns: list[str]


def brief(unit: Unit[AgentStep], outputs: dict[str, Any], item: dict[str, Any] | None = None) -> Briefing:
    step, phases = unit.step, [phase.message for phase in unit.step.items]
    with unit.run.ledger.database.read() as connection:
        verdict = records.last_verdict(connection, unit)
    request = render(
        _PROMPTS / "request.md",
        inputs=[_input(unit, name, outputs) for name in handed(step)],
        verdict=verdict,
        item=saved_items.shown(step, item["fields"]) if item else None,
        phase=phases[0] if phases else None,
    )
    examples = [[to_json(shown), to_json(answer)] for shown, answer in (item or {}).get("examples", ())]
    return {"system": _system(unit), "examples": examples, "turns": [request, *phases[1:]]}


def handed(step: AgentStep) -> list[str]:
    """A for_each gets its source one item at a time, not whole as well."""
    return [name for name in step.inputs if not step.for_each or name != step.for_each.source]


def repair(verdict: str, staged: bool) -> str:
    return render(_PROMPTS / "repair.md", verdict=verdict, staged=staged)


def context_characters(unit: Unit[AgentStep]) -> int:
    return context_tokens(unit.model) * CHARACTERS_PER_TOKEN


def _system(unit: Unit[AgentStep]) -> str:
    step, grant = unit.step, unit.grant
    readable = grant.readable_tables if "db_query" in grant.tools else ()
    writable = grant.writable_tables if "db_upsert" in grant.tools else ()
    tables = [
        {
            **table.declared.model_dump(),
            "name": name,
            "access": " and ".join(["read"] * (name in readable) + ["write"] * (name in writable)),
        }
        for name, table in unit.plan.workflow.tables.items()
        if name in (*readable, *writable)
    ]
    stores = [f"{store}/" for store in grant.stores if (unit.run.workflow.root / store).is_dir()]
    return render(
        _PROMPTS / "system.md",
        description=step.description.strip() or step.title,
        tools=grant.tools,
        read_paths=[*stores, *map(unit.shown, grant.read_paths)],
        write_paths=[unit.shown(path) for path in grant.write_paths],
        tables=tables,
        for_each=step.for_each,
        precedents=step.precedents and step.precedents.count,
        partial=step.precedents and step.output_schema.fields.keys() - {*step.precedents.answer},
        phases=step.items,
        schema=step.validation_schema,
        gives_json=step.gives_json,
    )


def _input(unit: Unit[AgentStep], step: str, outputs: dict[str, Any]) -> dict[str, Any]:
    text = text_of(outputs.get(step))
    # With no way to open a file, a step is handed the whole of it, however long.
    too_long = "read_file" in unit.grant.tools and len(text) > context_characters(unit) // 6
    return {
        "step": step,
        "missing": step not in outputs,
        "path": unit.shown(unit.input_from(step)) if too_long else None,
        "size": f"{len(text):,}",
        "text": text,
        "fence": "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))]),
    }
