"""Reads a body as its sentences, apart from the markers that code puts after them."""

import re
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass

from hardwon.scratchpad.claims import spans
from hardwon.scratchpad.pad import ASSUMPTION, SUPERSEDED, blanked, find
from hardwon.scratchpad.statements import is_a_specific

_LISTING = re.compile(rf" ?(?:\[TK: confirm (?P<listed>[^\][\n]++)\]|{re.escape(SUPERSEDED)})")
_OWN_DOUBT = re.compile(r"\[TK\b:? *+([^\][\n]++)\]")


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    text: str
    # The specifics in a marker that came with it.
    listed: tuple[str, ...]
    # It has "[assumption]" before it, or its writer's own "[TK]" after it.
    is_flagged: bool


def read(body: str, known: Collection[str] = ()) -> tuple[str, list[Sentence]]:
    """The body without those markers, and its sentences. `known` markers are code's, wherever they are."""
    plain, taken, removed = "", 0, list[tuple[int, list[str]]]()
    for found in _LISTING.finditer(body):
        if f" {found[0].lstrip()}" in known or _is_codes(found):
            plain, taken = plain + body[taken : found.start()], found.end()
            removed.append((len(plain), _listed(found)))
    plain += body[taken:]
    places = spans(blanked(plain))
    lists: dict[int, list[str]] = {}
    for position, listed in removed:
        lists.setdefault(bisect_left(places, (position, 0)) - 1, []).extend(listed)
    return plain, [
        Sentence(
            start,
            end,
            plain[start:end],
            tuple(lists.get(index, ())),
            plain.endswith(f"{ASSUMPTION} ", 0, start)
            or plain.startswith((" [TK", "[TK", f" {ASSUMPTION}"), end),
        )
        for index, (start, end) in enumerate(places)
    ]


def listings(*bodies: str) -> set[str]:
    """The markers in these bodies that list specifics."""
    return {
        f" {found[0].lstrip()}" for body in bodies for found in _LISTING.finditer(body) if _is_codes(found)
    }


def own_doubts(plain: str) -> dict[str, tuple[int, int]]:
    """Each "[TK: ...]" that a writer put in, as a question, with its place."""
    return {found[1][0].upper() + found[1][1:]: found.span() for found in _OWN_DOUBT.finditer(plain)}


def _listed(marker: re.Match[str]) -> list[str]:
    return marker["listed"].split(", ") if marker["listed"] else []


def _is_codes(marker: re.Match[str]) -> bool:
    """It lists specifics of its line, as "[TK: confirm the price]" does not."""
    line = blanked(marker.string[max(0, marker.start() - 2000) : marker.start()].rpartition("\n")[2])
    return all(find(one, line) and is_a_specific(one) for one in _listed(marker))
