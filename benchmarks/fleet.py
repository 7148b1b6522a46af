"""Throughput with 1, 2 and 4 workers against a slow model on loopback, beside the ideal.

It uses the PostgreSQL in HARDWON_DATABASE_URL, and drops the schemas that it makes there.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psycopg
from loopback import Model

from hardwon import Workspace
from hardwon.authoring.init import init
from hardwon.ledger.database import SCHEMA_NAME_FILE

WORKERS, LANES_A_WORKER, SECONDS_A_CALL, ITEMS_A_LANE = (1, 2, 4), 4, 1.0, 8
LABEL = {"type": "object", "properties": {"label": {"type": "string"}}, "required": ["label"]}


def timed(workspace: Workspace, model: Model, lanes: int, items: int) -> tuple[float, float]:
    """Seconds for the whole run, and from the start of its first call to the end of its last."""
    for_each = {"source": "items.csv", "key": "id", "concurrency": lanes}
    step = {"id": "label", "description": "Label it.", "for_each": for_each, "validation_schema": LABEL}
    (workspace.root / "planning/plan.json").write_text(json.dumps({"steps": [step | {"save_to": "rows"}]}))
    (workspace.root / "items.csv").write_text("id,text\n" + "".join(f"{n},Item {n}\n" for n in range(items)))
    model.times.clear()
    began = time.monotonic()
    result = workspace.run(redo=True)
    assert (result.status, result.model_calls) == ("completed", items), result.summary
    return time.monotonic() - began, model.times[-1] + SECONDS_A_CALL - model.times[0]


def hire(root: Path, count: int, stack: ExitStack) -> None:
    command = [sys.executable, "-m", "hardwon", "worker", str(root), f"--lanes={LANES_A_WORKER}"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    started = [stack.enter_context(subprocess.Popen(command, text=True, **pipes)) for _ in range(count)]
    for worker in started:
        stack.callback(worker.terminate)
    for worker in started:
        assert "takes work" in (said := worker.stderr.readline()), said


def drop(url: str, schema: str) -> None:
    with psycopg.connect(url.replace("+psycopg", "", 1)) as connection:
        connection.execute(f'DROP SCHEMA IF EXISTS "{schema}", "{schema}_dbos" CASCADE')


def main() -> None:
    url = os.environ.get("HARDWON_DATABASE_URL") or sys.exit("Set HARDWON_DATABASE_URL to a PostgreSQL.")
    with ExitStack() as stack:
        model = stack.enter_context(Model(lambda _: {"content": '{"label": "a"}'}, SECONDS_A_CALL))
        root = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "fleet"
        init(root, "blank")
        config = {"steps": [{"step_id": "label", "agent_configs": {"tools": []}}]}
        (root / "planning/step_config.json").write_text(json.dumps(config))
        (root / "db/schema.json").write_text(json.dumps({"tables": {"rows": {"key": ["id"]}}}))
        workspace = stack.enter_context(Workspace.open(root))
        workspace.runs()
        stack.callback(drop, url, (root / SCHEMA_NAME_FILE).read_text().strip())
        table, hired = [], 0
        for count in WORKERS:
            hire(root, count - hired, stack)
            hired, lanes = count, count * LANES_A_WORKER
            # A worker loads the model library at its first call.
            timed(workspace, model, lanes, 2 * lanes)
            items, ideal = lanes * ITEMS_A_LANE, lanes / SECONDS_A_CALL
            whole, calling = timed(workspace, model, lanes, items)
            figures = f"{items / calling:.1f} | {ideal:.1f} | {items / calling / ideal:.0%} | {whole:.1f} s"
            table.append(f"| {count} | {items} | {figures} |")
    print(f"{LANES_A_WORKER} lanes a worker, {SECONDS_A_CALL:g} s a call, {os.cpu_count()} cores")
    print("| Workers | Items | Items a second | Ideal | Share of the ideal | Whole run |")
    print("|---|---|---|---|---|---|", *table, sep="\n")


if __name__ == "__main__":
    main()
