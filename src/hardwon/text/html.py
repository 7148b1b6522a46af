"""The words of an HTML page or message, laid out as plain text."""

import re
from html.parser import HTMLParser

_UNSEEN = {"script", "style", "template", "svg"}
_PARAGRAPHS = {"p", "blockquote", "pre", "table", "title", "ul", "ol", "dl", "hr"}
_PARAGRAPHS |= {"h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"div", "li", "tr", "dt", "dd", "caption", "figcaption", "address", "center", "form", "option"}
_LINES |= {"article", "aside", "details", "summary", "figure", "footer", "header", "main", "nav", "section"}
# From the least to the most. Where several fall between two words, the greatest stands.
_GAPS = ("", " ", "\t", "\n", "\n\n")


def html_to_text(html: str) -> str:
    """A paragraph ends in a blank line, a row of a table in a line break, and a cell in a tab."""
    page = _Page()
    # Outlook writes "<![if ...]>", and the parser gives up on such a section if it does not know its word.
    page.feed(html.replace("<![CDATA[", "").replace("]]>", "").replace("<![", "<!-["))
    page.close()
    return "".join(page.parts).strip()


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._gap = ""
        self._unseen: list[str] = []
        self._keeps_spaces = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            self._unseen.append(tag)
        elif tag == "br":
            self._leave("\n\n" if "\n" in self._gap else "\n")
        elif tag in ("td", "th"):
            # An empty cell keeps its place, so that the next stays under its heading.
            if self._gap == "\t":
                self.parts.append("\t")
            self._leave("\t")
        elif tag == "pre":
            self._keeps_spaces = True
        self._leave_block(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._unseen[-1:] == [tag]:
            self._unseen.pop()
        elif tag == "pre":
            self._keeps_spaces = False
        self._leave_block(tag)

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        if self._keeps_spaces:
            self._write(data.replace("\r\n", "\n"))
            return
        spaced = re.sub(r"\s+", " ", data)
        if spaced.startswith(" "):
            self._leave(" ")
        if words := spaced.strip():
            self._write(words)
        if spaced.endswith(" "):
            self._leave(" ")

    def _leave_block(self, tag: str) -> None:
        if tag in _PARAGRAPHS:
            self._leave("\n\n")
        elif tag in _LINES:
            self._leave("\n")

    def _leave(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=_GAPS.index)

    def _write(self, text: str) -> None:
        self.parts += [self._gap, text]
        self._gap = ""
