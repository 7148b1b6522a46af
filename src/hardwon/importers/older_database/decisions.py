"""Turns the human inputs that Pulse asked for into decisions."""

import json
from dataclasses import dataclass

from hardwon.importers.older_database.issues import Issues
from hardwon.importers.older_database.names import Names
from hardwon.importers.older_database.tables import DECISIONS, EVENTS, INPUTS, Row, Source
from hardwon.importers.older_database.values import (
    is_pending,
    is_pulses,
    lines,
    member,
    moment,
    parsed,
    plain,
    recency,
    word,
)


@dataclass
class Decision:
    origins: list[Row]
    row: dict[str, str | None]
    # The issue that it belongs to if there is one, and the id that its source gave.
    issue: str | None
    wanted: str
    dismissed: bool


def decisions_of(source: Source, names: Names, issues: Issues) -> dict[str, Decision]:
    by_event = {
        asked: issue
        for event in sorted(source[EVENTS], key=lambda event: recency(event["recorded_at"]))
        if (asked := member(event["metadata_json"], "human_input_id"))
        and (issue := issues.named(event["fingerprint"]))
    }
    found, originals = dict[str, Decision](), dict[object, Decision]()

    def add(table: str, row: Row, wanted: str, options: str, answer: str) -> Decision:
        key = names.key(table, row["id"] or row["question"])
        issue = issues.named(wanted) or by_event.get(row["id"])
        dismissed = word(row["status"]) == "dismissed"
        decision = Decision([row], _asked(row, options) | _answered(row, answer), issue, wanted, dismissed)
        found[names.give(key, row["id"] or f"DEC-{key[:8].upper()}")] = decision
        return decision

    for row in filter(is_pulses, source[INPUTS]):
        choice = "dismissed" if word(row["status"]) == "dismissed" else row["selected_option_id"]
        answer = ": ".join(filter(str.strip, (choice, row["note"])))
        decision = add(
            INPUTS, row, member(row["apply_contract_json"], "issue_id"), row["options_json"], answer
        )
        originals[row["id"], row["question"]] = decision
        originals[row["question"], moment(row["created_at"])] = decision
    for row in source[DECISIONS]:
        # The older program copied its inputs into its compact table, so one decision may be in both.
        by_id = originals.get((row["id"], row["question"]))
        original = by_id or originals.get((row["question"], moment(row["created_at"])))
        if not original:
            add(DECISIONS, row, row["issue_id"], row["options"], row["answer"])
            continue
        original.origins.append(row)
        original.issue = original.issue or issues.named(row["issue_id"])
        if original.row["status"] == "pending":
            original.row |= _answered(row, row["answer"])
    return found


def _asked(row: Row, options: str) -> dict[str, str | None]:
    listed, choices, unread = parsed(options), [], []
    for option in listed if isinstance(listed, list) else ():
        fields = option if isinstance(option, dict) else {"id": option}
        name, title = plain(fields.get("id")), plain(fields.get("title"))
        if name or title:
            choices.append({"id": name or title, "title": title or name})
        else:
            unread.append(option)
    rest = plain(unread if isinstance(listed, list) else listed)
    question = lines(row["question"]) or "No question was recorded."
    return {
        "question": lines(question, f"Options: {rest}") if rest else question,
        "options": json.dumps(choices, ensure_ascii=False),
        "created_at": moment(row["created_at"], row["answered_at"]),
    }


def _answered(row: Row, answer: str) -> dict[str, str | None]:
    if is_pending(row):
        return {"status": "pending", "answer": None, "answered_at": None}
    return {
        "status": "answered",
        "answer": answer or "No answer was recorded.",
        "answered_at": moment(row["answered_at"], row["created_at"]),
    }
