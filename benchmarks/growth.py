"""The time and memory of everyday operations, with ten times the rows, notes, entries or history."""

import json
import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from itertools import count
from pathlib import Path

from hardwon import Workspace
from hardwon.authoring.init import init

Operations = dict[str, Callable[[], object]]
fresh = count()


def rows(workspace: Workspace, size: int) -> Operations:
    tables = workspace.tables
    tables.upsert("rows", [{"id": str(n), "text": f"Message {n}"} for n in range(size)])
    return {
        "upsert": lambda: tables.upsert("rows", [{"id": "1", "turn": next(fresh)}]),
        "query by key": lambda: tables.query("rows", where={"id": "7"}),
        "a page": lambda: tables.page("rows"),
    }


def notes(workspace: Workspace, size: int) -> Operations:
    folder = workspace.root / "knowledgebase/notes"
    folder.mkdir(parents=True, exist_ok=True)
    for n in range(size):
        (folder / f"topic-{n}.md").write_text(f"# Topic {n}\n\n- Fact {n}.\n")
    return {
        "add": lambda: workspace.notes.add("topic-1", f"Fact {next(fresh)} is new."),
        "list": workspace.notes.list,
    }


def entries(workspace: Workspace, size: int) -> Operations:
    log, registry = workspace.root / "log.md", workspace.registry
    log.write_text(
        "".join(f"## PF-{n + 1}: Slow part {n}\n\n- **Area**: src/{n}.py\n\n" for n in range(size))
    )
    registry.import_log(log)
    return {
        "add": lambda: registry.add("pitfall", f"Fault {next(fresh)}", {"Area": "src/new.py"}),
        "for a file": lambda: registry.for_files(["src/7.py"]),
    }


def changes(workspace: Workspace, size: int) -> Operations:
    def write() -> int:
        return workspace.tables.upsert("rows", [{"id": "1", "turn": next(fresh)}])["change"]

    for _ in range(size):
        write()
    return {
        "write and undo": lambda: workspace.undo(write()),
        "the latest 20": lambda: workspace.log(limit=20),
    }


def cost(operation: Callable[[], object]) -> tuple[float, int]:
    """The median seconds, and the most bytes that Python held, after one call to warm up."""
    seconds = []
    for _ in range(6):
        began = time.perf_counter()
        operation()
        seconds.append(time.perf_counter() - began)
    tracemalloc.start()
    operation()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return statistics.median(seconds[1:]), peak


def costs(fill: Callable[[Workspace, int], Operations], size: int) -> dict[str, tuple[float, int]]:
    with tempfile.TemporaryDirectory() as scratch:
        init(Path(scratch), "blank")
        Path(scratch, "db/schema.json").write_text(json.dumps({"tables": {"rows": {"key": ["id"]}}}))
        with Workspace.open(scratch) as workspace:
            return {name: cost(operation) for name, operation in fill(workspace, size).items()}


def main() -> None:
    for fill, size in ((rows, 5000), (notes, 200), (entries, 200), (changes, 500)):
        small, large = costs(fill, size), costs(fill, 10 * size)
        for name, (seconds, peak) in large.items():
            ratios = f"time x{seconds / small[name][0]:.1f}, memory x{peak / small[name][1]:.1f}"
            print(f"{10 * size:6,} {fill.__name__:10} {name:15} {seconds * 1000:7.1f} ms  {ratios}")


if __name__ == "__main__":
    main()
