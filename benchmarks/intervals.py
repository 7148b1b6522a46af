"""How often the intervals cover the true accuracy, with simulated answers and a simulated owner.

A week has seven runs with five spot checks each. A wrong answer looks doubtful four times in five, and a
right one once in ten.
"""

import argparse
import random
from collections.abc import Callable

from hardwon import chance
from hardwon.tables.accuracy import Check, Estimate, Sample

# Whether she reviews an answer, by whether it is a spot check or looks doubtful, and a draw for its run.
OWNERS: dict[str, Callable[[bool, bool, float], bool]] = {
    "spot checks": lambda is_drawn, is_doubtful, day: is_drawn,
    "spot checks and doubtful rows": lambda is_drawn, is_doubtful, day: is_drawn or is_doubtful,
    "the same, on half of the days": lambda is_drawn, is_doubtful, day: (
        day < 0.5 and (is_drawn or is_doubtful)
    ),
    "doubtful rows alone": lambda is_drawn, is_doubtful, day: is_doubtful,
}


def week(
    draws: random.Random, accuracy: float, reviews: Callable[[bool, bool, float], bool]
) -> tuple[Estimate, float]:
    """The estimate, and the share of right answers among all that were reviewed."""
    checks, everything = [], []
    for _ in range(7):
        size, day = draws.choice([3, 20, 60, 200]), draws.random()
        drawn, reviewed = [], []
        for place in range(size):
            is_right = draws.random() < accuracy
            is_seen = reviews(place < 5, draws.random() < (0.1 if is_right else 0.8), day)
            if is_seen:
                reviewed.append(Check("model", 1, is_right))
            if place < 5:
                drawn.append(Check("model", size / min(size, 5), is_right if is_seen else None))
        checks += Sample(size, drawn, reviewed).checks()
        everything += reviewed
    return Estimate.from_checks(checks), sum(bool(one.is_right) for one in everything) / max(
        len(everything), 1
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=1000)
    count, draws = parser.parse_args().weeks, random.Random(1)
    for accuracy in (0.7, 0.9, 0.98):
        print(f"True accuracy {accuracy:.0%}")
        for name, reviews in OWNERS.items():
            weeks = [week(draws, accuracy, reviews) for _ in range(count)]
            covered = sum(one.low <= accuracy <= one.high for one, _ in weeks) / count
            known = sum(one.accuracy is not None for one, _ in weeks) / count
            naive = sum(share for _, share in weeks) / count
            print(f"  {name:32} covered {covered:.1%}; known in {known:.0%}; all reviewed rows: {naive:.0%}")
        for rows in (20, 120):
            intervals = (
                chance.interval(sum(draws.random() < accuracy for _ in range(rows)), rows)
                for _ in range(count)
            )
            covered = sum(low <= accuracy <= high for low, high in intervals) / count
            print(f"  a score on {rows} rows: covered {covered:.1%}")


if __name__ == "__main__":
    main()
