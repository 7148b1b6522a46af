"""Mends a registry file after two git branches each added to it."""

import re

from hardwon.errors import ConflictError
from hardwon.memory.registry import entries
from hardwon.memory.registry.writing import File

_CONFLICT = re.compile(
    r"^<{7} .*\n((?:.*\n)*?)(?:^\|{7}.*\n(?:.*\n)*?)?^={7}\n((?:.*\n)*?)^>{7} .*\n?", re.MULTILINE
)


def mend(file: File) -> list[tuple[str, str]]:
    """Keeps both sides of each conflict, and gives the later of two entries with one id a new id."""
    ours, theirs = (_CONFLICT.sub(side, file.text) for side in (r"\1", r"\2"))
    if ours != theirs:
        # Git leaves lines that both sides share outside its markers, so each side is read whole.
        file.write(_united(ours, theirs, file.kind))
    lines, highest, renamed = file.text.split("\n"), max(file.taken(), default=0), []
    seen: set[int] = set()
    for entry in file.entries:
        if entry.number in seen:
            highest += 1
            marks = re.match(r"\s*#*", lines[entry.start])
            assert marks
            lines[entry.start] = f"{marks[0]} {file.kind.id(highest)}: {entry.title}"
            renamed.append((entry.id, file.kind.id(highest)))
        seen.add(entry.number)
    if renamed:
        file.write("\n".join(lines))
    return renamed


def _united(ours: str, theirs: str, kind: entries.Kind) -> str:
    known = {(one.number, one.title): one.source for one in entries.read(ours, kind).entries}
    added, lost, lines = list[str](), set[str](), theirs.split("\n")
    for entry in reversed(entries.read(theirs, kind).entries):
        if (entry.number, entry.title) not in known:
            added.insert(0, entry.source)
            del lines[entry.start : entry.end]
        elif not lost:
            # Against its own twin, since some other entry is likely to have a line such as a status.
            twin = known[entry.number, entry.title]
            lost = set(filter(str.strip, entry.source.split("\n"))) - set(twin.split("\n"))
    if lost := lost or set(filter(str.strip, lines)) - set(ours.split("\n")):
        raise ConflictError(
            f'{kind.file}: the branches changed the same text, such as "{min(lost):.80}".'
            " Settle that conflict by hand, then run this again."
        )
    return "\n\n".join([ours.rstrip("\n"), *added]) + "\n"
