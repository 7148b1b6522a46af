"""Evidence that several reviewers are handed: steps as written, recent runs, and the owner's corrections."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from hardwon.agent import delivery
from hardwon.guard.grant import grant_of
from hardwon.ledger.reviews import Review
from hardwon.ledger.rows import to_json
from hardwon.ledger.runs import IS_NO_ASK
from hardwon.ledger.schema import runs
from hardwon.memory import knowledge
from hardwon.plan.steps import ScriptedStep
from hardwon.pulse.findings import Pass, bullets
from hardwon.text.json_schema import text_of

MOST_RUNS = 20
_MOST_CORRECTIONS = 20


def steps(current: Pass, names: Iterable[str]) -> dict[str, str]:
    """A section for each step: its fields, settings, table, and its description, guides or script."""
    workflow, sections = current.workflow, {}
    for name in (name for name in dict.fromkeys(names) if name in current.plan.steps):
        step, raw = current.plan.steps[name], dict(workflow.raw_steps[name])
        text, table = raw.pop("description", ""), current.plan.table(step.save_to)
        parts = [
            to_json(raw | {"agent_configs": workflow.raw_configs.get(name, {}).get("agent_configs", {})})
        ]
        if table:
            parts.append(f"Its table: {table.declared.model_dump_json(exclude_defaults=True)}")
        if isinstance(step, ScriptedStep):
            text += "\n" + knowledge.readable(knowledge.Draft(workflow.root), step.script)
        guides = [
            f"Its guide {one.path} ({one.delivery}):\n{one.text}"
            for one in delivery.guides(grant_of(current.plan, name))
        ]
        sections[f"Step {name}"] = "\n\n".join([*parts, str(text), *guides])
    return sections


def runs_since(connection: sa.Connection, ended: str) -> list[sa.Row[Any]]:
    """Real runs that have ended or begun to wait after that time, oldest first."""
    columns = (runs.c.id, runs.c.status, runs.c.started, runs.c.ended, runs.c.options)
    query = (
        sa.select(*columns).filter_by(test=False).where(runs.c.ended > ended, runs.c.status != "cancelled")
    )
    return list(connection.execute(query.where(IS_NO_ASK).order_by(runs.c.ended)))


def run_line(told: dict[str, Any]) -> str:
    figures = ("items", "from_model", "from_precedents", "failed", "model_calls", "tokens", "usd")
    shown = ", ".join(f"{name} {'unknown' if told[name] is None else told[name]}" for name in figures)
    return f"{told['run_id']}, {told['status']}: {shown}"


def tally(reviewed: list[Review]) -> tuple[Counter[str], Counter[str]]:
    """For each step, how many answers the owner corrected, and how many they reviewed."""
    corrected = Counter(one.origin.get("step", "") for one in reviewed if one.corrected)
    return corrected, Counter(one.origin.get("step", "") for one in reviewed)


def corrections(reviewed: list[Review]) -> str:
    corrected = [one for one in reviewed if one.corrected]
    counts, total = tally(reviewed)
    lines = [
        f'Step "{step}": {counts[step]} of {number} reviewed answers were corrected.'
        for step, number in total.items()
    ]
    for one in corrected[-_MOST_CORRECTIONS:]:
        fields = (
            f"{name}: {text_of(old):.100} -> {text_of(new):.100}"
            for name, (old, new) in one.corrected.items()
        )
        lines.append(f"{'; '.join(fields)}, in {text_of(one.row.data):.300}")
    return bullets(lines)
