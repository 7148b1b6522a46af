"""The student's state in plain words: how far it is trusted, or why not and what it would take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hardwon.errors import some
from hardwon.student import bounds, trust
from hardwon.student.assessment import Assessment
from hardwon.student.form import Form
from hardwon.student.teachers import Model, Owner
from hardwon.text.wording import counted, plural

ONE_ANSWER = (
    "Every example has the same answer, so there is nothing to tell apart. It needs some with another."
)
WRITES = "The model writes rows or notes by tool as it answers, which the student would leave undone."
# What it needs is reckoned for this share of the items, the surest.
_USEFUL = 0.25
_MOST_GROWTH = 64


@dataclass(frozen=True)
class Standing:
    is_on: bool
    # With 90% confidence, no more than this share of the items is wrong for the student's sake.
    bound: float | None
    why: str
    notices: list[str]


def standing(
    assessment: Assessment | None, obstacle: str, model: Model, max_error: float, notices: list[str]
) -> Standing:
    if model.drifted_at:
        notices.append(
            f"Audits showed that the model's answers have drifted, at the item {model.drifted_at.name}."
            " The student was turned off there, and goes only by what was answered or confirmed since."
        )
    if not assessment:
        return Standing(False, None, obstacle, notices)
    if assessment.record.is_biased:
        notices.append(
            "The model differs from the student less on new items than on the confirmed rows, which may"
            " have been picked for its mistakes. Those do not count against it. Confirm a random sample too."
        )
    best = assessment.best if assessment.best.share else assessment.repeats
    if not best.share:
        return Standing(False, None, _lack(assessment, max_error), notices)
    way = {
        "agreement": f"It agrees with the model on {best.rows:,} answers, each held out",
        "confirmed rows": f"It does as well as the model on {best.rows:,} confirmed rows, each held out",
        "repeats": f"The model keeps to its answer on {best.rows:,} repeated items",
    }[best.way]
    bound = max(best.bound, 0.0)
    cost = f"at most {_percent(bound)} of items" if bound else "no accuracy"
    return Standing(
        True,
        round(bound, 5),
        f"{way}: it costs {cost}, net, at 90% confidence (max_error is {_percent(max_error)}).",
        notices,
    )


def of_evidence(owner: Owner, unseen: Sequence[str]) -> list[str]:
    notices = []
    if owner.contradicted:
        pairs = (" and ".join(row.name for row in rows[:3]) for rows in owner.contradicted.values())
        notices.append(
            f"These confirmed rows contradict each other, so their item goes to the model: {some(pairs, 5)}."
        )
    if unseen:
        notices.append(
            f"The student has never seen the {plural('choice', len(unseen))} {some(unseen, 5)}."
            " Items that are unlike its examples go to the model."
        )
    return notices


def no_choices(form: Form) -> str:
    return (
        f"The answer has {some(form.open_fields)}, which is read out of the item and is no choice."
        " Only an item that is identical to a confirmed row is answered without the model."
    )


def extra_fields(names: Sequence[str]) -> str:
    return (
        f"The model's answers also have {some(names)}, which the schema does not name and the student cannot"
        ' give. If that is not wanted, set "additionalProperties" to false.'
    )


def too_little(answers: int, confirmed: int, max_error: float) -> str:
    rows = f"{max(trust.FIRST_RECORD - confirmed, confirmed):,} or more further confirmed rows"
    if not max_error:
        return f"With a max_error of 0 it must be shown to beat the model, which takes {rows}."
    more = max(bounds.fewest_answers(max_error) - answers, 1)
    return (
        f"Too little evidence for a max_error of {_percent(max_error)}. It needs at least {more:,} more"
        f" answers from the model, or {rows} if the model is often wrong."
    )


def _lack(assessment: Assessment, max_error: float) -> str:
    asked, confirmed = assessment.asked, assessment.confirmed
    if assessment.record.is_on_trial:
        return "It waits for a few audits, to show that the confirmed rows are like the new items."
    if len(asked) < bounds.fewest_answers(max_error):
        return too_little(len(asked), len(confirmed), max_error)
    surest = sorted(asked, key=lambda one: -one.margin)[: math.ceil(len(asked) * _USEFUL)]
    missed = sum(one.is_miss or one.margin == -math.inf for one in surest)
    told = f"Held out, it differs from the model on {missed:,} of the {len(surest):,} it is surest of."
    if more := _more_answers(missed, len(asked), max_error):
        needed = counted(more, "more answer")
        return f"{told} To show a max_error of {_percent(max_error)}, it needs about {needed}."
    return (
        f"{told} That is too many for a max_error of {_percent(max_error)}. More answers may teach it, and a"
        " few hundred confirmed rows would show whose errors those are."
    )


def _more_answers(missed: int, total: int, max_error: float) -> int | None:
    """If misses went on at this rate."""
    for growth in np.geomspace(1.1, _MOST_GROWTH, 40):
        limits = bounds.disagreement_bounds(np.array([missed * growth]), np.ones(1), total * growth)
        if limits[0] <= max_error:
            return math.ceil(total * float(growth - 1) / 10) * 10
    return None


def _percent(share: float) -> str:
    return f"{100 * share:.2g}%"
