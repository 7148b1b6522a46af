"""Follows each piece of a text through an edit."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

# Of 100. Below it, a piece is taken for a new one, and not for an old one that was edited.
_ALIKE = 50


@dataclass(frozen=True)
class Hunk:
    """`old[start:end]` became `new`."""

    start: int
    end: int
    new: tuple[str, ...]


def unchanged(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each new piece that was there before, in its place or elsewhere, the index that it had."""
    blocks = Indel.opcodes(old, new).as_matching_blocks()
    found = {block.b + step: block.a + step for block in blocks for step in range(block.size)}
    left: dict[str, list[int]] = {}
    for index in sorted(set(range(len(old))) - set(found.values()), reverse=True):
        left.setdefault(old[index], []).append(index)
    for index, piece in enumerate(new):
        if index not in found and left.get(piece):
            found[index] = left[piece].pop()
    return found


def edited(old: Sequence[str], new: Sequence[str], settled: dict[int, int]) -> dict[int, int]:
    """For the pieces that are not `settled`, the old one that each is most like."""
    left = {index: old[index] for index in sorted(set(range(len(old))) - set(settled.values()))}
    likenesses = sorted(
        (-score, index, was)
        for index, piece in enumerate(new)
        if index not in settled
        for _, score, was in process.extract(piece, left, scorer=fuzz.ratio, score_cutoff=_ALIKE)
    )
    found: dict[int, int] = {}
    for _, index, was in likenesses:
        if index not in found and left.pop(was, None) is not None:
            found[index] = was
    return found


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    found: list[Hunk] = []
    for one in Indel.opcodes(old, new):
        if one.tag != "equal":
            before = found.pop() if found and found[-1].end == one.src_start else Hunk(one.src_start, 0, ())
            found.append(Hunk(before.start, one.src_end, (*before.new, *new[one.dest_start : one.dest_end])))
    return found


def piece_by_piece(old: Sequence[str], hunk: Hunk) -> list[Hunk]:
    """The hunk as small ones, each of which changes, drops or adds whole pieces at one place."""
    pairs = sorted(edited(old[hunk.start : hunk.end], hunk.new, {}).items())
    found, start, taken = [], hunk.start, 0
    for index, was in [*pairs, (len(hunk.new), hunk.end - hunk.start)]:
        if (place := hunk.start + was) < start:
            continue
        between = hunk.new[taken:index]
        found += [Hunk(at, at + 1, between[at - start : at - start + 1]) for at in range(start, place)]
        if added := between[place - start :]:
            found.append(Hunk(place, place, added))
        if place < hunk.end:
            found.append(Hunk(place, place + 1, (hunk.new[index],)))
        start, taken = place + 1, index + 1
    return found
