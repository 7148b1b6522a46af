"""Rules in code are always proposals: to add one, or to retire one that corrections contradict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from hardwon.errors import some
from hardwon.inbox import proposals
from hardwon.layout import PLAN
from hardwon.learning.evidence import Example
from hardwon.learning.mining import Mined, mine
from hardwon.ledger.change import Author, Change
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import same
from hardwon.memory.knowledge import Draft
from hardwon.plan.rule_edits import RuleEdit
from hardwon.plan.rules import Rule
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, fingerprint
from hardwon.sources.confirmed import table_of
from hardwon.text.wording import counted

# One slip among many rows that bear a rule out is no cause to ask about it again.
_ENOUGH_AGAINST, _SHARE_AGAINST = 2, 0.1


@dataclass
class InCode:
    proposed: list[dict[str, Any]] = field(default_factory=list)
    rejected: list[dict[str, Any]] = field(default_factory=list)
    # The corrections that the proposed rules account for.
    explained: set[str] = field(default_factory=set)


def propose(
    ledger: Ledger, plan: Plan, step: AgentStep, examples: Sequence[Example], author: Author
) -> InCode:
    table, done = table_of(plan, step), InCode()
    assert table
    found = mine(examples, step.output_schema.fields, ignored=table.key)
    # A rule is kept in the plan, where text in double braces would be taken for a variable.
    found = [one for one in found if "{{" not in f"{one.rule.when}{one.rule.then}"]
    with ledger.change(author, "") as change:
        for place, mined in enumerate(found):
            later = tuple(_raw(one.rule) for one in found[place + 1 :])
            edit = RuleEdit(step.id, _raw(mined.rule), ahead_of=later)
            mark, told = _mark(edit), _told(step, mined)
            if proposals.was_applied(change.connection, mark + "/retired"):
                done.rejected.append({**told, "why": "You retired this rule."})
                continue
            question = f"Add a rule to {step.id}: {mined.rule}?"
            if _offer(change, edit, question, _evidence(mined), mark, told, done):
                done.explained.update(mined.fixes)
        for raw, rule, agrees, against in _contradicted(plan, step, examples):
            edit = RuleEdit(step.id, raw, removes=True)
            told = {
                "kind": "retire",
                "step": step.id,
                "rule": raw,
                "text": str(rule),
                "for": agrees,
                "against": against,
            }
            why = [
                f"You have corrected {counted(len(against), 'row')} that it decided: {some(against)}.",
                f"{counted(len(agrees), 'confirmed row agrees', 'confirmed rows agree')} with it.",
            ]
            # Once declined, it is asked again only when the rows against it have doubled.
            mark = f"{_mark(edit)}/retired/{len(against).bit_length()}"
            _offer(change, edit, f"Retire a rule of {step.id}: {rule}?", why, mark, told, done)
        proposals.withdraw_rules(change.connection, step.id, but=[one["id"] for one in done.proposed])
    return done


def _offer(
    change: Change,
    edit: RuleEdit,
    question: str,
    why: list[str],
    mark: str,
    told: dict[str, Any],
    done: InCode,
) -> bool:
    """False if the owner has turned it down before."""
    draft = Draft(change.root)
    edit.apply(draft)
    proposal = proposals.add(
        change, change.author, question, {PLAN: draft.files[PLAN]}, why, rule=edit, mark=mark
    )
    if proposals.find(change.connection, proposal)["status"] != "proposed":
        done.rejected.append({**told, "why": f"You declined it, as {proposal}."})
        return False
    done.proposed.append({"id": proposal, **told})
    return True


def _contradicted(
    plan: Plan, step: AgentStep, examples: Sequence[Example]
) -> Iterator[tuple[dict[str, Any], Rule, list[str], list[str]]]:
    """Each such rule as it is written and as it applies, with the rows for it and against it."""
    written = plan.workflow.raw_steps[step.id].get("rules")
    # Rules that come from a variable are the variable's to change.
    for raw, rule in zip(written, step.rules, strict=True) if isinstance(written, list) else ():
        agrees, against = [], []
        for one in examples:
            own = [
                name
                for name, how in (one.decided or {}).items()
                if how["when"] == rule.when and name in one.truth and name in rule.then
            ]
            if own and all(same(one.truth[name], rule.then[name]) for name in own):
                agrees.append(one.name)
            elif any(name in (one.decided_then or {}) for name in own):
                against.append(one.name)
        is_enough = len(against) >= _ENOUGH_AGAINST or len(against) >= _SHARE_AGAINST * len(agrees)
        if against and is_enough and isinstance(raw, dict):
            yield raw, rule, agrees, against


def _told(step: AgentStep, mined: Mined) -> dict[str, Any]:
    return {
        "kind": "rule",
        "step": step.id,
        "rule": _raw(mined.rule),
        "text": str(mined.rule),
        "fixes": mined.fixes,
        "for": mined.fixes + mined.agrees,
        "against": mined.against,
    }


def _evidence(mined: Mined) -> list[str]:
    lines = [f"For it: {counted(len(mined.fixes), 'correction')} ({some(mined.fixes)})."]
    if mined.agrees:
        lines.append(f"Also for it: {counted(len(mined.agrees), 'confirmed row')} ({some(mined.agrees)}).")
    against = (
        f"{counted(len(mined.against), 'confirmed row')} ({some(mined.against)})" if mined.against else "none"
    )
    return [*lines, f"Against it: {against}."]


def _raw(rule: Rule) -> dict[str, Any]:
    return {"when": rule.when, "then": rule.then, "why": rule.why.replace("{{", "{ {")}


def _mark(edit: RuleEdit) -> str:
    return fingerprint([edit.step, edit.rule["when"], edit.rule["then"]])
