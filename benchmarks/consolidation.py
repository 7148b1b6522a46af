"""What consolidation takes off a call, for steps that are bloated with real instruction files."""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import yaml
from tokenizers import Tokenizer

from hardwon import Workspace
from hardwon.authoring.consolidate import Consolidation
from hardwon.authoring.init import init
from hardwon.plan.options import Options
from hardwon.text.front_matter import header_length
from hardwon.text.markdown import blocks
from hardwon.text.reading import read_text
from hardwon.upkeep.pieces import Piece, cut

TASK = "## Goal\nSay whether the change follows the instructions.\n\n## Output\nYour verdict.\n\n"
VERDICT = {"type": "object", "properties": {"follows": {"type": "boolean"}}, "required": ["follows"]}
CASES = yaml.safe_load(Path(__file__).with_name("consolidation_cases.yaml").read_text())
RULE = re.compile(r"\b(must|never|always|do not|don't)\b", re.IGNORECASE)
Case = tuple[str, str | None, bool]


class Unsorted(Consolidation):
    """Code alone decides: every block is offered to it as a technique, and no test is run."""

    def _placed(self) -> dict[Piece, str]:
        return {piece: "technique" for piece in cut(self.text) if not piece.stays}

    def _test(self, edited: Any) -> tuple[str, list[str], list[str]]:
        return "", [], []


def make(root: Path, text: str, cases: list[Case]) -> None:
    init(root, "blank")
    items = [{"id": number, "change": case[0]} for number, case in enumerate(cases)]
    step = {"for_each": {"source": "changes.jsonl", "key": "id", "fields": ["change"]}, "save_to": "verdicts"}
    files = {
        "planning/plan.json": {"steps": [{"id": "review", "validation_schema": VERDICT, **step}]},
        "planning/step_config.json": {"steps": [{"step_id": "review", "agent_configs": {"tools": []}}]},
        "db/schema.json": {"tables": {"verdicts": {"key": ["id"]}}},
    }
    for path, content in files.items():
        (root / path).write_text(json.dumps(content))
    (root / "changes.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    (root / "planning/steps/review.md").write_text(TASK + text)


def prompts(workspace: Workspace, count: int) -> list[str]:
    previews = (workspace.prompt("review", item=str(number)) for number in range(count))
    return ["\n".join(message["content"] for message in one["messages"]) for one in previews]


def lines_under(text: str, heading: str | None) -> list[str]:
    return [block.text for block in blocks(text) if block.headings[-1:] == (heading,) and not block.level]


def rules_in(text: str) -> list[str]:
    prose = re.sub(r"(?s)```.*?```", "", text).split("\n")
    sentences = (
        one for line in prose if not line.startswith("#") for one in re.split(r"(?<=[.!?])\s+", line)
    )
    return [one for one in sentences if RULE.search(re.sub("`.*?`", "", one))]


def has_all(prompt: str, lines: list[str]) -> bool:
    flat = " ".join(prompt.split())
    return all(" ".join(line.split()) in flat for line in lines)


def measure(
    file: Path, cases: list[Case], tokenizer: Tokenizer, arguments: argparse.Namespace
) -> Counter[str]:
    text = read_text(file)
    text = "\n".join(text.split("\n")[header_length(text) :])
    # A file's own placeholders are no variables of the workflow.
    text = text.replace("{{", "{ {")
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch), text, cases)
        with Workspace.open(scratch) as workspace:
            before = prompts(workspace, len(cases))
            if arguments.no_model:
                done = Unsorted(workspace._ledger, "review", Options()).run(dry_run=False, again=False)
            else:
                rows = [{"id": n, "change": case[0], "follows": case[2]} for n, case in enumerate(cases)]
                workspace.tables.upsert("verdicts", rows, confirm=True)
                done = workspace.consolidate("review", model=arguments.model)
            after = prompts(workspace, len(cases))
            if not arguments.no_model and done["status"] == "applied":
                models = [arguments.model] if arguments.model else []
                scored = workspace.score("review", models=models)["candidates"][-1]
                done["why"].append(f"{done['score']} Right afterwards: {scored['right']} of {scored['of']}.")
    old, new = (sum(len(tokenizer.encode(one)) for one in side) // len(cases) for side in (before, after))
    needed = [(one, lines_under(text, case[1])) for one, case in zip(after, cases, strict=True) if case[1]]
    arrived = sum(bool(lines) and has_all(one, lines) for one, lines in needed)
    rules = rules_in(text)
    kept = sum(all(has_all(one, [rule]) for one in after) for rule in rules)
    print(
        f"| {file.name} | {done['status']} | {old:,} | {new:,} | {1 - new / old:.0%} | {kept} of {len(rules)}"
        f" | {arrived} of {len(needed)} | {' '.join(done['why']):.300}",
        flush=True,
    )
    return Counter(
        old=old, new=new, rules=len(rules), kept=kept, needed=len(needed), arrived=arrived, files=1
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--tokenizer", required=True, help="a tokenizer.json to count tokens with")
    parser.add_argument("--model", help="default: the embedded model")
    parser.add_argument("--no-model", action="store_true", help="measure what code alone would allow")
    arguments = parser.parse_args()
    tokenizer, totals = Tokenizer.from_file(arguments.tokenizer), dict[str, Counter[str]]()
    print("| File | Outcome | Tokens before | After | Saved | Rules in every call | Needed section arrived |")
    for file in arguments.files:
        part = next((name for name in ("development", "held_out") if file.name in CASES[name]), "usual")
        found = measure(
            file, CASES[part] if part == "usual" else CASES[part][file.name], tokenizer, arguments
        )
        for name in (part, "all"):
            totals.setdefault(name, Counter()).update(found)
    for name, total in totals.items():
        print(f"{name}: {1 - total['new'] / total['old']:.0%} saved, {dict(total)}")
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
