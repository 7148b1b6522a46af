"""Commands on Brain, the notes that workflows share."""

from typing import Annotated, Any

import typer

from hardwon.cli.command import EXIT_CODES, Call, Model, Output, command, group, line
from hardwon.cli.display import diffs, table, trigger_lines
from hardwon.cli.knowledge import Replaces, noted
from hardwon.cli.registry import listed, undone
from hardwon.cli.upkeep import DryRun
from hardwon.text.wording import counted

brain = group("brain", "Read, write and curate the notes that workflows share.")
Reference = Annotated[str, typer.Argument(metavar="REF", help="Like brain:company/pricing.")]
Folder = Annotated[str | None, typer.Argument(help="Only this folder, and those below it.")]


@command(brain, "list")
def list_notes(call: Call, folder: Folder = None) -> Output:
    """List Brain's notes."""
    notes = call.folder.brain.list(folder)
    rows = ([one["topic"], one["facts"], one["summary"]] for one in notes)
    empty = "No notes yet. Add one with `hardwon brain add` or `hardwon brain import`."
    return Output(notes, lambda: table(["note", "facts", "begins"], rows, empty))


@command(brain)
def read(call: Call, reference: Reference) -> Output:
    """Print a note."""
    text = call.folder.brain.read(reference)
    return Output({"topic": reference, "text": text}, lambda: line(text.rstrip("\n")))


@command(brain, takes_text=True)
def add(call: Call, reference: Reference, text: str, replaces: Replaces = None) -> Output:
    """Add a fact to a note."""
    return noted(call.folder.brain.add(reference, text, replaces=replaces))


@command(brain, takes_text=True)
def decide(
    call: Call,
    reference: Reference,
    subject: str,
    text: str,
    by: Annotated[str | None, typer.Option(metavar="WHO", help="Who decided. [default: owner]")] = None,
) -> Output:
    """Record a decision, or update the one that Brain has on this subject."""
    return noted(call.folder.brain.decide(reference, subject, text, by=by))


@command(brain, "import")
def import_notes(
    call: Call,
    notes: Annotated[list[str], typer.Argument(metavar="NOTE...", help="Topics, paths or globs.")],
    to: Annotated[str, typer.Option(metavar="FOLDER", help="The folder in Brain.")],
    dry_run: DryRun = False,
) -> Output:
    """Move local notes to Brain, and repoint whatever names them."""
    done = call.workspace.brain.import_notes(notes, to=to, dry_run=dry_run)
    moves = [f"{one['path']} -> {one['reference']}" for one in done["notes"] if not done["clashes"]]
    verdicts = {
        "applied": f"Imported {counted(len(moves), 'note')}. This is change {done['change']}.",
        "preview": "This is a preview.",
        "unchanged": "Nothing changed.",
        "rejected": "Brain has a different note of that name. Make the two agree, or choose another folder."
        " Nothing changed.",
    }
    told = [
        *diffs(done),
        *diffs({"files": done["clashes"]}),
        *moves,
        *done["notices"],
        verdicts[done["status"]],
    ]
    return Output(done, lambda: line(*told), EXIT_CODES.get(done["status"], 0))


@command(brain)
def curate(call: Call, folder: Folder = None, dry_run: DryRun = False, model: Model = None) -> Output:
    """Remove repeats, regroup what has grown too large, and put stale notes up for review."""
    done = call.workspace.brain.curate(folder, dry_run=dry_run, model=model)
    told = [text for one in done["folders"] for text in _curated(one)]
    return Output(
        done, lambda: line(*told or ["No folder has a trigger."]), EXIT_CODES.get(done["status"], 0)
    )


@command(brain)
def log(
    call: Call, limit: Annotated[int | None, typer.Option(min=1, help="The most changes to list.")] = None
) -> Output:
    """List Brain's changes, by every workflow, newest first."""
    return listed(call.folder.brain.log(limit))


@command(brain)
def undo(call: Call, change: Annotated[str, typer.Argument(metavar="ID")]) -> Output:
    """Reverse one of Brain's changes."""
    return undone(call.folder.brain.undo(change))


def _curated(told: dict[str, Any]) -> list[str]:
    verdicts = {
        "preview": ["This is a preview."],
        "unchanged": ["Nothing changed."],
        "rejected": ["The regrouping is rejected whole."],
        "failed": ["The regrouping failed."],
    }
    ending = [
        *verdicts.get(told["status"], []),
        *(f"This is Brain's change {one}." for one in told["changes"]),
    ]
    return [
        *trigger_lines(one for one in told["triggers"] if one["kind"] == "oversized"),
        *diffs(told),
        *told["done"],
        *told["notices"],
        *told["why"],
        *(f"Up for review: {text}" for text in told["review"]),
        f"Curated {told['folder']}. {' '.join(ending)}"
        if told["changes"]
        else f"{told['folder']}: {' '.join(ending)}",
    ]
