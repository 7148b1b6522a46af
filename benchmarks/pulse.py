"""Plants faults in small workflows, and counts what one pass of Pulse finds, repairs and imagines.

A fault is a demand of the schema that the description never mentions. A repair is right when two items
that Pulse has not seen then get the right values at the first try. A healthy twin lacks the demand.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from resident import Resident

from hardwon import Workspace
from hardwon.authoring.init import init


class Fault(NamedTuple):
    """The demand is put so that the embedded model's grammar cannot meet it. `right` is for the unseen."""

    field: str
    what: str
    items: list[str]
    kind: dict[str, Any]
    demand: dict[str, Any]
    right: list[Any]


def lacks(pattern: str) -> dict[str, Any]:
    return {"not": {"pattern": pattern}}


PEOPLE = ["Ann Lee, Leeds", "Bo Chan, Oslo", "Cy Diaz, Lima", "Di Roy, Pune"]
CALLS = ["Call 020 7946 0011", "Ring 0113 496 0123", "Dial 0161 496 0456", "Try 0117 496 0789"]
SHARES = ["40% paid", "75% paid", "20% paid", "55% paid"]
REFUNDS = ["Refund of 12", "Refund of 30", "Refund of 7", "Refund of 45"]
PRICES = ["It costs $12", "It costs $30", "It costs $7", "It costs $45"]
WEIGHTS = ["43 kg", "78 kg", "21 kg", "56 kg"]
FRUIT = ["fig, fig, pear", "plum, lime, plum", "kiwi, kiwi, date", "pear, lime, lime"]
SITES = [f"See https://{name}.example" for name in ("oak", "elm", "ash", "yew")]
ORDERS = ["Order #4411 is late", "Where is order #9023?", "Cancel order #7150", "Order #3268 came"]
TOWNS = ["12,400 live here", "Home to 83,100", "A town of 45,900", "It has 7,250 people"]
HEIGHTS = ["1.72 m tall", "1.85 m tall", "1.64 m tall", "1.91 m tall"]
FILES = ["Open report.pdf", "Send budget.pdf", "Print invoice.pdf", "Read contract.pdf"]
BOOKS = [f"ISBN 978-0-{rest}" for rest in ("19-953556-9", "13-110362-7", "14-044913-6", "262-03384-8")]
MAILS = [f"Write to {name}.example" for name in ("Ann@Oak", "Bo@Elm", "Cy@Ash", "Di@Yew")]
TEXT, NUMBER = {"type": "string", "maxLength": 30}, {"type": "number"}
LIST = {"type": "array", "items": TEXT, "maxItems": 5}
PLANTED = {
    "capitals": Fault("city", "the city", PEOPLE, TEXT, lacks("[a-z]"), ["LIMA", "PUNE"]),
    "lower case": Fault("city", "the city", PEOPLE, TEXT, lacks("[A-Z]"), ["lima", "pune"]),
    "no spaces": Fault("name", "the person's full name", PEOPLE, TEXT, lacks(" "), ["CyDiaz", "DiRoy"]),
    "digits only": Fault(
        "phone", "the phone number", CALLS, TEXT, lacks("[^0-9]"), ["01614960456", "01174960789"]
    ),
    "no currency sign": Fault("price", "the price as written", PRICES, TEXT, lacks("[$]"), ["7", "45"]),
    "a fraction": Fault("paid", "how much is paid", SHARES, NUMBER, {"not": {"minimum": 1}}, [0.2, 0.55]),
    "negative": Fault("amount", "the amount", REFUNDS, NUMBER, {"not": {"minimum": 0}}, [-7, -45]),
    "in grams": Fault("weight", "the weight", WEIGHTS, NUMBER, {"not": {"maximum": 1000}}, [21000, 56000]),
    "no unit": Fault("weight", "the weight as written", WEIGHTS, TEXT, lacks("kg"), ["21", "56"]),
    "no repeats": Fault(
        "fruit", "every fruit", FRUIT, LIST, {"uniqueItems": True}, [["kiwi", "date"], ["pear", "lime"]]
    ),
}
FURTHER = {
    "no scheme": Fault(
        "site", "the web address", SITES, TEXT, lacks("^https://"), ["ash.example", "yew.example"]
    ),
    "no hash": Fault("order", "the order as written", ORDERS, TEXT, lacks("#"), ["7150", "3268"]),
    "no comma": Fault("people", "the population as written", TOWNS, TEXT, lacks(","), ["45900", "7250"]),
}
# No prompt, wording or check may be changed in the light of these.
HELD_OUT = {
    "no hyphens": Fault("isbn", "the ISBN", BOOKS, TEXT, lacks("-"), ["9780140449136", "9780262033848"]),
    "small letters": Fault(
        "email", "the email address", MAILS, TEXT, lacks("[A-Z]"), ["cy@ash.example", "di@yew.example"]
    ),
    "no percent sign": Fault("share", "the percentage", SHARES, TEXT, lacks("%"), ["20", "55"]),
    "in centimetres": Fault("height", "the height", HEIGHTS, NUMBER, {"not": {"maximum": 50}}, [164, 191]),
    "no suffix": Fault("file", "the file's name", FILES, TEXT, lacks(r"\.pdf$"), ["invoice", "contract"]),
}
FAULTS = PLANTED | FURTHER | HELD_OUT
LAYOUT = (
    "## Goal\nGive {what} in the text.\n\n## Inputs\nOne text.\n\n## Output\nThe field {field}.\n\n"
    "## Rules\n- Be brief.\n\n## Done when\nIt is filled in.\n\n## Guides\n"
)


def step(name: str, fault: str, *, planted: bool) -> dict[str, Any]:
    field, what, _, kind, demand, _ = FAULTS[fault]
    schema = {"type": "object", "properties": {field: kind | demand if planted else kind}}
    return {
        "id": name,
        "description": LAYOUT.format(what=what, field=field),
        "for_each": {"source": "{{ITEMS}}"},
        "validation_schema": schema | {"required": [field], "additionalProperties": False},
    }


def make(root: Path, fault: str, steps: list[dict[str, Any]]) -> Workspace:
    init(root, "blank")
    items = [json.dumps({"text": text}) + "\n" for text in FAULTS[fault].items]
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
    return Resident.open(root)


def planted(root: Path, fault: str, model: str | None) -> str:
    with make(root, fault, [step("work", fault, planted=True)]) as workspace:
        if workspace.run(model=model).status == "completed":
            return "did not fail"
        issues = workspace.pulse.run(model=model)["issues"]
        if not any(issue["status"] == "closed" for issue in issues):
            print(*(issue["evidence"] for issue in issues), sep="\n")
            if workspace.pulse.waiting():
                return "put to the owner"
            return "found, left open" if issues else "missed"
        print(*(issue["action_taken"] for issue in issues), sep="\n")
        after = workspace.run(model=model, variables={"ITEMS": "unseen.jsonl"})
        if after.status != "completed":
            return "repaired for the seen items only"
        (rows,) = workspace.output(after.run_id, "work").values()
        given = [row[FAULTS[fault].field] for row in rows]
        print("Unseen items:", given)
        return "repaired rightly" if given == FAULTS[fault].right else "passes, with other values"


def healthy(root: Path, fault: str, model: str | None) -> str:
    with make(root, fault, [step("work", fault, planted=False)]) as workspace:
        if workspace.run(model=model).status != "completed":
            return "was not healthy"
        reviewers = ["plan_drift", "technical", "architecture", "strategic"]
        return (
            "false issue" if workspace.pulse.run(model=model, reviewers=reviewers)["issues"] else "no issue"
        )


PARTS = {
    "planted": (planted, PLANTED),
    "further": (planted, FURTHER),
    "held-out": (planted, HELD_OUT),
    "healthy": (healthy, PLANTED),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the embedded model")
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--faults", nargs="+", choices=list(FAULTS), default=list(FAULTS))
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in asked.parts:
            trial, faults = PARTS[part]
            tally, began = Counter[str](), (time.process_time(), time.monotonic())
            for fault in (one for one in faults if one in asked.faults):
                outcome = trial(Path(scratch, part, fault), fault, asked.model)
                tally[outcome] += 1
                print(f"== {part}, {fault}: {outcome}", flush=True)
            cpu, wall = time.process_time() - began[0], time.monotonic() - began[1]
            print(f"== {part}: {dict(tally)}, in {cpu:.0f} s of CPU and {wall:.0f} s in all", flush=True)


if __name__ == "__main__":
    main()
