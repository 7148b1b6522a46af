"""What leaves a pad for a workflow: its confirmed facts, or a brief for the builder."""

from typing import Any

from hardwon.errors import InputError
from hardwon.memory import entries
from hardwon.memory.notes import Notes
from hardwon.scratchpad.pad import Pad
from hardwon.text.markdown import fenced


def keep(pad: Pad, notes: Notes, topic: str) -> dict[str, Any]:
    """Adds each source to the note on the topic, which may be in Brain. What it has is not added again.

    Where the note has a fact that the pad has since corrected, the correction takes its place.
    """
    if not (facts := pad.current_facts):
        raise InputError("The pad has no confirmed facts yet. Confirm an open question, or jot a fact down.")
    done = []
    for was, now in pad.replaced.items():
        if now in facts and was not in facts and entries.whole(_text(notes, topic), was):
            done.append(notes.add(topic, now, replaces=was, reason="Corrected a fact of a pad"))
    done += [notes.add(topic, fact, reason="Kept a confirmed fact of a pad") for fact in facts]
    return {"path": done[-1]["path"], "changes": [one["change"] for one in done if one["change"]]}


def brief(pad: Pad) -> str:
    if not pad.body.strip():
        raise InputError("The pad is empty, so there is nothing to hand over.")
    superseded = {one.question for one in pad.claims if one.is_superseded}
    lists = {
        "Confirmed facts:": pad.current_facts,
        "Still open, so do not build on these:": [one for one in pad.open_questions if one not in superseded],
    }
    parts = [
        "Shape this workflow after these notes. Text marked [assumption] or [TK] is not confirmed.",
        fenced(pad.current_body),
    ]
    return "\n\n".join([*parts, *("\n- ".join([title, *texts]) for title, texts in lists.items() if texts)])


def _text(notes: Notes, topic: str) -> str:
    """Nothing, where there is no such note yet."""
    try:
        return notes.read(topic)
    except InputError:
        return ""
