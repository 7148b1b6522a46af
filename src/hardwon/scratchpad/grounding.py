"""Turns each specific claim that the user never gave into a marker and an open question."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hardwon.errors import InputError
from hardwon.scratchpad.claims import unsupported
from hardwon.scratchpad.pad import MARKER, Pad, sentences

_QUESTION = re.compile(r"Confirm (?P<specifics>.+?): \u201c(?P<statement>.+)\u201d", re.DOTALL)
_HEDGED = re.compile(
    r"\?|\[(?:TK|assumption)|\b(?:maybe|perhaps|might|could"
    r"|probably|possibly|guess|think|not sure|what if|idea)\b",
    re.IGNORECASE,
)


def marked(text: str, given: Sequence[str]) -> str:
    """The model's text, with a marker after each sentence that has such a claim."""
    # Blanked, a marker keeps every position, and is not taken for a claim itself.
    for claim in reversed(unsupported(MARKER.sub(lambda found: " " * len(found[0]), text), given)):
        if not text.startswith(marker := f" [TK: confirm {_listed(claim.specifics)}]", claim.end):
            text = text[: claim.end] + marker + text[claim.end :]
    return text


def questions(text: str, given: Sequence[str]) -> list[str]:
    plain = MARKER.sub("", text)
    asked = [
        f"Confirm {_listed(claim.specifics)}: \u201c{' '.join(plain[claim.start : claim.end].split())}\u201d"
        for claim in unsupported(plain, given)
    ]
    # The model's own doubts are questions too.
    own = [doubt for doubt in re.findall(r"\[TK:? ?([^\]\n]+)\]", text) if not _is_ours(doubt, asked)]
    return list(dict.fromkeys([*asked, *(doubt[0].upper() + doubt[1:] for doubt in own)]))


def grounded(pad: Pad, given: Sequence[str]) -> Pad:
    """The whole body is checked, so a question goes when its claim does, or once the user gives it."""
    known = [*given, *pad.sources]
    asked, body = questions(MARKER.sub("", pad.body), known), pad.body
    for stale in (
        found for one in pad.open_questions if one not in asked and (found := _QUESTION.fullmatch(one))
    ):
        if not any(one.startswith(f"Confirm {stale['specifics']}:") for one in asked):
            body = body.replace(f" [TK: confirm {stale['specifics']}]", "")
    asked = questions(body, known)
    kept = [one for one in pad.open_questions if one in asked or not _QUESTION.fullmatch(one)]
    return replace(pad, body=body, open_questions=kept).with_questions(asked)


def confirmed(pad: Pad, question: str, answer: str | None) -> Pad:
    """The question becomes a source: the user's answer, or else the statement that it asks about."""
    if question not in pad.open_questions:
        raise InputError("That question is no longer open.")
    found, body = _QUESTION.fullmatch(question), pad.body
    fact = " ".join((answer or "").split()) or (found["statement"] if found else question)
    if not found:
        body = re.sub(rf"(?i) ?\[TK:? ?{re.escape(question)}\]", "", body)
    still_open = pad.open_questions if found else [one for one in pad.open_questions if one != question]
    return replace(pad, body=body, open_questions=still_open).with_sources([fact])


def typed(before: str, after: str) -> str:
    """The specifics that a hand edit brought. Mending a word beside a model's figure does not confirm it."""
    new = unsupported(plain := MARKER.sub("", after), [MARKER.sub("", before)])
    return "\n".join(
        plain[claim.start : claim.end]
        if not unsupported(plain[claim.start : claim.end], claim.specifics)
        else f"It has {', '.join(claim.specifics)}."
        for claim in new
    )


def facts_in(note: str) -> list[str]:
    """The user's own sentences that state something specific, with no doubt about it."""
    return [one for one in sentences(note) if not _HEDGED.search(one) and unsupported(one, [])]


def _is_ours(doubt: str, asked: list[str]) -> bool:
    return any(one.casefold().startswith(f"{doubt}:".casefold()) for one in asked)


def _listed(specifics: Sequence[str]) -> str:
    return ", ".join(re.sub(r"[\[\]:]", " ", " ".join(one.split()))[:60].strip() for one in specifics)
