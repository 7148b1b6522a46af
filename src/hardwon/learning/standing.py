"""A step's rules as they stand, and those that are proposed, each with the confirmed rows for and against."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from hardwon.inbox import proposals
from hardwon.layout import REFERENCES
from hardwon.learning.evidence import Example, examples_of
from hardwon.ledger import log
from hardwon.ledger.rows import same
from hardwon.memory import knowledge
from hardwon.plan.rules import Rule
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan
from hardwon.sources.confirmed import Case

Json = dict[str, Any]
# How the change begins that adds rules in words.
LEARNED = "Learned rules for step"
_MOST_TRIALS = 5


def guide_of(step: str) -> str:
    """Where its rules in words are."""
    return f"{REFERENCES}/{knowledge.slug(step)}-rules.md"


def rules_of(connection: sa.Connection, plan: Plan, step: AgentStep, cases: list[Case]) -> Json:
    waiting = proposals.waiting_rules(connection, step.id)
    examples = examples_of(connection, plan, step, cases) if waiting or step.rules else []
    written = plan.workflow.raw_steps[step.id].get("rules")
    # Rules that come from a variable are the variable's to change.
    raw = written if isinstance(written, list) else [None] * len(step.rules)
    text = knowledge.read(knowledge.Draft(plan.workflow.root), guide_of(step.id)) or ""
    return {
        "active": [
            {**_evidence(rule, examples, is_active=True), "rule": one if isinstance(one, dict) else None}
            for rule, one in zip(step.rules, raw, strict=True)
        ],
        "proposed": [
            {
                **_evidence(Rule(**edit.rule), examples, is_active=edit.removes),
                "id": name,
                "retires": edit.removes,
            }
            for name, edit in waiting.items()
        ],
        "in_words": [line.removeprefix("- ") for line in text.splitlines() if line.startswith("- ")],
        "guide": guide_of(step.id),
        # How the step did without and with them, each time that some were added.
        "tried": [
            one["reason"].rpartition("\n")[2]
            for one in log.entries(connection, log.Filter(guide_of(step.id)), _MOST_TRIALS)
            if one["reason"].startswith(LEARNED)
        ],
    }


def _evidence(rule: Rule, examples: Sequence[Example], is_active: bool) -> Json:
    """An active rule answers only for the fields that no rule before it has decided."""
    agrees, against = list[str](), list[str]()
    for one in examples:
        if is_active:
            decided = [name for name, how in (one.decided or {}).items() if how["when"] == rule.when]
        else:
            decided = list(rule.then) if rule.matches(one.seen) else []
        if judged := [name for name in decided if name in one.truth and name in rule.then]:
            is_right = all(same(one.truth[name], rule.then[name]) for name in judged)
            (agrees if is_right else against).append(one.name)
    return {"text": str(rule), "why": rule.why, "for": agrees, "against": against}
