"""A for_each over a long CSV: the time of a rerun, and a million rows under a cap on memory."""

import argparse
import csv
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa
from limits import MOST_BYTES
from loopback import Model
from speed import answer, make

import hardwon
from hardwon.ledger import schema
from hardwon.ledger.rows import to_json
from hardwon.ledger.spool import in_pages
from hardwon.plan.workflow import fingerprint
from hardwon.tables.declarations import key_of

ROUNDS, NEW = 5, 10
Fields = dict[str, Any]


class Taken(NamedTuple):
    seconds: float
    cpu_seconds: float
    most_mib: float
    printed: dict[str, Any]


def command(root: Path, *arguments: str, code: int = 0) -> Taken:
    """Runs `hardwon` in a process of its own, under the cap."""
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as said:
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "hardwon", *arguments, "--json", "-w", root],
            stdout=printed,
            stderr=said,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES)),
        )
        _, status, used = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        printed.seek(0)
        said.seek(0)
        assert process.returncode == code, (said.read()[-2000:], printed.read()[:2000])
        return Taken(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, json.load(printed))


def item(number: int, width: int) -> Fields:
    return {"id": str(number), "text": f"Message {number}".ljust(width, ".")}


def write_inbox(root: Path, count: int, width: int = 0) -> None:
    with (root / "inbox.csv").open("w") as file:
        file.write("id,text\n")
        file.writelines(",".join(item(number, width).values()) + "\n" for number in range(count))


def repeat(root: Path, table: sa.Table, like: Fields, changes: Iterable[Fields]) -> None:
    """Stores the first record that is `like` this again for each change, as if a run had written it."""
    with hardwon.Workspace.open(root) as workspace:
        database = workspace._ledger.database
        with database.read() as connection:
            first = connection.execute(sa.select(table).filter_by(**like).limit(1)).one()._asdict()
        del first["id"]
        for page in in_pages(changes):
            with database.write(sync=False) as connection:
                connection.execute(sa.insert(table), [first | change for change in page])


def with_saved_items(root: Path, count: int, width: int = 0) -> Path:
    """The model answers the first item, and the others get rows and receipts like that one's."""
    write_inbox(make(root, 0, 1), 1, width)
    command(root, "run")
    receipts = {"table_name": "@saved/rows/work/default"}
    with hardwon.Workspace.open(root) as workspace, workspace._ledger.database.read() as connection:
        receipt = json.loads(connection.scalar(sa.select(schema.rows.c.data).filter_by(**receipts)))

    def stored(data_of: Callable[[Fields], Fields]) -> Iterable[Fields]:
        for number in range(1, count):
            fields = item(number, width)
            yield {"key": key_of(["id"], fields), "data": to_json(data_of(fields))}

    repeat(root, schema.rows, {"table_name": "rows"}, stored(lambda fields: fields | receipt["answer"]))
    repeat(root, schema.rows, receipts, stored(lambda fields: receipt | {"shown": fingerprint([fields, {}])}))
    return root


def rerun(folder: Path, count: int = 100_000) -> None:
    """Start-up is a rerun with as many new items and next to none saved. Each figure is a median."""
    large, small = with_saved_items(folder / "large", count), with_saved_items(folder / "small", 1)
    past_start_up, reading = [], []
    for turn in range(1, ROUNDS + 1):
        write_inbox(large, count + turn * NEW)
        write_inbox(small, 1 + turn * NEW)
        whole, start_up = command(large, "run"), command(small, "run")
        assert whole.printed["model_calls"] == start_up.printed["model_calls"] == NEW
        past_start_up.append((whole.seconds - start_up.seconds, whole.cpu_seconds - start_up.cpu_seconds))
        began, cpu_began = time.perf_counter(), time.process_time()
        list(csv.DictReader((large / "inbox.csv").read_text().splitlines()))
        reading.append((time.perf_counter() - began, time.process_time() - cpu_began))
    print(f"A rerun over {count:,} saved items and {NEW} new, past start-up")
    for side, clock in enumerate(("wall", "CPU")):
        own, ideal = (statistics.median(one[side] for one in rounds) for rounds in (past_start_up, reading))
        print(f"  {clock:4} {own:.2f} s; reading the file {ideal:.2f} s; {own / ideal:.1f} times")


def million(folder: Path, count: int = 1_000_000, width: int = 80) -> None:
    def tell(name: str, taken: Taken) -> dict[str, Any]:
        times = f"{taken.seconds:5.1f} s, {taken.cpu_seconds:5.1f} s of CPU"
        print(f"  {name:44} {times}, {taken.most_mib:4.0f} MiB", flush=True)
        return taken.printed

    root = with_saved_items(folder / "saved", count, width)
    write_inbox(root, count + NEW, width)
    size = (root / "inbox.csv").stat().st_size / 2**20
    print(f"{count:,} rows, {size:.0f} MiB, under a cap of {MOST_BYTES // 2**20:,} MiB")
    tell("check", command(root, "check"))
    run = tell(f"run, with all but {NEW} saved", command(root, "run"))
    assert (run["skipped"], run["model_calls"]) == (count, NEW)
    assert lines_in(root / "db/rows.json") == count + NEW + 2

    root = make(folder / "new", 0, 1)
    write_inbox(root, count, width)
    (root / "workflow.json").write_text(json.dumps({"limits": {"tokens": 5000}}))
    run = tell("run, all new, until its limit of tokens", command(root, "run", code=1))
    assert run["from_model"] and "tokens" in run["error"]

    # The rest of the items get outcomes and calls like the first one's, so only the gathering is left.
    rest, like = range(run["from_model"], count), {"item": key_of(["id"], item(0, width))}
    with hardwon.Workspace.open(root) as workspace, workspace._ledger.database.write() as connection:
        connection.execute(
            sa.delete(schema.units).where(schema.units.c.item != "").filter_by(status="failed")
        )
    rows = (item(number, width) | {"label": "a"} for number in rest)
    repeat(root, schema.units, like, ({"item": key_of(["id"], row), "output": [row]} for row in rows))
    repeat(root, schema.calls, like, ({"item": key_of(["id"], {"id": number})} for number in rest))
    run = tell("resume, all answered: gather, commit, write", command(root, "resume"))
    assert (run["status"], run["from_model"]) == ("completed", count)
    assert lines_in(root / run["steps"][0]["folder"] / "output.json") == 5 * count + 2
    tell("show", command(root, "show", run["run_id"]))


def lines_in(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)


PARTS: dict[str, Callable[..., None]] = {"rerun": rerun, "million": million}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--rows", type=int, help="in place of each part's own number")
    arguments = parser.parse_args()
    size = {"count": arguments.rows} if arguments.rows else {}
    for part in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch, Model(answer):
            PARTS[part](Path(scratch).resolve(), **size)


if __name__ == "__main__":
    main()
