"""What the older program's words, times and JSON mean. Nothing here refuses a value."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from hardwon.importers.older_database.tables import Row, text_of
from hardwon.ledger.schema import REVIEWERS

_REVIEWER = {name: name for name in REVIEWERS} | {
    "workflow_review": "technical_review",
    "llm_ops_review": "technical_review",
    "strategy_auditor": "strategic_review",
    "goal_advisor": "strategic_review",
}
_DEEPEST = 20


def word(text: str) -> str:
    return text.strip().lower()


def reviewer(module: str) -> str | None:
    """None for a module that is retired."""
    return _REVIEWER.get(word(module))


def is_pulses(human_input: Row) -> bool:
    return word(human_input["source"]) in ("pulse", *_REVIEWER)


def is_closed(status: str) -> bool:
    return word(status) in ("resolved", "rejected", "closed")


def is_pending(question: Row) -> bool:
    """A question in an unknown state is asked again, unless it shows an answer."""
    status = word(question["status"])
    if status in ("pending", "answered", "claimed", "consumed", "dismissed"):
        return status == "pending"
    return not (question["selected_option_id"] or question["answer"] or question["answered_at"])


def moment(*texts: str) -> str:
    """The first time that is set, as `schema.now` would store it if it can be read."""
    text = next((text for text in texts if text.strip()), "")
    try:
        if re.fullmatch(r"\d{10}(\d{3})?", text):
            time = datetime.fromtimestamp(int(text.ljust(13, "0")) / 1000, UTC)
        else:
            # Go prints a zone's name after its offset.
            time = datetime.fromisoformat(re.sub(r" ([+-]\d{4}) .*", r"\1", text.strip()))
        time = time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return text
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def recency(text: str) -> tuple[bool, str]:
    """Sorts by time. Words such as "last week" come first, or they would pass for the latest."""
    time = moment(text)
    return bool(re.match(r"\d{4}-", time)), time


def parsed(text: str) -> Any:
    """The JSON value, or the text itself if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def member(text: str, name: str) -> str:
    """One member of a JSON object, as plain text."""
    value = parsed(text)
    return plain(value.get(name)) if isinstance(value, dict) else ""


def plain(value: Any, depth: int = 0) -> str:
    """A JSON value as lines for a person to read."""
    if depth < _DEEPEST and isinstance(value, list):
        return lines(*(plain(item, depth + 1) for item in value))
    if depth < _DEEPEST and isinstance(value, dict):
        texts = {text_of(name): plain(item, depth + 1) for name, item in value.items()}
        return lines(*(f"{name}: {text}".replace("\n", "\n  ") for name, text in texts.items() if text))
    return text_of(value)


def lines(*texts: str) -> str:
    """The texts that say something, once each."""
    return "\n".join(dict.fromkeys(text for text in texts if text.strip()))
