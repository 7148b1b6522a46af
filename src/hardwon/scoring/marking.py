"""Has a trial answer confirmed rows, and marks its answers. Two such sheets can be set side by side."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from hardwon import chance
from hardwon.errors import StoppedError
from hardwon.ledger.ledger import Ledger
from hardwon.plan.options import Options
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Snapshot, fingerprint
from hardwon.run import trial
from hardwon.scoring.matching import agrees
from hardwon.sources.confirmed import Case
from hardwon.text.json_schema import text_of

_MOST_CONFUSIONS = 10


@dataclass(frozen=True)
class Mark:
    case: Case
    # None if the model never gave an answer that fits the schema, which is wrong in every field.
    answer: dict[str, Any] | None
    wrong_fields: frozenset[str]
    # The confirmed rows that the model was shown.
    examples: Sequence[str]


@dataclass(frozen=True)
class Sheet:
    """One candidate's marks, by row. A row that the model failed to answer has an error, and no mark."""

    marks: dict[str, Mark]
    errors: dict[str, str]
    trial: trial.Trial

    @cached_property
    def missed(self) -> list[Mark]:
        return [mark for mark in self.marks.values() if mark.wrong_fields]

    def figures(self) -> dict[str, Any]:
        of = len(self.marks)
        right = of - len(self.missed)
        low, high = chance.interval(right, of)
        judged = Counter(name for mark in self.marks.values() for name in mark.case.truth)
        wrong = Counter(name for mark in self.missed for name in mark.wrong_fields)
        return {
            "right": right,
            "of": of,
            "accuracy": round(right / of, 4) if of else None,
            "low": round(low, 4),
            "high": round(high, 4),
            "fields": {name: round(1 - wrong[name] / count, 4) for name, count in judged.items()},
            "model_calls": self.trial.model_calls,
            "usd": self.trial.summary["usd"],
            "errors": len(self.errors),
            "error": next(iter(self.errors.values()), None),
            "confusions": self._confusions(),
            "missed": [
                {"key": mark.case.name, "confirmed": mark.case.truth, "answered": mark.answer}
                for mark in self.missed
            ],
            "run_id": self.trial.run_id,
        }

    def _confusions(self) -> list[dict[str, Any]]:
        counts = Counter(
            (name, text_of(mark.case.truth[name]), text_of(mark.answer.get(name)))
            for mark in self.missed
            if mark.answer is not None
            for name in sorted(mark.wrong_fields)
        )
        return [
            {"field": name, "confirmed": confirmed, "answered": answered, "rows": count}
            for (name, confirmed, answered), count in counts.most_common(_MOST_CONFUSIONS)
        ]


@dataclass(frozen=True)
class Difference:
    """The rows that a candidate gets right and the step does not, and the reverse."""

    fixed: list[str]
    broke: list[str]

    @classmethod
    def between(cls, before: Sheet, after: Sheet, fields: Collection[str] | None = None) -> "Difference":
        """Only rows that both have answered count. With `fields`, a row is right if those are."""

        def is_right(mark: Mark) -> bool:
            return not (mark.wrong_fields if fields is None else mark.wrong_fields.intersection(fields))

        pairs = [(mark, after.marks[key]) for key, mark in before.marks.items() if key in after.marks]
        return cls(
            fixed=[old.case.name for old, new in pairs if is_right(new) and not is_right(old)],
            broke=[old.case.name for old, new in pairs if is_right(old) and not is_right(new)],
        )

    @property
    def chance_if_no_worse(self) -> float:
        return chance.of_so_lopsided(len(self.broke), len(self.fixed))

    @property
    def chance_if_no_better(self) -> float:
        return chance.of_so_lopsided(len(self.fixed), len(self.broke))

    @property
    def is_within_chance(self) -> bool:
        return 2 * min(self.chance_if_no_worse, self.chance_if_no_better) > 1 - chance.CONFIDENCE


def sample(cases: Sequence[Case], most: int | None) -> list[Case]:
    """At random, and much the same from day to day, so that kept answers serve again."""
    chosen = {case.item.key for case in sorted(cases, key=lambda case: fingerprint(case.item.key))[:most]}
    return [case for case in cases if case.item.key in chosen]


def mark(
    ledger: Ledger, snapshot: Snapshot, options: Options, step: AgentStep, cases: Sequence[Case]
) -> Sheet:
    tried = trial.run(ledger, snapshot, replace(options, step=step.id, items=[case.item for case in cases]))
    if tried.status in ("interrupted", "cancelled"):
        raise StoppedError(f"The score was {tried.status}. The answers so far are kept.")
    schema, outcomes = step.output_schema, trial.outcomes_of_items(ledger, tried)
    marks, errors = {}, {}
    for case in cases:
        outcome = outcomes.get(case.item.key)
        if outcome and outcome.status == "completed":
            answer = outcome.output[0] if isinstance(outcome.output[0], dict) else {}
            wrong = {
                name
                for name, truth in case.truth.items()
                if not agrees(schema, schema.fields[name], truth, answer.get(name))
            }
            marks[case.item.key] = Mark(case, answer, frozenset(wrong), outcome.details.get("examples", ()))
        elif outcome and outcome.details.get("never_fitted"):
            marks[case.item.key] = Mark(case, None, frozenset(case.truth), ())
        else:
            errors[case.item.key] = (outcome and outcome.error) or tried.error or "It was not answered."
    return Sheet(marks, errors, tried)
