"""Merges a hand edit with what changed the pad meanwhile: line by line, and within a line by sentences."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from hardwon.scratchpad.following import Hunk, hunks, piece_by_piece
from hardwon.scratchpad.pad import Collision

# Each piece begins with the gap before it, so it can stand anywhere.
_LINE = re.compile(r"\n++[^\n]*+")
_SENTENCE = re.compile(r"(?s).+?(?:(?<=[.!?])(?: \[TK[^\][\n]*+\])*+(?= )|$)")
_OUR_MARKER = re.compile(r" \[TK: (?:superseded|confirm [^\][\n]*+)\]")


@dataclass
class Merge:
    """`mine_first` has only the edit's wording where the two collide, and `both` has both."""

    mine_first: str = ""
    both: str = ""
    collisions: list[Collision] = field(default_factory=list)

    def add(self, text: str) -> None:
        self.mine_first += text
        self.both += text


def merged(base: str, mine: str, theirs: str) -> Merge:
    merge = Merge()
    old, *sides = (_LINE.findall(f"\n\n{text}".rstrip("\n")) for text in (base, mine, theirs))
    _merge(merge, old, [_changed_lines(old, new) for new in sides], _within_a_line)
    return Merge(merge.mine_first.lstrip("\n"), merge.both.lstrip("\n"), merge.collisions)


def _changed_lines(old: list[str], new: list[str]) -> list[Hunk]:
    """Lines are matched without their gaps, which change whenever a neighbour comes or goes."""
    old_lines, new_lines = ([one.lstrip("\n") for one in lines] for lines in (old, new))
    small = [piece for one in hunks(old_lines, new_lines) for piece in piece_by_piece(old_lines, one)]
    found, coming, done = [], iter(new), 0
    for one in [*small, Hunk(len(old), len(old), ())]:
        kept = [(at, next(coming)) for at in range(done, one.start)]
        found += [Hunk(at, at + 1, (line,)) for at, line in kept if line != old[at]]
        if one.new or one.start < one.end:
            found.append(Hunk(one.start, one.end, tuple(next(coming) for _ in one.new)))
        done = one.end
    return found


def _within_a_line(merge: Merge, base: str, mine: str, theirs: str) -> None:
    if not (mine and theirs):
        if _words(base) not in (_words(mine), _words(theirs)):
            _keep_both(merge, base, mine, theirs)
        return
    gaps = [text.removesuffix(text.lstrip("\n")) for text in (base, mine, theirs)]
    merge.add(gaps[2] if gaps[1] == gaps[0] else gaps[1])
    old, *sides = (_SENTENCE.findall(text.lstrip("\n")) for text in (base, mine, theirs))
    _merge(merge, old, [hunks(old, new) for new in sides], _keep_both)


def _keep_both(merge: Merge, _: str, mine: str, theirs: str) -> None:
    merge.mine_first += mine or theirs
    merge.both += mine + (re.sub("^ ?(?=.)", "\n", theirs) if mine else theirs)
    merge.collisions.append(Collision(mine.strip(), theirs.strip()))


def _merge(
    merge: Merge,
    old: Sequence[str],
    changes: list[list[Hunk]],
    collide: Callable[[Merge, str, str, str], None],
) -> None:
    done = 0
    for start, end, sides in _regions(changes):
        merge.add("".join(old[done:start]))
        base, done = "".join(old[start:end]), end
        mine, theirs = (_applied(old, start, end, own) for own in sides)
        if start == end:
            # Both added something here. What both added is there once.
            there = {_words(one) for one in theirs}
            merge.add("".join([*(one for one in mine if _words(one) not in there), *theirs]))
        elif not sides[0] or _words("".join(mine)) == _words("".join(theirs)):
            merge.add("".join(theirs))
        elif not sides[1] or _words(base) == _words("".join(theirs)):
            merge.add("".join(mine))
        else:
            collide(merge, base, "".join(mine), "".join(theirs))
    merge.add("".join(old[done:]))


def _regions(changes: list[list[Hunk]]) -> Iterator[tuple[int, int, tuple[list[Hunk], list[Hunk]]]]:
    """Each stretch that changed, with the hunks of either side that overlap in it."""
    ordered = sorted(
        ((one, side) for side, own in enumerate(changes) for one in own),
        key=lambda pair: (pair[0].start, pair[0].end),
    )
    while ordered:
        start, end = ordered[0][0].start, ordered[0][0].end
        sides: tuple[list[Hunk], list[Hunk]] = ([], [])
        while ordered and (ordered[0][0].start < end or ordered[0][0].end == end == start):
            one, side = ordered.pop(0)
            sides[side].append(one)
            end = max(end, one.end)
        yield start, end, sides


def _applied(old: Sequence[str], start: int, end: int, own: list[Hunk]) -> list[str]:
    pieces: list[str] = []
    for one in own:
        pieces += [*old[start : one.start], *one.new]
        start = one.end
    return [*pieces, *old[start:end]]


def _words(text: str) -> str:
    """Markers come and go by themselves, so they are no difference."""
    return " ".join(_OUR_MARKER.sub("", text).split())
