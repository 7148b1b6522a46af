"""Brings a store of format 1 to format 2, in which every version and tab has its sentences' standing.

What users saw of a version stays as it was stored. Its sources catch up with its text at the next change.
"""

import json
import re
from dataclasses import replace
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from hardwon.scratchpad import following, grounding, markers, statements
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.pad import Claim, Pad

_QUESTION = re.compile(r"Confirm (?P<listed>.+?): \u201c(?P<statement>.+)\u201d", re.DOTALL)


def to_format_2(connection: sa.Connection) -> None:
    for table in ("versions", "tabs"):
        connection.exec_driver_sql(f"ALTER TABLE {table} ADD COLUMN grounds JSON NOT NULL DEFAULT '{{}}'")
    versions = connection.exec_driver_sql(
        "SELECT id, user, thread FROM versions ORDER BY user, thread, id"
    ).all()
    for own, rows in groupby(versions, lambda row: (row.user, row.thread)):
        _migrate_thread(connection, own, [row.id for row in rows])


def _migrate_thread(connection: sa.Connection, own: tuple[str, str], versions: list[int]) -> None:
    run, of_the_thread = connection.exec_driver_sql, "WHERE user = ? AND thread = ?"
    messages = run(f"SELECT role, text, time, details FROM messages {of_the_thread}", own).all()
    typed = "\n".join(_typed(one) for one in messages)
    pad, times = Pad(), dict[int, str]()
    for number in versions:
        row = run("SELECT version, time, made_by, pad FROM versions WHERE id = ?", (number,)).one()
        pad = _with_claims(json.loads(row.pad), pad, typed, is_by_hand=row.made_by == "edit" and bool(times))
        times[row.version] = row.time
        run("UPDATE versions SET grounds = ? WHERE id = ?", (json.dumps(pad.grounds()), number))
    for tab in run(f"SELECT id, artifact FROM tabs {of_the_thread}", own).all():
        artifact = json.loads(tab.artifact)
        text = _with_claims(artifact, Pad(), "", is_by_hand=False)
        # What was not asked about then had its support, or was a heading of the skill's own.
        claims = [
            replace(one, is_users=True) if not one.doubts and f"# {one.text}" in text.body else one
            for one in text.claims
        ]
        marked = grounding.settled(replace(text, claims=claims), Evidence(pad.support))
        built = f"I built the {artifact['title'].lower()},"
        last_built = max((one.time for one in messages if one.text.startswith(built)), default="~")
        if artifact["version"] > max(times) or times.get(artifact["version"], "") > last_built:
            artifact["version"] = None
        artifact |= {"body": marked.body, "open_questions": marked.open_questions}
        run(
            "UPDATE tabs SET artifact = ?, grounds = ? WHERE id = ?",
            (json.dumps(artifact), json.dumps(marked.grounds()), tab.id),
        )


def _typed(message: sa.Row[Any]) -> str:
    details = json.loads(message.details)
    return (
        str(details.get("gives", message.text))
        if message.role == "edit" or details.get("status") == "done"
        else ""
    )


def _with_claims(shown: dict[str, Any], before: Pad, typed: str, *, is_by_hand: bool) -> Pad:
    """A hand edit is played again on the version before. Otherwise the stored questions and sources tell."""
    body, questions = shown["body"], shown["open_questions"]
    asked = {one["statement"]: one["listed"] for text in questions if (one := _QUESTION.fullmatch(text))}
    plain, sentences = markers.read(body, {f" [TK: confirm {listed}]" for listed in asked.values()})
    earlier = grounding.edited(before, body, Evidence()) if is_by_hand else before
    same = following.unchanged([one.text for one in earlier.claims], [one.text for one in sentences])
    new = [one for one in shown.get("sources", ()) if one not in before.sources]
    removed = set(before.sources) - set(shown.get("sources", ()))
    claims = []
    for index, sentence in enumerate(sentences):
        claim = earlier.claims[same[index]] if index in same else Claim(sentence.text)
        if claim.statement in asked:
            doubts = statements.found_in(claim.text, asked[claim.statement].split(", "))
            claim = Claim(claim.text, invented=doubts, doubts=doubts)
        elif claim.statement in map(_one_line, new):
            claim = Claim(claim.text, is_users=True, gives=(claim.statement,), sources=(claim.statement,))
        elif index not in same and claim.text in typed:
            claim = Claim(claim.text, is_users=True, gives=(claim.statement,))
        elif removed.intersection(claim.sources):
            claim = replace(claim, gives=(), sources=())
        claims.append(
            claim
            if claim.statement in asked or claim.is_superseded
            else replace(claim, invented=(), doubts=())
        )
    placed = {source for one in claims for source in one.sources}
    # A source whose sentence a model has reworded is still hers.
    reworded = [] if is_by_hand else [source for one in before.claims for source in one.sources]
    facts = [
        one for one in map(_one_line, [*earlier.facts, *reworded, *new]) if one not in {*placed, *removed}
    ]
    fixes = [
        one for one in questions if not _QUESTION.fullmatch(one) and one not in markers.own_doubts(plain)
    ]
    pad = Pad(
        "",
        body,
        shown.get("sources", []),
        questions,
        claims,
        [*dict.fromkeys(facts)],
        fixes,
        [],
        earlier.replaced,
    )
    return grounding.stated(pad, [_one_line(one) for one in new])


def _one_line(text: str) -> str:
    return " ".join(text.split())
