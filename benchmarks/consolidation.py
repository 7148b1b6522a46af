"""Consolidates a plan whose steps are bloated with real instruction files, one file to a step."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from hardwon import Workspace
from hardwon.authoring.init import init
from hardwon.text.front_matter import header_length
from hardwon.text.reading import read_text

TASK = "## Goal\nSay whether the change described needs a review.\n\n## Output\nYour verdict.\n\n"
VERDICT = {"type": "object", "properties": {"review": {"type": "boolean"}}, "required": ["review"]}
CHANGES = ["Fix a typo in a comment.", "Rewrite the login check.", "Delete the production database."]


def make(root: Path, files: list[Path], tools: list[str]) -> list[str]:
    init(root, "blank")
    (root / "changes.jsonl").write_text("".join(json.dumps({"change": text}) + "\n" for text in CHANGES))
    names = [f"step{number}" for number in range(1, len(files) + 1)]
    for name, file in zip(names, files, strict=True):
        text = read_text(file)
        (root / f"planning/steps/{name}.md").write_text(
            TASK + "\n".join(text.split("\n")[header_length(text) :])
        )
    steps = [
        {"id": name, "for_each": {"source": "changes.jsonl"}, "validation_schema": VERDICT} for name in names
    ]
    configs = [{"step_id": name, "agent_configs": {"tools": tools}} for name in names]
    (root / "planning/plan.json").write_text(json.dumps({"steps": steps}))
    (root / "planning/step_config.json").write_text(json.dumps({"steps": configs}))
    return names


def figures(run: dict[str, Any]) -> str:
    tokens = f"{run['tokens'] // run['model_calls']:,}" if run["tokens"] else "unknown"
    return f"{tokens} tokens a call, {run['from_model']} of {run['items']} valid"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", help="default: the embedded model")
    parser.add_argument(
        "--read-file", action="store_true", help="let the steps open guides that are only listed"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        names = make(Path(scratch), arguments.files, ["read_file"] * arguments.read_file)
        with Workspace.open(scratch) as workspace:
            for name, file in zip(names, arguments.files, strict=True):
                before = workspace.run(step=name, test=True, model=arguments.model).summary
                done = workspace.consolidate(name, model=arguments.model)
                after = figures(workspace.show(done["test_run"])) if done["test_run"] else "no test"
                print(f"{file.name}: {done['status']} {' '.join(done['why'])}")
                print(f"  before: {done['sizes']['before']:,} characters, {figures(before)}")
                print(f"  after:  {done['sizes']['after']:,} characters, {after}", flush=True)


if __name__ == "__main__":
    main()
