"""Edits to a text as runs of changed lines, which can be reversed and merged."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple


class Hunk(NamedTuple):
    """The lines `old`, from line `start` of the earlier text, became `new`."""

    start: int
    old: list[str]
    new: list[str]

    @property
    def end(self) -> int:
        return self.start + len(self.old)


def lines_of(content: bytes | None) -> list[str]:
    """Lines with their ends, such that `content_of` gives back the same bytes in any encoding."""
    return [line.decode(errors="surrogateescape") for line in (content or b"").splitlines(keepends=True)]


def content_of(lines: Iterable[str]) -> bytes:
    return "".join(lines).encode(errors="surrogateescape")


def between(old: list[str], new: list[str]) -> list[Hunk]:
    # Most edits are local, and the matcher is quadratic at worst, so it sees only the middle.
    shortest, head, tail = min(len(old), len(new)), 0, 0
    while head < shortest and old[head] == new[head]:
        head += 1
    while tail < shortest - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    return [
        Hunk(head + i, old[i:i_end], new[j:j_end])
        for tag, i, i_end, j, j_end in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def applied(lines: list[str], hunks: Iterable[Hunk]) -> list[str]:
    result: list[str] = []
    position = 0
    for hunk in hunks:
        result += lines[position : hunk.start] + hunk.new
        position = hunk.end
    return result + lines[position:]


def reversed_hunks(hunks: Iterable[Hunk]) -> list[Hunk]:
    result, shift = [], 0
    for hunk in hunks:
        result.append(Hunk(hunk.start + shift, hunk.new, hunk.old))
        shift += len(hunk.new) - len(hunk.old)
    return result


def overlap(start: int, end: int, hunk: Hunk) -> bool:
    """Whether a hunk changes one of these lines, or inserts between two of them."""
    return hunk.start < end and start < hunk.end


def merged(base: list[str], current: list[str], wanted: list[str]) -> list[str] | None:
    """The edit from `base` to `wanted`, made on `current`. None where the two edits overlap."""
    theirs = between(base, current)
    ours = [hunk for hunk in between(base, wanted) if hunk not in theirs]
    if any(overlap(mine.start, mine.end, other) for mine in ours for other in theirs):
        return None
    lines = applied(base, sorted(theirs + ours, key=lambda hunk: (hunk.start, hunk.end)))
    # What was a last line with no line end may now have lines after it.
    return [line if line.endswith(("\n", "\r")) else line + "\n" for line in lines[:-1]] + lines[-1:]
