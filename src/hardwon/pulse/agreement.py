"""Disagreements between a step and what is around it that code can find for itself."""

import re
from collections.abc import Iterator, Sequence

from hardwon.agent.delivery import shortfalls
from hardwon.authoring.check import check
from hardwon.errors import some
from hardwon.guard.grant import grant_of
from hardwon.layout import REPORT
from hardwon.memory import knowledge
from hardwon.plan.steps import AgentStep, RoutingStep, Step
from hardwon.plan.workflow import Plan, Workflow, fingerprint
from hardwon.pulse.findings import WORKFLOW, Finding, Pass, subject_in
from hardwon.text.json_schema import Schema, text_of

_FIELD = "checked field "


def faults(current: Pass, before: Workflow | None, changed: Sequence[str]) -> list[Finding]:
    """The whole plan is checked in every review, so a fault that is not among these is gone."""
    plan = current.plan
    found = []
    for error in check(current.ledger.root, current.options, read_items=False).errors:
        named = re.search(r'step "([^"]+)"', error)
        found.append((named[1] if named and named[1] in plan.steps else WORKFLOW, error))
    broken = {subject for subject, *_ in found}
    for step_id, step in ((name, step) for name, step in plan.steps.items() if name not in broken):
        grant = grant_of(plan, step_id)
        problems = [
            *_with_table(plan, step),
            *_with_source(plan, step),
            *shortfalls(grant, isinstance(step, AgentStep)),
        ]
        found += [(step_id, problem) for problem in problems]
    causes = [f"drift:{subject}:checked {fingerprint(problem)}" for subject, problem in found]
    for name, field in _dropped_fields(current, before, changed):
        found.append((name, f'It names the field "{field}", which no step around it gives any more.'))
        causes.append(f"drift:{name}:{_FIELD}{field}")
    return [
        Finding(*one, "Found by code.", cause, by_code=True) for one, cause in zip(found, causes, strict=True)
    ]


def neighbours(plan: Plan, steps: Sequence[str]) -> list[str]:
    """Those that hand these something, are handed something by them, or share a table with them."""

    def touches(step: Step) -> set[str | None]:
        source = step.for_each.source if isinstance(step, AgentStep) and step.for_each else None
        tables = (plan.table(name) for name in (step.save_to, source))
        return {step.id, source, *step.inputs, *(f"db/{table.name}" for table in tables if table)} - {None}

    around = set().union(*(touches(plan.steps[name]) for name in steps))
    return [name for name, step in plan.steps.items() if name not in steps and touches(step) & around]


def report_plan(current: Pass) -> str:
    return knowledge.readable(knowledge.Draft(current.ledger.root), REPORT)


def _with_table(plan: Plan, step: Step) -> Iterator[str]:
    table, fields = plan.table(step.save_to), step.output_schema.fields
    if not table or not fields:
        return
    for name, schema in fields.items():
        wanted = table.schema.fields.get(name)
        if isinstance(schema, dict) and isinstance(wanted, dict) and "$ref" not in str(wanted):
            if refused := [value for value in schema.get("enum", ()) if Schema(wanted).violations(value)]:
                values = some(map(text_of, refused))
                yield f'Its schema allows "{name}" to be {values}, which the table "{table.name}" refuses.'
            kinds = [schema.get("type"), wanted.get("type")]
            if (
                all(isinstance(kind, str) for kind in kinds)
                and len(set(kinds)) > 1
                and set(kinds) != {"integer", "number"}
            ):
                yield f'Its schema makes "{name}" {kinds[0]}, and the table "{table.name}" takes {kinds[1]}.'
    is_closed = step.output_schema.definition.get("additionalProperties") is False
    if is_closed and not (isinstance(step, AgentStep) and step.for_each):
        for name in sorted({*table.declared.key} - {*fields, "group"}):
            yield f'Its schema has no "{name}", which is the key of the table "{table.name}".'


def _with_source(plan: Plan, step: Step) -> Iterator[str]:
    if (
        isinstance(step, RoutingStep)
        and step.path
        and (fields := plan.steps[step.source].output_schema.fields)
    ):
        name, _, deeper = step.path.partition(".")
        if name not in fields and not name.isdecimal():
            yield f'It routes on "{name}", which is not in the schema of "{step.source}".'
        elif not deeper and not step.default and isinstance(fields.get(name), dict):
            unrouted = [
                text_of(value) for value in fields[name].get("enum", ()) if text_of(value) not in step.routes
            ]
            if unrouted:
                yield f'"{step.source}" can give {some(unrouted)}, for which there is no route.'


def _dropped_fields(current: Pass, before: Workflow | None, changed: Sequence[str]) -> list[tuple[str, str]]:
    """Steps that still name a field which an edit took out of a schema, now or in an open issue."""
    plan, causes = current.plan, current.open_causes("drift")
    doubtful = {(subject_in(cause), cause.partition(_FIELD)[2]) for cause in causes if _FIELD in cause}
    for name in changed if before else ():
        was = before.raw_steps.get(name, {}).get("validation_schema") if before else None
        fields = (
            Schema(was if isinstance(was, dict) else None).fields.keys()
            - plan.steps[name].output_schema.fields.keys()
        )
        doubtful |= {(step, field) for step in (name, *neighbours(plan, [name])) for field in fields}

    def is_dangling(step: Step, field: str) -> bool:
        around = (plan.steps[name] for name in (step.id, *neighbours(plan, [step.id])))
        named = re.search(rf"[`\"']{re.escape(field)}[`\"']", step.description) or field in step.named_fields
        return bool(named) and all(field not in one.output_schema.fields for one in around)

    return [
        (name, field)
        for name, field in sorted(doubtful)
        if name in plan.steps and is_dangling(plan.steps[name], field)
    ]
