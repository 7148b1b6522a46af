"""An ask and its answer as values, and the account of past asks."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.ledger import runs
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import calls, units
from hardwon.run.summary import usage_of
from hardwon.text.reading import parse_json


class Ask(NamedTuple):
    """A tuple, so that it goes to another process as it is."""

    step: str
    fields: dict[str, Any]
    group: str | None
    variables: dict[str, Any]
    model: str | None
    # Whether every value is text, as on a command line, and takes its type from the table.
    is_text: bool = False
    # Whether the asker holds only a step's token, and so may see no more of a row than its key and answer.
    is_guest: bool = False


class Answered(NamedTuple):
    # A list of rows, for a step whose answer is a list.
    row: Any
    # "rules", "precedents" or "model", and the ask's run. An answer that was "saved" already has no run.
    by: str = "saved"
    run: str | None = None


def as_json(value: object, label: str) -> dict[str, Any]:
    """A program's mapping, as it would be after a trip through a JSON file."""
    if not isinstance(value, Mapping):
        raise InputError(f"{label} must be an object of fields, not {type(value).__name__}.")
    try:
        text = json.dumps(dict(value))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{label} is not JSON: {error}.") from None
    return dict(parse_json(text, label))


def by_day(ledger: Ledger, days: int) -> list[dict[str, Any]]:
    """For each of the latest days (UTC) and each step, newest first: its asks, and what they cost."""
    first = runs.asks_of_day(days_ago=days - 1)
    ended = sa.select(units.c.run, units.c.step, units.c.status, units.c.attempts).where(
        units.c.run >= first, units.c.run.startswith(runs.ASK), units.c.item != ""
    )
    paid = sa.select(*calls.c["run", "step", "input_tokens", "output_tokens", "usd"]).where(
        calls.c.run >= first, calls.c.run.startswith(runs.ASK)
    )
    found: dict[tuple[str, str], tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    with ledger.database.read() as connection:
        for side, query in enumerate((ended, paid)):
            for one in connection.execute(query):
                found[runs.day_of_ask(one.run), one.step][side].append(one)
    return [
        {
            "day": day,
            "step": step,
            "asks": len({one.run for one in (*outcomes, *made)}),
            "failed": sum(one.status == "failed" for one in outcomes),
            "waiting": sum(one.status == "waiting" for one in outcomes),
            "calls_saved": sum(one.status == "completed" and not one.attempts for one in outcomes),
            **usage_of(made),
        }
        for (day, step), (outcomes, made) in sorted(found.items(), reverse=True)
    ]
