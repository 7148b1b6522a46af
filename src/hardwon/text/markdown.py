"""Cuts Markdown into its top-level blocks and sections, keeping each one's lines."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

from hardwon.text.front_matter import header_length

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Kind = Literal["heading", "paragraph", "item", "code", "table", "quote", "html", "rule"]
_KINDS: dict[str, Kind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "list_item_open": "item",
    "fence": "code",
    "code_block": "code",
    "table_open": "table",
    "blockquote_open": "quote",
    "html_block": "html",
    "hr": "rule",
}
_FENCED = re.compile(r"^```[a-zA-Z]*[ \t]*\n(.*?)\n?```[ \t]*$", re.DOTALL | re.MULTILINE)
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])(?:\s+|$)")


@dataclass(frozen=True)
class Block:
    """Lines `start` up to `end`, counted from 0. A list's item is a block, with all that it holds."""

    kind: Kind
    source: str
    start: int
    end: int
    # The titles that it stands under, outermost first. A heading's own is the last.
    headings: tuple[str, ...]
    level: int = 0

    @property
    def text(self) -> str:
        """On one line, and without its list marker."""
        return " ".join(
            (_MARKER.sub("", self.source, count=1) if self.kind == "item" else self.source).split()
        )


@cache
def parser() -> "MarkdownIt":
    """Finds blocks only. Their inline content is left as it is written."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")


@lru_cache(maxsize=16)
def blocks(text: str) -> list[Block]:
    """`text` has "\\n" line ends. Front matter is no block. The list is shared, so do not change it."""
    lines, skipped = text.split("\n"), header_length(text)
    # Text pasted from a web page has no-break spaces, even after "#" and "-".
    tokens = parser().parse("\n".join([""] * skipped + lines[skipped:]).replace("\xa0", " "))
    found, above = [], dict[int, str]()
    for index, token in enumerate(tokens):
        kind = _KINDS.get(token.type)
        if kind is None or token.map is None or token.level != (kind == "item"):
            continue
        (start, end), level = token.map, int(token.tag[1]) if kind == "heading" else 0
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        if level:
            above = {depth: title for depth, title in above.items() if depth < level}
            above[level] = tokens[index + 1].content
        found.append(Block(kind, "\n".join(lines[start:end]), start, end, tuple(above.values()), level))
    return found


def plain_title(title: str) -> str:
    """A title as it is compared: "**Success criteria:**" and "2. Success Criteria" are one."""
    return " ".join(re.findall(r"[^\W\d_]+", title)).casefold()


def section(text: str, title: str) -> str | None:
    """What stands under each heading with this title, subsections included. None if there is none."""
    lines, parts = text.split("\n"), []
    opened: Block | None = None
    for heading in (block for block in blocks(text) if block.kind == "heading"):
        if opened and heading.level <= opened.level:
            parts.append(lines[opened.end : heading.start])
            opened = None
        if not opened and plain_title(heading.headings[-1]) == plain_title(title):
            opened = heading
    if opened:
        parts.append(lines[opened.end :])
    return "\n\n".join("\n".join(part).strip("\n") for part in parts).strip() if parts else None


def fenced(text: str) -> str:
    """Text as a code block that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def unfenced(text: str) -> str:
    """What is in the text's one code block, since models wrap their answers in one. Else the text."""
    found = _FENCED.findall(text)
    return found[0] if len(found) == 1 else text
