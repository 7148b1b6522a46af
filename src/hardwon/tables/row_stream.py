"""Rows as they come from a file, a table or anywhere else: one at a time, each with its place."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

PlacedRow = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class RowStream:
    rows: Iterator[PlacedRow]
    """Each row after its place, such as "line 7". It is read once, and raises InputError at a fault."""
    is_text: bool = False
    """Whether the format has no types, so that every value is a string."""
    notices: list[str] = field(default_factory=list)
    """Sentences on what was skipped or assumed. They are complete once the last row has been read."""
    version: str | None = None
    """Known before any row is read, and equal only where the rows and notices are. None if unknown."""
    key: tuple[str, ...] = ()
    """The fields that tell its rows apart, for a step that has no key of its own."""


def numbered(rows: Iterable[dict[str, Any]]) -> Iterator[PlacedRow]:
    return ((f"row {number}", row) for number, row in enumerate(rows, start=1))
