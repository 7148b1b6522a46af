"""Accuracy by week, from spot checks and fully reviewed runs alone.

People correct the rows that look wrong, so other reviews say nothing of the rest. Nor is a spot check that
she passed over taken to be like those that she reviewed: it may be right or wrong, and widens the interval.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from hardwon import chance
from hardwon.ledger import schema
from hardwon.ledger.reviews import Review, reviews
from hardwon.ledger.runs import batch_of, by_batch
from hardwon.tables.sql_json import Reader
from hardwon.text.wording import counted

WAYS = ("rules", "student", "model")
_FEWEST_REVIEWED, _MOST_PASSED_OVER = 5, 0.2
_WEEKS_TO_COMPARE, _CHANCE_OF_A_FALSE_ALARM = 4, 0.05


class Check(NamedTuple):
    """One answer in the sample. `is_right` is None until it is reviewed."""

    way: str
    # How many answers it stands for.
    weight: float
    is_right: bool | None


@dataclass(frozen=True)
class Estimate:
    """`accuracy` is None where it is not known yet. The interval holds even so."""

    right: int
    of: int
    unreviewed: int
    accuracy: float | None
    low: float
    high: float

    @classmethod
    def from_checks(cls, checks: Sequence[Check]) -> "Estimate":
        seen = [one for one in checks if one.is_right is not None]
        if not seen:
            return cls(0, 0, len(checks), None, 0.0, 1.0)
        total = sum(one.weight for one in checks)
        right = sum(one.weight for one in seen if one.is_right) / total
        unknown = 1 - sum(one.weight for one in seen) / total
        # Unequal weights tell as much as this many equal ones would.
        size = total**2 / sum(one.weight**2 for one in checks)
        low, high = chance.interval(right * size, size)[0], chance.interval((right + unknown) * size, size)[1]
        is_known = len(seen) >= _FEWEST_REVIEWED and unknown <= _MOST_PASSED_OVER
        accuracy = round(right / (1 - unknown), 3) if is_known else None
        count = sum(1 for one in seen if one.is_right)
        return cls(count, len(seen), len(checks) - len(seen), accuracy, round(low, 3), round(high, 3))


@dataclass(frozen=True)
class Week:
    monday: str
    checks: list[Check]

    def as_json(self) -> dict[str, Any]:
        ways = {way: [one for one in self.checks if one.way == way] for way in WAYS}
        apart = {way: vars(Estimate.from_checks(checks)) for way, checks in ways.items()}
        return {"week": self.monday, **vars(Estimate.from_checks(self.checks)), **apart}


@dataclass(frozen=True)
class Sample:
    """What one run answered: how many rows, its spot checks, and each row that was reviewed."""

    size: int
    spot_checks: list[Check]
    reviewed: list[Check]

    def checks(self) -> list[Check]:
        if len(self.reviewed) >= self.size:
            return self.reviewed
        # Nobody has looked at it. But a run of a few rows may have been passed over for looking right.
        if not self.reviewed and self.size > len(self.spot_checks):
            return []
        return self.spot_checks


def by_week(connection: sa.Connection, table: str, step: str, answers: Collection[str]) -> list[Week]:
    """Oldest first, for each week with a run. `answers` are the fields that the owner reviews."""
    runs = connection.execute(sa.select(schema.runs.c.id, schema.runs.c.started))
    started = {batch_of(run): time for run, time in runs}
    weeks = defaultdict[str, list[Check]](list)
    for run, sample in _samples(connection, table, step, answers):
        if run in started:
            day = date.fromisoformat(started[run][:10])
            weeks[str(day - timedelta(day.weekday()))] += sample.checks()
    return [Week(*week) for week in sorted(weeks.items())]


def fall(weeks: Sequence[Week]) -> str | None:
    """A sentence, if the latest week that is known is worse than those before it, beyond chance."""
    known = [week for week in weeks if Estimate.from_checks(week.checks).accuracy is not None]
    if len(known) < 2:
        return None
    now = Estimate.from_checks(known[-1].checks)
    then = Estimate.from_checks([one for week in known[-1 - _WEEKS_TO_COMPARE : -1] for one in week.checks])
    wrong, wrong_then = now.of - now.right, then.of - then.right + then.unreviewed
    size = now.of + now.unreviewed
    log_chance = chance.log_of_so_many(wrong, size, wrong + wrong_then, size + then.of + then.unreviewed)
    if math.exp(log_chance) > _CHANCE_OF_A_FALSE_ALARM:
        return None
    return (
        f"Accuracy fell in the week of {known[-1].monday}: {now.right:,} of {now.of:,} reviewed answers were"
        f" right, against {then.right:,} of {then.of:,} before."
    )


def in_words(estimate: dict[str, Any]) -> str:
    if estimate["accuracy"] is not None:
        return f"{with_interval(estimate)}, {estimate['right']:,} of {estimate['of']:,}"
    drawn = estimate["of"] + estimate["unreviewed"]
    return f"not known yet ({estimate['of']:,} of {drawn:,} reviewed)" if drawn else "not known yet"


def headline(weeks: Sequence[dict[str, Any]], waiting: int) -> tuple[str, str]:
    """The accuracy of the latest week that is known, and a sentence on what it rests on or still takes."""
    if known := [week for week in weeks if week["accuracy"] is not None]:
        week = known[-1]
        return f"{week['accuracy']:.0%}", (
            f"Between {week['low']:.0%} and {week['high']:.0%}: {week['right']:,} of {week['of']:,} reviewed"
            f" answers were right in the week of {day_in_words(week['week'])}."
        )
    if waiting:
        return "Not known yet", f"Review the {counted(waiting, 'spot check')} in the table."
    return "Not known yet", f"It takes {_FEWEST_REVIEWED} reviewed spot checks in a week. Runs draw them."


def day_in_words(day: str) -> str:
    return f"{date.fromisoformat(day):%d %b %Y}".lstrip("0")


def with_interval(figures: dict[str, Any]) -> str:
    return f"{figures['accuracy']:.0%} ({figures['low']:.0%} to {figures['high']:.0%})"


def spot_checks(connection: sa.Connection, table: str, step: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The keys and marks of the rows that were drawn, oldest first."""
    rows = schema.rows
    query = sa.select(rows.c.key, rows.c.marks).filter_by(table_name=table).order_by(rows.c.id)
    for key, text in connection.execute(query.where(rows.c.marks.contains('"spot_check": '))).all():
        marks = json.loads(text)
        if marks["origin"].get("step") == step and "spot_check" in marks["origin"]:
            yield key, marks


def _samples(
    connection: sa.Connection, table: str, step: str, answers: Collection[str]
) -> Iterator[tuple[str, Sample]]:
    reviewed, drawn = defaultdict[str, list[Check]](list), defaultdict[str, list[Check]](list)
    sizes, judged = _rows_by_run(connection, table, step), set[tuple[str, str]]()
    for review in reviews(connection, table):
        origin, is_right = review.origin, _is_right(review, answers)
        if origin.get("step") != step or is_right is None:
            continue
        run = batch_of(origin["run"])
        judged.add((origin["run"], review.key))
        reviewed[run].append(Check(_way(origin), 1, is_right))
        if "spot_check" in origin:
            drawn[run].append(Check(_way(origin), origin["spot_check"], is_right))
        if review.row.origin.get("run") != origin["run"]:
            sizes[run] += 1
    for key, marks in spot_checks(connection, table, step):
        origin = marks["origin"]
        if (origin["run"], key) not in judged:
            drawn[batch_of(origin["run"])].append(Check(_way(origin), origin["spot_check"], None))
    return ((run, Sample(size, drawn[run], reviewed[run])) for run, size in sizes.items())


def _rows_by_run(connection: sa.Connection, table: str, step: str) -> Counter[str]:
    reader = Reader(connection)
    marks = reader.document(schema.rows.c.marks)
    origins = sa.select(*(reader.text_at(marks, "origin", name).label(name) for name in ("run", "step")))
    found = origins.where(schema.rows.c.table_name == table).subquery()
    counts = sa.select(found.c.run, sa.func.count()).where(found.c.step == step).group_by(found.c.run)
    return by_batch(connection.execute(counts).all())


def _is_right(review: Review, answers: Collection[str]) -> bool | None:
    """None while part of the answer is neither corrected nor confirmed."""
    if any(name in answers for name in review.corrected):
        return False
    return True if review.row.pinned >= review.row.by_step.intersection(answers) else None


def _way(origin: dict[str, Any]) -> str:
    if origin.get("rules"):
        return "rules"
    return "student" if origin.get("by") == "precedents" else "model"
