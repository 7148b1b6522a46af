"""Cuts a file into passages of a few lines, each with the headings that it stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from hardwon.text.markdown import blocks

# Together these fit in one of the embedder's pieces.
_LONGEST = 400
_LONGEST_TITLE = 99
# Each unrelated line in a passage blurs the meaning of the others.
_MOST_LINES = 3
_LINE = re.compile(r"\S(?:.*\S)?")
_SENTENCE_OR_LESS = re.compile(
    rf"\S.{{0,{_LONGEST - 2}}}?(?:[.!?](?=\s)|[\u3002\uff01\uff1f]|$)"
    rf"|\S.{{0,{_LONGEST - 1}}}(?=\s)"
    rf"|\S{{1,{_LONGEST}}}"
)


@dataclass(frozen=True)
class Passage:
    text: str
    headings: str
    # What the embedder reads: "costs $40" means little without its subject.
    titled: str


def name_of(path: str) -> str:
    return re.sub("[-_]", " ", PurePosixPath(path).stem)


def passages(path: str, text: str) -> list[Passage]:
    found = []
    for titles, section in [((), text)] if path.lower().endswith(".txt") else _sections(text):
        headings = ", ".join(title[:_LONGEST_TITLE] for title in titles)
        title = (headings or name_of(path))[-_LONGEST_TITLE:]
        for part in _packed(section):
            opens_with_title = part.lstrip("# ").startswith(title)
            found.append(Passage(part, headings, part if opens_with_title else f"{title}\n{part}"))
    return found


def _sections(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """A heading with nothing under it stays with the section that follows."""
    lines, start, bare = text.split("\n"), 0, False
    titles: tuple[str, ...] = ()
    for block in blocks(text):
        if block.kind == "heading":
            if not bare:
                yield titles, "\n".join(lines[start : block.start])
                start = block.start
            titles = block.headings
        bare = block.kind == "heading"
    yield titles, "\n".join(lines[start:])


def _packed(text: str) -> Iterator[str]:
    """Neighbours share a line where it fits, so that a question stays with its answer."""
    held: list[tuple[int, int]] = []
    for start, end in _spans(text):
        full = sum(text[first] != "#" for first, _ in held) == _MOST_LINES
        if held and (full or end - held[0][0] > _LONGEST):
            yield text[held[0][0] : held[-1][1]]
            held = held[-1:] if end - held[-1][0] <= _LONGEST else []
        held.append((start, end))
    if held:
        yield text[held[0][0] : held[-1][1]]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for line in _LINE.finditer(text):
        if len(line[0]) <= _LONGEST:
            yield line.span()
        else:
            yield from (part.span() for part in _SENTENCE_OR_LESS.finditer(text, *line.span()))
