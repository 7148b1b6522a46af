"""A table's pages and a grouped chart at two sizes, beside the same answers from `tables.query`.

Set HARDWON_DATABASE_URL to measure PostgreSQL.
"""

import json
import os
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from hardwon import Workspace
from hardwon.authoring.init import init
from hardwon.ledger.change import Author
from hardwon.ledger.rows import Row
from hardwon.plan.settings import open_ledger
from hardwon.tables.declarations import key_of

SIZES = (10_000, 100_000)
ROUNDS = 5
LABELS = ["billing", "shipping", "returns", "account", "repairs"]
WORDS = ["my", "order", "wheel", "late", "refund", "brake", "charged", "twice", "cannot", "sign", "in"]
CHART = "## Queues\n\n```widget:chart\nsource: db/tickets.json\ngroup_by: label\n```\n"
WHERE = {"label": "billing", "size": {"gte": 500}}


def row_of(number: int, chance: random.Random) -> Row:
    """As a run leaves it: most from precedents, a quarter from the model, one in twenty confirmed."""
    label, sure = chance.choice(LABELS), round(chance.random(), 3)
    text = " ".join(chance.choices(WORDS, k=14)) + f" #{number}"
    data = {"id": str(number), "text": text, "label": label, "size": chance.randrange(1000)}
    origin = {"by": "precedents", "precedents": ["1", "2", "3"], "confidence": sure}
    if chance.random() < 0.25:
        lookup = {"answer": {"label": chance.choice(LABELS)}, "confidence": sure}
        origin = {"by": "model", "model": "m", "examples": ["1", "2", "3", "4"], "lookup": lookup}
        origin["answer"] = {"label": label}
    written = frozenset(["text", "label", "size"])
    pinned = written if chance.random() < 0.05 else frozenset()
    return Row(
        data, pinned, written, {**origin, "run": "20260101-000000", "step": "triage", "group": "default"}
    )


def fill(root: Path, size: int) -> None:
    init(root, "triage")
    (root / "reports/report_plan.md").write_text(CHART)
    chance = random.Random(0)
    rows = [row_of(number, chance) for number in range(size)]
    with closing(open_ledger(root)) as ledger, ledger.change(Author("step:triage"), "Rows") as change:
        change.put_rows("tickets", [(key_of(["id"], row.data), None, row) for row in rows])


def tasks(workspace: Workspace) -> dict[str, tuple[Callable[[], object], Callable[[], object]]]:
    """Each in the database, and in Python."""
    tables = workspace.tables

    def page(*where: dict, **options: str) -> list[dict]:
        return [row["data"] for row in tables.page("tickets", *where, **options)["rows"]]

    def chart() -> dict[str, int]:
        return {
            one["label"]: one["value"] for one in workspace.report()["sections"][0]["rows"][0][0]["points"]
        }

    def by_confidence() -> list[dict]:
        rows = tables.query("tickets", explain=True)
        return sorted(rows, key=lambda row: row["_answered"].get("confidence", 0))[:50]

    return {
        "default page": (page, by_confidence),
        "sorted, filtered page": (
            lambda: page(WHERE, order_by="-size"),
            lambda: tables.query("tickets", WHERE, order_by="-size", limit=50),
        ),
        "search": (
            lambda: page(search="#777", order_by="id"),
            lambda: [row for row in tables.query("tickets") if "#777" in json.dumps(row).lower()][:50],
        ),
        "grouped chart": (chart, lambda: Counter(row["label"] for row in tables.query("tickets"))),
    }


def main() -> None:
    print(f"{'':22} {'rows':>8} {'database':>10} {'Python':>10} {'ratio':>6}")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            fill(Path(scratch), size)
            with Workspace.open(scratch) as workspace:
                for name, pair in tasks(workspace).items():
                    seconds: list[list[float]] = [[], []]
                    for _ in range(ROUNDS):
                        answers = []
                        for task, times in zip(pair, seconds, strict=True):
                            began = time.perf_counter()
                            answers.append(task())
                            times.append(time.perf_counter() - began)
                        assert name == "default page" or answers[0] == answers[1], name
                    ours, theirs = (statistics.median(times) * 1000 for times in seconds)
                    print(f"{name:22} {size:8,} {ours:7.0f} ms {theirs:7.0f} ms {theirs / ours:6.1f}")
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
