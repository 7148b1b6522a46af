"""Everything that an agent step is told. The part that is the same for every item comes first."""

from pathlib import Path
from typing import Any, TypedDict

from hardwon.agent import outputs as records
from hardwon.agent import sharing
from hardwon.agent.delivery import Delivery, deliver
from hardwon.agent.task import Unit
from hardwon.guard.grant import WRITING_TOOLS, Grant
from hardwon.ledger.rows import to_json
from hardwon.memory.registry import matching
from hardwon.models.names import CHARACTERS_PER_TOKEN, context_tokens, split_name
from hardwon.plan.steps import AgentStep, Step
from hardwon.run import receipts as saved_items
from hardwon.text.json_schema import text_of
from hardwon.text.rendering import render

PROMPTS = Path(__file__).with_name("prompts")


class Briefing(TypedDict):
    system: str
    # Precedents, as a user's and an assistant's turn each.
    examples: list[list[str]]
    # One user turn, or one for each phase.
    turns: list[str]
    # The knowledge files in it, with their versions.
    handed: list[dict[str, Any]]


def brief(unit: Unit[AgentStep], outputs: dict[str, Any], item: dict[str, Any] | None = None) -> Briefing:
    step, phases = unit.step, [phase.message for phase in unit.step.items]
    with unit.run.ledger.database.read() as connection:
        verdict = records.last_verdict(connection, unit)
        given = deliver(connection, unit.grant, step.id)
    entries = sharing.handed(unit, [outputs.get(name) for name in handed(step)], item)
    request = render(
        PROMPTS / "request.md",
        entries=[matching.told(entry) for entry in entries.entries],
        left_out=entries.left_out,
        can_search="search" in unit.grant.tools,
        inputs=[_input(unit, name, outputs) for name in handed(step)],
        verdict=verdict,
        item=saved_items.shown(step, item["fields"]) if item else None,
        phase=phases[0] if phases else None,
    )
    examples = [[to_json(shown), to_json(answer)] for shown, answer in (item or {}).get("examples", ())]
    return {
        "system": _system(unit, given),
        "examples": examples,
        "turns": [request, *phases[1:]],
        "handed": [
            *given.records,
            *({"path": entry.id, "delivery": "entry", "version": None} for entry in entries.entries),
        ],
    }


def handed(step: AgentStep) -> list[str]:
    """A for_each gets its source one item at a time, not whole as well."""
    return [name for name in step.inputs if not step.for_each or name != step.for_each.source]


def repair(verdict: str, staged: bool) -> str:
    return render(PROMPTS / "repair.md", verdict=verdict, staged=staged)


def review(unit: Unit[AgentStep]) -> str:
    return render(PROMPTS / "review.md", contribution=unit.config.knowledgebase_contribution)


def context_characters(unit: Unit[Step]) -> int:
    return context_tokens(unit.model) * CHARACTERS_PER_TOKEN


def _system(unit: Unit[AgentStep], given: Delivery) -> str:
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
    return render(
        PROMPTS / "system.md",
        description=step.description.strip() or step.title,
        tools=grant.tools,
        given=given,
        stores={store: _access(grant, store) for store in ("learnings", "knowledgebase", "db")},
        brain="note_add" in grant.tools and unit.plan.places.writes_brain,
        contribution="note_add" in grant.tools and unit.config.knowledgebase_contribution,
        read_paths=[unit.shown(path) for path in grant.read_paths],
        write_paths=[unit.shown(path) for path in grant.write_paths],
        tables=tables,
        for_each=step.for_each,
        precedents=step.precedents and step.precedents.count,
        partial=step.precedents and step.output_schema.fields.keys() - {*step.precedents.answer},
        phases=step.items[1:],
        schema=step.validation_schema,
        fields=_in_words(step) if split_name(unit.model)[0] == "local" else None,
        gives_json=step.gives_json,
    )


def _in_words(step: AgentStep) -> dict[str, str] | None:
    """A flat schema's fields. Shown the schema itself, the embedded model copies it into its answers."""
    told = {}
    for name, field in step.output_schema.definition.get("properties", {}).items():
        kind = field.get("type") if isinstance(field, dict) else "object"
        if not isinstance(field, dict) or not (
            "enum" in field or kind in ("string", "integer", "number", "boolean")
        ):
            return None
        what = (
            f"one of {', '.join(map(text_of, field['enum']))}"
            if "enum" in field
            else "in plain words"
            if kind == "string"
            else kind
        )
        bounds = [
            f"{bound} {field[bound]}"
            for bound in ("minimum", "maximum", "pattern", "format")
            if bound in field
        ]
        told[name] = "; ".join([str(what), *bounds, *filter(None, [field.get("description")])])
    return told


def _access(grant: Grant, store: str) -> str:
    tools = [tool for tool in WRITING_TOOLS.get(store, ("db_upsert",)) if tool in grant.tools]
    reading = "You may read it." if store in grant.stores else "You may not read it."
    if store not in grant.stores and any(guide.path.startswith(store) for guide in grant.guides):
        reading = "You may read only your guides there."
    return f"{reading} Change it with {' and '.join(tools)}." if tools else reading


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
    }
