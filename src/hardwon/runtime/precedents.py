"""Makes corrections pay: finds each item's precedents, and answers from them where that is safe."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from hardwon.json_schema import text_of
from hardwon.ledger.database import STATE_FOLDER
from hardwon.ledger.rows import Row, same, scan
from hardwon.plan.steps import AgentStep, Precedents
from hardwon.runtime import saved_items
from hardwon.runtime.backtest import Lookup
from hardwon.runtime.items import Item
from hardwon.runtime.unit import Unit, item_name
from hardwon.search.embedder import embed

# Until the owner has reviewed some of its answers, the model is taken to be right this often.
_MODEL_PRIOR, _PRIOR_WEIGHT = 0.7, 10
# People pin more wrong answers than right ones, so the model's record can lower the bar only so far.
_LOWEST_BAR, _HIGHEST_BAR = 0.6, 0.95
_NAMED = 3


@dataclass(frozen=True)
class _Precedent:
    name: str
    text: str
    row: Row
    answer: dict[str, Any]


def advise(unit: Unit[AgentStep], items: list[Item]) -> list[str]:
    """Give each item its "examples", and its "answer" if it needs no model. Gives notices."""
    step, wanted = unit.step, unit.step.precedents
    assert wanted
    precedents, notices = _confirmed(unit, wanted)
    if not precedents:
        return notices
    numbers: dict[str, int] = {}
    answers = np.array(
        [numbers.setdefault(json.dumps(p.answer, sort_keys=True), len(numbers)) for p in precedents]
    )
    twins: dict[str, list[int]] = {}
    for index, precedent in enumerate(precedents):
        twins.setdefault(_plain(precedent.text), []).append(index)
    texts = [_text(wanted, item["fields"]) for item in items]
    vectors = embed([*(p.text for p in precedents), *texts], unit.run.workflow.root / STATE_FOLDER / "search")
    lookup = Lookup(vectors[: len(precedents)], answers, _unseen(step, wanted, precedents))
    bar = _bar(unit, wanted, precedents)
    reuse = wanted.reuse and not unit.run.options.test

    for item, text, vector in zip(items, texts, vectors[len(precedents) :], strict=True):
        verdict = lookup.judge(vector)
        nearest = np.argsort(-verdict.similarities, kind="stable")
        answer, confidence = verdict.answer, verdict.confidence if text else 0.0
        if exact := twins.get(_plain(text)):
            answer, confidence = answers[exact[0]], float(len({*answers[exact]}) == 1)
        # The nearest comes last, where a model gives it the most weight.
        examples = [precedents[index] for index in nearest[: wanted.count][::-1]]
        shown = saved_items.shown(step, item["fields"])
        item["examples"] = [
            [
                {name: p.row.data[name] for name in shown if name in p.row.data and name not in p.answer},
                p.answer,
            ]
            for p in examples
        ]
        agreeing = [precedents[index] for index in nearest[answers[nearest] == answer][:_NAMED]]
        item["advice"] = {
            "examples": [p.name for p in examples[::-1]],
            # Kept beside the row, so that an answer which goes against it is reviewed first.
            "lookup": {"answer": agreeing[0].answer, "confidence": round(confidence, 3)},
        }
        if reuse and confidence >= bar:
            item["answer"] = agreeing[0].answer
            item["origin"] = {
                "by": "precedents",
                "precedents": [p.name for p in agreeing],
                "confidence": round(confidence, 3),
            }
    if reuse:
        notices.append(
            f"{len(precedents):,} precedents. Tested against each other, {lookup.right:,} of"
            f" {lookup.tested:,} came out right. An answer is reused when it is at least {bar:.0%} sure."
        )
    return notices


def _confirmed(unit: Unit[AgentStep], wanted: Precedents) -> tuple[list[_Precedent], list[str]]:
    table, schema = unit.plan.table(wanted.table), unit.step.output_schema
    assert table
    with unit.run.ledger.database.read() as connection:
        rows = [
            (key, row)
            for key, row in scan(connection, table.name, pinned_only=True)
            if row.pinned.issuperset(wanted.answer)
            and (not table.declared.per_group or row.data["group"] == unit.plan.group)
        ]
    found, unfit = [], 0
    for key, row in rows:
        answer = {name: schema.typed(name, row.data.get(name)) for name in wanted.answer}
        text = _text(wanted, row.data)
        if text and all(schema.allows(name, value) for name, value in answer.items()):
            found.append(_Precedent(item_name(key), text, row, answer))
        else:
            unfit += 1
    why = f"their answer does not fit the step's schema, or they have no {', '.join(wanted.match)}"
    return found, [f"{unfit:,} confirmed rows are not used as precedents: {why}."] if unfit else []


def _bar(unit: Unit[AgentStep], wanted: Precedents, precedents: list[_Precedent]) -> float:
    """How sure a lookup must be to beat this model, by the answers of its that the owner has reviewed."""
    reviewed = [p for p in precedents if p.row.origin.get("model") == unit.model and "answer" in p.row.origin]
    right = sum(
        all(same(p.row.origin["answer"].get(name), p.answer[name]) for name in wanted.answer)
        for p in reviewed
    )
    rate = (right + _MODEL_PRIOR * _PRIOR_WEIGHT) / (len(reviewed) + _PRIOR_WEIGHT)
    return min(max(rate, _LOWEST_BAR), _HIGHEST_BAR)


def _unseen(step: AgentStep, wanted: Precedents, precedents: list[_Precedent]) -> float:
    """The share of the choices in the schema that no precedent has."""
    shares = [0.0]
    for name in wanted.answer:
        field = step.output_schema.fields.get(name)
        if isinstance(field, dict) and (
            choices := field.get("enum", [True, False] * (field.get("type") == "boolean"))
        ):
            shares.append(1 - len({text_of(p.answer[name]) for p in precedents}) / len(choices))
    return max(shares)


def _text(wanted: Precedents, fields: dict[str, Any]) -> str:
    return "\n".join(text_of(fields[name]) for name in wanted.match if fields.get(name) is not None).strip()


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
