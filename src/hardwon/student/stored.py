"""The student's evidence in the ledger: confirmed rows, and a hidden table of the model's answers."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from hardwon.ledger import schema
from hardwon.ledger.change import OWNER, Change
from hardwon.ledger.rows import INTERNAL, Row, same, scan
from hardwon.ledger.runs import batch_of, by_batch
from hardwon.student.evidence import Confirmed, ModelAnswer, draw
from hardwon.student.form import Form
from hardwon.tables.declarations import Table, item_name

_ANSWERS_AFTER = (
    sa.select(schema.rows.c.id, schema.rows.c.data)
    .where(schema.rows.c.table_name == sa.bindparam("table"), schema.rows.c.id > sa.bindparam("after"))
    .order_by(schema.rows.c.id)
)

_EDITS, _HAS_PINS = schema.row_edits.c, '"pinned": ['
_REVISED = (
    sa.select(_EDITS.change_id)
    .where(
        _EDITS.change_id > sa.bindparam("change"),
        sa.or_(
            (_EDITS.table_name == sa.bindparam("table"))
            & (_EDITS.before.contains(_HAS_PINS) | _EDITS.after.contains(_HAS_PINS)),
            _EDITS.table_name.startswith(f"{INTERNAL}answers/") & _EDITS.after.is_(None),
        ),
    )
    .limit(1)
)


@dataclass(frozen=True)
class Place:
    """Where one step's answers are kept. Other instructions have another table, so they start afresh."""

    step: str
    group: str
    instructions: str

    @property
    def prefix(self) -> str:
        return f"{INTERNAL}answers/{self.step}/{self.group}/"

    @property
    def table(self) -> str:
        return self.prefix + self.instructions


def keep(change: Change, table: str, key: str, answer: ModelAnswer) -> None:
    change.put_rows(table, [(key, None, Row(asdict(answer)))])


def answers_after(connection: sa.Connection, place: Place, after: int) -> tuple[list[ModelAnswer], int]:
    """In the order given, and where to go on from."""
    found = connection.execute(_ANSWERS_AFTER, {"table": place.table, "after": after}).all()
    return [ModelAnswer(**json.loads(data)) for _, data in found], found[-1].id if found else after


def is_revised_since(connection: sa.Connection, table: Table, change: int) -> bool:
    """Whether a later change has touched a confirmed row, or undone an answer of the model's."""
    return connection.scalar(_REVISED, {"table": table.name, "change": change}) is not None


def count_set_aside(connection: sa.Connection, place: Place) -> int:
    """The answers that were given under other instructions."""
    name = schema.rows.c.table_name
    query = sa.select(sa.func.count()).where(
        name.startswith(place.prefix, autoescape=True), name != place.table
    )
    return connection.scalar(query) or 0


def pinned_rows(connection: sa.Connection, table: Table, group: str) -> dict[str, Row]:
    return {
        key: row
        for key, row in scan(connection, table.name, pinned_only=True)
        if not table.declared.per_group or row.data["group"] == group
    }


def confirmed_rows(
    connection: sa.Connection,
    table: Table,
    rows: Mapping[str, Row],
    form: Form,
    shown: Collection[str],
    step: str,
) -> tuple[dict[str, Confirmed], int]:
    """Those of the pinned `rows` that have a pinned answer, and a count of those where it does not fit."""
    rows = {key: row for key, row in rows.items() if row.pinned.intersection(form.wanted)}
    if not rows:
        return {}, 0
    changes, fair = _last_edits(connection, table), _fair_keys(rows, _answered_by_run(connection, step))
    found = {}
    for key, row in rows.items():
        values = {name: form.schema.typed(name, row.data[name]) for name in form.wanted if name in row.data}
        pins = {name: value for name, value in values.items() if name in row.pinned}
        if not all(form.schema.allows(name, value) for name, value in pins.items()):
            continue
        rest = {name: value for name, value in values.items() if name not in pins}
        is_partly_the_students = bool(rest) and row.origin.get("by") == "precedents"
        found[key] = Confirmed(
            name=item_name(key),
            fields={name: row.data[name] for name in shown if name in row.data and name not in form.wanted},
            answer=pins,
            rest=rest,
            is_whole=row.pinned.issuperset(form.reviewed) and not is_partly_the_students,
            is_fair=key in fair,
            is_imported="answer" not in row.origin,
            change=changes.get(key, 0),
            reason=row.reason,
        )
    return found, len(rows) - len(found)


def _fair_keys(rows: Mapping[str, Row], answered: Mapping[str, int]) -> set[str]:
    """People correct the rows that look wrong, and pass over the rest.

    So the model's mistakes in a run are kept only at the rate at which the owner confirmed its other
    answers. The student's mistakes are all kept, which errs against it.
    """
    corrected = {key for key, row in rows.items() if _is_corrected(row)}
    runs = {key: batch_of(str(row.origin.get("run"))) for key, row in rows.items() if "answer" in row.origin}
    wrong = Counter(run for key, run in runs.items() if key in corrected)
    right = Counter(run for key, run in runs.items() if key not in corrected)
    others = sum(answered.values()) - wrong.total()
    usual = right.total() / others if others > 0 else 1.0

    def rate(run: str) -> float:
        uncorrected = answered.get(run, 0) - wrong[run]
        return right[run] / uncorrected if uncorrected > 0 else usual

    return {
        key
        for key, row in rows.items()
        if key not in corrected or row.origin["by"] != "model" or draw(key) < rate(runs[key])
    }


def _is_corrected(row: Row) -> bool:
    return any(not same(was, row.data.get(name)) for name, was in row.origin.get("answer", {}).items())


def _answered_by_run(connection: sa.Connection, step: str) -> dict[str, int]:
    units = schema.units
    query = sa.select(units.c.run, sa.func.count()).filter_by(step=step, status="completed")
    found: Sequence[tuple[str, int]] = connection.execute(
        query.where(units.c.item != "").group_by(units.c.run)
    ).all()
    return by_batch(found)


def _last_edits(connection: sa.Connection, table: Table) -> dict[str, int]:
    edits, changes = schema.row_edits, schema.changes
    query = (
        sa.select(edits.c.key, sa.func.max(edits.c.change_id))
        .join(changes, changes.c.id == edits.c.change_id)
        .where(edits.c.table_name == table.name, changes.c.actor == OWNER.actor)
    )
    found: Sequence[tuple[str, int]] = connection.execute(query.group_by(edits.c.key)).all()
    return dict(found)
