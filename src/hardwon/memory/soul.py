"""soul/soul.md: what the workflow is for. Steps are told it, and none can write it."""

from pathlib import Path

from hardwon.layout import SOUL
from hardwon.text.markdown import blocks, plain_title, section
from hardwon.text.reading import read_text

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
    untold: dict[tuple[str, ...], int] = {}
    for block in blocks(read_text(root / SOUL, SOUL)):
        if block.kind not in ("heading", "html", "rule") and not known.intersection(
            map(plain_title, block.headings)
        ):
            untold.setdefault(block.headings, block.start + 1)
    for headings, line in untold.items():
        what = f'"{headings[-1]}"' if headings else "this"
        found.append(f"{SOUL}, line {line}: steps are not told {what}, only {', '.join(_TOLD)}.")
    return found
