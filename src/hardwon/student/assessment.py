"""Tests a trained classifier against all the evidence, and says how far it can be trusted."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from hardwon.student import trust
from hardwon.student.bounds import Curve
from hardwon.student.classifier import Guess
from hardwon.student.form import Label
from hardwon.student.teachers import Model, Owner
from hardwon.student.trust import Outcome, Trust

# The share of known items that lie too far from any other to count as familiar.
_STRANGE = 0.01
_FIRST_GUESS_WEIGHT = 20


@dataclass(frozen=True)
class Assessment:
    agreement: Trust
    record: Trust
    # For an item that the model has answered before, that answer.
    repeats: Trust
    # An item that is less close than this to every example is unfamiliar.
    floor: float
    # By margin: the chance that the model differs from a guess, and that the guess is wrong.
    doubt: Curve | None
    error: Curve | None
    asked: list[Outcome]
    confirmed: list[Outcome]

    @property
    def best(self) -> Trust:
        return self.agreement if self.record.is_on_trial else max(self.agreement, self.record, key=_share)


def assess(
    guesses: Mapping[str, Guess], owner: Owner, model: Model, max_error: float, unseen_share: float
) -> Assessment:
    """`guesses` has a held-out guess for each confirmed row and each item that the model has answered.

    `unseen_share` is the share of the choices that no confirmed row has.
    """
    closenesses = [guess.closeness for guess in guesses.values()]
    # A little lower, since rounding must not part items that are equally close.
    floor = float(np.quantile(closenesses, _STRANGE, method="lower")) - 1e-4

    def outcome(mark: str, floor: float = floor) -> Outcome:
        guess, example = guesses[mark], owner.examples.get(mark)
        margin = -math.inf if guess.oddity or guess.closeness < floor else guess.margin
        return Outcome(mark, margin, guess.label, None, example.label if example else None)

    # Repeats of an item would vouch for each other, so they are evidence only about repeats.
    first: dict[str, Outcome] = {}
    repeats, before = list[Outcome](), dict[str, Label]()
    for heard in model.answers:
        mark, weight = heard.said.mark, 1 / heard.said.chance
        if mark in first:
            repeats.append(Outcome(mark, 0, before[mark], heard.label, None, weight))
        else:
            first[mark] = replace(
                outcome(mark), model=heard.label, weight=weight, first_margin=heard.said.margin
            )
        before[mark] = heard.label
    asked = list(first.values())
    since = model.drifted_at.change if model.drifted_at else -1
    stricter = max(floor, _floor_against_new_choices(guesses, owner, model, asked, max_error, unseen_share))
    confirmed = [
        replace(outcome(mark, stricter), model=model.record.get(mark), is_imported=row.is_imported)
        for mark, row in owner.rows.items()
        if row.is_fair and row.change > since
    ]
    # Answers that are under suspicion must not become what is expected.
    settled = asked[: max(0, len(asked) - model.drift.suspect_answers)]
    compared = [one for one in (*settled, *confirmed) if one.model is not None and one.margin > -math.inf]
    new = [one for one in asked if one.owner is None and guesses[one.mark].closeness >= stricter]
    doubt = _curve(compared, [one.guess != one.model for one in compared])
    return Assessment(
        agreement=trust.by_agreement(asked, max_error, doubt),
        record=replace(trust.by_record(confirmed, new, max_error), floor=stricter),
        repeats=replace(trust.by_agreement(repeats, max_error), way="repeats"),
        floor=floor,
        doubt=doubt,
        error=_error_curve(asked, confirmed),
        asked=asked,
        confirmed=confirmed,
    )


def _share(earned: Trust) -> float:
    return earned.share


def _floor_against_new_choices(
    guesses: Mapping[str, Guess],
    owner: Owner,
    model: Model,
    asked: list[Outcome],
    max_error: float,
    unseen_share: float,
) -> float:
    """Confirmed rows say nothing of items whose answer none of them has, so few of those may get through.

    Such an item looks like a confirmed row that is held out with all of its kind. How common they are is
    guessed from the choices at first, and then read from the model's answers.
    """
    counts = Counter(example.label for example in owner.examples.values())
    if len(counts) < 2 or not unseen_share:
        return 0
    seen_new = sum(one.weight for one in asked if one.model not in counts)
    share = (seen_new + _FIRST_GUESS_WEIGHT * unseen_share) / (
        sum(one.weight for one in asked) + _FIRST_GUESS_WEIGHT
    )
    # Rows that are alone of their kind are such items already, and a model's stray answers are none.
    share -= sum(count == 1 for count in counts.values()) / counts.total()
    share -= sum(label not in counts for label in model.record.values()) / max(len(model.record), 1)
    if share <= max_error:
        return 0
    return float(np.quantile([guesses[mark].rival for mark in owner.examples], 1 - max_error / share))


def _error_curve(asked: list[Outcome], confirmed: list[Outcome]) -> Curve | None:
    """By the owner's word where there is enough of it, and else by the model's."""
    judged = confirmed if len(confirmed) >= min(trust.FIRST_RECORD, len(asked)) else asked
    familiar = [one for one in judged if one.margin > -math.inf]
    return _curve(familiar, [one.guess != (one.owner or one.model) for one in familiar])


def _curve(outcomes: list[Outcome], missed: list[bool]) -> Curve | None:
    return Curve.of(np.array([one.margin for one in outcomes]), np.array(missed, float))
