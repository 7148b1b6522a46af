"""How far a step can be trusted, from what is on record. Nothing here calls a model."""

from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa

from hardwon.learning import standing
from hardwon.ledger import runs, schema, side_rows
from hardwon.ledger.change import OWNER
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.reviews import reviews
from hardwon.plan.options import Options
from hardwon.plan.rule_edits import RuleEdit
from hardwon.plan.settings import environment
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, load
from hardwon.run import accuracy, trial
from hardwon.run.receipts import RECORD
from hardwon.sources.confirmed import cases_of, table_of
from hardwon.tables.sql_json import Reader
from hardwon.text.json_schema import text_of

Json = dict[str, Any]
_COMPARISONS, _MOST_CONFUSIONS = "comparisons", 10
_WAYS = {"rules": "rules", "precedents": "student", "model": "model"}


class Trust:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def steps(self) -> list[str]:
        """Those that save their items' answers in a table."""
        return [step.id for step, _ in accuracy.saving_steps(self._plan(), None)]

    def of_step(self, step_id: str) -> Json:
        """What `Workspace.accuracy` has, and who "answered", what that "saved", "confusions" and "rules"."""
        plan = self._plan()
        [told] = accuracy.of_steps(self._ledger, plan, step_id)
        step, table = plan.step(step_id), told["table"]
        assert isinstance(step, AgentStep)
        with self._ledger.database.read() as connection:
            cases = cases_of(connection, plan, step)[0] if table_of(plan, step) else None
            answered = _answered(connection, table, step_id)
            mixed = _mixed_up(connection, table, step_id)
            commonest = sorted(mixed.items(), key=lambda one: -len(one[1]))[:_MOST_CONFUSIONS]
            return told | {
                "answered": answered,
                "saved": _saved(connection, step_id, answered["rules"] + answered["student"]),
                "has_student": bool(step.precedents and step.precedents.reuse),
                "confusions": [
                    {"field": field, "answered": was, "confirmed": now, "rows": len(keys)}
                    for (field, was, now), keys in commonest
                ],
                # These two are None for a step whose answer is a list, which cannot be scored.
                "confirmed": None if cases is None else len(cases),
                "rules": None if cases is None else standing.rules_of(connection, plan, step, cases),
            }

    def mixed_up(self, table: str, step: str, field: str, answered: str, confirmed: str) -> list[str]:
        """The stored keys of the rows of one confusion."""
        with self._ledger.database.read() as connection:
            return _mixed_up(connection, table, step).get((field, answered, confirmed), [])

    def as_it_is(self, step: str) -> dict[str, str]:
        """The "model" and the "description" that a comparison sets others beside."""
        plan = self._plan()
        own, settings = plan.configs[plan.step(step).id].model, plan.workflow.settings
        return {
            "model": Options([]).model_for(settings, own, environment(self._ledger.root)),
            "description": str(plan.workflow.raw_steps[step].get("description", "")),
        }

    def comparison(self, step: str) -> Json | None:
        """The latest that was kept."""
        with self._ledger.database.read() as connection:
            return side_rows.get(connection, _COMPARISONS, step)

    def keep_comparison(self, step: str, comparison: Json) -> None:
        with self._ledger.database.write() as connection:
            side_rows.put(connection, _COMPARISONS, step, comparison | {"time": schema.now()})

    def rows_scored(self, step: str, since: str) -> int:
        """By the owner's scores and searches for rules that began after that time."""
        units = schema.units
        with self._ledger.database.read() as connection:
            ids = [one.id for one in _trials(connection, step, since)]
            done = sa.select(sa.func.count()).where(units.c.run.in_(ids), units.c.item != "")
            return connection.scalar(done) or 0

    def stop_scoring(self, step: str, since: str) -> None:
        with self._ledger.database.read() as connection:
            running = [one.id for one in _trials(connection, step, since) if one.status == "running"]
        for run_id in running:
            runs.cancel(self._ledger, run_id)

    def remove_rule(self, step: str, rule: Json) -> Json:
        with self._ledger.change(OWNER, f"Removed a rule of {step}") as change:
            RuleEdit(step, rule, removes=True).apply(change)
        return {"change": change.id}

    def _plan(self) -> Plan:
        workflow = load(self._ledger.root)
        options = trial.usual_options(self._ledger, workflow)
        return options.plans(workflow)[options.groups[0]]


def _trials(connection: sa.Connection, step: str, since: str) -> list[runs.StoredRun]:
    """Not those of Pulse or the builder."""
    stored = schema.runs.c
    query = sa.select(stored.id, stored.status, stored.options).where(stored.started >= since)
    return [
        one
        for one in connection.execute(query.where(stored.id.startswith(runs.SCORE)))
        if one.options["step"] == step and (one.options["turn"] or "").startswith((runs.SCORE, "learn-"))
    ]


def _answered(connection: sa.Connection, table: str, step: str) -> dict[str, int]:
    """How many of the table's rows the rules alone, the student and the model have answered."""
    reader = Reader(connection)
    marks = reader.document(schema.rows.c.marks)
    origins = sa.select(*(reader.text_at(marks, "origin", name).label(name) for name in ("by", "step")))
    found = origins.where(schema.rows.c.table_name == table).subquery()
    query = sa.select(found.c.by, sa.func.count()).where(found.c.step == step).group_by(found.c.by)
    counts = Counter(dict[str, int](connection.execute(query).all()))
    return {way: counts[by] for by, way in _WAYS.items()}


def _saved(connection: sa.Connection, step: str, spared: int) -> Json:
    """What the `spared` rows would have taken at the step's usual rate, less the student's tests."""
    calls, real = schema.calls.c, sa.select(schema.runs.c.id).filter_by(test=False)
    of_items = (calls.step == step, calls.item != "", calls.run.in_(real))
    is_test = calls.item.startswith(f'{{"{RECORD}":', autoescape=True)
    totals = sa.select(sa.func.count(), sa.func.count(calls.usd), sa.func.sum(calls.usd)).where(*of_items)
    made, priced, usd = connection.execute(totals.where(~is_test)).one()
    tests, _, usd_of_tests = connection.execute(totals.where(is_test)).one()
    answers = sa.select(calls.run, calls.group_name, calls.item).where(*of_items, ~is_test).distinct()
    asked = connection.scalar(sa.select(sa.func.count()).select_from(answers.subquery()))
    if not asked:
        return {"calls": spared - tests, "usd": None, "tests": tests}
    # Calls that failed have no price, and a model with no known price has none at all.
    is_priced = 2 * priced > made
    return {
        "calls": round(spared * made / asked) - tests,
        "usd": spared * (usd or 0) / asked - (usd_of_tests or 0) if is_priced else None,
        "tests": tests,
    }


def _mixed_up(connection: sa.Connection, table: str, step: str) -> dict[tuple[str, str, str], list[str]]:
    """The keys of the corrected rows, by the field, what the step had answered in it, and what is right."""
    found = defaultdict(list)
    for review in (one for one in reviews(connection, table) if one.origin.get("step") == step):
        for field, (was, now) in review.corrected.items():
            found[field, _as_text(was), _as_text(now)].append(review.key)
    return found


def _as_text(value: Any) -> str:
    return "" if value is None else text_of(value)[:200]
