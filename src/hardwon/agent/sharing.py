"""A step's side of the registry and Brain: what it is handed, what it records, and committing that."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import groupby
from pathlib import Path
from typing import Any

from hardwon.agent.task import Unit
from hardwon.errors import ConflictError, InputError
from hardwon.ledger import shared
from hardwon.ledger.change import Change
from hardwon.memory import brain
from hardwon.memory.registry import matching, writing
from hardwon.memory.registry.entries import KINDS, RECORDED_BY
from hardwon.memory.registry.registry import LOCAL, read_all
from hardwon.plan.steps import Step
from hardwon.text.json_schema import text_of
from hardwon.text.markdown import section

_MOST_SCANNED, _MOST_OF_A_SUBJECT = 1_000_000, 4_000
_NAMES_OF_AN_AREA = ("area", "path", "file")


def handed(unit: Unit[Step], outputs: Iterable[Any], item: dict[str, Any] | None) -> matching.Chosen:
    """The entries for the files in hand. An item that names files has only those in hand."""
    folder = unit.grant.registry
    found = read_all(folder)[0] if folder and folder.is_dir() else []
    if not found:
        return matching.Chosen([], 0)
    step = unit.step
    own = list(_texts(item["fields"] if item else None))
    given = [
        *_texts(list(outputs)),
        *_texts(unit.plan.values_used_by(step)),
        section(step.description, "Inputs") or "",
    ]
    files = matching.paths_in("\n".join(own)[:_MOST_SCANNED]) or matching.paths_in(
        "\n".join(given)[:_MOST_SCANNED]
    )
    subject = [step.title, section(step.description, "Goal") or step.description, *own, *given]
    return matching.choose(found, files, " ".join(text[:_MOST_OF_A_SUBJECT] for text in subject[:200]))


def entry_edit(
    unit: Unit[Step], kind: str, title: str, fields: dict[str, Any], supersedes: str | None
) -> Any:
    """An entry as it is staged. Raises InputError if it could not be stored."""
    new = writing.New.of(kind, title, fields, supersedes)
    name = unit.run.workflow.settings.name or unit.run.workflow.root.name
    entry = {"kind": new.kind.name, "title": new.title, "fields": new.fields, "supersedes": new.supersedes}
    return {"registry": str(unit.plan.places.registry), "entry": entry, "by": f"{name}/{unit.step.id}"}


def edits_in(unit: Unit[Step], output: Any, item: dict[str, Any] | None) -> list[Any]:
    """The entries in an output that is saved to the registry. One with no area gets its item's file."""
    lists = {kind: output.get(f"{kind}s") or [] for kind in KINDS} if isinstance(output, dict) else {"": None}
    own = {name.casefold(): value for name, value in (item["fields"] if item else {}).items()}
    area, edits = next((own[name] for name in _NAMES_OF_AN_AREA if own.get(name)), None), []
    for kind, found in lists.items():
        if not isinstance(found, list) or not all(isinstance(one, dict) for one in found):
            raise InputError(
                'The output is saved to the registry, so it must be an object whose "decisions", "patterns"'
                ' and "pitfalls" are lists of objects, each with a "title".'
            )
        for one in found:
            fields = {name: value for name, value in one.items() if name not in ("title", "supersedes")}
            if kind == "pitfall" and not (fields.get("area") or fields.get("Area")):
                fields["area"] = area
            supersedes = text_of(one.get("supersedes") or "")
            edits.append(entry_edit(unit, kind, text_of(one.get("title") or ""), fields, supersedes))
    return edits


def record(change: Change, stage: Sequence[Any]) -> dict[str, list[str]]:
    """Adds the staged entries. Gives the ids of those "added" and of "repeats"."""
    told: dict[str, list[str]] = {"added": [], "repeats": []}
    for folder, edits in groupby(
        (edit for edit in stage if "registry" in edit), lambda edit: Path(edit["registry"])
    ):
        is_local = folder == change.root / LOCAL
        with nullcontext(change) if is_local else shared.beside(change, folder) as there:
            for edit in edits:
                by = f"{edit['by']} (run {change.author.run})"
                entry, is_repeat = writing.add(
                    there, f"{LOCAL}/" * is_local, writing.New.of(**edit["entry"]), by
                )
                # After a crash between the two commits, a step meets its own entry.
                is_own = not is_repeat or entry.field(RECORDED_BY) == " ".join(by.split())
                told["added" if is_own else "repeats"].append(entry.id)
    return {name: list(dict.fromkeys(ids)) for name, ids in told.items()}


def write_brain(change: Change, stage: Sequence[Any], whole: bool) -> list[str]:
    """Applies the staged edits to Brain. One that no longer fits is a notice, or if `whole` an error."""
    notices = []
    for folder, edits in groupby(
        (edit for edit in stage if "brain" in edit), lambda edit: Path(edit["brain"])
    ):
        with shared.beside(change, folder) as there:
            for edit in edits:
                try:
                    brain.apply(there, edit, f"{change.author.actor} of {change.root.name}")
                except (ConflictError, InputError) as error:
                    if whole:
                        raise ConflictError(f"{str(error).rstrip('.')}. Nothing was changed.") from None
                    notices.append(f"An edit to {edit['topic']} was left out: {str(error).rstrip('.')}.")
    return notices


def _texts(value: Any) -> Iterable[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
