"""A step's side of the registry: what it is handed, and what it records."""

from collections.abc import Iterable
from typing import Any

from hardwon.agent.task import Task
from hardwon.errors import InputError
from hardwon.memory.registry import matching, writing
from hardwon.memory.registry.entries import KINDS
from hardwon.memory.registry.registry import read_all
from hardwon.plan.steps import Step
from hardwon.text.json_schema import text_of
from hardwon.text.markdown import section

_MOST_SCANNED, _MOST_OF_A_SUBJECT = 1_000_000, 4_000
_NAMES_OF_AN_AREA = ("area", "path", "file")


def handed(task: Task[Step], outputs: Iterable[Any], fields: dict[str, Any]) -> matching.Chosen:
    """The entries for the files in hand. An item that names files has only those in hand."""
    folder = task.grant.registry
    found = read_all(folder)[0] if folder and folder.is_dir() else []
    if not found:
        return matching.Chosen([], 0)
    step = task.step
    own = list(_texts(fields))
    given = [
        *_texts(list(outputs)),
        *_texts(task.plan.values_used_by(step)),
        section(step.description, "Inputs") or "",
    ]
    files = matching.paths_in("\n".join(own)[:_MOST_SCANNED]) or matching.paths_in(
        "\n".join(given)[:_MOST_SCANNED]
    )
    subject = [step.title, section(step.description, "Goal") or step.description, *own, *given]
    return matching.choose(found, files, " ".join(text[:_MOST_OF_A_SUBJECT] for text in subject[:200]))


def entry_edit(
    task: Task[Step], kind: str, title: str, fields: dict[str, Any], supersedes: str | None
) -> Any:
    """An entry as it is staged. Raises InputError if it could not be stored."""
    new = writing.New.of(kind, title, fields, supersedes)
    name = task.run.workflow.settings.name or task.run.workflow.root.name
    entry = {"kind": new.kind.name, "title": new.title, "fields": new.fields, "supersedes": new.supersedes}
    return {"registry": str(task.plan.places.registry), "entry": entry, "by": f"{name}/{task.step.id}"}


def edits_in(task: Task[Step], output: Any, fields: dict[str, Any]) -> list[Any]:
    """The entries in an output that is saved to the registry. One with no area gets its item's file."""
    lists = {kind: output.get(f"{kind}s") or [] for kind in KINDS} if isinstance(output, dict) else {"": None}
    own = {name.casefold(): value for name, value in fields.items()}
    area, edits = next((own[name] for name in _NAMES_OF_AN_AREA if own.get(name)), None), []
    for kind, found in lists.items():
        if not isinstance(found, list) or not all(isinstance(one, dict) for one in found):
            raise InputError(
                'The output is saved to the registry, so it must be an object whose "decisions", "patterns"'
                ' and "pitfalls" are lists of objects, each with a "title".'
            )
        for one in found:
            parts = {name: value for name, value in one.items() if name not in ("title", "supersedes")}
            if kind == "pitfall" and not (parts.get("area") or parts.get("Area")):
                parts["area"] = area
            supersedes = text_of(one.get("supersedes") or "")
            edits.append(entry_edit(task, kind, text_of(one.get("title") or ""), parts, supersedes))
    return edits


def _texts(value: Any) -> Iterable[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
