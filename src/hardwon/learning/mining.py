"""Finds rules in corrections, with no model.

A rule must be right on nearly all the confirmed rows that it covers, and must gather more corrections than
chance would, given how many rules there were to choose from. Of those, the one that is the least likely by
chance is taken, which favours the simple. Its rows are set aside, and the search goes on.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

from hardwon import chance
from hardwon.learning.conditions import Condition, Conditions, numbers_in
from hardwon.learning.evidence import Example
from hardwon.learning.thresholds import rounded
from hardwon.ledger.rows import same, to_json
from hardwon.plan.rules import Rule
from hardwon.text.wording import counted

_FEWEST_FIXED, _MOST_AGAINST = 3, 0.1
_CHANCE_OF_A_FALSE_RULE = 0.05
_MOST_RULES_FOR_A_FIELD, _MOST_TO_PAIR = 4, 100


@dataclass(frozen=True)
class Mined:
    rule: Rule
    # The confirmed rows that it would have put right, those that agree with it anyway, and those that do not.
    fixes: list[str]
    agrees: list[str]
    against: list[str]


@dataclass(frozen=True)
class _Target:
    """One value of one field. Each set of examples is a number with a bit for each."""

    field: str
    value: Any
    # Those that are still in play, and of them: those that have this value, those of which the step said
    # something else, and those that it would be a fix for.
    rows: int
    right: int
    said_otherwise: int
    fixes: int
    reasons: str


def mine(examples: Sequence[Example], fields: Collection[str], ignored: Collection[str]) -> list[Mined]:
    """In the order in which they are to be tried. `ignored` are fields that no rule may test."""
    conditions, found = Conditions(examples, ignored), []
    for field in fields:
        rows = _bits(field in one.truth and field not in (one.decided or {}) for one in examples)
        for _ in range(_MOST_RULES_FOR_A_FIELD):
            targets = list(_targets(examples, field, rows))
            options = [(*best, target) for target in targets if (best := _best(conditions, target))]
            if not options:
                break
            log_chance, parts, target = min(options, key=lambda option: option[0])
            if log_chance + math.log(len(targets) * len(fields)) > math.log(_CHANCE_OF_A_FALSE_RULE):
                break
            rule = Rule(when=_when(conditions, parts, target), then={field: target.value})
            covered = rows & _bits(rule.matches(one.seen) for one in examples)
            found.append(_with_evidence(rule, examples, covered, target))
            rows &= ~covered
    return found


def _targets(examples: Sequence[Example], field: str, rows: int) -> Iterator[_Target]:
    wrong = [one for place, one in enumerate(examples) if rows >> place & 1 and one.is_wrong(field)]
    values = {to_json(one.truth[field]): one.truth[field] for one in wrong if one.truth[field] is not None}
    for value in values.values():
        right = rows & _bits(same(one.truth.get(field), value) for one in examples)
        otherwise = rows & _bits(field in one.given and not same(one.given[field], value) for one in examples)
        if (right & otherwise).bit_count() >= _FEWEST_FIXED:
            reasons = "\n".join(one.reason for one in wrong if same(one.truth[field], value))
            yield _Target(field, value, rows, right, otherwise, right & otherwise, reasons)


def _best(conditions: Conditions, target: _Target) -> tuple[float, tuple[Condition, ...]] | None:
    """The log of its chance, with the cost of having chosen it, and its conditions."""
    usable = conditions.for_rows(target.fixes, _FEWEST_FIXED, target.reasons)
    plain = sorted(
        (one for one in usable if not one.is_threshold),
        key=lambda one: _log_chance(one.rows, target) + one.cost,
    )
    singles = plain[:_MOST_TO_PAIR] + [one for one in usable if one.is_threshold]
    pairs = (pair for pair in combinations(singles, 2) if _can_pair(*pair))
    options = []
    for parts in (*((one,) for one in singles), *pairs):
        covered = target.rows & parts[0].rows & parts[-1].rows
        is_sound = (covered & ~target.right).bit_count() <= _MOST_AGAINST * covered.bit_count()
        if is_sound and (covered & target.fixes).bit_count() >= _FEWEST_FIXED:
            # Half the allowance for chance goes to single conditions, and half to pairs.
            cost = sum(one.cost for one in parts) + (math.log(2) if len(parts) == 1 else 0)
            options.append((_log_chance(covered, target) + cost, parts, covered))
    if not options:
        return None
    # Of two that are as good, the one with fewer rows against it.
    best = min(options, key=lambda option: (round(option[0], 6), (option[2] & ~target.right).bit_count()))
    return best[0], best[1]


def _can_pair(one: Condition, other: Condition) -> bool:
    return one.field != other.field or {one.test, other.test} == {"gte", "lte"}


def _log_chance(covered: int, target: _Target) -> float:
    """That so many of the corrections would fall on these rows, if they fell at random."""
    drawn = covered & target.said_otherwise
    counts = (drawn & target.fixes, drawn, target.fixes, target.said_otherwise)
    return _log_of_so_many(*(rows.bit_count() for rows in counts))


_log_of_so_many = lru_cache(maxsize=100_000)(chance.log_of_so_many)


def _when(conditions: Conditions, parts: Sequence[Condition], target: _Target) -> dict[str, Any]:
    when: dict[str, Any] = {}
    for part in parts:
        if part.is_threshold:
            others = target.rows
            for other in (one for one in parts if one is not part):
                others &= other.rows
            numbers = conditions.numbers(part.field)
            fixed, against = (_among(numbers, others & rows) for rows in (target.fixes, ~target.right))
            test = rounded(part.test, part.value, fixed, against, numbers_in(target.reasons))
            when[part.field] = when.get(part.field, {}) | test
        else:
            when[part.field] = part.value if part.test == "is" else {part.test: part.value}
    return when


def _with_evidence(rule: Rule, examples: Sequence[Example], covered: int, target: _Target) -> Mined:
    def among(rows: int) -> list[Example]:
        return [one for place, one in enumerate(examples) if (covered & rows) >> place & 1]

    fixes = among(target.fixes)
    reasons = Counter(" ".join(one.reason.split()) for one in fixes if one.reason)
    why = reasons.most_common(1)[0][0] if reasons else f"Learned from {counted(len(fixes), 'correction')}."
    groups = (fixes, among(target.right & ~target.fixes), among(~target.right))
    return Mined(
        Rule(when=rule.when, then=rule.then, why=why), *([one.name for one in group] for group in groups)
    )


def _among(numbers: Sequence[float | None], rows: int) -> list[float]:
    return [one for place, one in enumerate(numbers) if one is not None and rows >> place & 1]


def _bits(truths: Iterable[bool]) -> int:
    return sum(1 << place for place, holds in enumerate(truths) if holds)
