"""A closer look at runs: one step's items, briefing and transcripts, and figures from run to run."""

from collections import Counter
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Run, Task
from hardwon.errors import HardwonError, InputError
from hardwon.guard import nofollow
from hardwon.ledger import log, runs
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.reviews import reviews
from hardwon.ledger.schema import units
from hardwon.run.summary import summary
from hardwon.tables.declarations import item_name
from hardwon.text.json_schema import text_of
from hardwon.text.reading import decode, parse_json

PAGE = 50
_LARGEST_LOG = 2**26
_ROLES = {
    "system-prompt": "briefing",
    "user-prompt": "request",
    "retry-prompt": "request",
    "text": "model",
    "thinking": "thinking",
    "tool-call": "tool call",
    "tool-return": "tool result",
}


def of_step(
    ledger: Ledger, run: str, step: str, group: str | None, visit: int, item: str | None, offset: int
) -> dict[str, Any]:
    """A page of its items, failed ones first, and the attempts at one of them or at the step itself."""
    with ledger.database.read() as connection:
        stored = runs.find(connection, run)
        past = Run.of(ledger, stored)
        if (group := group or past.options.groups[0]) not in past.options.groups:
            raise InputError(f'Run {stored.id} has no group "{group}".')
        task = past.task(group, step, visit)
        place = task.key.visit_columns()
        of_items = sa.select(units).filter_by(**place).where(units.c.item != "")
        total = connection.scalar(sa.select(sa.func.count()).select_from(of_items.subquery()))
        in_order = of_items.order_by(units.c.status == "completed", units.c.attempts.desc(), units.c.id)
        page = connection.execute(in_order.offset(offset).limit(PAGE)).all()
        keys = [one.item for one in page]
        chosen = item if item and item in keys else next(iter(keys), "")
        own = connection.execute(sa.select(units).filter_by(**place, item=chosen)).first()
        changes = log.entries(connection, log.Filter(run=stored.id, step=step), PAGE)
    return {
        "run_id": stored.id,
        "total_items": total,
        "items": [
            {"key": one.item, "name": item_name(one.item), "status": one.status, "attempts": one.attempts}
            | {"by": one.details.get("by")}
            for one in page
        ],
        "item": chosen,
        "output": own.output if own and own.status == "completed" else None,
        "error": own and own.error,
        "precedents": own.details.get("precedents", []) if own else [],
        "attempts": attempts_at(task.for_item(chosen), own.attempts if own else 0),
        "changes": changes,
    }


def trend(ledger: Ledger, limit: int) -> list[dict[str, Any]]:
    """The latest real runs, oldest first. A correction counts for the run that gave the answer."""
    with ledger.database.read() as connection:
        latest = runs.recent(connection, limit, tests=False)
        reviewed = reviews(connection)
    looked_at = Counter(one.origin.get("run") for one in reviewed)
    corrections = Counter(one.origin.get("run") for one in reviewed if one.corrected)
    found = []
    for told in (summary(ledger, run_id) for run_id in reversed(latest)):
        answered = told["from_model"] + told["from_precedents"] + told["from_rules"]
        found.append(
            {
                **{name: told[name] for name in ("run_id", "started", "status", "usd", "model_calls")},
                "precedent_share": round(told["from_precedents"] / answered, 3) if answered else None,
                "corrections": corrections[told["run_id"]],
                "reviewed": looked_at[told["run_id"]],
            }
        )
    return found


def attempts_at(task: Task[Any], recorded: int) -> list[dict[str, Any]]:
    while task.log_of(recorded + 1).exists():
        recorded += 1
    return [{"attempt": number, **_log(task.log_of(number))} for number in range(1, recorded + 1)]


def _log(path: Path) -> dict[str, Any]:
    # A step may write in its own folder, so a log can be anything.
    try:
        kept = parse_json(decode(nofollow.read_bytes(path, _LARGEST_LOG), path.name), path.name)
        parts = [part for message in kept.get("messages", ()) for part in message["parts"]]
        printed = [{"role": "printed", "text": str(kept["printed"])}] if kept.get("printed") else []
        return {"verdict": str(kept["verdict"]), "turns": [*map(_turn, parts), *printed]}
    except (OSError, HardwonError, LookupError, TypeError, AttributeError):
        return {"verdict": None, "turns": []}


def _turn(part: dict[str, Any]) -> dict[str, str]:
    text = text_of(part.get("content", part.get("args", "")))
    name = f"{part['tool_name']}: " if "tool_name" in part else ""
    return {"role": _ROLES.get(part["part_kind"], "model"), "text": name + text}
