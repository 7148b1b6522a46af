"""Carries each sentence's standing through a change of the pad, and marks what the user never gave.

Every change of a body goes through `noted`, `edited` or `written`, which differ in whose the new words are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hardwon.scratchpad import following, markers, statements
from hardwon.scratchpad.claims import unsupported, without_echoes
from hardwon.scratchpad.markers import Sentence
from hardwon.scratchpad.pad import Claim, Pad, blanked, title_from
from hardwon.scratchpad.statements import DISPUTES, HEDGED, found_in, new_in
from hardwon.scratchpad.topics import terms

_MOST_REPLACED = 200
# Why the user wrote something. A "fact" is a source even with no specific in it, and "material" is
# brought along with a request, to be worked on.
Purpose = Literal["note", "fact", "material"]


@dataclass(frozen=True)
class Evidence:
    """What bears on a pad from outside it."""

    # The user's word: the memory, and for a tab the pad's own support.
    given: Sequence[str] = ()
    # What a model has put before the user elsewhere, in tabs and choices.
    shown: Sequence[str] = ()


def vouched(message: str, pad: Pad, evidence: Evidence) -> str:
    """The message, less the unverified specifics that it only points at."""
    shown = [*(one.statement for one in pad.claims if one.doubts), *evidence.shown]
    return without_echoes(message, "\n".join(shown), [*evidence.given, *pad.support])


def noted(pad: Pad, note: str, evidence: Evidence, purpose: Purpose = "note") -> Pad:
    """The note goes at the end, as the user's word."""
    return edited(pad, pad.followed_by(note), evidence, purpose)


def edited(
    pad: Pad, body: str, evidence: Evidence, purpose: Purpose = "note", doubts: Sequence[str] = ()
) -> Pad:
    """The user has made this of the body. `doubts` are unverified specifics that may be in what changed."""
    plain, sentences = read(pad, body)
    old, new = [one.text for one in pad.claims], [one.text for one in sentences]
    same = following.unchanged(old, new)
    places = same | following.edited(old, new, same)
    now_at = {place: new[index] for index, place in places.items()}
    # A doubt that has left its sentence may have gone along into another.
    adrift = [
        doubt
        for index, one in enumerate(pad.claims)
        for doubt in one.doubts
        if not found_in(now_at.get(index, ""), [doubt])
    ]
    adrift += doubts
    claims, replaced, news = list[Claim](), dict[str, str](), list[str]()
    for index, sentence in enumerate(sentences):
        before = pad.claims[places[index]] if index in places else None
        if before and index in same and (before.doubts or not sentence.listed):
            claims.append(before)
            continue
        claim = _typed(sentence, before, adrift, purpose, lambda text: vouched(text, pad, evidence))
        claims.append(claim)
        news += claim.sources
        replaced |= {fact: now for now in claim.sources for fact in (before.sources if before else ())}
    return settled(stated(_with(pad, plain, claims, replaced), news), evidence)


def written(pad: Pad, body: str, evidence: Evidence, request: str = "") -> Pad:
    """A model has made this of the body. The `request` is the user's word for this text alone."""
    plain, sentences = read(pad, body)
    same = following.unchanged([one.text for one in pad.claims], [one.text for one in sentences])
    gone = [pad.claims[index] for index in sorted(set(range(len(pad.claims))) - set(same.values()))]
    support, text = [*evidence.given, *pad.support], blanked(plain)
    lacking = {one.start: one.specifics for one in unsupported(text, support)}
    # A rewording may give a figure another subject, and it is still the one that was there.
    allowed = [vouched(request, pad, evidence), *(text for one in gone for text in one.gives)]
    invented = {one.start: one.specifics for one in unsupported(text, support, allowed)}
    claims, replaced, news = list[Claim](), dict[str, str](), list[str]()
    for index, sentence in enumerate(sentences):
        if index in same:
            claims.append(pad.claims[same[index]])
            continue
        doubts = [
            *invented.get(sentence.start, ()),
            *sentence.listed,
            *(d for one in gone for d in one.invented),
        ]
        own = _distinct(found_in(sentence.text, doubts))
        brought = [one for one in lacking.get(sentence.start, ()) if not found_in(one, own)]
        claim = _reworded(sentence, own, brought, gone)
        claims.append(claim)
        for one in gone:
            if claim.statement in claim.sources and terms(one.text) & terms(claim.text):
                replaced |= dict.fromkeys(one.sources, claim.statement)
                news.append(claim.statement)
    return settled(stated(_with(pad, plain, claims, replaced), news), evidence)


def stated(pad: Pad, news: Sequence[str]) -> Pad:
    """The user's latest word: each fact confirms the claims that it restates, and supersedes others."""
    claims, facts, replaced, fresh = list(pad.claims), list(pad.facts), dict[str, str](), set(news)
    doubted = [index for index, one in enumerate(claims) if one.invented and not one.is_users]
    earlier = [
        index for index, one in enumerate(claims) if news and one.sources and fresh.isdisjoint(one.sources)
    ]
    texts, about = [claims[index].text for index in earlier], dict[frozenset[str], list[int]]()
    for index, text in zip(earlier, texts, strict=True):
        for subject in statements.subjects(text):
            about.setdefault(subject, []).append(index)
    for fact in news:
        for index in doubted:
            if statements.restates(fact, claims[index].text):
                claims[index] = replace(claims[index], invented=(), is_superseded=False)
        alike = {index for subject in statements.subjects(fact) for index in about.get(subject, ())}
        figures = {index: statements.outdated(claims[index].text, fact) for index in alike}
        if not any(figures.values()) and (meant := statements.gainsaid(texts, fact)):
            figures = {earlier[meant[0]]: meant[1]}
        for index, figure in figures.items():
            if figure:
                replaced |= dict.fromkeys(claims[index].sources, fact)
                claims[index] = Claim(
                    claims[index].text, is_users=True, invented=(figure,), is_superseded=True
                )
        outdated = [one for one in facts if one not in fresh and statements.outdated(one, fact)]
        facts = [one for one in facts if one not in outdated]
        replaced |= dict.fromkeys(outdated, fact)
    return replace(_with(pad, pad.body, claims, replaced), facts=facts)


def settled(pad: Pad, evidence: Evidence) -> Pad:
    """The pad with the markers, sources and open questions that its claims call for."""
    plain, sentences = read(pad, pad.body)
    lacking = {
        one.start: one.specifics for one in unsupported(blanked(plain), [*evidence.given, *pad.support])
    }
    same = following.unchanged([one.text for one in pad.claims], [one.text for one in sentences])
    claims, pieces, taken = [], [], 0
    for index, sentence in enumerate(sentences):
        claim = pad.claims[same[index]] if index in same else Claim(sentence.text)
        unbacked = () if claim.is_users else lacking.get(sentence.start, ())
        # What was given at this very place holds here, whatever the sentence has made its subject.
        doubts = [*claim.invented, *(one for one in unbacked if not found_in("\n".join(claim.gives), [one]))]
        claims.append(claim := replace(claim, doubts=_distinct(doubts)))
        pieces += [plain[taken : sentence.end], claim.marker]
        taken = sentence.end
    asked = [*(one.question for one in claims if one.question), *markers.own_doubts(plain), *pad.fixes]
    # Questions keep their order, since they are confirmed by number.
    earlier = {question: number for number, question in enumerate(pad.open_questions)}
    pad = replace(pad, body="".join([*pieces, plain[taken:]]), claims=claims)
    return replace(
        pad,
        title=_current_title(pad),
        sources=pad.current_facts,
        open_questions=sorted(dict.fromkeys(asked), key=lambda one: earlier.get(one, len(earlier))),
        collisions=[one for one in pad.collisions if one.mine in plain and one.theirs in plain],
    )


def replacing(pad: Pad, replaced: dict[str, str]) -> Pad:
    chained = {was: replaced.get(now, now) for was, now in pad.replaced.items()} | replaced
    kept = [(was, now) for was, now in chained.items() if was != now]
    return replace(pad, replaced=dict(kept[-_MOST_REPLACED:]))


def read(pad: Pad, body: str) -> tuple[str, list[Sentence]]:
    return markers.read(body, {one.marker for one in pad.claims})


def _current_title(pad: Pad) -> str:
    """A title that was taken from a fact follows that fact."""
    facts = pad.current_facts
    followed = (now for was, now in pad.replaced.items() if title_from(was) == pad.title and was not in facts)
    return title_from(next(followed, "")) or pad.title


def _typed(
    sentence: Sentence, before: Claim | None, adrift: list[str], purpose: Purpose, vouch: Callable[[str], str]
) -> Claim:
    """Mending a word beside a model's figure does not confirm the figure. Typing another one gives that."""
    text, was = sentence.text, before.text if before else ""
    typed = new_in(text, was)
    # The marker of an old doubt may have been edited along with its figure.
    carried = before.doubts if before and before.doubts else sentence.listed
    doubts = _distinct(
        [*found_in(text, carried), *found_in(text, [d for d in adrift if not found_in(was, [d])])]
    )
    is_users = purpose == "fact" or not before or before.is_users or bool(before.sources)
    if not is_users and before and (doubts or not typed):
        gives = [statements.only(text, typed)] if typed else []
        gives += [one for one in before.gives if not new_in(one, text)]
        return Claim(text, gives=tuple(gives), invented=doubts)
    if doubts:
        is_superseded = bool(before and before.is_superseded)
        gives = [] if is_superseded else [statements.without(text, doubts)]
        return Claim(text, is_users=True, gives=tuple(gives), invented=doubts, is_superseded=is_superseded)
    claim, is_hedged = Claim(text, is_users=True), sentence.is_flagged or bool(HEDGED.search(text))
    # To quote, doubt or deny one of the model's claims does not give it.
    only_points = is_hedged or purpose == "material" or DISPUTES.search(text)
    gives_it = vouch(claim.statement) if only_points else claim.statement
    is_source = purpose == "fact" or bool(before and before.sources) or statements.is_specific(text)
    is_source &= not is_hedged and gives_it == claim.statement
    return replace(claim, gives=(gives_it,), sources=(claim.statement,) if is_source else ())


def _reworded(sentence: Sentence, invented: tuple[str, ...], brought: list[str], gone: list[Claim]) -> Claim:
    """A model's sentence takes over the facts that it still has. The request gave what it has `brought`."""
    text = sentence.text
    gives = [statements.only(text, brought)] if brought else []
    sources, is_heir = list[str](), False
    for one in (one for one in gone if one.gives and terms(one.text) & terms(text)):
        lost = new_in(one.text, text)
        has_some = lost != new_in(one.text, "")
        if has_some or not lost:
            gives += [statements.without(given, lost) for given in one.gives]
            sources += [] if lost else one.sources
        is_heir |= bool(one.sources and lost and (has_some or brought))
    is_superseded = any(one.is_superseded and found_in(text, one.invented) for one in gone)
    claim = Claim(text, gives=tuple(gives), invented=invented, is_superseded=is_superseded)
    if is_heir and not invented and not sentence.is_flagged and not HEDGED.search(text):
        # Her words for the fact no longer hold whole, so the sentence itself is the fact.
        return replace(claim, gives=(claim.statement,), sources=(claim.statement,))
    return replace(claim, sources=tuple(sources))


def _with(pad: Pad, body: str, claims: list[Claim], replaced: dict[str, str]) -> Pad:
    return replacing(replace(pad, body=body, claims=claims), replaced)


def _distinct(specifics: Sequence[str]) -> tuple[str, ...]:
    """Without one that is part of another: "35%" beside "35% Acme"."""
    each = dict.fromkeys(specifics)
    return tuple(one for one in each if not any(f" {one} " in f" {other} " for other in each if other != one))
