"""The text of a .docx file, with its tracked changes accepted."""

import re
from collections.abc import Iterator
from typing import IO

from defusedxml.ElementTree import iterparse

from hardwon.text.archives import naming_damage, open_archive, require_unlocked

# In reading order. An invoice's sender and bank account are often in the first and the last.
_PARTS = ("header", "document", "footnotes", "endnotes", "footer")
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text that was removed, a second copy of a text box for older programs, and a paragraph's tab stops.
_UNSEEN = {"del", "moveFrom", "Fallback", "tabs"}


def word_text(data: bytes, label: str) -> str:
    require_unlocked(data, label)
    texts = []
    with naming_damage(label, "a .docx file"):
        archive = open_archive(data, label)
        for part in _PARTS:
            names = [name for name in archive.namelist() if re.fullmatch(rf"word/{part}\d*\.xml", name)]
            if part == "document" and not names:
                raise ValueError("it holds no document")
            for name in sorted(names):
                with archive.open(name) as xml:
                    texts.append("".join(_pieces(xml)).strip())
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def _pieces(xml: IO[bytes]) -> Iterator[str]:
    """A line to a paragraph, and to a table's row, whose cells are set apart by tabs."""
    unseen = cells = 0
    gap = ""
    for event, element in iterparse(xml, events=("start", "end")):
        tag, step = element.tag.rpartition("}")[2], 1 if event == "start" else -1
        if tag in _UNSEEN:
            unseen += step
        elif tag == "tc":
            cells += step
        if event == "start":
            continue
        if not unseen:
            if tag == "t" or tag in _SIGNS:
                yield gap + _SIGNS.get(tag, element.text or "")
                gap = ""
            elif tag == "p":
                gap += " " if cells else "\n"
            elif tag == "tc":
                gap = gap.rstrip(" ") + "\t"
            elif tag == "tr":
                gap = "\n"
        element.clear()
