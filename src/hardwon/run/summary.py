"""A run's account of itself: steps, items, calls made and saved, tokens and cost."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from hardwon.curation import jobs
from hardwon.inbox.alerts import deliveries
from hardwon.ledger import runs
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import same
from hardwon.ledger.schema import alerts, calls, units
from hardwon.run.receipts import RECORD
from hardwon.tables.declarations import item_name

# A run's JSON, as `hardwon show --json` prints it.
Summary = dict[str, Any]
_COUNTS = (
    "items",
    "skipped",
    "from_model",
    "from_precedents",
    "from_rules",
    "audits",
    "record_calls",
    "failed",
    "calls_saved",
    "items_waiting",
    "items_rejected",
)


def summary(ledger: Ledger, run: str) -> Summary:
    with ledger.database.read() as connection:
        stored = runs.find(connection, run)
        columns = (column for column in units.c if column.name != "output")
        outcomes = connection.execute(sa.select(*columns).filter_by(run=stored.id).order_by(units.c.id)).all()
        made = connection.execute(sa.select(calls).filter_by(run=stored.id)).all()
        status = runs.status(connection, ledger.root, stored)
        curation = jobs.of_run(connection, stored.id)
        alerted = deliveries(connection, alerts.c.run == stored.id)
    by_visit: dict[tuple[str, str, int], tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for side, records in enumerate((outcomes, made)):
        for record in records:
            by_visit[record.group_name, record.step, record.visit][side].append(record)
    steps = [_step(stored.id, visit, *records, status) for visit, records in by_visit.items()]
    return {
        "run_id": stored.id,
        "status": status,
        "test": stored.test,
        "started": stored.started,
        "ended": stored.ended,
        "error": stored.error,
        **{name: sum(step[name] for step in steps) for name in _COUNTS},
        **usage_of(made),
        "steps": steps,
        "curation": curation,
        "registry": _registry(outcomes),
        "alerts": alerted,
    }


def _step(
    run_id: str, visit: tuple[str, str, int], outcomes: list[Any], made: list[Any], run_status: str
) -> dict[str, Any]:
    group, step, number = visit
    own = next((outcome for outcome in outcomes if not outcome.item), None)
    items = [outcome for outcome in outcomes if outcome.item]
    details = own.details if own else {}
    answered = Counter(
        i.details.get("by") for i in items if i.status == "completed" and not i.details.get("carried")
    )
    audits = [i.details for i in items if i.details.get("asked") == "audit" and not i.details.get("carried")]
    failures = [
        {"item": item_name(item.item), "error": item.error} for item in items if item.status == "failed"
    ]
    return {
        "id": step,
        "group": group,
        "visit": number,
        "status": own.status if own else run_status,
        "error": own.error if own else None,
        "attempts": sum(outcome.attempts for outcome in outcomes),
        "items": details.get("items", len(items)),
        "skipped": details.get("skipped", 0),
        "outdated": details.get("outdated", 0),
        "from_model": answered["model"],
        "from_precedents": answered["precedents"],
        "from_rules": answered["rules"],
        "audits": len(audits),
        "audits_differed": sum(map(_differs_from_student, audits)),
        "record_calls": sum(call.item.startswith(f'{{"{RECORD}":') for call in made),
        "student": details.get("student"),
        "failed": len(failures),
        **{f"items_{word}": sum(item.status == word for item in items) for word in ("waiting", "rejected")},
        "calls_saved": details.get("skipped", 0) + answered["precedents"] + answered["rules"],
        **usage_of(made),
        "failures": failures,
        "rejected": sum("verdict" in outcome.details for outcome in outcomes),
        "notices": list(
            dict.fromkeys(notice for outcome in outcomes for notice in outcome.details.get("notices", ()))
        ),
        **_knowledge(outcomes),
        "folder": f"runs/{run_id}/{group}/execution/{step}",
    }


def _differs_from_student(audit: dict[str, Any]) -> bool:
    guessed = audit.get("lookup", {}).get("answer", {})
    return any(not same(value, audit["answer"].get(name)) for name, value in guessed.items())


def _registry(outcomes: Sequence[Any]) -> dict[str, list[str]] | None:
    """The entries that the run added, and those that it met again. None if no step could add any."""
    told = [outcome.details["registry"] for outcome in outcomes if "registry" in outcome.details]
    ids = {name: [entry for one in told for entry in one[name]] for name in ("added", "repeats")}
    return {name: list(dict.fromkeys(found)) for name, found in ids.items()} if told else None


def _knowledge(outcomes: list[Any]) -> dict[str, Any]:
    """What a step was handed, and the listed guides that it, or any of its items, never opened."""
    handed, unopened = {}, dict[str, bool]()
    for details in (outcome.details for outcome in outcomes):
        for one in details.get("handed", ()):
            handed[one["path"], one["version"], one["delivery"]] = one
            opened = any(path.startswith(one["path"]) for path in details.get("opened", ()))
            unopened |= {one["path"]: True} if one["delivery"] == "listed" and not opened else {}
    return {"handed": list(handed.values()), "unopened": list(unopened)}


def usage_of(made: Sequence[Any]) -> dict[str, Any]:
    """A total that is not wholly known is None, with the part that is known beside it."""
    counted = [call for call in made if call.input_tokens is not None and call.output_tokens is not None]
    tokens = sum(call.input_tokens + call.output_tokens for call in counted)
    prices = [call.usd for call in made if call.usd is not None]
    usage: dict[str, Any] = {"model_calls": len(made), "tokens": tokens, "usd": round(sum(prices, 0.0), 8)}
    for name, known in (("tokens", counted), ("usd", prices)):
        if len(known) < len(made):
            usage |= {name: None, f"calls_without_{name}": len(made) - len(known)}
            usage |= (
                {f"{name}_at_least": tokens if name == "tokens" else round(sum(prices), 8)} if known else {}
            )
    return usage
