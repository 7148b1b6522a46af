"""Accuracy and model calls on a labelled inbox: the model alone, the nearest neighbour alone, and Hardwon.

FOLDER holds confirmed.csv (id, text, label), inbox.csv (id, text) and answers.csv (id, label).
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from hardwon import Workspace
from hardwon.authoring.init import init
from hardwon.search.embedder import embed
from hardwon.tables.row_files import read_rows


def rows_of(path: Path, *fields: str) -> list[dict[str, str]]:
    return read_rows(path, fields=fields, required=fields).rows


def triage(data: Path, root: Path, model: str | None, confirm: bool) -> Iterator[tuple[dict[str, str], int]]:
    """The triage template as it is, but for its labels and its inbox. Each further run has new ids."""
    init(root, "triage")
    labels = sorted({row["label"] for row in rows_of(data / "confirmed.csv", "label")})
    inbox = rows_of(data / "inbox.csv", "id", "text")
    with Workspace.open(root) as workspace:
        if confirm:
            workspace.tables.upsert_file("tickets", data / "confirmed.csv", confirm=True)
        for number in count():
            renamed = {f"{number}-{row['id']}": row for row in inbox}
            (root / "inbox.json").write_text(json.dumps([{**row, "id": key} for key, row in renamed.items()]))
            run = workspace.run(variables={"LABELS": labels, "INBOX": "inbox.json"}, model=model)
            saved = {row["id"]: row["label"] for row in workspace.tables.query("tickets")}
            yield {row["id"]: saved[key] for key, row in renamed.items()}, run.model_calls


def nearest_neighbour(data: Path, scratch: Path) -> tuple[dict[str, str], int]:
    confirmed, inbox = (
        rows_of(data / "confirmed.csv", "text", "label"),
        rows_of(data / "inbox.csv", "id", "text"),
    )
    known, new = (embed([row["text"] for row in rows], scratch) for rows in (confirmed, inbox))
    nearest = (new @ known.T).argmax(axis=1)
    return {row["id"]: confirmed[index]["label"] for row, index in zip(inbox, nearest, strict=True)}, 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", help="default: the embedded model")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    data = arguments.folder
    truth = {row["id"]: row["label"] for row in rows_of(data / "answers.csv", "id", "label")}
    with tempfile.TemporaryDirectory() as scratch:
        taught = triage(data, Path(scratch, "taught"), arguments.model, confirm=True)
        outcomes = {
            "model alone": next(triage(data, Path(scratch, "alone"), arguments.model, confirm=False)),
            "nearest neighbour alone": nearest_neighbour(data, Path(scratch)),
            "hardwon, first run": next(taught),
            "hardwon, record known": next(taught),
        }
    results = {
        method: {
            "right": sum(labels.get(key) == label for key, label in truth.items()),
            "of": len(truth),
            "calls": calls,
        }
        for method, (labels, calls) in outcomes.items()
    }
    if arguments.json:
        print(json.dumps(results, indent=2))
        return
    for method, result in results.items():
        right, total, calls = result.values()
        print(f"{method:24} {right:4} of {total} right ({right / total:.0%}) {calls:5} model calls")


if __name__ == "__main__":
    main()
