"""Everything that an agent step is told. The part that is the same for every item comes first."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from hardwon.agent import per_item, sharing, situations
from hardwon.agent.delivery import AS_NEEDED, Delivery, deliver
from hardwon.agent.task import Task
from hardwon.guard.grant import WRITING_TOOLS, Grant
from hardwon.layout import shown
from hardwon.ledger import outcomes
from hardwon.ledger.rows import to_json
from hardwon.memory import as_needed
from hardwon.memory.registry import matching
from hardwon.models.profiles import profile_of
from hardwon.plan.steps import AgentStep
from hardwon.sources import items
from hardwon.text.json_schema import text_of
from hardwon.text.markdown import section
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
    # So many characters at the start of the first user turn are the same for every item.
    shared: NotRequired[int]


def brief(
    task: Task[AgentStep],
    outputs: dict[str, Any],
    item: items.Item | None = None,
    examples: Sequence[Sequence[Any]] = (),
    servers: Mapping[str, str] | None = None,
) -> Briefing:
    """`examples` are confirmed rows, each as its fields, its answer and the owner's reason.

    `servers` has the instructions of the step's MCP servers.
    """
    step, phases = task.step, [phase.message for phase in task.step.items]
    with task.run.ledger.database.read() as connection:
        # Pulse tests whether a repair does without this hint, which no new item will have.
        verdict = None if task.run.options.pulse else outcomes.last_verdict(connection, task.key)
        given = deliver(connection, task)
    entries = sharing.handed(task, [outputs.get(name) for name in handed(step)], item.fields if item else {})
    needs = per_item.PerItem(task, given)
    context = per_item.words_in([outputs.get(name) for name in handed(step)])
    if item:
        first_needs = needs.for_turn("\n".join([per_item.subject_of(step, item), *phases[:1]]), context)
    else:
        first_needs = needs.for_turn("\n".join([*phases[:1], _goal(step), context]))
    later = ["\n\n".join(filter(None, [_found(needs.for_turn(phase)), phase])) for phase in phases[1:]]
    request = render(
        PROMPTS / "request.md",
        entries=[matching.told(entry) for entry in entries.entries],
        left_out=entries.left_out,
        can_search="search" in task.grant.tools,
        found=_found(first_needs),
        verdict=verdict,
        item=items.shown(step, item.fields) if item else None,
        phase=phases[0] if phases else None,
    )
    shown_examples, turns = [_example(*one) for one in examples], [request, *later]
    # Examples and registry entries are chosen for the item, so a cache holds only what comes before them.
    if inputs := render(PROMPTS / "inputs.md", inputs=[_input(task, name, outputs) for name in handed(step)]):
        first = shown_examples[0] if shown_examples else turns
        first[0] = f"{inputs}\n\n{first[0]}"
    return {
        "system": _system(task, given, servers or {}),
        "examples": shown_examples,
        "turns": turns,
        "shared": len(inputs) if item else 0,
        "handed": [
            *given.records,
            *needs.records,
            *({"path": entry.id, "delivery": "entry", "version": None} for entry in entries.entries),
        ],
    }


def handed(step: AgentStep) -> list[str]:
    """A for_each gets its source one item at a time, not whole as well."""
    return [name for name in step.inputs if not step.for_each or name != step.for_each.source]


def repair(verdict: str, staged: bool) -> str:
    return render(PROMPTS / "repair.md", verdict=verdict, staged=staged)


def review(task: Task[AgentStep]) -> str:
    return render(PROMPTS / "review.md", contribution=task.config.knowledgebase_contribution)


def _goal(step: AgentStep) -> str:
    return section(step.description, "Goal") or step.description or step.title


def _found(found: per_item.ForTurn) -> str:
    if not (found.sections or found.lessons.texts or found.notes.texts or found.notes.left_out):
        return ""
    return render(PROMPTS / "found.md", found=found)


def _example(fields: Any, answer: Any, reason: str) -> list[str]:
    why = f"The owner's reason for the answer to this one: {to_json(reason)}\n" if reason else ""
    return [why + to_json(fields), to_json(answer)]


def _system(task: Task[AgentStep], given: Delivery, servers: Mapping[str, str]) -> str:
    step, grant = task.step, task.grant
    readable = grant.readable_tables if "db_query" in grant.tools else ()
    writable = grant.writable_tables if "db_upsert" in grant.tools else ()
    tables = [
        {
            **table.declared.model_dump(),
            "name": name,
            "access": " and ".join(
                way for way, names in (("read", readable), ("write", writable)) if name in names
            ),
        }
        for name, table in task.plan.workflow.tables.items()
        if name in (*readable, *writable)
    ]
    return render(
        PROMPTS / "system.md",
        description=step.description.strip() or step.title,
        tools=grant.tools,
        given=given,
        servers=servers,
        in_part={
            guide.path: {
                "sections": as_needed.sections(guide.text),
                "waiting": situations.waiting(guide.text),
            }
            for guide in given.guides
            if guide.delivery == AS_NEEDED
        },
        stores={store: _access(grant, store) for store in ("learnings", "knowledgebase", "db")},
        brain="note_add" in grant.tools and task.plan.places.writes_brain,
        contribution="note_add" in grant.tools and task.config.knowledgebase_contribution,
        read_paths=[shown(task.plan.workflow.root, path) for path in grant.read_paths],
        write_paths=[shown(task.plan.workflow.root, path) for path in grant.write_paths],
        tables=tables,
        for_each=step.for_each,
        precedents=step.precedents and step.precedents.count,
        partial=step.precedents and step.output_schema.fields.keys() - {*step.precedents.answer},
        phases=step.items[1:],
        schema=step.validation_schema,
        fields=None if profile_of(task.model).reads_schemas else _in_words(step),
        gives_json=step.gives_json,
    )


def _in_words(step: AgentStep) -> dict[str, str] | None:
    """A flat schema's fields. This is for a model that would copy the schema itself into its answers."""
    told = {}
    for name, field in step.output_schema.definition.get("properties", {}).items():
        kind = field.get("type") if isinstance(field, dict) else "object"
        if not isinstance(field, dict) or not (
            "enum" in field or kind in ("string", "integer", "number", "boolean")
        ):
            return None
        if "enum" in field:
            what = f"one of {', '.join(map(text_of, field['enum']))}"
        else:
            what = "in plain words" if kind == "string" else str(kind)
        bounds = [
            f"{bound} {field[bound]}"
            for bound in ("minimum", "maximum", "pattern", "format")
            if bound in field
        ]
        told[name] = "; ".join([what, *bounds, *filter(None, [field.get("description")])])
    return told


def _access(grant: Grant, store: str) -> str:
    tools = [tool for tool in WRITING_TOOLS.get(store, ("db_upsert",)) if tool in grant.tools]
    reading = "You may read it." if store in grant.stores else "You may not read it."
    if store == "db" and "db_query" in grant.tools:
        reading = "Look rows up in its tables with db_query."
    if store not in grant.stores and any(guide.path.startswith(store) for guide in grant.guides):
        reading = "You may read only your guides there."
    return f"{reading} Change it with {' and '.join(tools)}." if tools else reading


def _input(task: Task[AgentStep], step: str, outputs: dict[str, Any]) -> dict[str, Any]:
    text = text_of(outputs.get(step))
    # With no way to open a file, a step is handed the whole of it, however long.
    too_long = "read_file" in task.grant.tools and len(text) > task.context_characters // 6
    return {
        "step": step,
        "missing": step not in outputs,
        "path": shown(task.plan.workflow.root, task.input_from(step)) if too_long else None,
        "size": f"{len(text):,}",
        "text": text,
    }
