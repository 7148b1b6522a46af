"""Picks out the words that differ in a diff's long lines, such as a description in a JSON file."""

import re
from itertools import groupby, pairwise

from hardwon.ledger import hunks

# A stretch of a line, and whether it is what changed.
Piece = tuple[str, bool]
_LONG, _LONGEST, _CONTEXT = 160, 20_000, 50


def pieces_of(lines: list[str]) -> list[list[Piece]]:
    """For each line of a unified diff. A removed line is compared with the one that is added in its place."""
    found = [[(line, False)] for line in lines]
    runs = [list(run) for _, run in groupby(range(len(lines)), lambda number: lines[number][:1])]
    for removed, added in pairwise(runs):
        if (lines[removed[0]][:1], lines[added[0]][:1]) != ("-", "+"):
            continue
        for old, new in zip(removed, added, strict=False):
            if _LONG < max(len(lines[old]), len(lines[new])) <= _LONGEST:
                before, after = (re.findall(r"\\.|\w+|\s+|.", lines[one][1:]) for one in (old, new))
                changed = hunks.between(before, after)
                found[old] = [("-", False), *_pieces(before, changed)]
                found[new] = [("+", False), *_pieces(after, hunks.reversed_hunks(changed))]
    return found


def _pieces(words: list[str], changed: list[hunks.Hunk]) -> list[Piece]:
    pieces, position = [], 0
    for hunk in changed:
        pieces += [(_shortened("".join(words[position : hunk.start])), False), ("".join(hunk.old), True)]
        position = hunk.end
    return [*pieces, (_shortened("".join(words[position:])), False)]


def _shortened(same: str) -> str:
    return same if len(same) <= 3 * _CONTEXT else f"{same[:_CONTEXT]} … {same[-_CONTEXT:]}"
