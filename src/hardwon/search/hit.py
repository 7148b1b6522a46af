"""What a search gives for each file that it finds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hit:
    """A file and its best passage, verbatim. A score orders the hits of one search, and can be negative."""

    path: str
    text: str
    score: float
