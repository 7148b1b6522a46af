"""A step's `rules`: what code decides about an answer, whatever the model or the student says."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from hardwon.ledger.rows import to_json
from hardwon.tables.filters import in_words, matcher
from hardwon.text.formats import Strict

Answer = dict[str, Any]
# For each field that a rule decided: the rule's "when" and "why", and what the answer "was", if anything.
Decided = dict[str, dict[str, Any]]


class Rule(Strict):
    when: Annotated[dict[str, Any], Field(min_length=1)]
    then: Annotated[dict[str, Any], Field(min_length=1)]
    why: str = ""

    @cached_property
    def matches(self) -> Callable[[Mapping[str, Any]], bool]:
        return matcher(self.when)

    def is_same(self, other: "Rule") -> bool:
        return (self.when, self.then) == (other.when, other.then)

    def __str__(self) -> str:
        sets = " and ".join(f"{name} is {to_json(value)}" for name, value in self.then.items())
        return f"when {in_words(self.when)}, {sets}"


class Ruled(NamedTuple):
    answer: Any
    decided: Decided


def apply(rules: Sequence[Rule], item: Mapping[str, Any], answer: Any) -> Ruled:
    """Each rule tests the item and the answer as it was given. The first that matches decides a field."""
    if not rules or not isinstance(answer, dict):
        return Ruled(answer, {})
    seen, ruled, decided = {**item, **answer}, dict(answer), Decided()
    for rule in (rule for rule in rules if rule.matches(seen)):
        for name in (name for name in rule.then if name not in decided):
            ruled[name], decided[name] = rule.then[name], {"when": rule.when, "why": rule.why}
            if name in answer:
                decided[name]["was"] = answer[name]
    return Ruled(ruled, decided)


def settle(rules: Sequence[Rule], item: Mapping[str, Any], fields: Collection[str]) -> Ruled | None:
    """The whole answer, if the item alone settles it, so that no answer of a model could change it."""
    settled = Ruled({}, {})
    for rule in rules:
        undecided = [name for name in rule.then if name not in settled.decided]
        on_item = {name: test for name, test in rule.when.items() if name not in fields}
        if undecided and matcher(on_item)(item):
            if len(on_item) < len(rule.when):
                return None
            for name in undecided:
                settled.answer[name], settled.decided[name] = (
                    rule.then[name],
                    {"when": rule.when, "why": rule.why},
                )
    return settled if fields and settled.answer.keys() >= set(fields) else None


def before_rules(answer: Any, decided: Decided) -> Any:
    """The answer as it was given."""
    if not decided or not isinstance(answer, dict):
        return answer
    untouched = {name: value for name, value in answer.items() if name not in decided}
    return untouched | {name: how["was"] for name, how in decided.items() if "was" in how}
