"""Parses one text into a tree of blocks, and tells which headings carry a scope."""

import sys
import textwrap
import unicodedata
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from hardwon.no_loss import cues
from hardwon.no_loss.repair import TAG, repaired
from hardwon.no_loss.scope import Scope
from hardwon.no_loss.words import key, words
from hardwon.text.front_matter import header_length
from hardwon.text.markdown import parser

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@dataclass
class Node:
    """A block, on lines `start` up to `end`, counted from 0."""

    kind: str
    start: int
    end: int
    text: str = ""
    marker: str = ""
    level: int = 0
    children: list["Node"] = field(default_factory=list)


class Document:
    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFC", text).lstrip("\ufeff").replace("\0", "\ufffd")
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
        self.lines, self.header = text.split("\n"), header_length(text)
        self.nodes = _tree([""] * self.header + self.lines[self.header :])
        headings = [node for node in self.nodes if node.kind == "heading"]
        self.headings = [title_key(node.text) for node in headings]
        tops = [at for at, node in enumerate(headings) if node.level == 1]
        self.title = self.headings[tops[0]] if len(tops) == 1 else None
        self.opens_with_title = tops == [0]


class Titles:
    """The scope that each heading gives, which depends on the part that it plays on both sides."""

    def __init__(self, old: list[Document], new: list[Document]) -> None:
        self.old = {title for document in old for title in document.headings}
        self._sections = {title for text in old for title in text.headings if title != text.title}
        tops = [text.title for text in old] + [text.title for text in new if text.opens_with_title]
        self._tops = {title for title in tops if title and not cues.CONDITION.search(title)}

    def scope(self, title: str, *, top: bool) -> Scope:
        if (role := cues.role(title)) is not None:
            return Scope(roles=frozenset([role] if role else []))
        if title not in self._tops:
            return Scope.of(title)
        if title not in self._sections:
            return Scope()
        # A file may be named after a section that it took over, or share that name by chance.
        return Scope.of(title).loosened() if top else Scope.of(title)


def title_key(title: str) -> str:
    return sys.intern(key(words(title), title=True))


@cache
def _parser() -> "MarkdownIt":
    """A model reads the Markdown inside HTML like any other, so the check does too."""
    # Past the cache, so that the shared parser stays as it is.
    return parser.__wrapped__().disable("html_block")


def _tree(lines: list[str]) -> list[Node]:
    """List items stand directly among the other blocks: a change of bullet starts no new list."""
    stack, parsed = [Node("root", 0, 0)], repaired(lines)
    for token in _parser().parse("\n".join(parsed)):
        kind = token.type.removesuffix("_open").removesuffix("_close")
        if kind == "inline" and stack[-1].kind != "table":
            node = stack[-1]
            node.text = token.content.replace(f"###### {TAG}", "")
            if node.kind == "heading" and node.text.startswith(TAG):
                node.kind, node.text = "tag", node.text[1:]
        elif kind in ("fence", "code_block", "hr") and token.map:
            start = token.map[0] + 1 if kind == "fence" else token.map[0]
            code = token.content
            end = start + len(code.removesuffix("\n").split("\n"))
            # No repair may hide a difference in code.
            if parsed[start:end] != lines[start:end]:
                code = textwrap.dedent("\n".join(lines[start:end]))
            stack[-1].children.append(Node(kind, token.map[0], token.map[1], code, token.info.strip()))
        elif kind in ("paragraph", "heading", "list_item", "blockquote", "table"):
            if token.map is None:
                stack.pop()
                continue
            level = int(token.tag[1]) if kind == "heading" else 0
            node = Node(kind, token.map[0], token.map[1], marker=token.info + token.markup, level=level)
            stack[-1].children.append(node)
            stack.append(node)
    return stack[0].children
