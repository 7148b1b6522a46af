"""Whether notes make answers better: a job whose answers depend on facts that earlier runs met.

The cases are model-written. With --no-model, it only counts which of 200 notes each item is handed.
"""

import argparse
import csv
import json
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

import notes_growth

from hardwon import Workspace

FIRSTS = (
    "Aldane Birkett Corvin Delmar Eskdale Farrow Galen Hexley Ingram Jarvis Kendrick Lorne Marlow Norvik"
    " Orwin Pellam Quenby Rusk Selwyn Thorne"
)
TRADES = "Steel Rubber Paper Glass Foods Timber Freight Optics Mills Print"
FIRMS = [f"{first} {trade}" for first in FIRSTS.split() for trade in TRADES.split()]
CURRENCIES = ["euros", "dollars", "pounds", "francs"]
# What earlier runs read, a run to a list. The last changes what is true of two firms.
EARLIER = [
    [
        "Aldane Steel is paid in francs.",
        "Corvin Paper is paid in pounds.",
        "Galen Foods bills us in dollars.",
        "Lorne Optics sends its invoices in euros.",
    ],
    [
        "From the bank: Rusk Timber takes payment in francs.",
        "Thorne Print wants pounds for every order.",
        "The currency of Hexley Glass is euros.",
        "Marlow Freight is paid in dollars.",
    ],
    ["The currency of Hexley Glass is pounds.", "Marlow Freight is now paid in francs."],
]
JOBS = {
    "development": [
        ("Pay the March invoice of Aldane Steel.", "francs"),
        ("Corvin Paper has sent a reminder.", "pounds"),
        ("Settle order 88 with Galen Foods.", "dollars"),
        ("Lorne Optics is owed for two lenses.", "euros"),
    ],
    "held out": [
        ("rusk timber chased us again about the planks", "francs"),
        ("The brochures from Thorne Print have arrived, so pay them.", "pounds"),
        ("Hexley Glass's bill is due today.", "pounds"),
        ("Please wire the haulage fee to MARLOW FREIGHT.", "francs"),
        ("Second instalment for Aldane Steel Ltd.", "francs"),
        ("Lorne Optics, not the courier, should get this payment.", "euros"),
    ],
}
ITEMS = [
    "Invoice 2231 from {0} is overdue.",
    "can you pay {1} this week?",
    "We had a long call about the new warehouse, the staff party and the weather. " * 20 + "Also pay {0}.",
]
NO_FIRM = ["Book a room for the staff party.", "The printer on the second floor is jammed.", "Thanks!"]


def make(root: Path, access: str, texts: list[str]) -> None:
    plan = json.loads((root / "planning/plan.json").read_text())["steps"][:1]
    configs = json.loads((root / "planning/step_config.json").read_text())["steps"][:1]
    answer = {"type": "object", "properties": {"currency": {"enum": CURRENCIES}}, "required": ["currency"]}
    step = {"id": "pay", "description": "Say in which currency this supplier is paid.", "save_to": "payments"}
    step |= {"for_each": {"source": "due.csv", "key": "id", "fields": ["text"]}, "validation_schema": answer}
    config = {"step_id": "pay", "agent_configs": {"tools": [], "knowledgebase_access": access}}
    files = {
        "planning/plan.json": {"steps": [*plan, step]},
        "planning/step_config.json": {"steps": [*configs, config]},
        "db/schema.json": {"tables": {"payments": {"key": ["id"]}}},
        "variables/variables.json": {"variables": [{"name": "CLIPPINGS", "value": "[]"}]},
    }
    for path, content in files.items():
        (root / path).write_text(json.dumps(content))
    with (root / "due.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])


def write_notes(root: Path, firms: list[str]) -> None:
    chance = random.Random(0)
    for firm in firms:
        currency, staff = chance.choice(CURRENCIES), chance.randint(5, 900)
        facts = f"- {firm} is paid in {currency}.\n- {firm} has {staff} staff.\n"
        (root / f"knowledgebase/notes/{firm.lower().replace(' ', '-')}.md").write_text(f"# {firm}\n\n{facts}")


def count_handed(root: Path) -> None:
    write_notes(root, FIRMS)
    wanted = random.Random(1).sample(FIRMS, 30)
    texts = [ITEMS[number % len(ITEMS)].format(firm, firm.lower()) for number, firm in enumerate(wanted)]
    make(root, "read", [*texts, *NO_FIRM])
    with Workspace.open(root) as workspace:
        previews = [workspace.prompt("pay", item=str(number)) for number in range(len(texts) + len(NO_FIRM))]
    handed = [re.findall(r"- (.*) is paid in", str(one["messages"][-1]["content"])) for one in previews]
    others = [len({*some} - {firm}) for firm, some in zip(wanted, handed, strict=False)]
    found = sum(firm in some for firm, some in zip(wanted, handed, strict=False))
    print(f"Of {len(wanted)} items that name a firm, {found} get its note.")
    print(f"Other notes beside it: {statistics.fmean(others):.1f} on average, {max(others)} at most.")
    print(f"Notes for the items that name none: {[len(some) for some in handed[len(wanted) :]]}")


def answer_job(root: Path, model: str | None) -> None:
    write_notes(root, [firm for firm in FIRMS if firm not in str(EARLIER)])
    before = notes_growth.noted_in(str(root))
    spent = sum(notes_growth.read(str(root), clippings, model) for clippings in EARLIER)
    learned = [entry for entry in notes_growth.noted_in(str(root)) if entry not in before]
    print(f"The curator spent {spent:,} tokens on these:", *learned, sep="\n", flush=True)
    cases = [(part, text, right) for part, some in JOBS.items() for text, right in some]
    for access in ("read", "none"):
        make(root, access, [text for _, text, _ in cases])
        done = notes_growth.invoke(["run", "-w", str(root), "--step", "pay", "--redo", "--json"], model)
        with Workspace.open(root) as workspace:
            given = {int(row["id"]): row["currency"] for row in workspace.tables.query("payments")}
        right = [part for number, (part, _, wanted) in enumerate(cases) if given[number] == wanted]
        scores = ", ".join(f"{part} {right.count(part)} of {len(some)}" for part, some in JOBS.items())
        print(
            f"access {access}: {scores}; {json.loads(done)['tokens'] / len(cases):.0f} tokens an item",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the embedded model")
    parser.add_argument("--no-model", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        notes_growth.make(Path(scratch))
        if arguments.no_model:
            count_handed(Path(scratch))
        else:
            answer_job(Path(scratch), arguments.model)
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
