"""What the user decides about a place in the pad: to confirm, correct or reject it, or pick a wording."""

import hashlib
import re
from dataclasses import replace

from hardwon.errors import InputError
from hardwon.scratchpad import grounding, markers, statements
from hardwon.scratchpad.claims import sentences
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.merging import merged
from hardwon.scratchpad.pad import Claim, Collision, Pad, Span, blanked, find
from hardwon.scratchpad.statements import DISPUTES, Correction, found_in

_AGREES = re.compile(r"(?:(?:yes|yep|ok|okay|true|right|correct|confirmed|that is|that's)\b\W*+)+", re.I)
_FEWEST_WORDS_OF_A_SENTENCE = 3
_CLOSED = "That question is no longer open."


def answered(pad: Pad, question: str, answer: str | None, evidence: Evidence) -> Pad:
    """With no answer, the statement that is asked about becomes a source. An answer corrects it."""
    if question not in pad.open_questions:
        raise InputError(_CLOSED)
    answer = " ".join((answer or "").split())
    if claim := claim_of(pad, question):
        if agreement := _AGREES.match(answer):
            rest = answer[agreement.end() :]
            answer = rest if not rest or agreement[0].rstrip()[-1] in ",.!" else answer
        return _corrected(pad, claim, answer, evidence) if answer else confirmed(pad, claim, evidence)
    if not answer:
        raise InputError("That question states nothing that could be confirmed. Give its answer.")
    plain = grounding.read(pad, pad.body)[0]
    if place := markers.own_doubts(plain).get(question):
        return _filled(pad, plain, place, question, answer, evidence)
    fact = answer if _is_whole(answer) else f"{question} {answer}"
    return with_facts(replace(pad, fixes=[one for one in pad.fixes if one != question]), [fact], evidence)


def claim_of(pad: Pad, question: str) -> Claim | None:
    return next((one for one in pad.claims if one.question == question), None)


def confirmed(pad: Pad, claim: Claim, evidence: Evidence) -> Pad:
    own = Claim(claim.text, is_users=True, gives=(claim.statement,), sources=(claim.statement,))
    claims = [own if one.question == claim.question else one for one in pad.claims]
    pad = replace(pad, body=grounding.read(pad, pad.body)[0], claims=claims)
    # To confirm a superseded fact is to say that both hold.
    return grounding.settled(grounding.stated(pad, [] if claim.is_superseded else own.sources), evidence)


def with_facts(pad: Pad, facts: list[str], evidence: Evidence) -> Pad:
    pad = replace(pad, facts=list(dict.fromkeys([*pad.facts, *facts])))
    return grounding.settled(grounding.stated(pad, facts), evidence)


def dropped(pad: Pad, text: str, evidence: Evidence) -> Pad:
    """A source stops being one, and its sentence stays. An editor's question goes."""
    claims = [replace(one, gives=(), sources=()) if text in one.sources else one for one in pad.claims]
    facts, fixes = ([one for one in texts if one != text] for texts in (pad.facts, pad.fixes))
    return grounding.settled(replace(pad, claims=claims, facts=facts, fixes=fixes), evidence)


def rejected(pad: Pad, question: str, evidence: Evidence) -> Pad:
    """The sentence that is asked about is taken out."""
    if not (claim := claim_of(pad, question)):
        raise InputError(_CLOSED)
    plain, places = _places(pad, claim)
    for place in reversed(places):
        plain = cut(plain, place)
    return grounding.edited(_without(pad, claim), plain, evidence)


def meant_by(pad: Pad, note: str) -> Claim | None:
    """The claim that a note corrects, if the note says no more than that one of its values is another."""
    if len(sentences(note)) > 2 or not (told := Correction.read(note)).is_said_to_correct:
        return None
    stated = [one for one in pad.claims if (one.sources or one.doubts) and not one.is_superseded]
    fits = [one for one in stated if statements.corrected(one.text, told)]
    meant = [one for one in fits if one.sources] or fits
    if len(set(meant)) == 1:
        return meant[0]
    # "Actually it is $15" is about what was said last.
    return stated[-1] if fits[-1:] == stated[-1:] != [] and not statements.names_a_thing(told.text) else None


def corrected_by(pad: Pad, note: str, evidence: Evidence) -> Pad:
    claim, told = meant_by(pad, note), Correction.read(note)
    text = claim and statements.corrected(claim.text, told)
    return _rewritten(pad, claim, text, told.text, evidence) if claim and text else pad


def replaced(pad: Pad, old: str, new: str, evidence: Evidence) -> Pad:
    """As a hand edit of the one place, or else the one source, that has the old words."""
    plain, found = grounding.read(pad, pad.body)
    places = find(old, blanked(plain))
    if len(places) > 1:
        sources = [one for one, claim in zip(found, pad.claims, strict=True) if claim.sources]
        places = [place for place in places if any(one.start <= place[0] < one.end for one in sources)]
    if len(places) != 1:
        return pad
    return grounding.edited(pad, plain[: places[0][0]] + new + plain[places[0][1] :], evidence)


def merged_edit(pad: Pad, body: str, was: str, evidence: Evidence) -> Pad:
    """A hand edit of a body that `was` that. Where the pad has changed in the same place, both are kept."""
    edit = hashlib.sha256(f"{was}\0{body}".encode()).hexdigest()[:16]
    if was == pad.body:
        changed = grounding.edited(pad, body, evidence)
    else:
        changed = pad if edit == pad.last_edit else _merged(pad, body, was, evidence)
    return pad if changed == pad else replace(changed, last_edit=edit)


def _merged(pad: Pad, body: str, was: str, evidence: Evidence) -> Pad:
    merge = merged(was, body, pad.body)
    known = markers.listings(was, pad.body)
    collisions = [
        Collision(markers.read(one.mine, known)[0], markers.read(one.theirs, known)[0])
        for one in merge.collisions
    ]
    # What was in doubt where she edited stays so, even if that sentence has since gone from the pad.
    untouched = {one.text for one in markers.read(body, known)[1]}
    doubts = [doubt for one in markers.read(was)[1] if one.text not in untouched for doubt in one.listed]
    for marker in markers.listings(was):
        merge.mine_first = merge.mine_first.replace(marker, "")
    pad = grounding.edited(pad, merge.mine_first, evidence, doubts=doubts)
    if not collisions:
        return pad
    return grounding.written(replace(pad, collisions=[*pad.collisions, *collisions]), merge.both, evidence)


def chosen(pad: Pad, collision: Collision, keep: str, evidence: Evidence) -> Pad:
    """`keep` is "mine", "theirs" or "both"."""
    if collision not in pad.collisions:
        raise InputError("That choice is no longer open.")
    plain = grounding.read(pad, pad.body)[0]
    mine, theirs = re.escape(collision.mine), re.escape(collision.theirs)
    if keep != "both" and (unwanted := collision.theirs if keep == "mine" else collision.mine):
        if collision.mine and collision.theirs and (pair := re.search(rf"{mine}\s+{theirs}", plain)):
            wanted = collision.mine if keep == "mine" else collision.theirs
            plain = plain[: pair.start()] + wanted + plain[pair.end() :]
        else:
            start = plain.rindex(unwanted)
            plain = cut(plain, (start, start + len(unwanted)))
    left = [one for one in pad.collisions if one != collision]
    return grounding.edited(replace(pad, collisions=left), plain, evidence)


def cut(plain: str, place: Span) -> str:
    """Without that stretch, and without its line if only a list's mark is left there."""
    before, after = plain[: place[0]], plain[place[1] :].lstrip(" ")
    opening = before.rpartition("\n")[2]
    if after[:1] not in ("", "\n"):
        return before + after
    if re.search(r"[^\W\d]", blanked(opening)):
        return before.rstrip(" ") + after
    before = before.removesuffix(opening)
    gap = max(before[len(before.rstrip("\n")) :], after[: len(after) - len(after.lstrip("\n"))], key=len)
    return (before.rstrip("\n") + gap + after.lstrip("\n")).strip("\n")


def _corrected(pad: Pad, claim: Claim, answer: str, evidence: Evidence) -> Pad:
    told = Correction.read(answer)
    repeated = found_in(told.text, claim.doubts)
    is_denial = DISPUTES.search(told.text) and not DISPUTES.search(claim.text)
    only_denies = told.denied and not _is_whole(told.text) and not statements.is_a_specific(told.text)
    if not told.text or only_denies or (is_denial and (repeated or not _is_whole(told.text))):
        raise InputError("To reject a claim, remove it from the pad, or answer with only what is true.")
    if text := statements.corrected(claim.text, told, claim.doubts):
        return _rewritten(pad, claim, text, told.text, evidence)
    if repeated and statements.restates(claim.text, told.text):
        return _rewritten(pad, claim, claim.text, told.text, evidence)
    if not _is_whole(told.text):
        raise InputError(
            f'It is not plain what "{answer:.40}" should replace. Answer with the whole sentence.'
        )
    text = statements.in_place_of(claim.statement, told.text)
    return _rewritten(pad, claim, text, text, evidence)


def _rewritten(pad: Pad, claim: Claim, text: str, said: str, evidence: Evidence) -> Pad:
    """The claim's sentence becomes this. Its doubts stay, but for those that the user has `said`."""
    plain, places = _places(pad, claim)
    left = [one for one in claim.doubts if not found_in(said, [one])]
    for start, end in reversed(places):
        plain = plain[:start] + text + plain[end:]
    changed = grounding.edited(_without(pad, claim), plain, evidence, "fact", left)
    now = Claim(text).statement
    return (
        grounding.replacing(changed, dict.fromkeys(claim.sources, now)) if now in changed.sources else changed
    )


def _filled(pad: Pad, plain: str, place: Span, question: str, answer: str, evidence: Evidence) -> Pad:
    """The answer takes the place of a writer's own "[TK: ...]"."""
    before, after = plain[: place[0]], plain[place[1] :]
    is_in_a_sentence = not re.search(r"(?:^|\n|[.!?]) *$", before)
    if is_in_a_sentence and not _is_whole(answer):
        return grounding.edited(pad, before + answer + after, evidence, "fact")
    if not is_in_a_sentence and _is_whole(answer):
        return grounding.edited(pad, before + statements.in_place_of(".", answer) + after, evidence, "fact")
    fact = answer if _is_whole(answer) else f"{question.removeprefix('Confirm ')}: {answer}"
    return with_facts(grounding.edited(pad, before.rstrip(" ") + after, evidence), [fact], evidence)


def _places(pad: Pad, claim: Claim) -> tuple[str, list[Span]]:
    plain, found = grounding.read(pad, pad.body)
    return plain, [(one.start, one.end) for one, own in zip(found, pad.claims, strict=True) if own == claim]


def _without(pad: Pad, claim: Claim) -> Pad:
    return replace(pad, claims=[one for one in pad.claims if one != claim])


def _is_whole(answer: str) -> bool:
    return len(answer.split()) >= _FEWEST_WORDS_OF_A_SENTENCE and statements.names_a_thing(answer)
