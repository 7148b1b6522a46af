"""How far the student may go: by agreeing with the model, or by matching it on confirmed rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hardwon.student import bounds
from hardwon.student.bounds import Curve, Numbers
from hardwon.student.form import Label

# Fewer confirmed rows than this can show nothing, so no call is spent on them.
FEWEST_CONFIRMED = 20
FIRST_RECORD = 30
_FIRST_AUDITS, _AUDIT_SCALE, _MOST_AUDITS = 8, 0.007, 0.2
# The odds that imported rows are a fair sample: enough to go by them, and too low to.
_FAIR_ODDS, _BIASED_ODDS = 10, 1 / 3
# If the student errs on no more than this share of them, the first audits need only raise no doubt.
_SMALL_STAKE = 0.15
# The model's record is worth more calls while it promises this share of the items.
_WORTH_ASKING = 0.1
_LAST_ROWS = 10


@dataclass(frozen=True)
class Outcome:
    """The student's guess at an item that it had not trained on, beside what others said."""

    mark: str
    # Minus infinity for an item that it would leave to the model in any case.
    margin: float
    guess: Label
    model: Label | None
    owner: Label | None
    # How many items it stands for, and its margin when it was drawn for the model.
    weight: float = 1.0
    first_margin: float | None = None
    is_imported: bool = False

    @property
    def is_miss(self) -> bool:
        return self.guess not in (self.model, self.owner)

    @property
    def is_models_mistake(self) -> bool:
        """A model with no record is taken to be right."""
        return self.model is not None and self.model != self.owner


@dataclass(frozen=True)
class Trust:
    """The student may answer items whose margin is at least `threshold`."""

    # "agreement" or "confirmed rows".
    way: str
    rows: int
    threshold: float = math.inf
    # Nor may it answer an item that is less close than this to every example.
    floor: float = 0.0
    # The share of items that this is expected to be, and the bound on the share of all that it costs.
    share: float = 0.0
    bound: float = 0.0
    # Every such item is audited until a few have shown that imported rows are like the new items.
    is_on_trial: bool = False
    is_biased: bool = False

    def admits(self, margin: float, closeness: float) -> bool:
        return margin >= self.threshold and closeness >= self.floor


def audit_chance(doubt: float, max_error: float) -> float:
    """Audits tighten the bound most if they go by the root of the chance of a miss, as Neyman showed."""
    return min(_AUDIT_SCALE * math.sqrt(doubt) / max_error, _MOST_AUDITS) if max_error else _MOST_AUDITS


def by_agreement(outcomes: Sequence[Outcome], max_error: float, doubt: Curve | None = None) -> Trust:
    """A disagreement counts as the student's error, unless the owner took its side."""
    ranked = _surest_first(outcomes)
    total = sum(one.weight for one in outcomes)
    margins = np.array([one.margin + (one.first_margin or one.margin) for one in ranked])
    weights = bounds.pooled(np.array([one.weight for one in ranked], float), margins)
    # An audited item gets the model's answer, and so comes to no harm.
    audited = np.array([audit_chance(doubt.at(one.margin), max_error) if doubt else 0 for one in ranked])
    missed = np.array([one.is_miss for one in ranked], float)
    limits = bounds.disagreement_bounds(missed, weights * (1 - audited), total)
    return _cut(Trust("agreement", len(outcomes)), ranked, limits, weights / (total or 1), max_error)


def by_record(confirmed: Sequence[Outcome], asked: Sequence[Outcome], max_error: float) -> Trust:
    """`asked` are new items that the model has answered, against which imported rows are checked."""
    widest = _checked(_paired(confirmed, max_error), confirmed, asked, max_error)
    if not widest.is_on_trial:
        return widest
    # A long trial of the widest cut need not hold up one that puts less at stake.
    narrower = _checked(_paired(confirmed, max_error, _SMALL_STAKE), confirmed, asked, max_error)
    return narrower if narrower.share else widest


def _checked(trust: Trust, confirmed: Sequence[Outcome], asked: Sequence[Outcome], max_error: float) -> Trust:
    imported = [
        one
        for one in confirmed
        if one.is_imported and one.model is not None and one.margin >= trust.threshold
    ]
    if not any(one.is_models_mistake for one in imported):
        return trust
    new = [one for one in asked if one.margin >= trust.threshold]
    errors = _rate([one.guess != one.owner for one in imported])
    disagreement = _rate([one.guess != one.model for one in imported])
    # Were they picked for the model's mistakes, it would differ on new items only where the student errs.
    log_odds = sum(
        math.log(disagreement / errors if one.guess != one.model else (1 - disagreement) / (1 - errors))
        for one in new
    )
    if disagreement > errors and log_odds < math.log(_BIASED_ODDS):
        rows = [replace(one, model=None) if one.is_imported else one for one in confirmed]
        if _rate([one.is_models_mistake for one in imported]) > 0.5:
            rows = [one for one in rows if not one.is_imported]
        return replace(_paired(rows, max_error), is_biased=True)
    stake = np.mean([one.guess != one.owner for one in confirmed if one.margin >= trust.threshold])
    is_settled = stake <= _SMALL_STAKE or (disagreement > errors and log_odds >= math.log(_FAIR_ODDS))
    return replace(trust, is_on_trial=len(new) < _FIRST_AUDITS or not is_settled)


def worth_asking(
    confirmed: Sequence[Outcome], agreement: Trust, record: Trust, max_error: float
) -> list[str]:
    """The rows to ask the model about, if knowing its answers should take the student much further.

    A row that is not asked counts in the model's favour, so asking can stop at any point.
    """
    ranked = _surest_first(confirmed)
    known = [one for one in ranked if one.model is not None]
    if len(confirmed) < FEWEST_CONFIRMED or not ranked:
        return []
    # The first rows also tell how often the two differ when nothing has drifted.
    is_first = len(known) < FIRST_RECORD
    share = agreement.share if is_first else max(agreement.share, record.share)
    if not is_first and not share and len(ranked) - len(known) <= _LAST_ROWS:
        # Too few are left for a forecast to mean much, and they may decide it.
        return sorted(one.mark for one in ranked if one.model is None)
    mistakes = 0.5 if is_first else sum(one.is_models_mistake for one in known) / len(known)
    wrong = np.array([mistakes if one.model is None else one.is_models_mistake for one in ranked], float)
    right = np.array([one.guess == one.owner for one in ranked], float)
    limits = bounds.net_loss_bounds((1 - right) * (1 - wrong), right * wrong, len(confirmed))
    reach = bounds.widest_cut(limits, max_error)
    if reach / len(confirmed) < share + _WORTH_ASKING:
        return []
    # Marks are hashes, so their order is a random one.
    return sorted(one.mark for one in ranked[:reach] if one.model is None)


def _paired(outcomes: Sequence[Outcome], max_error: float, most_errors: float = 1) -> Trust:
    trust, ranked = Trust("confirmed rows", len(outcomes)), _surest_first(outcomes)
    if len(outcomes) < FEWEST_CONFIRMED or len({one.owner for one in outcomes}) == 1:
        return trust
    lost = np.array([one.guess != one.owner and not one.is_models_mistake for one in ranked], float)
    gained = np.array([one.guess == one.owner and one.is_models_mistake for one in ranked], float)
    errors = np.cumsum([one.guess != one.owner for one in ranked]) / np.arange(1, len(ranked) + 1)
    limits = np.where(errors <= most_errors, bounds.net_loss_bounds(lost, gained, len(outcomes)), math.inf)
    return _cut(trust, ranked, limits, np.full(len(ranked), 1 / len(outcomes)), max_error)


def _cut(trust: Trust, ranked: list[Outcome], limits: Numbers, shares: Numbers, max_error: float) -> Trust:
    margins = np.array([one.margin for one in ranked] + [-math.inf])
    # A threshold cannot part equal margins.
    count = bounds.widest_cut(np.where(margins[:-1] > margins[1:], limits, math.inf), max_error)
    if not count:
        return trust
    share, bound = float(shares[:count].sum()), float(limits[count - 1])
    return replace(trust, threshold=ranked[count - 1].margin, share=share, bound=bound)


def _surest_first(outcomes: Sequence[Outcome]) -> list[Outcome]:
    return sorted((one for one in outcomes if one.margin > -math.inf), key=lambda one: -one.margin)


def _rate(events: Sequence[bool]) -> float:
    return (sum(events) + 0.5) / (len(events) + 1)
