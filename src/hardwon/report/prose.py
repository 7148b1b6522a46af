"""Renders people's and models' Markdown as HTML that runs nothing and loads nothing."""

from collections.abc import Sequence
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_SCHEMES = ("http://", "https://", "mailto:")


def html(markdown_text: str) -> str:
    """Raw HTML stays text, an image becomes a link, and only web and mail addresses are links."""
    return str(_parser().render(markdown_text))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return url.lower().startswith(_SCHEMES)

    parser = Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("image", _image)
    for cell in ("th_open", "td_open"):
        parser.add_render_rule(cell, _cell)
    return parser


def _opening(address: object) -> str:
    if not address:
        return "<a>"
    return f'<a href="{escape(str(address))}" target="_blank" rel="noopener noreferrer">'


def _link(_: Any, tokens: Sequence["Token"], index: int, *rest: Any) -> str:
    return _opening(tokens[index].attrs["href"])


def _image(_: Any, tokens: Sequence["Token"], index: int, *rest: Any) -> str:
    label = escape(f"[image: {tokens[index].content}]" if tokens[index].content else "[image]")
    is_in_link = tokens[index].level > 0 and any(token.type == "link_open" for token in tokens[:index])
    return label if is_in_link else f"{_opening(tokens[index].attrs['src'])}{label}</a>"


def _cell(_: Any, tokens: Sequence["Token"], index: int, *rest: Any) -> str:
    """Aligned without a style attribute, which a strict page does not apply."""
    side = str(tokens[index].attrs.get("style", "")).removeprefix("text-align:")
    return f'<{tokens[index].tag} align="{side}">' if side else f"<{tokens[index].tag}>"
