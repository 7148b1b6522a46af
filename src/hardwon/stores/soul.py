"""soul/soul.md: what the workflow is for. Steps are told it, and none can write it."""

from pathlib import Path

from hardwon.markdown.blocks import blocks, plain_title, section
from hardwon.stores.layout import SOUL
from hardwon.text import read_text

_REQUIRED = ("Objective", "Success Criteria")
_TOLD = (*_REQUIRED, "Constraints")


def read_soul(root: Path) -> dict[str, str]:
    """The sections that steps are told, by title."""
    text = read_text(root / SOUL, SOUL) if (root / SOUL).exists() else ""
    return {title: body for title in _TOLD if text and (body := section(text, title))}


def faults(root: Path) -> list[str]:
    if not (root / SOUL).exists():
        return []
    told, known = read_soul(root), {plain_title(title) for title in (*_TOLD, "Notifications")}
    found = [
        f'{SOUL}: the section "## {title}" is missing or empty.' for title in _REQUIRED if title not in told
    ]
    for block in blocks(read_text(root / SOUL, SOUL)):
        if block.level > 1 and not known.intersection(map(plain_title, block.headings)):
            found.append(
                f'{SOUL}, line {block.start + 1}: steps are not told "{block.headings[-1]}",'
                f" only {', '.join(_TOLD)}."
            )
    return found
