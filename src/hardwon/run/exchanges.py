"""What a step was asked, what it answered and why that was rejected, as its transcripts have it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Run
from hardwon.errors import HardwonError
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.runs import StoredRun
from hardwon.run.inspection import attempts_at

_LONGEST_SHOWN = 400


@dataclass(frozen=True)
class Exchange:
    """`key` is its item's. An answer that passed at once has no `verdict`."""

    key: str
    asked: str
    answer: str
    verdict: str

    def __str__(self) -> str:
        lines = [f"Item: {self.asked[:_LONGEST_SHOWN]}"] if self.key else []
        lines.append(f"Answer: {self.answer[:_LONGEST_SHOWN]}")
        return "\n".join([*lines, f"Rejected: {self.verdict}"] if self.verdict else lines)


def exchanges_in(ledger: Ledger, stored: StoredRun, outcomes: Iterable[sa.Row[Any]]) -> list[Exchange]:
    """Of each outcome, the last rejected attempt, or else the one that passed. Some have no transcript."""
    try:
        run = Run.of(ledger, stored)
        tasks = [(run.task(one.group_name, one.step, one.visit).for_item(one.item), one) for one in outcomes]
    except HardwonError:
        return []
    found = []
    for task, outcome in tasks:
        attempts = [one for one in attempts_at(task, outcome.attempts) if _last(one, "model")]
        if attempts:
            rejected = [one for one in attempts if one["verdict"] not in ("passed", "interrupted")]
            # The item is the last line of the first request.
            asked = _last(attempts[0], "request").rpartition("\n")[2]
            verdict = rejected[-1]["verdict"] if rejected else ""
            found.append(Exchange(outcome.item, asked, _last((rejected or attempts)[-1], "model"), verdict))
    return found


def _last(attempt: dict[str, Any], role: str) -> str:
    texts = (turn["text"] for turn in reversed(attempt["turns"]) if turn["role"] == role)
    return str(next(texts, "")).strip()
