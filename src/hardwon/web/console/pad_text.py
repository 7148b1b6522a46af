"""Shows the pad's text and a tab's, with their markers set off."""

import re
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from nicegui import ui

# A tag is matched too, so that nothing inside one is taken for a marker.
_MARKER = re.compile(r"<[^>]*>|(\[(?:TK\b[^\]\n<]*|assumption)\])")


def as_typed(text: str) -> None:
    """Character for character, so `3*4*5` stays what it is, and a selection is a place in the text."""
    html = re.sub(r"(?m)^#{1,6} .*", r"<b>\g<0></b>", escape(text))
    ui.html(_marked(html)).classes("sheet")


def laid_out(text: str) -> None:
    """With its headings and lists. Within a line, it too is as typed, since it quotes the pad."""
    ui.html(_marked(_parser().render(text))).classes("prose")


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("zero").enable(["heading", "list", "blockquote"])


def _marked(html: str) -> str:
    return _MARKER.sub(lambda found: f"<mark>{found[1]}</mark>" if found[1] else found[0], html)
