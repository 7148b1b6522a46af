"""The health of a workspace's descriptions and stores, or of any instruction files."""

import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.agent.delivery import MOST_PER_GUIDE
from hardwon.errors import InputError
from hardwon.layout import NOTES, SKILL, files_under
from hardwon.memory import as_needed
from hardwon.memory.learnings import lessons
from hardwon.plan.places import Places
from hardwon.plan.workflow import Workflow, places_of
from hardwon.text.reading import read_text
from hardwon.upkeep import brain_folders
from hardwon.upkeep.freshness import last_written, stale_since
from hardwon.upkeep.measures import Trigger, measure, size_budget

LONGEST_SKILL = 8_000
_FOCUS = {"knowledgebase": "knowledge_design", "learnings": "learning_quality"}


def descriptions(workflow: Workflow) -> dict[str, str]:
    """Those of the agent steps, as written."""
    steps = workflow.raw_steps.items()
    return {
        name: str(raw.get("description", "")) for name, raw in steps if raw.get("type", "agent") == "agent"
    }


def of_plan(workflow: Workflow) -> list[Trigger]:
    return measure(descriptions(workflow), layout=True)


def caused(before: Workflow, after: Workflow) -> list[dict[str, Any]]:
    """The triggers that an edit brought about or made worse."""
    earlier: dict[tuple[str, str], list[Trigger]] = {}
    for trigger in of_plan(before):
        earlier.setdefault((trigger.kind, trigger.subject), []).append(trigger)

    def covers(old: Trigger, new: Trigger) -> bool:
        return (
            new.characters <= old.characters
            if new.characters
            else {*re.findall(r"[\w-]+", new.detail)} <= {*re.findall(r"[\w-]+", old.detail)}
        )

    found = of_plan(after)
    return [
        asdict(new)
        for new in found
        if not any(covers(old, new) for old in earlier.get((new.kind, new.subject), ()))
    ]


def of_workspace(connection: sa.Connection, workflow: Workflow) -> dict[str, Any]:
    root = brain_of(workflow).brain
    shared = brain_folders.triggers(root) if root else []
    return _report(descriptions(workflow), [*of_plan(workflow), *_of_stores(connection, workflow), *shared])


def brain_of(workflow: Workflow) -> Places:
    """A Brain whose path cannot be worked out is none. `check` reports that."""
    try:
        return places_of(workflow.root)
    except InputError:
        return Places(workflow.root, workflow.root)


def of_files(paths: Sequence[Path]) -> dict[str, Any]:
    """The layout is that of a step, so it is not asked of these."""
    texts = {str(path): read_text(path) for path in {path.resolve(): path for path in paths}.values()}
    return _report(texts, measure(texts, layout=False))


def _report(texts: Mapping[str, str], triggers: list[Trigger]) -> dict[str, Any]:
    sizes = {name: len(text) for name, text in texts.items()}
    return {
        "triggers": [asdict(trigger) for trigger in triggers],
        "sizes": sizes,
        "total": sum(sizes.values()),
        "largest": max(sizes.values(), default=0),
        "median": statistics.median(sizes.values() or [0]),
        "budget": size_budget(texts),
    }


def _of_stores(connection: sa.Connection, workflow: Workflow) -> Iterator[Trigger]:
    root, authority = workflow.root, _step_as_authority(workflow)
    written = last_written(connection, root)
    for store, focus in _FOCUS.items():
        for path in sorted(path for path in files_under(root, store) if path.endswith(".md")):
            try:
                text = read_text(root / path, path)
            except InputError as error:
                yield Trigger("unreadable", path, str(error), focus=focus)
                continue
            most = LONGEST_SKILL if path == SKILL else MOST_PER_GUIDE
            if len(text) > most and not as_needed.is_marked(text):
                why = (
                    "which every reader is sent"
                    if path == SKILL
                    else "which is the most that a guide is attached with"
                )
                yield Trigger(
                    "oversized",
                    path,
                    f"{len(text):,} characters, over {most:,}, {why}",
                    None,
                    len(text),
                    focus,
                )
            if not path.startswith(NOTES):
                continue
            if changed := stale_since(root / path, written.get(path)):
                yield Trigger("stale", path, f"unchanged since {changed:%Y-%m-%d}", focus=focus)
            for number, line in enumerate(text.split("\n"), 1):
                if authority.search(line):
                    yield Trigger(
                        "defers_to_step",
                        path,
                        "names a step's description as its authority",
                        number,
                        focus=focus,
                    )
    for lesson in lessons(connection, root, learned_only=True):
        if lesson["stale"]:
            detail = f"not confirmed since {lesson['confirmed'][:10]}: {lesson['text']:.100}"
            yield Trigger("stale", lesson["path"], detail, focus=_FOCUS["learnings"])


def _step_as_authority(workflow: Workflow) -> re.Pattern[str]:
    step = rf"[`\"'*]*(?<![\w-])(?:{'|'.join(map(re.escape, workflow.raw_steps))})(?![\w-])[`\"'*]*"
    text = "(?:description|instructions|prompt)"
    forms = [
        rf"\bstep(?:['\u2019]s)? (?:{step} )?{text}",
        rf"{step}(?: step)?['\u2019]s {text}",
        rf"{text} (?:of|for|in) (?:the )?(?:step\b|{step} step)",
        r"\b(?:see|per|defined in|follow|authority:?(?: is)?) (?:the )?"
        rf"(?:step {step}|{step} (?:step|{text}))",
        r"planning/(?:steps/|plan\.json)",
    ]
    return re.compile("|".join(forms), re.IGNORECASE)
