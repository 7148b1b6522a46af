"""Turns each specific claim that the user never gave into a marker and an open question."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hardwon.errors import InputError
from hardwon.scratchpad.claims import sentences, unsupported, without_echoes
from hardwon.scratchpad.pad import MARKER, Pad

_QUESTION = re.compile(r"Confirm (?P<specifics>.+?): \u201c(?P<statement>.+)\u201d", re.DOTALL)
_HEDGED = re.compile(
    r"\?|\[(?:TK|assumption)|\b(?:maybe|perhaps|might|could"
    r"|probably|possibly|guess|think|not sure|what if|idea)\b",
    re.IGNORECASE,
)
_DISPUTES = re.compile(
    r"n['\u2019]t\b|\b(?:not|no|never|wrong|false|untrue|incorrect|made (?:\w+ )?up|invented"
    r"|remove|delete|drop|check|verify|doubt)\b",
    re.IGNORECASE,
)
_AGREES = re.compile(
    r"(?:(?:yes|yep|ok|okay|true|right|correct|confirmed|that is|that's)\W*+)+", re.IGNORECASE
)


def vouched(message: str, shown: str, given: Sequence[str], *, is_note: bool) -> str:
    """The part of a message that counts as the user's word. `shown` is what the model has put before them.

    A note that states one of the model's claims confirms it. To point at it, doubt it or deny it does not.
    """
    plain = MARKER.sub("", shown)
    if (cut := without_echoes(message, plain, given)) == message or not is_note:
        return cut
    stated = [one for one in sentences(message) if not _HEDGED.search(one) and not _DISPUTES.search(one)]
    # A marker may follow a pasted sentence, which is then still in doubt.
    return "\n".join([cut, *(one for one in stated if not re.search(rf"{re.escape(one)} ?\[TK", message))])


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
    own = [doubt for doubt in re.findall(r"\[TK\b:? *+([^\][\n]++)\]", text) if not _is_ours(doubt, asked)]
    return list(dict.fromkeys([*asked, *(doubt[0].upper() + doubt[1:] for doubt in own)]))


def grounded(pad: Pad, given: Sequence[str]) -> Pad:
    """The whole body is checked, so a question goes when its claim does, or once the user gives it."""
    known = [*given, *pad.sources]
    asked, body = questions(MARKER.sub("", pad.body), known), pad.body
    open_now = {
        found["statement"]: found["specifics"] for one in asked if (found := _QUESTION.fullmatch(one))
    }
    for stale in (found for one in pad.open_questions if (found := _QUESTION.fullmatch(one))):
        if stale["specifics"] not in open_now.values():
            # Where only some of its specifics were given, the marker names the others.
            left = open_now.get(stale["statement"])
            body = body.replace(
                f" [TK: confirm {stale['specifics']}]", f" [TK: confirm {left}]" if left else ""
            )
    asked = questions(body, known)
    kept = [one for one in pad.open_questions if one in asked or not _QUESTION.fullmatch(one)]
    return replace(pad, body=body, open_questions=kept).with_questions(asked)


def confirmed(pad: Pad, question: str, answer: str | None) -> Pad:
    """The question becomes a source: the user's answer, or else the statement that it asks about."""
    if question not in pad.open_questions:
        raise InputError("That question is no longer open.")
    found, body = _QUESTION.fullmatch(question), pad.body
    answer = " ".join((answer or "").split())
    if found and _AGREES.fullmatch(answer):
        answer = ""
    is_denial = found and _DISPUTES.search(answer) and not _DISPUTES.search(question)
    # As a source, a denial that repeats the claim would support it.
    if (
        found
        and is_denial
        and (" " not in answer or without_echoes(answer, found["statement"], pad.sources) != answer)
    ):
        raise InputError("To reject a claim, edit it out of the pad, or answer with only what is true.")
    fact = answer or (found["statement"] if found else question)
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


def facts_in(note: str, given: Sequence[str]) -> list[str]:
    """The note's sentences that state something specific, with no doubt about it, on the user's own word."""
    doubted = {note[claim.start : claim.end] for claim in unsupported(note, given)}
    return [
        one
        for one in sentences(note)
        if one not in doubted and not _HEDGED.search(one) and unsupported(one, [])
    ]


def _is_ours(doubt: str, asked: list[str]) -> bool:
    return any(one.casefold().startswith(f"{doubt}:".casefold()) for one in asked)


def _listed(specifics: Sequence[str]) -> str:
    return ", ".join(re.sub(r"[\[\]]|: ", " ", " ".join(one.split()))[:60].strip() for one in specifics)
