"""Whether notes grow with distinct facts or with runs: 30 runs over clippings that overlap."""

import argparse
import json
import random
import tempfile
from pathlib import Path

from typer.testing import CliRunner

from hardwon import Workspace
from hardwon.authoring.init import init
from hardwon.cli import app

FIRMS = {
    "Tarnwick Steel": ("Sheffield", "140", "frames"),
    "Olmira Rubber": ("Porto", "65", "tyres"),
    "Brevanto Brakes": ("Turin", "310", "rotors"),
    "Kessmark Lights": ("Malmo", "28", "lamps"),
}
# For each of a firm's three facts, the ways in which a clipping may put it.
WORDINGS = [
    ["{0} is based in {1}.", "As readers know, {0} is based in {1}.", "{0} is headquartered in {1}."],
    ["{0} has {1} employees.", "{0} now has {1} employees, we hear.", "{0} employs {1} people."],
    ["{0} makes {1}.", "It is no secret that {0} makes {1}.", "{0} is a maker of {1}."],
]
SCRIPT = 'import os\nopen("output.json", "w").write(os.environ["VAR_CLIPPINGS"])\n'


def make(root: Path) -> None:
    """A script passes the clippings on, so that every model call is the curator's."""
    init(root, "blank")
    config = {"knowledgebase_access": "write", "knowledgebase_contribution": "Facts about each supplier."}
    files = {
        "planning/plan.json": {"steps": [{"id": "read", "type": "scripted"}]},
        "planning/step_config.json": {"steps": [{"step_id": "read", "agent_configs": config}]},
        "variables/variables.json": {"variables": [{"name": "CLIPPINGS"}]},
    }
    for path, content in files.items():
        (root / path).write_text(json.dumps(content))
    (root / "code/read").mkdir()
    (root / "code/read/main.py").write_text(SCRIPT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the embedded model")
    parser.add_argument("--runs", type=int, default=30)
    arguments = parser.parse_args()
    facts = [
        (firm, value, WORDINGS[kind]) for firm, values in FIRMS.items() for kind, value in enumerate(values)
    ]
    chance, seen = random.Random(0), set()
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
        print("runs  facts shown  distinct  of those noted  entries in the notes")
        for number in range(1, arguments.runs + 1):
            drawn = chance.sample(facts, 3)
            seen |= {(firm, value) for firm, value, _ in drawn}
            clippings = [
                {"text": chance.choice(wordings).format(firm, value)} for firm, value, wordings in drawn
            ]
            command = ["run", "-w", scratch, "--var", f"CLIPPINGS={json.dumps(clippings)}"]
            # In this process, so that the model is loaded once.
            done = CliRunner().invoke(app, command + ["--model", arguments.model] * bool(arguments.model))
            if done.exit_code:
                raise SystemExit(done.output)
            if number % 5 == 0 or number in (1, arguments.runs):
                with Workspace.open(scratch) as workspace:
                    notes = "".join(note["text"] for note in workspace.kb.export())
                entries = [line for line in notes.split("\n") if line.startswith("- ")]
                noted = sum(
                    any(firm in entry and value in entry for entry in entries) for firm, value in seen
                )
                print(
                    f"{number:4}  {3 * number:11}  {len(seen):8}  {noted:14}  {len(entries):20}", flush=True
                )
        print(f"\n{notes}")


if __name__ == "__main__":
    main()
