"""A skill's artifact, whose claims are marked as the pad's are, against the pad as it stands."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from hardwon.errors import InputError
from hardwon.scratchpad import answers, grounding, statements, store
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.pad import Claim, Pad
from hardwon.scratchpad.store import Rows


def grounded(body: str, headings: Collection[str], pad: Pad, evidence: Evidence) -> Pad:
    """The skill's own `headings` are not the model's claims."""
    outside = _behind(pad, evidence)
    text = grounding.written(Pad(), body, outside)
    claims = [
        Claim(one.text, is_users=True) if one.text.casefold() in headings else one for one in text.claims
    ]
    return grounding.settled(replace(text, claims=claims), outside)


def stored(artifact: dict[str, Any], text: Pad) -> dict[str, Any]:
    """The columns of a tab's row."""
    shown = {"body": text.body, "open_questions": text.open_questions}
    return {"artifact": artifact | shown, "grounds": text.grounds()}


def follow(rows: Rows, pad: Pad, evidence: Evidence) -> None:
    """Marks in every tab what the pad no longer supports."""
    outside = _behind(pad, evidence)
    for one in rows.all(store.tabs):
        text = Pad.from_json(one.artifact, one.grounds)
        if (now := grounding.settled(text, outside)) != text:
            rows.update(store.tabs, store.tabs.c.id == one.id, **stored(one.artifact, now))


def answered(rows: Rows, tab: int, question: str, answer: str | None, pad: Pad, evidence: Evidence) -> Pad:
    """Corrects the tab, and gives the pad with that fact. The same claim in the pad is settled too."""
    artifact, before = _read(rows, tab)
    text = answers.answered(before, question, answer, _behind(pad, evidence))
    # The fact is the pad's from here on, so that the tab's sentence stands and falls with it.
    claims = [Claim(one.text) if one.sources else one for one in text.claims]
    left = replace(text, claims=claims, facts=[], sources=[])
    rows.update(store.tabs, store.tabs.c.id == tab, **stored(artifact, left))
    asked = answers.claim_of(before, question)
    for one in pad.claims:
        if asked and one.question and _are_alike(one.text, asked.text):
            return answers.answered(pad, one.question, answer, evidence)
    return answers.with_facts(pad, text.sources, evidence)


def reject(rows: Rows, tab: int, question: str, pad: Pad, evidence: Evidence) -> None:
    artifact, before = _read(rows, tab)
    text = answers.rejected(before, question, _behind(pad, evidence))
    rows.update(store.tabs, store.tabs.c.id == tab, **stored(artifact, text))


def _read(rows: Rows, tab: int) -> tuple[dict[str, Any], Pad]:
    if not (found := rows.connection.execute(rows.select(store.tabs).filter_by(id=tab)).first()):
        raise InputError("That tab is no longer open.")
    return found.artifact, Pad.from_json(found.artifact, found.grounds)


def _behind(pad: Pad, evidence: Evidence) -> Evidence:
    return Evidence([*evidence.given, *pad.support])


def _are_alike(one: str, other: str) -> bool:
    return statements.restates(one, other) and statements.restates(other, one)
