"""Compares embedded models on small tool tasks and on triage, through the real engine.

`triage` takes the FOLDER of precedents.py. Time is CPU time, and leaves out the model's loading.
"""

import argparse
import json
import re
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import yaml
from precedents import rows_of
from typer.testing import CliRunner

from hardwon import Workspace
from hardwon.authoring.init import init
from hardwon.cli import app
from hardwon.models.client import prepare
from hardwon.models.names import DEFAULT_MODEL

TASKS = yaml.safe_load(Path(__file__).with_name("tool_tasks.yaml").read_text())
ANSWER = {"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]}
TABLES = {
    "customers": {"key": ["id"], "writers": [], "description": "id, city"},
    "orders": {"key": ["id"], "writers": [], "description": "id, customer, total, status"},
    "refunds": {"key": ["order"], "description": "order, amount"},
    "facts": {"key": ["name"], "description": "name, value"},
}


def run(root: Path, model: str, *options: str) -> dict[str, Any]:
    """The command, in this process, so that the model stays loaded."""
    done = CliRunner().invoke(app, ["run", "-w", str(root), "--model", model, "--json", *options])
    if not done.stdout:
        raise RuntimeError(done.stderr) from done.exception
    return dict(json.loads(done.stdout))


def make(root: Path, task: dict[str, Any]) -> None:
    """The step has the default tools. Its task is a phase, so that the tasks share a cached prefix."""
    step = {
        "id": "work",
        "description": "Do what you are asked.",
        "items": [{"id": "ask", "message": task["ask"]}],
    }
    if task.get("as_json"):
        step["validation_schema"] = ANSWER
    config = {"read_paths": ["data"], "learnings_access": "none"}
    described = {
        "workflow.json": {"limits": {"turns": 6, "seconds": 3600}},
        "planning/plan.json": {"steps": [step]},
        "planning/step_config.json": {"steps": [{"step_id": "work", "agent_configs": config}]},
        "db/schema.json": {"tables": TABLES},
    }
    for path, text in (TASKS["files"] | {path: json.dumps(one) for path, one in described.items()}).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    with Workspace.open(root) as workspace:
        for table, rows in TASKS["tables"].items():
            workspace.tables.upsert(table, rows)


def holds(file: Path | None, word: str) -> bool:
    return bool(file and file.is_file() and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", file.read_text()))


def as_text(rows: list[dict[str, Any]]) -> list[dict[str, str]]:
    """A number counts in any spelling: 17, 17.0 or "17"."""
    return [
        {name: str(value).removesuffix(".0") for name, value in row.items() if name[0] != "_"} for row in rows
    ]


def is_done(root: Path, task: dict[str, Any], outcome: dict[str, Any]) -> bool:
    """The step passed, did what was asked, and saved no other row."""
    folder = root / "runs" / outcome["run_id"] / "default/execution/work"
    with Workspace.open(root) as workspace:
        saved = {table: as_text(workspace.tables.query(table)) for table in ("refunds", "facts")}
    wanted = {table: as_text([row]) for table, row in task.get("saves", {}).items()}
    if outcome["status"] != "completed" or {table: rows for table, rows in saved.items() if rows} != wanted:
        return False
    if "writes" in task:
        return holds(folder / task["writes"][0], task["writes"][1])
    output = next(folder.glob("output.*"), None)
    if any(holds(output, word) for word in task.get("not", ())):
        return False
    return "says" not in task or holds(output, task["says"])


def tools(scratch: Path, model: str, arguments: argparse.Namespace) -> Iterator[bool]:
    for name, task in sorted(TASKS[arguments.set].items(), key=lambda one: "as_json" in one[1]):
        if not arguments.only or name in arguments.only:
            make(scratch / name, task)
            outcome = run(scratch / name, model)
            done = is_done(scratch / name, task, outcome)
            print(f"  {name}: {'done' if done else 'failed'}, {outcome['model_calls']} turns", flush=True)
            yield done


def triage(scratch: Path, model: str, arguments: argparse.Namespace) -> Iterator[bool]:
    """The triage template with no precedents."""
    data, root = arguments.folder, scratch / "triage"
    init(root, "triage")
    (root / "inbox.csv").write_bytes((data / "inbox.csv").read_bytes())
    labels = sorted({row["label"] for row in rows_of(data / "confirmed.csv", "label")})
    run(root, model, "--var", f"LABELS={json.dumps(labels)}")
    with Workspace.open(root) as workspace:
        saved = {row["id"]: row["label"] for row in workspace.tables.query("tickets")}
    return (saved.get(row["id"]) == row["label"] for row in rows_of(data / "answers.csv", "id", "label"))


def measure(model: str, arguments: argparse.Namespace) -> str:
    prepare(model)
    began = time.process_time()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(arguments.keep or temporary, model.rpartition("/")[2]).resolve()
        results = list((triage if arguments.set == "triage" else tools)(scratch, model, arguments))
    seconds = (time.process_time() - began) / len(results)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return f"{model}: {sum(results)} of {len(results)}, {seconds:.1f} CPU-seconds each, {peak:.1f} GB at most"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["practice", "held_out", "triage"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--model", action="append", help="may be repeated; default: the embedded model")
    parser.add_argument("--only", nargs="+", metavar="TASK")
    parser.add_argument("--keep", type=Path, help="a new folder for the workspaces, with their transcripts")
    arguments = parser.parse_args()
    if arguments.set == "triage" and not arguments.folder:
        parser.error("triage needs FOLDER")
    for model in arguments.model or [DEFAULT_MODEL]:
        # A process to each model, so that its memory is its own.
        with ProcessPoolExecutor(1) as process:
            print(process.submit(measure, model, arguments).result(), flush=True)


if __name__ == "__main__":
    main()
