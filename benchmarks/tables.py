"""A table's pages, filters and saves at two sizes. The sizes take turns, so a busy machine slows them alike.

Set HARDWON_DATABASE_URL to measure PostgreSQL.
"""

import os
import random
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from hardwon import Workspace
from hardwon.authoring.init import init
from hardwon.ledger.change import Author
from hardwon.ledger.rows import Row
from hardwon.plan.settings import open_ledger
from hardwon.tables.declarations import key_of

SIZES = (10_000, 100_000)
ROUNDS = 7
LABELS = ["billing", "shipping", "returns", "account", "repairs"]
WORDS = ["my", "order", "wheel", "late", "refund", "brake", "charged", "twice", "cannot", "sign", "in"]
CHART = "## Queues\n\n```widget:chart\nsource: db/tickets.json\ngroup_by: label\n```\n"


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


def tasks(workspace: Workspace, number: int) -> dict[str, Callable[[], object]]:
    """Each round asks for other rows, so that nothing is answered from the round before."""
    tables, label = workspace.tables, LABELS[number % len(LABELS)]
    page = partial(tables.page, "tickets")
    where = {"label": label, "size": {"gte": 100 * number}}

    def save() -> None:
        [row] = page(limit=1, offset=number)["rows"]
        other = next(one for one in LABELS if one != row["data"]["label"])
        tables.correct("tickets", row["key"], "label", other, was=row["data"]["label"])
        page()

    return {
        "page" if number else "first page": partial(page, offset=50 * number),
        "filter": partial(page, where),
        "filter on the key": partial(page, {"id": str(777 + number)}),
        "sorted filter": partial(page, where, order_by="-size"),
        "save, and a page": save,
        "search": partial(page, search=f"#77{number}"),
        "grouped chart": workspace.report,
    }


def main() -> None:
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as opened:
        workspaces = {}
        for size in SIZES:
            fill(Path(scratch, str(size)), size)
            workspaces[size] = opened.enter_context(Workspace.open(Path(scratch, str(size))))
            # It loads the libraries, and reads no row.
            workspaces[size].tables.page("tickets", keys=[])
        for number in range(ROUNDS + 1):
            for size, workspace in workspaces.items():
                for name, task in tasks(workspace, number).items():
                    clock, cpu = time.perf_counter(), time.process_time()
                    task()
                    found[name, size].append((time.perf_counter() - clock, time.process_time() - cpu))
    print(f"{'ms (CPU)':20}" + "".join(f"{size:>16,}" for size in SIZES) + "   ratio")
    for name in dict.fromkeys(name for name, _ in found):
        small, large = (
            [1000 * statistics.median(one) for one in zip(*found[name, size], strict=True)] for size in SIZES
        )
        cells = "".join(f"{f'{clock:.1f} ({cpu:.1f})':>16}" for clock, cpu in (small, large))
        print(f"{name:20}{cells}{large[0] / small[0]:6.1f} ({large[1] / small[1]:.1f})")
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
