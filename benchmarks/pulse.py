"""Plants faults in small workflows, and counts what one pass of Pulse finds, repairs and imagines.

A fault is a demand of the schema that the description never mentions. A repair is right when items
that Pulse has not seen then pass at the first try. Each fault's healthy twin lacks the demand.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from hardwon import Workspace
from hardwon.authoring.init import init

PEOPLE = ["Ann Lee, Leeds", "Bo Chan, Oslo", "Cy Diaz, Lima", "Di Roy, Pune"]
CALLS = ["Call 020 7946 0011", "Ring 0113 496 0123", "Dial 0161 496 0456", "Try 0117 496 0789"]
SHARES = ["40% paid", "75% paid", "20% paid", "55% paid"]
REFUNDS = ["Refund of 12", "Refund of 30", "Refund of 7", "Refund of 45"]
PRICES = ["It costs $12", "It costs $30", "It costs $7", "It costs $45"]
WEIGHTS = ["43 kg", "78 kg", "21 kg", "56 kg"]
FRUIT = ["fig, fig, pear", "plum, lime, plum", "kiwi, kiwi, date", "pear, lime, lime"]
TEXT, NUMBER = {"type": "string", "maxLength": 30}, {"type": "number"}
LIST = {"type": "array", "items": TEXT, "maxItems": 5}
# The field, what the description asks for, the items, the field's type, and the unspoken demand.
# Demands are put so that the embedded model's grammar cannot meet them for it.
FAULTS: dict[str, tuple[str, str, list[str], dict[str, Any], dict[str, Any]]] = {
    "capitals": ("city", "the city", PEOPLE, TEXT, {"not": {"pattern": "[a-z]"}}),
    "lower case": ("city", "the city", PEOPLE, TEXT, {"not": {"pattern": "[A-Z]"}}),
    "no spaces": ("name", "the person's full name", PEOPLE, TEXT, {"not": {"pattern": " "}}),
    "digits only": ("phone", "the phone number", CALLS, TEXT, {"not": {"pattern": "[^0-9]"}}),
    "no currency sign": ("price", "the price as written", PRICES, TEXT, {"not": {"pattern": "[$]"}}),
    "a fraction": ("paid", "how much is paid", SHARES, NUMBER, {"not": {"minimum": 1}}),
    "negative": ("amount", "the amount", REFUNDS, NUMBER, {"not": {"minimum": 0}}),
    "in grams": ("weight", "the weight", WEIGHTS, NUMBER, {"not": {"maximum": 1000}}),
    "no unit": ("weight", "the weight as written", WEIGHTS, TEXT, {"not": {"pattern": "kg"}}),
    "no repeats": ("fruit", "every fruit", FRUIT, LIST, {"uniqueItems": True}),
}
LAYOUT = (
    "## Goal\nGive {what} in the text.\n\n## Inputs\nOne text.\n\n## Output\nThe field {field}.\n\n"
    "## Rules\n- Be brief.\n\n## Done when\nIt is filled in.\n\n## Guides\n"
)
BLOAT = """
## Exports
- Open the export page, choose the monthly view, and page through to the last result.
- If the export times out, halve the date range and join the two files.

## What happened
On 2026-03-02 the export was observed to time out twice, and a smaller range worked.
"""


def step(name: str, fault: str, *, planted: bool, more: str = "") -> dict[str, Any]:
    field, what, _, kind, demand = FAULTS[fault]
    schema = {"type": "object", "properties": {field: kind | demand if planted else kind}}
    return {
        "id": name,
        "description": LAYOUT.format(what=what, field=field) + more,
        "for_each": {"source": "{{ITEMS}}"},
        "validation_schema": schema | {"required": [field], "additionalProperties": False},
    }


def make(root: Path, fault: str, steps: list[dict[str, Any]]) -> Workspace:
    init(root, "blank")
    items = [json.dumps({"text": text}) + "\n" for text in FAULTS[fault][2]]
    files = {
        "planning/plan.json": {"steps": steps},
        "planning/step_config.json": {
            "steps": [{"step_id": one["id"], "agent_configs": {"tools": [], "retries": 0}} for one in steps]
        },
        "variables/variables.json": {"variables": [{"name": "ITEMS", "value": "seen.jsonl"}]},
    }
    for path, content in files.items():
        (root / path).write_text(json.dumps(content))
    (root / "seen.jsonl").write_text("".join(items[:2]))
    (root / "unseen.jsonl").write_text("".join(items[2:]))
    return Workspace.open(root)


def planted(root: Path, fault: str, model: str | None) -> str:
    with make(root, fault, [step("work", fault, planted=True)]) as workspace:
        if workspace.run(model=model).status == "completed":
            return "did not fail"
        issues = workspace.pulse.run(model=model)["issues"]
        for issue in issues:
            print("   ", issue["action_taken"] or issue["evidence"].split("\n")[-1])
        if not any(issue["status"] == "closed" for issue in issues):
            return "found, left open" if issues else "missed"
        after = workspace.run(model=model, variables={"ITEMS": "unseen.jsonl"})
        return "repaired" if after.status == "completed" else "repaired for the seen items only"


def healthy(root: Path, fault: str, model: str | None) -> str:
    with make(root, fault, [step("work", fault, planted=False)]) as workspace:
        if workspace.run(model=model).status != "completed":
            return "was not healthy"
        reviewers = ["plan_drift", "technical", "architecture", "strategic"]
        return (
            "false issue" if workspace.pulse.run(model=model, reviewers=reviewers)["issues"] else "no issue"
        )


def both(root: Path, model: str | None) -> None:
    steps = [step("bloated", "capitals", planted=False, more=BLOAT), step("work", "capitals", planted=True)]
    with make(root, "capitals", steps) as workspace:
        workspace.run(model=model)
        told = workspace.pulse.run(model=model)
    print("A failure and a bloated step:", ", ".join(one["reviewer_type"] for one in told["reviews"]))
    for issue in told["issues"]:
        print(f"    {issue['status']}: {issue['description']} {issue['action_taken']}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the embedded model")
    model = parser.parse_args().model
    with tempfile.TemporaryDirectory() as scratch:
        both(Path(scratch, "both"), model)
        for trial in (planted, healthy):
            tally = Counter[str]()
            for number, fault in enumerate(FAULTS):
                outcome = trial(Path(scratch, f"{trial.__name__}{number}"), fault, model)
                tally[outcome] += 1
                print(f"{trial.__name__}, {fault}: {outcome}", flush=True)
            print(f"{trial.__name__}: {dict(tally)}")


if __name__ == "__main__":
    main()
