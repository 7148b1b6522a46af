"""Adds a rule to the plan as it is by then, or removes one, so proposals apply in any order."""

from typing import Any, NamedTuple

from hardwon.errors import ConflictError
from hardwon.layout import PLAN
from hardwon.memory import knowledge
from hardwon.plan.json_files import write_json
from hardwon.text.reading import parse_json

RawRule = dict[str, Any]


class RuleEdit(NamedTuple):
    """A tuple, so that a proposal holds it as it is."""

    step: str
    rule: RawRule
    removes: bool = False
    # The rules that it is to come before, if the step has them.
    ahead_of: tuple[RawRule, ...] = ()

    def apply(self, files: knowledge.Files) -> None:
        plan = parse_json(knowledge.read(files, PLAN) or "", PLAN)
        step = next((one for one in plan["steps"] if one.get("id") == self.step), None)
        if step is None:
            raise ConflictError(f'The plan no longer has the step "{self.step}". Nothing was changed.')
        rules = step.get("rules", [])
        others = [one for one in rules if not _is_same(one, self.rule)]
        if self.removes:
            rules = others
        elif others == rules:
            behind = (
                place for place, one in enumerate(rules) if any(_is_same(one, it) for it in self.ahead_of)
            )
            rules.insert(next(behind, len(rules)), self.rule)
        if rules:
            step["rules"] = rules
        else:
            step.pop("rules", None)
        write_json(files, PLAN, plan)


def _is_same(one: RawRule, other: RawRule) -> bool:
    return (one.get("when"), one.get("then")) == (other["when"], other["then"])
