"""What is wrong with a step's rules, found with no item."""

from collections.abc import Collection, Iterator
from itertools import combinations

from hardwon.errors import InputError, did_you_mean
from hardwon.ledger.rows import same, to_json
from hardwon.plan.rules import Rule
from hardwon.plan.steps import AgentStep
from hardwon.tables.filters import matcher


def faults(step: AgentStep) -> Iterator[str]:
    schema = step.output_schema
    if step.rules and (not schema.fields or schema.definition.get("type") == "array"):
        yield "rules: they need a validation_schema for one object, which names the answer's fields."
        return
    for number, rule in enumerate(step.rules):
        try:
            matcher(rule.when)
        except InputError as error:
            yield f"rules[{number}].when: {error}"
        for name, value in rule.then.items():
            if name not in schema.fields:
                yield f'rules[{number}].then: the answer has no field "{name}".' + did_you_mean(
                    name, schema.fields
                )
            elif not schema.allows(name, value):
                yield f'rules[{number}].then: {to_json(value):.100} is no valid "{name}".'
    for (first, earlier), (second, later) in combinations(enumerate(step.rules), 2):
        if _covers(earlier, later) and (names := _disputed(earlier, later)):
            yield (
                f'rules[{second}] conflicts with rules[{first}], which decides "{names[0]}" otherwise for'
                " all its items. The first match wins, so put the narrower rule first, or remove one."
            )
    if not step.for_each:
        yield from unknown_fields(step, ())


def unknown_fields(step: AgentStep, of_items: Collection[str]) -> Iterator[str]:
    """A rule on a field that nothing has would never match, or with "ne" always."""
    known = [*of_items, *step.output_schema.fields]
    for number, rule in enumerate(step.rules):
        for name, test in rule.when.items():
            if name not in known and not (isinstance(test, dict) and "missing" in test):
                yield f'rules[{number}].when: neither the items nor the answer have "{name}".' + did_you_mean(
                    name, known
                )


def _covers(earlier: Rule, later: Rule) -> bool:
    """Whether the later rule has all the conditions of the earlier one."""
    return all(name in later.when and same(test, later.when[name]) for name, test in earlier.when.items())


def _disputed(one: Rule, other: Rule) -> list[str]:
    return [
        name for name, value in one.then.items() if name in other.then and not same(value, other.then[name])
    ]
