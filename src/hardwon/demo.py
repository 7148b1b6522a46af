"""The main job on a small sample: triage, review, score, learn, and triage new messages."""

import shutil
from pathlib import Path
from typing import Any

from hardwon.authoring.init import TEMPLATES, init
from hardwon.errors import HardwonError
from hardwon.progress import say
from hardwon.tables.row_files import read_rows
from hardwon.text.wording import counted
from hardwon.workspace import Workspace

_SAMPLE = TEMPLATES / "demo"


def demo(folder: Path, model: str | None) -> dict[str, Any]:
    """Every figure comes from real runs. The sample's answers stand in for the owner's review."""
    init(folder, "triage")
    shutil.copyfile(_SAMPLE / "new_messages.csv", folder / "new_messages.csv")
    truth = {row["id"]: row["label"] for row in read_rows(_SAMPLE / "answers.csv").rows}
    with Workspace.open(folder) as workspace:
        say("1. Triage the inbox, with nothing learned yet.")
        before, rows = _triage(workspace, "inbox.csv", model, truth)
        wrong = [row for row in rows if row["label"] != truth[row["id"]]]
        say(
            f"\n2. Review it: correct {counted(len(wrong), 'answer')},"
            f" and confirm the other {len(rows) - len(wrong)}."
        )
        for row in wrong[:3]:
            say(f'   "{row["text"]}"  {row["label"]} -> {truth[row["id"]]}')
        reviewed = [{"id": row["id"], "label": truth[row["id"]]} for row in rows]
        workspace.tables.upsert("tickets", reviewed, confirm=True)
        say("\n3. Score it on those rows, each with its own answer hidden.")
        score = _score(workspace, model)
        say("\n4. Learn rules from the corrections, and approve them.")
        rules = workspace.learn(code_only=True)["proposed"]
        for rule in rules:
            say(f"   {rule['text']}")
            workspace.decide(rule["id"], approve=True)
        if not rules:
            say("   None stands out from chance in so few rows.")
        say("\n5. Triage new messages.")
        after, _ = _triage(workspace, "new_messages.csv", model, truth)
    learned = {"corrected": len(wrong), "score": score, "rules": [rule["text"] for rule in rules]}
    return {"workspace": str(folder), **learned, "before": before, "after": after}


def _score(workspace: Workspace, model: str | None) -> dict[str, Any]:
    if model:
        workspace.plan.set_config("triage", {"model": model}, reason="The model that the demo was given")
    (current,) = workspace.score()["candidates"]
    if current["errors"]:
        raise HardwonError(f"The demo's score failed. {current['error']}")
    return {name: current[name] for name in ("right", "of", "low", "high", "model_calls")}


def _triage(
    workspace: Workspace, inbox: str, model: str | None, truth: dict[str, str]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    run = workspace.run(variables={"INBOX": inbox}, model=model)
    if run.status != "completed":
        raise HardwonError(f"The demo's run ended as {run.status}. {run.summary['error'] or ''}".strip())
    rows = [
        row
        for row in workspace.tables.query("tickets", explain=True)
        if row["_answered"]["run"] == run.run_id
    ]
    right = sum(row["label"] == truth[row["id"]] for row in rows)
    counts = (
        "run_id",
        "items",
        "model_calls",
        "record_calls",
        "audits",
        "from_precedents",
        "from_rules",
        "tokens",
    )
    figures = {name: run.summary[name] for name in counts}
    return {**figures, "right": right, "accuracy": right / len(rows)}, rows
