"""Which rows wait for the owner's review, how sure each answer is, and how it came about."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from hardwon.errors import some
from hardwon.ledger.rows import Row, same
from hardwon.ledger.schema import rows
from hardwon.tables.filters import in_words
from hardwon.tables.sql_json import Reader, Sql, encoded
from hardwon.text.json_schema import text_of

# Where a model's answer ranks when no precedent speaks for or against it.
_EVEN = 0.5
# A row's rank is one of these, plus its certainty.
_MODEL, _PRECEDENTS, _SCRIPT, _OWNER = 0, 2, 4, 6
# Spot checks come before all others, since accuracy is known from them alone.
_SPOT_CHECK = -10
# Below these ranks lie the spot checks that wait, and all the rows that wait.
NOT_DRAWN, REVIEWED = -2, _OWNER
# Why the student left an item to the model.
_ASKED = {
    "audit": "It was drawn as an audit of the student.",
    "unlike": "The student has seen nothing like it.",
    "negation": "A negation sets it apart from its look-alikes.",
    "amount": "A number sets it apart from its look-alikes.",
    "notes": "Notes bear on it, which the student cannot read.",
    "empty": "A field of it is empty.",
    "contradicted": "Its confirmed rows contradict each other.",
    "overruled": "A confirmed row like it goes against the student's guess.",
}


def is_unconfirmed(reader: Reader, answers: Sequence[str]) -> Sql:
    """A step wrote the row, and it has no pin, or an answer with none."""
    marks = reader.document(rows.c.marks)
    written, pinned = reader.members(marks, "by_step"), reader.members(marks, "pinned")
    is_pinned = sa.exists().where(pinned.c.value == written.c.value).correlate(rows, written)
    is_answer = written.c.value.in_(map(encoded, answers)) if answers else sa.true()
    has_open_answer = sa.exists().select_from(written).where(is_answer, ~is_pinned).correlate(rows)
    return sa.case(
        (rows.c.pinned, has_open_answer), else_=rows.c.marks.startswith('{"by_step"', autoescape=True)
    )


def rank(reader: Reader, answers: Sequence[str]) -> Sql:
    """Lowest for the row that most needs a look. It agrees with `assess`."""
    marks = reader.document(rows.c.marks)

    def origin(*names: str) -> Sql:
        return reader.text_at(marks, "origin", *names)

    def confidence(*names: str) -> Sql:
        return sa.cast(origin(*names, "confidence"), sa.Float)

    lookup = confidence("lookup") * _EVEN
    # The small step puts a disagreement first even when the precedents are far off.
    against = sa.case((origin("answer") == origin("lookup", "answer"), lookup), else_=-lookup - 1e-6)
    by_model = sa.case((reader.holds(rows.c.marks, '"lookup": {'), sa.func.coalesce(against, 0)), else_=0)
    ranks = {
        "model": _MODEL + _EVEN + by_model,
        "precedents": _PRECEDENTS + sa.func.coalesce(confidence(), 1),
    }
    drawn = sa.case((reader.holds(rows.c.marks, '"spot_check": '), _SPOT_CHECK), else_=0)
    by_way = sa.case(ranks, value=origin("by"), else_=_SCRIPT)
    return sa.case((is_unconfirmed(reader, answers), by_way + drawn), else_=_OWNER)


def waiting(row: Row, answers: Sequence[str]) -> frozenset[str]:
    """The fields of its answer that the owner has not reviewed."""
    return (row.by_step.intersection(answers) if answers else row.by_step) - row.pinned


def assess(row: Row, answers: Sequence[str]) -> tuple[float | None, str]:
    """A certainty from 0 to 1, where there is evidence for one, and a sentence."""
    origin, decided = row.origin, row.origin.get("rules", {})
    if row.pinned and not waiting(row, answers):
        given = {name: was for name, was in origin.get("answer", {}).items() if name not in decided}
        why = f" Your reason: {row.reason}" if row.reason else ""
        if changed := {name: was for name, was in given.items() if not same(was, row.data.get(name))}:
            return 1.0, f"You corrected this; the model had answered {_quoted(changed)}.{why}"
        return (
            1.0,
            f"You confirmed or corrected this.{why}"
            if row.by_step
            else f"You wrote and confirmed this.{why}",
        )
    certainty, told = _how_answered(row)
    sentences = [
        told,
        *(f"A rule decided {name}, as {in_words(how['when'])}." for name, how in decided.items()),
    ]
    if "spot_check" in origin:
        sentences.insert(0, "A spot check: confirm it if it is right, too.")
    return certainty, " ".join(sentences)


def _how_answered(row: Row) -> tuple[float | None, str]:
    origin = row.origin
    if origin.get("by") == "rules":
        return None, "No model was asked."
    if not row.by_step:
        return None, "You wrote this, and have not confirmed it."
    if origin.get("by") == "precedents":
        alike = some(origin.get("precedents", ()))
        if origin.get("trust") == "identical":
            return 1.0, f"The student answered: this is the same as the confirmed row {alike}."
        return origin.get("confidence"), f"The student answered, going by the likes of {alike}."
    if origin.get("by") != "model":
        return None, f'The step "{origin["step"]}" saved this.' if "step" in origin else "A step saved this."
    certainty, told = _against_precedents(origin)
    why_asked = _ASKED.get(origin.get("asked", ""))
    return certainty, f"{told} {why_asked}" if why_asked else told


def _against_precedents(origin: dict[str, Any]) -> tuple[float | None, str]:
    if "lookup" not in origin or "answer" not in origin:
        shown = f"after seeing the confirmed rows {some(origin.get('examples', ()), 4)}"
        return (
            None,
            f"The model answered {shown if origin.get('examples') else 'with no precedent to go by'}.",
        )
    suggested, confidence = origin["lookup"]["answer"], origin["lookup"]["confidence"]
    differing = {name: one for name, one in suggested.items() if not same(one, origin["answer"].get(name))}
    certainty = round(_EVEN + _EVEN * (-confidence if differing else confidence), 4)
    if differing:
        return certainty, f"The model disagrees with its precedents, which suggest {_quoted(differing)}."
    return certainty, "The model answered, and its precedents suggest the same."


def _quoted(answer: dict[str, Any]) -> str:
    return some(f'{name} "{text_of(value):.60}"' for name, value in answer.items())
