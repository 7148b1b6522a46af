"""How many reviewed rows it takes to learn a house rule, and how often noise passes for one.

The orders are generated. The model is simulated: it gets the usual queue and priority right, but for a share
of slips, and never learns a house rule. The real miner and the real rules are used, with no engine.
"""

import argparse
import random
import statistics
from collections.abc import Callable
from typing import Any, NamedTuple

from hardwon.learning.evidence import Example
from hardwon.learning.mining import mine
from hardwon.plan import rules

Order = dict[str, Any]
QUEUES = {"refund": "billing", "delivery": "shipping", "fault": "support"}
OPENINGS = ("Hello,", "Hi there.", "Good morning,", "Please help.", "Dear team,", "")
TEXTS = {
    "refund": ("I would like a refund for my order.", "Can I get a refund?", "The refund has not come yet."),
    "delivery": ("Where is my parcel?", "The courier never came.", "My order is a week late."),
    "fault": ("It stopped working.", "The screen is cracked.", "It makes a strange noise."),
}
CLOSINGS = ("Thanks.", "Regards.", "I will call my lawyer.", "It was a gift.", "", "Let me know.")


class House(NamedTuple):
    holds: Callable[[Order], bool]
    sets: dict[str, str]
    reason: str


REFUND = House(
    lambda o: "refund" in o["text"] and o["amount"] > 200,
    {"queue": "manager"},
    "A refund over 200 goes to a manager",
)
PLAN = House(lambda o: o["plan"] == "enterprise", {"priority": "urgent"}, "Enterprise is always urgent")
KINDS = {
    "both house rules": [REFUND, PLAN],
    "a category": [PLAN],
    "a threshold": [House(lambda o: o["amount"] < 50, {"priority": "low"}, "Under 50 is low priority")],
    "an odd threshold": [
        House(lambda o: o["amount"] > 337, {"queue": "manager"}, "Over 337 needs a manager")
    ],
    "a word": [House(lambda o: "lawyer" in o["text"], {"queue": "manager"}, "Any mention of a lawyer")],
    "a word and a threshold": [REFUND],
    "two categories": [
        House(
            lambda o: (o["plan"], o["region"]) == ("free", "north"), {"priority": "low"}, "Free in the north"
        )
    ],
}


def order(chance: random.Random) -> tuple[Order, dict[str, str]]:
    kind = chance.choice(list(QUEUES))
    text = " ".join([chance.choice(OPENINGS), chance.choice(TEXTS[kind]), chance.choice(CLOSINGS)]).strip()
    fields = {
        "plan": chance.choice(["free", "team", "enterprise"]),
        "region": chance.choice(["north", "south"]),
        "amount": round(chance.uniform(5, 500), 2),
        "text": text,
    }
    return fields, {"queue": QUEUES[kind], "priority": "normal"}


def truth_of(fields: Order, usual: dict[str, str], house: list[House]) -> dict[str, str]:
    return usual | {name: value for rule in house if rule.holds(fields) for name, value in rule.sets.items()}


def reviewed(
    chance: random.Random, count: int, house: list[House], slips: float, reasons: bool
) -> list[Example]:
    examples = []
    for number in range(count):
        fields, usual = order(chance)
        said = usual | ({"queue": chance.choice(list(QUEUES.values()))} if chance.random() < slips else {})
        why = ". ".join(rule.reason for rule in house if reasons and rule.holds(fields))
        examples.append(Example(str(number), fields | said, said, truth_of(fields, usual, house), why))
    return examples


def curve(seeds: int, slips: float, reasons: bool) -> None:
    print(
        f"Right of 100 new rows (corrections), median of {seeds} seeds; {'with' if reasons else 'no'} reasons"
    )
    for name, house in KINDS.items():
        cells = []
        for count in (10, 20, 30, 40, 80):
            outcomes = [
                _trial(random.Random(f"{seed}{name}"), count, house, slips, reasons) for seed in range(seeds)
            ]
            right, corrections, proposals = zip(*outcomes, strict=True)
            cells.append(f"{count}: {statistics.median(right):3.0f} ({statistics.median(corrections):2.0f})")
        reached = f"98 or more in {sum(one >= 98 for one in right)}; {max(proposals)} proposals at most"
        print(f"  {name:24} {'  '.join(cells)}  {reached}")


def _trial(
    chance: random.Random, count: int, house: list[House], slips: float, reasons: bool
) -> tuple[int, ...]:
    examples = reviewed(chance, count, house, slips, reasons)
    learned = [one.rule for one in mine(examples, ["queue", "priority"], ())]
    new = [order(chance) for _ in range(100)]
    right = sum(rules.apply(learned, *one).answer == truth_of(*one, house) for one in new)
    return right, sum(one.given != one.truth for one in examples), len(learned)


def noise(seeds: int) -> None:
    """Corrections fall on rows at random, and give another value at random."""
    for count, share in ((30, 0.2), (80, 0.1), (80, 0.3), (300, 0.1)):
        proposed = 0
        for seed in range(seeds):
            chance, examples = random.Random(seed), []
            for one in reviewed(chance, count, [], 0, False):
                field, values = chance.choice(
                    [("queue", [*QUEUES.values(), "manager"]), ("priority", ["urgent"])]
                )
                truth = one.truth | ({field: chance.choice(values)} if chance.random() < share else {})
                examples.append(Example(one.name, one.seen, one.given, truth))
            proposed += bool(mine(examples, ["queue", "priority"], ()))
        print(f"Noise in {share:.0%} of {count} rows: a rule is proposed in {proposed} of {seeds} seeds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument(
        "--slips", type=float, default=0.05, help="the share of reviewed rows with a random queue"
    )
    arguments = parser.parse_args()
    for reasons in (False, True):
        curve(arguments.seeds, arguments.slips, reasons)
    noise(arguments.seeds)


if __name__ == "__main__":
    main()
