"""Cuts another project's log into blocks as its author meant them, where Markdown would read a slip."""

import re
from dataclasses import replace
from itertools import pairwise

from hardwon.errors import InputError
from hardwon.text.markdown import Block, blocks

MOST_UNCLOSED = 20
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})(.*)")
_NUMBERED = re.compile(r"#{1,6} +[*\[]*(?:[A-Za-z]{1,8}-\d|[A-Z]{1,4} ?\d|\d{4}-\d\d)")
_NO_TITLE = re.compile(r"\n|\.$|\*\*:|:\*\*|^(?:status|date):", re.IGNORECASE)


def as_meant(text: str, label: str) -> tuple[list[Block], list[int]]:
    """The blocks, and the line of each fence or comment that is never closed. It ends at the next entry."""
    lines, unclosed = text.split("\n"), list[int]()
    # What is parsed: the same lines, with those masked that would mislead.
    shadow = list(lines)
    while opener := _unclosed(found := blocks("\n".join(shadow))):
        if len(unclosed) == MOST_UNCLOSED:
            raise InputError(f"{label} has over {MOST_UNCLOSED} code fences that are never closed.")
        unclosed.append(opener.start + 1)
        above = {one.headings: one.level for one in found if one.level and one.start < opener.start}
        levels = (above[opener.headings[: n + 1]] for n in range(len(opener.headings)))
        peers = tuple(f"{'#' * level} " for level in levels if level > 1)
        rest = range(opener.start + 1, len(lines))
        end = next((n for n in rest if lines[n].startswith(peers) or _NUMBERED.match(lines[n])), len(lines))
        shadow[opener.start : end] = ["> masked"] * (end - opener.start)
    # A dividing line right under a paragraph makes it a heading.
    for block in found:
        if block.level == 2 and block.end > block.start + 1 and _NO_TITLE.search(block.headings[-1]):
            shadow[block.end - 1] = "***"
    found = blocks("\n".join(shadow))
    return [replace(one, source="\n".join(lines[one.start : one.end]).rstrip()) for one in found], unclosed


def _unclosed(found: list[Block]) -> Block | None:
    fences = []
    for block in found:
        first, *rest = block.source.split("\n")
        if block.kind == "html" and first.lstrip().startswith("<!--") and "-->" not in block.source:
            return block
        if block.kind != "code" or not (opening := _FENCE.match(first)):
            continue
        fences.append(block)
        marks = [one[2].strip() for line in rest if (one := _FENCE.match(line)) and opening[1] in one[1]]
        # It runs to the end, or takes in a heading and then another fence's opening.
        if "" not in marks or (len(marks) > 1 and any(map(_NUMBERED.match, rest))):
            # Past the slip, each closing line is read as an opening: bare, and with a blank line after it.
            for later, earlier in pairwise(reversed(fences)):
                if not re.match(r"\s*[`~]+[ \t]*(?:\n[ \t]*\n|\n?\Z)", later.source):
                    break
                if "\n#" in earlier.source:
                    block = earlier
            return block
    return None
