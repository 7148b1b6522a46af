"""Plan Drift: do the steps that changed still agree with everything around them?"""

from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError, some
from hardwon.layout import AUTHORED, PLAN, SETTINGS, TABLES
from hardwon.ledger import history
from hardwon.ledger.schema import changes, file_edits
from hardwon.plan.workflow import Workflow, load
from hardwon.pulse import agreement, evidence
from hardwon.pulse.findings import WORKFLOW, Due, Finding, Pass, Review, bullets, subject_in
from hardwon.text.reading import decode, parse_json
from hardwon.text.wording import counted

NAME = "plan_drift_review"
# Their edits have been checked and tested already.
_OWN = ("pulse", "consolidator")
_WATCHED = tuple(f"{folder}/" for folder in AUTHORED if folder != SETTINGS)


def due(current: Pass, forced: bool) -> Due:
    with current.ledger.database.read() as connection:
        # The plan as it was first found is where it starts from.
        first = connection.scalar(sa.select(sa.func.min(file_edits.c.change_id)).filter_by(path=PLAN)) or 0
        since, newest = current.seen.get(NAME, {}).get("change", first), history.newest_change(connection)
        query = sa.select(file_edits.c.path, sa.func.min(file_edits.c.change_id))
        query = query.join(changes, changes.c.id == file_edits.c.change_id)
        query = query.where(changes.c.id > since, changes.c.actor.not_in(_OWN)).group_by(file_edits.c.path)
        sides: dict[str, tuple[bytes | None, bytes | None]] = {}
        for path, change in connection.execute(query).all():
            if path == TABLES or path.startswith(_WATCHED):
                edits = list(history.edits_since(connection, path, change))
                sides |= (
                    {path: (edits[-1].before, edits[0].after)} if edits[-1].before != edits[0].after else {}
                )
    before = _as_it_was(current.workflow, sides)
    steps = list(current.plan.steps) if forced else _changed(current, before, list(sides))
    matter = {"steps": steps, "before": before, "diffs": history.file_diffs(sides), "change": newest}
    if steps or sides:
        return Due("due", f"Changed: {some(steps or sides)}." if sides else "It was asked for.", matter)
    if current.open_causes("drift") and _gone(current, agreement.faults(current, None, []), []):
        return Due("due", "What it had flagged is mended.", matter)
    return Due("quiet", "The plan has not changed.")


def review(current: Pass, due: Due) -> Review:
    from hardwon.pulse.asking import Reviewer

    steps, reviewer = due.matter["steps"], Reviewer(current, NAME, "drift")
    findings = agreement.faults(current, due.matter["before"], steps)
    diffs = "\n".join(one["diff"] for one in due.matter["diffs"])
    summary = f"Code checked the plan, and found {counted(len(findings), 'disagreement')}."
    looked_at = []
    if steps and reviewer.weighs_evidence:
        sections = {
            "What changed": diffs,
            **evidence.steps(current, [*steps, *agreement.neighbours(current.plan, steps)]),
        }
        answer = reviewer.ask(sections | {"The report": agreement.report_plan(current)}, findings)
        summary, findings = answer.summary, answer.findings
        looked_at = [*steps, WORKFLOW]
    cleared = _gone(current, findings, looked_at)
    told = bullets([due.why, *(f"{one.subject}: {one.problem}" for one in findings)])
    return Review(
        summary,
        f"{told}\n\n{diffs:.4000}",
        {"change": due.matter["change"]},
        findings,
        cleared,
        reviewer.fault,
    )


def _gone(current: Pass, findings: list[Finding], looked_at: list[str]) -> dict[str, str]:
    """Code checks its own findings everywhere. Any other is gone only if its step was looked at again."""
    present, there = {finding.cause for finding in findings}, {*current.plan.steps, WORKFLOW} - {*looked_at}
    return {
        cause: "A later review of the plan no longer found this."
        for cause in current.open_causes("drift")
        if cause not in present and (":checked " in cause or subject_in(cause) not in there)
    }


def _as_it_was(workflow: Workflow, sides: dict[str, tuple[bytes | None, bytes | None]]) -> Workflow | None:
    snapshot = dict(workflow.snapshot)
    try:
        for path, (content, _) in sides.items():
            if content is None:
                snapshot.pop(path, None)
            elif path in workflow.snapshot or path.startswith("planning/") or path == TABLES:
                text = decode(content, path)
                snapshot[path] = parse_json(text, path) if path.endswith(".json") else text
        return load(workflow.root, snapshot)
    except InputError:
        return None


def _changed(current: Pass, before: Workflow | None, paths: list[str]) -> list[str]:
    """The soul and the report bear on every step."""
    now = current.workflow
    if before is None or any(path.startswith(("soul/", "reports/", "code/shared/")) for path in paths):
        return list(now.raw_steps)

    def state(workflow: Workflow, step: str) -> list[Any]:
        order, raw = [*workflow.raw_steps, None], workflow.raw_steps.get(step)
        table = current.plan.table(current.plan.steps[step].save_to)
        declared = workflow.tables.get(table.name) if table else None
        place = order[order.index(step) - 1] if raw else None
        used = current.plan.values_used_by(current.plan.steps[step])
        values = workflow.variables.values_for(current.plan.group)
        return [raw, workflow.raw_configs.get(step), declared, place, [values.get(name) for name in used]]

    scripts = {path.split("/")[1] for path in paths if path.startswith("code/")}
    return [step for step in now.raw_steps if step in scripts or state(before, step) != state(now, step)]
