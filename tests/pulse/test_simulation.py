"""Fifty passes under continual edits, with a scripted model."""

from itertools import groupby
from random import Random

from reviews import LAID_OUT, bloat, finding, review, states

from hardwon.plan.workflow import load
from hardwon.upkeep.measures import SIZE_FLOOR

TIPS_AN_EDIT = 20


def test_descriptions_stay_bounded_and_architecture_is_never_starved(cast, project):
    project.triage(count=1, description=LAID_OUT, config={"tools": ["read_file"]})
    random, verdicts, largest, unreviewed = Random(1), [], [], len(LAID_OUT)
    cast.passes()
    for number in range(50):
        more = f"\n## Exports {number}\n{bloat((number + 1) * TIPS_AN_EDIT, number * TIPS_AN_EDIT)}"
        cast.describe(load(project.root).raw_steps["work"]["description"] + more)
        unreviewed += len(more)
        is_flagged = random.random() < 0.7
        cast.reviews["drift"] = review(*[finding("It contradicts the soul.")] * is_flagged)
        told = cast.passes()
        verdicts.append(states(told).get("architecture"))
        largest.append(told["metrics"]["largest_size"])
    deferrals = [len(list(run)) for state, run in groupby(verdicts) if state == "deferred"]
    print(f"\nlargest {max(largest):,}, without Pulse {unreviewed:,}; deferrals in a row: {deferrals}")
    assert max(deferrals) == 2
    assert max(largest) < 2 * SIZE_FLOOR and unreviewed > 5 * SIZE_FLOOR
