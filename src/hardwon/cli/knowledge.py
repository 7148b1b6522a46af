"""Commands on notes and learnings: note, learning, kb, search, why."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli.command import EXIT_CODES, Call, Model, Output, command, group, line
from hardwon.cli.display import change_made, diffs, short_time, table, waits
from hardwon.memory.brain import is_reference
from hardwon.text.wording import counted

note, learning = group("note", "Add and list facts."), group("learning", "Review the lessons.")
kb = group("kb", "Work on the notes as a whole.")
Replaces = Annotated[str | None, typer.Option(help="The fact that this one takes the place of.")]


@command(note, "add", takes_text=True)
def add_note(
    call: Call,
    topic: str,
    text: str,
    replaces: Replaces = None,
    reason: Annotated[str | None, typer.Option(help="Why, for the log.")] = None,
) -> Output:
    """Add a fact to the note on a topic."""
    return noted(call.workspace.notes.add(topic, text, replaces=replaces, reason=reason))


def noted(done: dict[str, Any]) -> Output:
    """Brain numbers its changes apart, and `hardwon undo` would take the number for another."""
    whose = "is Brain's change" if is_reference(done["path"]) else "is change"
    return Output(
        done, lambda: line(f"{done['path']} has it.{change_made(done).replace('is change', whose)}")
    )


@command(note, "list")
def list_notes(call: Call) -> Output:
    """List the notes."""
    notes = call.workspace.notes.list()
    rows = ([one["topic"], one["facts"], one["summary"]] for one in notes)
    return Output(
        notes,
        lambda: table(["topic", "facts", "begins"], rows, "No notes yet. Add one with `hardwon note add`."),
    )


@command(learning, "list")
def list_lessons(
    call: Call, stale: Annotated[bool, typer.Option("--stale", help="Only those up for review.")] = False
) -> Output:
    """List the lessons, and when each was last confirmed."""
    lessons = call.workspace.learnings.list(stale=stale)
    rows = []
    for lesson in lessons:
        confirmed = short_time(lesson["confirmed"] or "")
        if lesson["stale"]:
            confirmed += " stale"
        rows.append([lesson["subject"], confirmed, lesson["text"]])
    return Output(lessons, lambda: table(["subject", "confirmed (UTC)", "lesson"], rows, "No such lessons."))


@command(learning, "add", takes_text=True)
def add_lesson(call: Call, subject: str, text: str) -> Output:
    """Add a lesson, or confirm one that is there."""
    done = call.workspace.learnings.add(subject, text)
    return Output(done, lambda: line(f"{done['path']} has it, confirmed now.{change_made(done)}"))


@command(learning, "remove", takes_text=True)
def remove_lesson(call: Call, subject: str, text: str) -> Output:
    """Remove a lesson. It stays in history."""
    done = call.workspace.learnings.remove(subject, text)
    return Output(done, lambda: line(f"Removed it from {done['path']}.{change_made(done)}"))


@command(takes_text=True)
def search(
    call: Call, query: str, limit: Annotated[int, typer.Option(min=1, help="The most files to list.")] = 5
) -> Output:
    """Search notes and learnings by words and meaning."""
    hits = call.folder.search(query, limit=limit)
    shown = [f"{hit.path} ({hit.score:.2f})\n  " + hit.text.strip().replace("\n", "\n  ") for hit in hits]
    return Output([asdict(hit) for hit in hits], lambda: line(*shown or ["Nothing matches."]))


@command(takes_text=True)
def why(
    call: Call,
    path: str,
    text: Annotated[str | None, typer.Argument(help="Only lines with this, past ones too.")] = None,
) -> Output:
    """Say who wrote a file's lines, when and why."""
    lines = call.workspace.why(path, text)

    def tell() -> None:
        for one in lines:
            line(f"{one['line'] or 'gone'}: {one['text']}", f"    written {_source(one)}")
            line(*([f"    removed {_source(one['removed_by'])}"] if "removed_by" in one else []))
        line(*[] if lines else ["No line matches."])

    return Output(lines, tell, 0 if lines else 1)


@command(kb)
def update(
    call: Call,
    run: Annotated[str, typer.Argument()] = "last",
    replace: Annotated[
        bool, typer.Option("--replace", help="Rebuild the curator's facts from all the saved work.")
    ] = False,
    model: Model = None,
) -> Output:
    """Extract facts again from a finished run."""
    return _changed(call.workspace.kb.update(run, replace=replace, model=model))


@command(kb)
def reorganize(
    call: Call,
    instruction: str,
    model: Model = None,
    allow_loss: Annotated[
        bool, typer.Option("--allow-loss", help="Ask about a loss, rather than reject it.")
    ] = False,
) -> Output:
    """Restructure the notes as an instruction says, and show the diff."""
    return _changed(call.workspace.kb.reorganize(instruction, model=model, allow_loss=allow_loss))


@command(kb)
def clear(call: Call) -> Output:
    """Remove every note. `undo` brings them back."""
    done = call.workspace.kb.clear()
    return Output(done, lambda: line(f"Removed {counted(len(done['files']), 'note')}.{change_made(done)}"))


@command(kb)
def export(
    call: Call,
    file: Annotated[
        Path | None, typer.Argument(help="Markdown, or .json. [default: standard output]")
    ] = None,
) -> Output:
    """Export every note."""
    notes = call.workspace.kb.export()
    text = "\n".join(f"<!-- {one['path']} -->\n{one['text'].rstrip()}\n" for one in notes)
    if file is None:
        return Output(notes, lambda: line(text.rstrip() or "No notes yet."))
    file.write_text(
        json.dumps(notes, indent=2, ensure_ascii=False) if file.suffix.lower() == ".json" else text, "utf-8"
    )
    return Output(
        {"files": [str(file)], "notes": len(notes)},
        lambda: line(f"Wrote {counted(len(notes), 'note')} to {file}."),
    )


def _changed(done: dict[str, Any]) -> Output:
    verdict = {
        "applied": change_made(done).strip(),
        "proposed": waits(done["proposal"]),
        "rejected": "The notes are as they were. With --allow-loss, you are asked instead.",
        "declined": "You declined these edits before, so the notes are as they were.",
    }[done["status"]]
    return Output(
        done,
        lambda: line(*diffs(done), *done["notices"], *done["why"], verdict),
        EXIT_CODES.get(done["status"], 0),
    )


def _source(change: dict[str, Any]) -> str:
    where = "".join(f", {name} {change[name]}" for name in ("step", "run") if change[name])
    when = short_time(change["time"])
    return f"{when} UTC by {change['actor']}{where}: {change['reason']} (change {change['change']})"
