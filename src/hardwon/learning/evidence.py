"""A step's confirmed rows as evidence for rules: each item, what the step said of it, and what is right."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.ledger.reviews import reviews
from hardwon.ledger.rows import same
from hardwon.plan import rules
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan
from hardwon.sources.confirmed import Case, table_of


@dataclass(frozen=True)
class Example:
    name: str
    # What a rule's `when` would test: the item, and the answer as it was given.
    seen: dict[str, Any]
    # The answer under today's rules. A row that came in with its answer has none.
    given: dict[str, Any]
    truth: dict[str, Any]
    reason: str = ""
    # The fields that today's rules decide, and those that a rule had decided when the row was saved.
    decided: rules.Decided | None = None
    decided_then: rules.Decided | None = None

    def is_wrong(self, field: str) -> bool:
        return field in self.given and field in self.truth and not same(self.given[field], self.truth[field])


def examples_of(connection: sa.Connection, plan: Plan, step: AgentStep, cases: list[Case]) -> list[Example]:
    table, fields = table_of(plan, step), step.output_schema.fields
    assert table
    reviewed = {one.key: one for one in reviews(connection, table.name) if one.origin.get("step") == step.id}
    examples = []
    for case in cases:
        review = reviewed.get(case.item.key)
        if review is None:
            seen = case.item.fields | case.truth
            decided = rules.apply(step.rules, case.item.fields, case.truth).decided
            examples.append(Example(case.name, seen, {}, case.truth, case.reason, decided))
            continue
        saved = {name: value for name, value in (review.row.data | review.said).items() if name in fields}
        said = rules.before_rules(saved, review.origin.get("rules", {}))
        given, decided = rules.apply(step.rules, case.item.fields, said)
        seen = case.item.fields | said
        examples.append(
            Example(case.name, seen, given, case.truth, case.reason, decided, review.origin.get("rules"))
        )
    return examples
