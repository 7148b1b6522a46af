"""The cost of one durable upsert in a small and a large table, beside a bare durable SQLite insert."""

import json
import os
import random
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from hardwon import Workspace
from hardwon.authoring.init import init

SIZES = (1_000, 100_000)
ROUNDS = 500


def upserter(root: Path, size: int, stack: ExitStack) -> Callable[[int], object]:
    init(root, "blank")
    (root / "db/schema.json").write_text(json.dumps({"tables": {"rows": {"key": ["id"]}}}))
    tables = stack.enter_context(Workspace.open(root)).tables
    tables.upsert("rows", [{"id": str(number), "text": f"Message {number}"} for number in range(size)])
    chance = random.Random(0)
    # Half of these change a row, and half add one.
    return lambda turn: tables.upsert("rows", [{"id": str(chance.randrange(2 * size)), "turn": turn}])


def inserter(path: Path, stack: ExitStack) -> Callable[[int], object]:
    database = stack.enter_context(closing(sqlite3.connect(path, isolation_level=None)))
    database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE rows (data TEXT)")
    return lambda turn: database.execute("INSERT INTO rows VALUES (?)", [json.dumps({"turn": turn})])


def rewriting(path: Path, size: int) -> float:
    """The median seconds to change a row of a table that is kept as one JSON file, durably."""
    path.write_text(json.dumps([{"id": str(number), "text": f"Message {number}"} for number in range(size)]))
    seconds = []
    for turn in range(9):
        began = time.perf_counter()
        rows = json.loads(path.read_text())
        rows[turn]["turn"] = turn
        with path.with_suffix(".new").open("w") as file:
            file.write(json.dumps(rows))
            file.flush()
            os.fsync(file.fileno())
        path.with_suffix(".new").replace(path)
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        writers = {
            f"upsert, {size:,} rows": upserter(Path(scratch, str(size)), size, stack) for size in SIZES
        }
        writers["bare insert"] = inserter(Path(scratch, "bare.sqlite"), stack)
        seconds: dict[str, list[float]] = {name: [] for name in writers}
        # In turns, so that a slow moment of the disk falls on all alike.
        for turn in range(ROUNDS):
            for name, write in writers.items():
                began = time.perf_counter()
                write(turn)
                seconds[name].append(time.perf_counter() - began)
        whole = rewriting(Path(scratch, "rows.json"), SIZES[-1])
    small, large, bare = medians = [statistics.median(times) for times in seconds.values()]
    for name, median in zip(writers, medians, strict=True):
        print(f"{name:22} {median * 1000:.2f} ms")
    print(f"large / small: {large / small:.2f}   large / bare insert: {large / bare:.1f}")
    print(f"rewriting the large table as JSON: {whole * 1000:.0f} ms, {whole / large:.0f} times the upsert")


if __name__ == "__main__":
    main()
