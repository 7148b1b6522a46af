"""Puts new text under one heading of a Markdown document, and leaves the rest as it is."""

from hardwon.errors import InputError
from hardwon.text.markdown import blocks, plain_title


def with_section(text: str, title: str, body: str) -> str:
    """An empty body removes the section. A new one goes at the end."""
    headings = [block for block in blocks(text) if block.kind == "heading"]
    found = [one for one in headings if plain_title(one.headings[-1]) == plain_title(title)]
    if len(found) > 1:
        raise InputError(f'There are {len(found)} sections "{title}". Join them by hand first.')
    lines = text.split("\n")
    start, end, heading = len(lines), len(lines), f"## {title}"
    if found:
        start, heading = found[0].start, found[0].source
        end = next((one.start for one in headings if one.start > start and one.level <= found[0].level), end)
    own = f"{heading}\n{body.strip()}" if body.strip() else ""
    parts = ("\n".join(lines[:start]), own, "\n".join(lines[end:]))
    return "\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"
