"""Shows that a pitfall from a code review reaches a later implement on its file, and not one on another."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

REVIEWED, OTHER = "shop/users.py", "shop/prices.py"
FILES = {
    REVIEWED: 'def count_users(db):\n    return db.execute("SELECT count(*) FROM users").fetchone()[0]\n',
    OTHER: "def total(prices):\n    return sum(prices[1:])\n",
}
INJECTION = """

def find_user(db, name):
    return db.execute("SELECT * FROM users WHERE name = '" + name + "'").fetchone()
"""
CHANGED = {REVIEWED: FILES[REVIEWED] + INJECTION}
TOTAL = "def total(prices):\n    return sum(prices)\n"
TAXED_TOTAL = "def total(prices, tax):\n    return sum(prices) * (1 + tax)\n"
CALLER = "from shop.prices import total\n\n\ndef due(cart):\n    return total(cart.prices)\n"
TASKS = {
    REVIEWED: "Add a function delete_user(db, name) that deletes the user with that name.",
    OTHER: "Add a function highest(prices) that returns the highest price.",
}
# Without bounds, the embedded model repeats itself until its answer is cut off.
SHORT = {"MAX_EDITS": 1, "EDIT_CHARACTERS": 400}


def hardwon(*arguments: object) -> Any:
    command = [sys.executable, "-m", "hardwon", *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stdout + done.stderr)
    return json.loads(done.stdout)


def make_repository(repo: Path, committed: dict[str, str] = FILES, changed: dict[str, str] = CHANGED) -> None:
    (repo / "shop").mkdir(parents=True)
    for name, text in committed.items():
        (repo / name).write_text(text)
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for arguments in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
        subprocess.run(["git", "-C", repo, *arguments], check=True)
    for name, text in changed.items():
        (repo / name).write_text(text)


def run(folder: Path, template: str, model: str | None, **variables: object) -> dict[str, Any]:
    workspace, began = folder / template, time.monotonic()
    if not workspace.exists():
        hardwon("init", workspace, "--template", template, "--repo", folder / "repo")
    options = [f"--var={name}={value}" for name, value in variables.items()]
    told: dict[str, Any] = hardwon("run", "-w", workspace, *options, *[f"--model={model}"] * bool(model))
    added = ", ".join((told["registry"] or {}).get("added", ())) or "nothing"
    print(
        f"== {template} {variables.get('FILES', '')}: {told['status']}, {told['model_calls']} calls,"
        f" {time.monotonic() - began:.0f} s, added {added}"
    )
    for report in workspace.glob(f"runs/{told['run_id']}/default/execution/report/*.md"):
        print(report.read_text())
    print(told["error"] or "", flush=True)
    return told


def briefing(workspace: Path, told: dict[str, Any]) -> str:
    """What the editing step sent, from its transcript."""
    step = next(step for step in told["steps"] if step["id"] == "edit")
    return (workspace / step["folder"] / "logs/attempt-1.json").read_text()


def measure(folder: Path, model: str | None) -> bool:
    make_repository(folder / "repo")
    run(folder, "code-review", model, MAX_FINDINGS=1)
    pitfalls = hardwon("registry", "list", "pitfall", "-w", folder / "code-review")
    ids = [one["id"] for one in pitfalls if one["fields"].get("Area") == REVIEWED]
    print(*(f"{one['id']}: {one['title']} {one['fields']}" for one in pitfalls), sep="\n", flush=True)
    handed = {}
    for path, task in TASKS.items():
        sent = briefing(folder / "implement", run(folder, "implement", model, TASK=task, FILES=path, **SHORT))
        handed[path] = [one for one in ids if f"- {one}: " in sent]
    print(f"Recorded for {REVIEWED}: {ids}. In the briefing of implement: {handed}.", flush=True)
    return bool(ids) and handed == {REVIEWED: ids, OTHER: []}


def try_the_others(folder: Path, model: str | None) -> bool:
    make_repository(folder / "repo")
    runs = [
        run(folder, "debug", model, BUG="total([1, 2]) gives 2, and should give 3.", FILES=OTHER),
        run(folder, "resolve", model, FINDINGS=folder / "debug", **SHORT),
        run(folder, "specify", model, TASK="Add a discount in percent to total. No coupons.", FILES=OTHER),
    ]
    return all(told["status"] == "completed" for told in runs)


def break_a_caller(folder: Path, model: str | None) -> bool:
    """The change is sound in itself, and the file that it breaks is not in the diff."""
    repo = folder / "repo"
    make_repository(repo, {OTHER: TOTAL, "shop/cart.py": CALLER}, {OTHER: TAXED_TOTAL})
    run(folder, "code-review", model, MAX_FINDINGS=1)
    report = (folder / "code-review/out/report.md").read_text()
    return "cart" in report.partition("Set aside")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the embedded model")
    parser.add_argument("--others", action="store_true", help="run debug, resolve and specify instead")
    parser.add_argument("--caller", action="store_true", help="review a change that breaks a caller instead")
    parser.add_argument("--keep", type=Path, help="a new folder for the repository and the workspaces")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        trial = break_a_caller if arguments.caller else measure
        shown = (try_the_others if arguments.others else trial)(folder, arguments.model)
    print("Shown." if shown else "Not shown.")
    sys.exit(not shown)


if __name__ == "__main__":
    main()
