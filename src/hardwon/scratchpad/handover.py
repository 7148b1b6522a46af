"""What leaves a pad for a workflow: its confirmed facts, or a brief for the builder."""

from typing import Any

from hardwon.errors import InputError
from hardwon.memory.notes import Notes
from hardwon.text.markdown import fenced


def keep(state: dict[str, Any], notes: Notes, topic: str) -> dict[str, Any]:
    """Adds each source to the note on the topic, which may be in Brain. What it has is not added again."""
    if not (sources := state["artifact"]["sources"]):
        raise InputError("The pad has no confirmed facts yet. Confirm an open question, or jot a fact down.")
    done = [notes.add(topic, fact, reason="Kept a confirmed fact of a pad") for fact in sources]
    return {"path": done[-1]["path"], "changes": [one["change"] for one in done if one["change"]]}


def brief(state: dict[str, Any]) -> str:
    pad = state["artifact"]
    if not pad["body"].strip():
        raise InputError("The pad is empty, so there is nothing to hand over.")
    lists = {
        "Confirmed facts:": pad["sources"],
        "Still open, so do not build on these:": pad["open_questions"],
    }
    parts = [
        "Shape this workflow after these notes. Text marked [assumption] or [TK] is not confirmed.",
        fenced(pad["body"]),
    ]
    return "\n\n".join([*parts, *("\n- ".join([title, *texts]) for title, texts in lists.items() if texts)])
