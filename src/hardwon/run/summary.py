"""A run's account of itself: steps, items, calls made and saved, tokens and cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.curation import jobs
from hardwon.inbox.alerts import deliveries
from hardwon.ledger import journal, runs
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import same
from hardwon.ledger.schema import alerts, calls, units
from hardwon.run.choosing import Chosen
from hardwon.run.receipts import RECORD
from hardwon.tables.declarations import item_name

# A run's JSON, as `hardwon show --json` prints it.
Summary = dict[str, Any]
_COUNTS = (
    "items",
    "items_done",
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
_AT_A_TIME = 100
_OUTCOMES = (
    sa.select(*(column for column in units.c if column.name != "output"))
    .filter_by(run=sa.bindparam("run"))
    .order_by(units.c.id)
    .execution_options(yield_per=_AT_A_TIME)
)
_CALLS = (
    sa.select(*calls.c["group_name", "step", "visit", "item", "input_tokens", "output_tokens", "usd"])
    .filter_by(run=sa.bindparam("run"))
    .execution_options(yield_per=_AT_A_TIME)
)


@dataclass
class _Usage:
    """What some calls have cost, as far as that is known."""

    calls: int = 0
    tokens: int = 0
    usd: float = 0.0
    calls_without_tokens: int = 0
    calls_without_usd: int = 0

    def add(self, input_tokens: int | None, output_tokens: int | None, usd: float | None) -> None:
        self.calls += 1
        if input_tokens is None or output_tokens is None:
            self.calls_without_tokens += 1
        else:
            self.tokens += input_tokens + output_tokens
        if usd is None:
            self.calls_without_usd += 1
        else:
            self.usd += usd

    def as_json(self) -> dict[str, Any]:
        usage: dict[str, Any] = {"model_calls": self.calls, "tokens": self.tokens, "usd": round(self.usd, 8)}
        for name, without in (("tokens", self.calls_without_tokens), ("usd", self.calls_without_usd)):
            if without:
                known, usage[name] = usage[name], None
                usage[f"calls_without_{name}"] = without
                if without < self.calls:
                    usage[f"{name}_at_least"] = known
        return usage


class _Visit:
    """The account of one visit to a step. It takes outcomes one at a time, and keeps only its own."""

    def __init__(self, run_status: str, segment: int) -> None:
        self._run_status, self._segment = run_status, segment
        self.usage, self.record_calls = _Usage(), 0
        # From the journal, while the visit is under way: that it has begun, and the counts of its items.
        self.has_begun, self.counts = False, dict[str, int]()
        self._own: sa.Row[Any] | None = None
        self._attempts = self._rejected = self._audits = self._audits_differed = 0
        # Its items, by how they ended and by who answered them.
        self._ended, self._answered = Counter[str](), Counter[str | None]()
        self._failures: list[dict[str, str]] = []
        self._notices: dict[str, None] = {}
        # What it was handed, and the listed guides that it, or any of its items, never opened.
        self._handed: dict[tuple[str, str, str], dict[str, Any]] = {}
        self._unopened: dict[str, None] = {}

    def add(self, outcome: sa.Row[Any]) -> None:
        details = outcome.details
        self._attempts += outcome.attempts
        if "verdict" in details:
            self._rejected += 1
        self._notices |= dict.fromkeys(details.get("notices", ()))
        for one in details.get("handed", ()):
            self._handed[one["path"], one["version"], one["delivery"]] = one
            opened = any(path.startswith(one["path"]) for path in details.get("opened", ()))
            if one["delivery"] == "listed" and not opened:
                self._unopened[one["path"]] = None
        if outcome.item:
            self._add_item(outcome)
        else:
            self._own = outcome

    def _add_item(self, outcome: sa.Row[Any]) -> None:
        status, details = outcome.status, outcome.details
        if status != "waiting" and self._is_taken_up_again(outcome):
            return
        self._ended[status] += 1
        if status == "failed":
            self._failures.append({"item": item_name(outcome.item), "error": outcome.error})
        if details.get("carried"):
            return
        if status == "completed":
            self._answered[details.get("by")] += 1
        if details.get("asked") == "audit":
            self._audits += 1
            if _differs_from_student(details):
                self._audits_differed += 1

    def _is_taken_up_again(self, outcome: sa.Row[Any]) -> bool:
        """How it ended before the run was resumed says nothing of how it stands now."""
        if self._run_status != "running" or outcome.status in ("completed", "rejected"):
            return False
        return bool(outcome.status == "cancelled" or outcome.segment != self._segment)

    def _standing(self) -> tuple[str, str | None]:
        """Its status, and its error."""
        own = self._own
        if own is None:
            return self._run_status, None
        if self._is_taken_up_again(own):
            return ("running" if self.has_begun else "pending"), None
        if self._run_status == "interrupted" and self.has_begun and own.status != "waiting":
            return "interrupted", None
        return own.status, own.error

    def as_json(self, key: TaskKey) -> dict[str, Any]:
        details = (self._own.details if self._own else {}) | self.counts
        status, error = self._standing()
        done = sum(self._ended[ending] for ending in ("completed", "failed", "rejected"))
        # A visit that was killed and then cancelled has left no record of how many it had to do.
        to_do = details.get("to_do", None if self._ended else 0)
        return {
            "id": key.step,
            "group": key.group_name,
            "visit": key.visit,
            "status": status,
            "error": error,
            "attempts": self._attempts,
            "items": details.get("items", self._ended.total()),
            "items_done": done,
            "items_to_do": done if status == "completed" else to_do and max(to_do, done),
            "skipped": details.get("skipped", 0),
            "outdated": details.get("outdated", 0),
            "from_model": self._answered["model"],
            "from_precedents": self._answered["precedents"],
            "from_rules": self._answered["rules"],
            "audits": self._audits,
            "audits_differed": self._audits_differed,
            "record_calls": self.record_calls,
            "student": details.get("student"),
            "failed": len(self._failures),
            "items_waiting": self._ended["waiting"],
            "items_rejected": self._ended["rejected"],
            "calls_saved": details.get("skipped", 0) + self._answered["precedents"] + self._answered["rules"],
            **self.usage.as_json(),
            "failures": self._failures,
            "rejected": self._rejected,
            "notices": list(self._notices),
            "handed": list(self._handed.values()),
            "unopened": list(self._unopened),
            "folder": f"runs/{key.run}/{key.group_name}/execution/{key.step}",
        }


def spared_calls(told: Summary) -> int:
    """What learning saved a run or a step. Its `calls_saved` also counts items that were not new."""
    return int(told["calls_saved"] - told["skipped"])


def summary(ledger: Ledger, run: str) -> Summary:
    usage = _Usage()
    # The entries that the run "added", and its "repeats". Empty if no step could add any.
    registry: dict[str, dict[str, None]] = defaultdict(dict)
    with ledger.database.read() as connection:
        stored = runs.find(connection, run)
        status = runs.status(connection, ledger.root, stored)
        visits = defaultdict[tuple[str, str, int], _Visit](lambda: _Visit(status, stored.segment))
        # Read before the outcomes, so that a visit which commits meanwhile is in one or the other.
        begun, chosen = (journal.named(connection, stored.id, name) for name in ("begin", "choose"))
        for outcome in connection.execute(_OUTCOMES, {"run": stored.id}):
            visits[outcome.group_name, outcome.step, outcome.visit].add(outcome)
            if "registry" in outcome.details:
                for name in ("added", "repeats"):
                    registry[name] |= dict.fromkeys(outcome.details["registry"][name])
        for group, step, number, item, *cost in connection.execute(_CALLS, {"run": stored.id}):
            visit = visits[group, step, number]
            usage.add(*cost)
            visit.usage.add(*cost)
            if item.startswith(f'{{"{RECORD}":'):
                visit.record_calls += 1
        for key, _ in begun:
            visits[key.group_name, key.step, key.visit].has_begun = True
        for key, found in chosen:
            visits[key.group_name, key.step, key.visit].counts = Chosen(*found).counts()
        curation = jobs.of_run(connection, stored.id)
        alerted = deliveries(connection, alerts.c.run == stored.id)
    steps = [visit.as_json(TaskKey(stored.id, *place)) for place, visit in visits.items()]
    to_do = [step["items_to_do"] for step in steps]
    return {
        "run_id": stored.id,
        "status": status,
        "test": stored.test,
        "started": stored.started,
        "ended": stored.ended,
        "error": stored.error,
        **{name: sum(step[name] for step in steps) for name in _COUNTS},
        "items_to_do": None if None in to_do else sum(to_do),
        **usage.as_json(),
        "steps": steps,
        "curation": curation,
        "registry": {name: list(entries) for name, entries in registry.items()} or None,
        "alerts": alerted,
    }


def usage_of(made: Iterable[Any]) -> dict[str, Any]:
    """A total that is not wholly known is None, with the part that is known beside it."""
    usage = _Usage()
    for call in made:
        usage.add(call.input_tokens, call.output_tokens, call.usd)
    return usage.as_json()


def _differs_from_student(audit: dict[str, Any]) -> bool:
    guessed = audit.get("lookup", {}).get("answer", {})
    return any(not same(value, audit["answer"].get(name)) for name, value in guessed.items())
