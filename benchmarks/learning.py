"""A score, a comparison and one `learn` with a real model, on generated orders with two house rules."""

import argparse
import csv
import json
import random
import tempfile
from pathlib import Path

from rules import PLAN, QUEUES, REFUND, order, truth_of

from hardwon import Workspace

DESCRIPTION = "Give the order's queue and its priority."
LONGER = (
    f"{DESCRIPTION} Refunds go to billing, deliveries to shipping, and faults to support. Most are normal."
)
ANSWER = {"queue": {"enum": [*QUEUES.values(), "manager"]}, "priority": {"enum": ["normal", "urgent"]}}


def make(root: Path, model: str | None) -> None:
    step = {
        "id": "route",
        "description": DESCRIPTION,
        "for_each": {"source": "orders.csv", "key": "id", "fields": ["plan", "amount", "text"]},
        "validation_schema": {"type": "object", "properties": ANSWER, "required": list(ANSWER)},
        "save_to": "orders",
    }
    files = {
        "workflow.json": {"model": model},
        "planning/plan.json": {"steps": [step]},
        "planning/step_config.json": {"steps": [{"step_id": "route", "agent_configs": {"tools": []}}]},
        "db/schema.json": {"tables": {"orders": {"key": ["id"]}}},
    }
    for path, content in files.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(json.dumps(content))


def arrive(root: Path, first: int, count: int) -> list[dict[str, str]]:
    """Puts new orders in the source, and gives their true answers with the owner's reasons."""
    orders = {str(number): order(random.Random(number)) for number in range(first, first + count)}
    with (root / "orders.csv").open("w", newline="") as file:
        rows = csv.DictWriter(file, ["id", "plan", "region", "amount", "text"])
        rows.writeheader()
        rows.writerows({"id": key, **fields} for key, (fields, _) in orders.items())
    return [
        {
            "id": key,
            **truth_of(fields, usual, [REFUND, PLAN]),
            "_reason": ". ".join(rule.reason for rule in (REFUND, PLAN) if rule.holds(fields)),
        }
        for key, (fields, usual) in orders.items()
    ]


def right(workspace: Workspace, truths: list[dict[str, str]], *, redo: bool = False) -> str:
    run = workspace.run(redo=redo)
    saved = {row["id"]: row for row in workspace.tables.query("orders")}
    count = sum(all(saved[one["id"]][name] == one[name] for name in ANSWER) for one in truths)
    return f"{count} of {len(truths)} right, in {run.model_calls} calls"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--rows", type=int, default=30, help="to review, and as many again to hold out")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        make(root := Path(folder), arguments.model)
        with Workspace.open(root) as workspace:
            reviewed = arrive(root, 0, arguments.rows)
            print("First run:", right(workspace, reviewed), flush=True)
            workspace.tables.upsert("orders", reviewed, confirm=True)
            held_out = arrive(root, 1000, arguments.rows)
            print("Held out, before:", right(workspace, held_out), flush=True)
            for one in workspace.score(descriptions={"longer": LONGER})["candidates"]:
                figures = f"{one['right']} of {one['of']} ({one['low']:.0%} to {one['high']:.0%})"
                print(
                    f"Score of {one['name']}: {figures}; fixed {len(one['fixed'])}, broke {len(one['broke'])}"
                )
            learned = workspace.learn()
            print("Learned:", json.dumps(learned), flush=True)
            for proposal in learned["proposed"]:
                workspace.decide(proposal["id"], approve=True)
            print("Held out, after:", right(workspace, held_out, redo=bool(learned["applied"])))


if __name__ == "__main__":
    main()
